// The viewer: wires the parts together, and draws a frame whenever something has changed.
import { PerspectiveCamera, Raycaster, Scene, Vector2, WebGLRenderer } from "three";
import { currentView, poseIn, pushView, replaceView, toView, type View } from "./address";
import type { Place, PlanetList } from "./api";
import { Controls } from "./controls";
import { Form } from "./form";
import { poll } from "./network";
import { element, openStatus, say, showError, showFailures, showReloadError } from "./readout";
import { createSky } from "./sky";
import { World } from "./world";

const FIELD_OF_VIEW = 50;
const SLOW_FRAME_SECONDS = 0.1;
const REST_PER_DRAW = 10;
const SAVE_MILLISECONDS = 500;

class Viewer {
  private readonly canvas = document.querySelector("canvas") as HTMLCanvasElement;
  private readonly renderer = new WebGLRenderer({
    canvas: this.canvas,
    antialias: true,
    logarithmicDepthBuffer: true,
  });
  private readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  private readonly scene = new Scene().add(createSky());
  private readonly controls = new Controls(this.canvas, (event) => {
    this.pick(event).catch(showError);
  });
  private readonly touch = (): void => {
    this.changed = true;
  };
  private readonly form = new Form({
    changed: () => this.announceChange(),
    chosePlanet: (id) => this.goToPlanet(id),
    chosePlace: (place) => this.goToPlace(place),
  });
  private list: PlanetList | undefined;
  private world: World | undefined;
  /** Why the last poll failed, or "". */
  private outage = "";
  private changed = true;
  private stale = true;
  private restUntil = 0;
  private lastPose = "";
  private lastTime = performance.now() / 1000;

  constructor() {
    window.onresize = () => this.resize();
    this.resize();
    // A view is opened at once and in this page, so no other can be saved over it meanwhile.
    window.onpopstate = () => this.open(currentView());
    setInterval(() => this.save(), SAVE_MILLISECONDS);
    poll<PlanetList>(
      "v1/planets",
      (list) => this.follow(list),
      (reason) => {
        this.outage = reason;
      },
    );
    this.renderer.setAnimationLoop((time) => this.frame(time / 1000));
  }

  /** The next frame may be slow to come, and the page must not say "complete" until then. */
  private announceChange(): void {
    this.changed = true;
    this.world?.report(false);
  }

  private save(): void {
    const { world } = this;
    if (world) replaceView(toView(world.planet, world.pilot.pose, this.form.settings));
  }

  private open(view: View): void {
    if (!this.list) return;
    const id = view.get("planet");
    const planet = this.list.planets.find((candidate) => !id || candidate.id === id);
    say("error", planet ? "" : `No planet is called "${id}". Choose one.`);
    this.form.load(planet, view);
    const open = this.world?.planet;
    if (planet && planet.id === open?.id && planet.version === open.version) {
      this.world?.jumpTo(poseIn(view, planet));
    } else {
      this.world?.dispose();
      this.world = planet && new World(planet, poseIn(view, planet), this.camera, this.touch);
      if (this.world) this.scene.add(this.world.group);
    }
    this.controls.pilot = this.world?.pilot;
    element("status").hidden = !this.world;
    this.canvas.hidden = !this.world;
    this.announceChange();
  }

  private goToPlanet(id: string): void {
    this.save();
    pushView(new URLSearchParams({ planet: id }));
    this.open(currentView());
  }

  private goToPlace(place: Place): void {
    this.save();
    pushView(currentView());
    this.world?.pilot.visit(place).catch(showError);
  }

  /** Shows the planet's newest version or, if the planet has gone, the first one. */
  private follow(list: PlanetList): void {
    const ids = (of: PlanetList | undefined): string[] => of?.planets.map(({ id }) => id) ?? [];
    const relisted = ids(list).join() !== ids(this.list).join();
    this.list = list;
    this.outage = "";
    showReloadError(list.reload_error);
    if (relisted) this.form.listPlanets(ids(list));
    if (!this.world) {
      if (relisted) this.open(currentView());
      return;
    }
    const { planet, pilot } = this.world;
    const next = list.planets.find(({ id }) => id === planet.id) ?? list.planets[0];
    if (!next || (next.id === planet.id && next.version === planet.version)) return;
    // The altitude goes with the radius, so that the planet fills as much of the view as before.
    const pose = { ...pilot.pose, alt: (pilot.alt * next.radius) / planet.radius };
    this.open(toView(next, pose, this.form.settings));
  }

  private async pick({ x, y }: PointerEvent): Promise<void> {
    const caster = new Raycaster();
    const at = new Vector2((2 * x) / innerWidth - 1, 1 - (2 * y) / innerHeight);
    caster.setFromCamera(at, this.camera);
    if (await this.world?.pick(caster.ray)) openStatus();
  }

  private resize(): void {
    this.renderer.setDrawingBufferSize(innerWidth, innerHeight, devicePixelRatio);
    this.camera.aspect = innerWidth / innerHeight;
    this.changed = true;
  }

  private frame(time: number): void {
    const seconds = time - this.lastTime;
    this.lastTime = time;
    showFailures(this.outage);
    const { world } = this;
    if (!world) return;
    this.controls.update(Math.min(seconds, SLOW_FRAME_SECONDS));
    world.pilot.update(seconds).catch(showError);
    const pose = JSON.stringify([world.pilot.pose, world.pilot.height]);
    const moved = pose !== this.lastPose;
    this.lastPose = pose;
    const { settings } = this.form;
    if (this.changed || moved) {
      this.changed = false;
      this.stale = true;
      world.update(this.renderer, settings);
    }
    // Where drawing is slow, it gives way to loading for as long as the camera is still.
    if (seconds > SLOW_FRAME_SECONDS) this.restUntil = time + REST_PER_DRAW * seconds;
    if (this.stale && (moved || time > this.restUntil || !world.progress.loading)) {
      this.stale = false;
      world.light(settings, time);
      this.renderer.render(this.scene, this.camera);
    }
    world.report(!this.changed);
  }
}

try {
  new Viewer();
} catch (error) {
  showError(error as Error);
}
