// Turns the mouse, touch and keys into moves of the camera.
import { MathUtils, Vector2 } from "three";
import type { CameraController } from "./camera-controller";

/** How far a drag over the whole height of the canvas turns the camera. */
const DEGREES_PER_HEIGHT = 90;
const DEGREES_PER_SECOND = 60;
/** The factors by which the altitude grows, for the wheel and for a key that is held. */
const [CLIMB_PER_WHEEL_PIXEL, CLIMB_PER_SECOND] = [1.002, 4];
/** A pointer that travels farther than this is dragging. */
const [CLICK_PIXELS, TAP_PIXELS] = [4, 12];
const FLIGHT_KEY = /^Key[WASDQERF]$/;

type Pair = [Vector2, Vector2];

/** Two fingers that go the same way look around. Otherwise they pinch and twist. */
class TwoFingerGesture {
  private looking: boolean | undefined;

  constructor(private last: Pair) {}

  /** `height` is the canvas's, in pixels. */
  steer(controller: CameraController, now: Pair, height: number): void {
    const [first, second] = now.map((at, k) => at.clone().sub(this.last[k] as Vector2)) as Pair;
    if (this.looking === undefined && first.length() + second.length() < 2 * TAP_PIXELS) return;
    this.looking ??= first.distanceTo(second) < Math.min(first.length(), second.length());
    if (this.looking) {
      const drag = first.add(second).multiplyScalar(DEGREES_PER_HEIGHT / height / 2);
      controller.look(-drag.x, -drag.y);
    } else {
      const [before, after] = [this.last, now].map(([a, b]) => b.clone().sub(a)) as Pair;
      controller.climb((before.length() + 1) / (after.length() + 1));
      controller.look(-MathUtils.radToDeg(Math.atan2(before.cross(after), before.dot(after))), 0);
    }
    this.last = now;
  }
}

export class Input {
  /** There is none until a planet is open. */
  controller: CameraController | undefined;
  private readonly held = new Set<string>();
  private readonly pointers = new Map<number, Vector2>();
  private gesture: TwoFingerGesture | undefined;
  private travelled = 0;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    onClick: (event: PointerEvent) => void,
  ) {
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.changePointers(() => this.pointers.set(event.pointerId, new Vector2(event.x, event.y)));
      this.travelled = this.pointers.size > 1 ? Number.POSITIVE_INFINITY : 0;
    };
    canvas.onpointermove = (event) => this.drag(event);
    canvas.onpointercancel = (event) =>
      this.changePointers(() => this.pointers.delete(event.pointerId));
    canvas.onpointerup = (event) => {
      this.changePointers(() => this.pointers.delete(event.pointerId));
      const slack = event.pointerType === "touch" ? TAP_PIXELS : CLICK_PIXELS;
      if (event.button === 0 && this.travelled < slack) onClick(event);
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener(
      "wheel",
      (event) => this.controller?.climb(CLIMB_PER_WHEEL_PIXEL ** event.deltaY),
      {
        passive: true,
      },
    );
    window.onkeydown = (event) => {
      if (!FLIGHT_KEY.test(event.code) || event.ctrlKey || event.metaKey || event.altKey) return;
      // A menu that has the focus would otherwise jump to the option that starts with the letter.
      event.preventDefault();
      this.held.add(event.code);
    };
    window.onkeyup = (event) => this.held.delete(event.code);
    window.onblur = () => this.held.clear();
  }

  private get pair(): Pair {
    return [...this.pointers.values()] as Pair;
  }

  /** Each finger's move is an event of its own, so a gesture is read only once a frame. */
  private applyGesture(): void {
    if (this.controller) this.gesture?.steer(this.controller, this.pair, this.canvas.clientHeight);
  }

  /** Ends the current gesture, and starts another if two pointers are down after the change. */
  private changePointers(change: () => void): void {
    this.applyGesture();
    change();
    this.gesture = this.pointers.size === 2 ? new TwoFingerGesture(this.pair) : undefined;
  }

  private drag(event: PointerEvent): void {
    const last = this.pointers.get(event.pointerId);
    if (!last) return;
    const at = new Vector2(event.x, event.y);
    this.pointers.set(event.pointerId, at);
    if (this.pointers.size > 1) return;
    this.travelled += at.distanceTo(last);
    const { x: right, y: down } = at.clone().sub(last).divideScalar(this.canvas.clientHeight);
    if (event.buttons === 1 && !event.shiftKey) this.controller?.move(-right, down);
    else this.controller?.look(right * DEGREES_PER_HEIGHT, -down * DEGREES_PER_HEIGHT);
  }

  update(seconds: number): void {
    this.applyGesture();
    const axis = (more: string, less: string): number =>
      (Number(this.held.has(`Key${more}`)) - Number(this.held.has(`Key${less}`))) * seconds;
    const [right, forward, rise] = [axis("D", "A"), axis("W", "S"), axis("R", "F")];
    if (right || forward) this.controller?.fly(right, forward);
    if (rise) this.controller?.climb(CLIMB_PER_SECOND ** rise);
    if (axis("E", "Q")) this.controller?.look(axis("E", "Q") * DEGREES_PER_SECOND, 0);
  }
}
