// Mouse, touch and keys.
import type { Pilot } from "./pilot";

const DEGREES_PER_HEIGHT = 90;
const DEGREES_PER_SECOND = 60;
const CLICK_PIXELS = 4;

export class Controls {
  private readonly held = new Set<string>();
  private readonly pointers = new Map<number, PointerEvent>();
  private travelled = 0;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly pilot: Pilot,
    onClick: (event: PointerEvent) => void,
  ) {
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, event);
      this.travelled = 0;
    };
    canvas.onpointermove = (event) => this.drag(event);
    canvas.onpointercancel = (event) => this.pointers.delete(event.pointerId);
    canvas.onpointerup = (event) => {
      this.pointers.delete(event.pointerId);
      if (event.button === 0 && this.travelled < CLICK_PIXELS) onClick(event);
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => pilot.climb(1.002 ** event.deltaY), {
      passive: true,
    });
    window.onkeydown = (event) => {
      if (!event.ctrlKey && !event.metaKey) this.held.add(event.code);
    };
    window.onkeyup = (event) => this.held.delete(event.code);
    window.onblur = () => this.held.clear();
  }

  private drag(event: PointerEvent): void {
    const last = this.pointers.get(event.pointerId);
    if (!last) return;
    this.pointers.set(event.pointerId, event);
    const apart = (a: PointerEvent, b: PointerEvent): number => Math.hypot(a.x - b.x, a.y - b.y);
    this.travelled += apart(event, last);
    const right = (event.x - last.x) / this.canvas.clientHeight;
    const down = (event.y - last.y) / this.canvas.clientHeight;
    const other = [...this.pointers.values()].find((pointer) => pointer !== event);
    if (other) this.pilot.climb((apart(last, other) + 1) / (apart(event, other) + 1));
    else if (event.buttons === 1 && !event.shiftKey) this.pilot.move(-right, down);
    else this.pilot.look(right * DEGREES_PER_HEIGHT, -down * DEGREES_PER_HEIGHT);
  }

  update(seconds: number): void {
    const axis = (more: string, less: string): number =>
      (Number(this.held.has(`Key${more}`)) - Number(this.held.has(`Key${less}`))) * seconds;
    const [right, forward, rise] = [axis("D", "A"), axis("W", "S"), axis("R", "F")];
    if (right || forward) this.pilot.fly(right, forward);
    if (rise) this.pilot.climb(4 ** rise);
    if (axis("E", "Q")) this.pilot.look(axis("E", "Q") * DEGREES_PER_SECOND, 0);
  }
}
