// The viewer: wires the parts together, and draws a frame whenever something has changed.
import { MathUtils, PerspectiveCamera, Ray, Raycaster, Scene, Vector2, WebGLRenderer } from "three";
import { curlLine, currentPlanet, listPlanets, type Planet, planetUrl, sample } from "./api";
import { Controls } from "./controls";
import { directionUnder, toLatLon, toPosition } from "./geodesy";
import { Globe } from "./globe";
import * as panel from "./panel";
import { Pilot } from "./pilot";
import { createSky, scenery } from "./sky";
import { Terrain } from "./terrain";

const FIELD_OF_VIEW = 50;
const SLOW_FRAME_SECONDS = 0.1;
const REST_PER_DRAW = 10;
const FOLLOW_MILLISECONDS = 1000;
const SAVE_MILLISECONDS = 500;
const LOWEST_VISIT = 40;
const VISIT_ALTITUDE_IN_RADII = 0.0003;
/** From straight ahead, so that relief always casts its shade towards the lower right. */
const SUN_BEARING = MathUtils.degToRad(75);

const showError = (error: Error): void => panel.say("error", error.message);

class Viewer {
  private readonly canvas = document.querySelector("canvas") as HTMLCanvasElement;
  private readonly renderer = new WebGLRenderer({
    canvas: this.canvas,
    antialias: true,
    logarithmicDepthBuffer: true,
  });
  private readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  private readonly scene = new Scene();
  private readonly pilot: Pilot;
  private readonly terrain: Terrain;
  private readonly globe: Globe;
  private readonly controls: Controls;
  private readonly saving: number;
  private changed = true;
  private stale = true;
  private restUntil = 0;
  private lastView = "";
  private lastTime = performance.now() / 1000;

  constructor(private readonly planet: Planet) {
    const touch = (): void => {
      this.changed = true;
    };
    this.pilot = new Pilot(planet, panel.startingPose(planet));
    this.terrain = new Terrain(planet, this.camera, touch, showError);
    this.globe = new Globe(planet, touch, showError);
    this.controls = new Controls(this.canvas, this.pilot, (event) => {
      this.pick(event).catch(showError);
    });
    panel.setUpForm(planet, touch, (place) =>
      this.pilot.flyTo(place, Math.max(VISIT_ALTITUDE_IN_RADII * planet.radius, LOWEST_VISIT)),
    );
    this.scene.add(this.terrain.tiles.group, this.globe.group, createSky());
    window.onresize = () => this.resize();
    this.resize();
    this.saving = setInterval(() => panel.saveView(planet, this.pilot.pose), SAVE_MILLISECONDS);
    setInterval(() => this.follow().catch(showError), FOLLOW_MILLISECONDS);
    this.renderer.setAnimationLoop((time) => this.frame(time / 1000));
  }

  /** When the daemon reloads the planet, the page starts again from the same view. */
  private async follow(): Promise<void> {
    if (document.hidden) return;
    const current = await currentPlanet(this.planet);
    if (current.id === this.planet.id && current.version === this.planet.version) return;
    clearInterval(this.saving);
    panel.saveView(current, this.pilot.pose);
    location.reload();
  }

  private async pick({ x, y }: PointerEvent): Promise<void> {
    const caster = new Raycaster();
    const at = new Vector2((2 * x) / innerWidth - 1, 1 - (2 * y) / innerHeight);
    caster.setFromCamera(at, this.camera);
    const hit = this.terrain.hit(caster.ray);
    if (!hit || this.globe.url) return;
    const [lat, lon] = toLatLon(directionUnder(this.planet, hit.point));
    const { height, biome } = await sample(this.planet, lat, lon);
    const place = `${lat.toFixed(6)}, ${lon.toFixed(6)}`;
    panel.say("picked", `Tile ${hit.address} at ${place}: ${panel.metres(height)}, ${biome}`);
    panel.say("curl", curlLine(planetUrl(this.planet, hit.path), "-O"));
  }

  private drawnHeight(): number {
    const top = this.planet.max_height + 1;
    const { up } = this.pilot;
    if (this.pilot.height > top || this.planet.caves) return Number.NEGATIVE_INFINITY;
    const ray = new Ray(toPosition(this.planet, up, top), up.clone().negate());
    return top - (this.terrain.hit(ray)?.point.distanceTo(ray.origin) ?? Number.POSITIVE_INFINITY);
  }

  private light(look: panel.Settings, time: number): void {
    const { up, ahead } = this.pilot;
    const datum = this.planet.sea_level ?? 0;
    // From orbit the sun stands higher, so that most of the disc is lit.
    const lift = 20 * MathUtils.smoothstep(this.pilot.alt / this.planet.radius, 0.05, 1);
    const rise = MathUtils.degToRad(Math.min(90, look.sun + lift));
    scenery.sun.value.copy(ahead).applyAxisAngle(up, SUN_BEARING).multiplyScalar(Math.cos(rise));
    scenery.sun.value.addScaledVector(up, Math.sin(rise));
    scenery.zenith.value.copy(up);
    scenery.radius.value = this.planet.radius + datum;
    scenery.eyeHeight.value = this.camera.position
      .clone()
      .sub(toPosition(this.planet, up, datum))
      .dot(up);
    scenery.air.value = Number(look.atmosphere);
    scenery.time.value = time;
    scenery.unproject.value.copy(this.camera.projectionMatrixInverse);
  }

  private get status(): { text: string; loading: boolean } {
    return this.globe.url ? this.globe.status : this.terrain.status;
  }

  private report(): void {
    const { lat, lon, alt } = this.pilot.pose;
    const { text, loading } = this.status;
    const busy = loading || this.changed || !this.pilot.settled;
    const heights = `${panel.metres(alt)} above the ground, height ${panel.metres(this.pilot.height)}`;
    panel.say("position", `${lat.toFixed(5)}, ${lon.toFixed(5)}, ${heights}`);
    panel.say("loading", `${text}, ${busy ? "loading" : "complete"}`);
  }

  private resize(): void {
    this.renderer.setDrawingBufferSize(innerWidth, innerHeight, devicePixelRatio);
    this.camera.aspect = innerWidth / innerHeight;
    this.changed = true;
  }

  private frame(time: number): void {
    const seconds = time - this.lastTime;
    this.lastTime = time;
    this.controls.update(Math.min(seconds, SLOW_FRAME_SECONDS));
    this.pilot.update(seconds).catch(showError);
    const view = JSON.stringify([this.pilot.pose, this.pilot.height]);
    const moved = view !== this.lastView;
    this.lastView = view;
    const look = panel.settings();
    if (this.changed || moved) {
      this.changed = false;
      this.stale = true;
      this.pilot.place(this.camera, this.drawnHeight());
      this.globe.update(look);
      this.terrain.tiles.group.visible = !look.grid;
      if (look.grid) panel.say("curl", curlLine(this.globe.url, "-o globe.glb"));
      else this.terrain.update(this.renderer, look);
    }
    // Where drawing is slow, it gives way to loading for as long as the camera is still.
    if (seconds > SLOW_FRAME_SECONDS) this.restUntil = time + REST_PER_DRAW * seconds;
    if (this.stale && (moved || time > this.restUntil || !this.status.loading)) {
      this.stale = false;
      this.light(look, time);
      this.renderer.render(this.scene, this.camera);
    }
    this.report();
  }
}

listPlanets()
  .then((planets) => new Viewer(panel.chosenPlanet(planets)))
  .catch(showError);
