// The viewer: wires the parts together, and draws a frame whenever something has changed.
import { PerspectiveCamera, Raycaster, Scene, Vector2, WebGLRenderer } from "three";
import type { Place, PlanetList } from "./api";
import { Input } from "./input";
import { updateLighting } from "./lighting";
import { poll } from "./network";
import { PlanetScene } from "./planet-scene";
import { SettingsForm } from "./settings-form";
import { createSky } from "./sky";
import {
  element,
  openStatus,
  setText,
  showError,
  showFailures,
  showReloadError,
} from "./status-panel";
import { currentView, poseIn, pushView, replaceView, toView, type View } from "./view-url";

const FIELD_OF_VIEW_DEGREES = 50;
const SLOW_FRAME_SECONDS = 0.1;
/** After a slow frame, drawing pauses for this many times as long as the frame took. */
const PAUSE_PER_SLOW_FRAME = 10;
const SAVE_MILLISECONDS = 500;

class Viewer {
  private readonly canvas = document.querySelector("canvas") as HTMLCanvasElement;
  private readonly renderer = new WebGLRenderer({
    canvas: this.canvas,
    antialias: true,
    logarithmicDepthBuffer: true,
  });
  private readonly camera = new PerspectiveCamera(FIELD_OF_VIEW_DEGREES);
  private readonly scene = new Scene().add(createSky());
  private readonly input = new Input(this.canvas, (event) => {
    this.pick(event).catch(showError);
  });
  private readonly invalidate = (): void => {
    this.needsUpdate = true;
  };
  private readonly form = new SettingsForm({
    changed: () => this.markLoading(),
    chosePlanet: (id) => this.goToPlanet(id),
    chosePlace: (place) => this.goToPlace(place),
  });
  private list: PlanetList | undefined;
  private planetScene: PlanetScene | undefined;
  /** Why the last poll failed, or "". */
  private outage = "";
  /** Whether the scene must choose its tiles again, and whether it must be drawn again. */
  private needsUpdate = true;
  private needsDraw = true;
  private pauseUntil = 0;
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
      (list) => this.applyList(list),
      (reason) => {
        this.outage = reason;
      },
    );
    this.renderer.setAnimationLoop((time) => this.frame(time / 1000));
  }

  /** The next frame may be slow to come, and the page must not say "complete" until then. */
  private markLoading(): void {
    this.needsUpdate = true;
    this.planetScene?.showStatus(false);
  }

  private save(): void {
    const { planetScene } = this;
    if (planetScene)
      replaceView(toView(planetScene.planet, planetScene.controller.pose, this.form.settings));
  }

  private open(view: View): void {
    if (!this.list) return;
    const id = view.get("planet");
    const planet = this.list.planets.find((candidate) => !id || candidate.id === id);
    setText("error", planet ? "" : `No planet is called "${id}". Choose one.`);
    this.form.load(planet, view);
    const open = this.planetScene?.planet;
    if (planet && planet.id === open?.id && planet.version === open.version) {
      this.planetScene?.jumpTo(poseIn(view, planet));
    } else {
      this.planetScene?.dispose();
      this.planetScene =
        planet && new PlanetScene(planet, poseIn(view, planet), this.camera, this.invalidate);
      if (this.planetScene) this.scene.add(this.planetScene.group);
    }
    this.input.controller = this.planetScene?.controller;
    element("status").hidden = !this.planetScene;
    this.canvas.hidden = !this.planetScene;
    this.markLoading();
  }

  private goToPlanet(id: string): void {
    this.save();
    pushView(new URLSearchParams({ planet: id }));
    this.open(currentView());
  }

  private goToPlace(place: Place): void {
    this.save();
    pushView(currentView());
    this.planetScene?.controller.flyTo(place).catch(showError);
  }

  /** Shows the planet's newest version or, if the planet has gone, the first one. */
  private applyList(list: PlanetList): void {
    const ids = (of: PlanetList | undefined): string[] => of?.planets.map(({ id }) => id) ?? [];
    const relisted = ids(list).join() !== ids(this.list).join();
    this.list = list;
    this.outage = "";
    showReloadError(list.reload_error);
    if (relisted) this.form.listPlanets(ids(list));
    if (!this.planetScene) {
      if (relisted) this.open(currentView());
      return;
    }
    const { planet, controller } = this.planetScene;
    const next = list.planets.find(({ id }) => id === planet.id) ?? list.planets[0];
    if (!next || (next.id === planet.id && next.version === planet.version)) return;
    // The altitude goes with the radius, so that the planet fills as much of the view as before.
    const pose = { ...controller.pose, alt: (controller.alt * next.radius) / planet.radius };
    this.open(toView(next, pose, this.form.settings));
  }

  private async pick({ x, y }: PointerEvent): Promise<void> {
    const caster = new Raycaster();
    const at = new Vector2((2 * x) / innerWidth - 1, 1 - (2 * y) / innerHeight);
    caster.setFromCamera(at, this.camera);
    if (await this.planetScene?.pick(caster.ray)) openStatus();
  }

  private resize(): void {
    this.renderer.setDrawingBufferSize(innerWidth, innerHeight, devicePixelRatio);
    this.camera.aspect = innerWidth / innerHeight;
    this.needsUpdate = true;
  }

  private frame(time: number): void {
    const seconds = time - this.lastTime;
    this.lastTime = time;
    showFailures(this.outage);
    const { planetScene } = this;
    if (!planetScene) return;
    this.input.update(Math.min(seconds, SLOW_FRAME_SECONDS));
    planetScene.controller.update(seconds).catch(showError);
    const pose = JSON.stringify([planetScene.controller.pose, planetScene.controller.height]);
    const moved = pose !== this.lastPose;
    this.lastPose = pose;
    const { settings } = this.form;
    if (this.needsUpdate || moved) {
      this.needsUpdate = false;
      this.needsDraw = true;
      planetScene.update(this.renderer, settings);
    }
    // Where drawing is slow, it gives way to loading for as long as the camera is still.
    if (seconds > SLOW_FRAME_SECONDS) this.pauseUntil = time + PAUSE_PER_SLOW_FRAME * seconds;
    if (this.needsDraw && (moved || time > this.pauseUntil || !planetScene.progress.loading)) {
      this.needsDraw = false;
      updateLighting(planetScene.planet, planetScene.controller, this.camera, settings, time);
      this.renderer.render(this.scene, this.camera);
    }
    planetScene.showStatus(!this.needsUpdate);
  }
}

try {
  new Viewer();
} catch (error) {
  showError(error as Error);
}
