// One version of one planet: its tiles, its globe, and the camera's pilot.
import { Group, MathUtils, type PerspectiveCamera, Ray, type WebGLRenderer } from "three";
import { type Planet, planetUrl, Queries } from "./api";
import type { Settings } from "./form";
import { directionUnder, heightOf, toLatLon, toPosition } from "./geodesy";
import { Globe } from "./globe";
import { topSurface } from "./ground";
import { showLegend } from "./legend";
import { Pilot, type Pose } from "./pilot";
import { curlLine, metres, type Progress, say, showError, showProgress } from "./readout";
import { scenery } from "./sky";
import { Terrain } from "./terrain";

/**
 * Degrees to the left of straight ahead. Seen from above, relief casts its shade to the lower right.
 * Seen from the side, the sun is over the shoulder, and lights the slopes that face the camera.
 */
const [SUN_BEARING_FROM_ABOVE, SUN_BEARING_FROM_SIDE] = [75, 110];

export class World {
  readonly group = new Group();
  pilot: Pilot;
  private readonly terrain: Terrain;
  private readonly globe: Globe;
  private picking = new AbortController();
  private picked = { text: "", curl: "" };

  constructor(
    readonly planet: Planet,
    pose: Pose,
    private readonly camera: PerspectiveCamera,
    onChange: () => void,
  ) {
    this.pilot = new Pilot(planet, pose);
    this.terrain = new Terrain(planet, camera, onChange, showError);
    this.globe = new Globe(planet, onChange, showError);
    this.group.add(this.terrain.tiles.group, this.globe.group);
  }

  dispose(): void {
    this.group.removeFromParent();
    this.picking.abort();
    for (const part of [this.pilot, this.terrain, this.globe]) part.dispose();
  }

  jumpTo(pose: Pose): void {
    this.pilot.dispose();
    this.pilot = new Pilot(this.planet, pose);
  }

  get progress(): Progress {
    return this.globe.url ? this.globe.progress : this.terrain.progress;
  }

  /** Describes the tile that a ray meets. Returns false if it meets none. */
  async pick(ray: Ray): Promise<boolean> {
    const hit = this.globe.url ? undefined : this.terrain.hit(ray);
    if (!hit) return false;
    this.picking.abort();
    this.picking = new AbortController();
    const up = directionUnder(this.planet, hit.point);
    const found = await new Queries(this.planet, this.picking.signal).sample(up);
    // Among chunks there may be several surfaces over one another, so only the mesh can tell.
    const height = hit.kind === "voxel" ? heightOf(this.planet, hit.point) : topSurface(found);
    const depth = height - (found.top ?? found.height);
    const water = depth > 0 && (hit.water || hit.kind === "mesh") ? `, ${metres(depth)} deep` : "";
    const place = toLatLon(up).map((degrees) => degrees.toFixed(6));
    const biome = found.biome.replace("_", " ");
    const path = `${hit.kind}/${hit.address}.glb`;
    this.picked = {
      text: `Tile ${hit.address} at ${place.join(", ")}: ${metres(height)}, ${biome}${water}`,
      curl: curlLine(
        planetUrl(this.planet, path),
        `${this.planet.id}/${path}`.replaceAll("/", "_"),
      ),
    };
    return true;
  }

  private drawnHeight(): number {
    const top = this.planet.max_height + 1;
    const { up } = this.pilot;
    if (this.pilot.height > top || this.planet.caves) return Number.NEGATIVE_INFINITY;
    const ray = new Ray(toPosition(this.planet, up, top), up.clone().negate());
    return top - (this.terrain.hit(ray)?.point.distanceTo(ray.origin) ?? Number.POSITIVE_INFINITY);
  }

  /** Places the camera, and loads what it sees. */
  update(renderer: WebGLRenderer, settings: Settings): void {
    this.pilot.place(this.camera, this.drawnHeight());
    const viewMetres = 2 * this.pilot.alt * Math.tan(MathUtils.degToRad(this.camera.fov / 2));
    this.globe.update(settings, renderer.domElement.height / viewMetres);
    this.terrain.tiles.group.visible = !settings.grid;
    if (!settings.grid) this.terrain.update(renderer, settings);
    showLegend(settings.grid ? "color" : settings.show, this.planet, this.terrain.levels);
  }

  /** The sun goes with the camera, so that every place is lit. */
  light(settings: Settings, time: number): void {
    const { up, ahead, alt, pose } = this.pilot;
    const datum = this.planet.sea_level ?? 0;
    // From orbit the sun stands higher, so that most of the disc is lit.
    const lift = 20 * MathUtils.smoothstep(alt / this.planet.radius, 0.05, 1);
    const rise = MathUtils.degToRad(Math.min(90, settings.sun + lift));
    const level = MathUtils.smoothstep(pose.pitch, -70, -25);
    const side = MathUtils.lerp(SUN_BEARING_FROM_ABOVE, SUN_BEARING_FROM_SIDE, level);
    const sun = scenery.sun.value.copy(ahead).applyAxisAngle(up, MathUtils.degToRad(side));
    sun.multiplyScalar(Math.cos(rise)).addScaledVector(up, Math.sin(rise));
    scenery.zenith.value.copy(up);
    scenery.radius.value = this.planet.radius + datum;
    scenery.eyeHeight.value = heightOf(this.planet, this.camera.position) - datum;
    scenery.air.value = Number(settings.atmosphere);
    scenery.wireframe.value = Number(settings.wireframe);
    scenery.time.value = time;
    scenery.unproject.value.copy(this.camera.projectionMatrixInverse);
  }

  /** `drawn` is whether the picture is up to date. */
  report(drawn: boolean): void {
    const { lat, lon, alt } = this.pilot.pose;
    const above = metres(Math.max(alt, 0));
    const heights = `${above} above the ground, height ${metres(this.pilot.height)}`;
    say("position", `${lat.toFixed(5)}, ${lon.toFixed(5)}, ${heights}`);
    const { progress } = this;
    showProgress({ ...progress, loading: progress.loading || !drawn || !this.pilot.settled });
    const { url } = this.globe;
    say("picked", url ? "" : this.picked.text);
    say("curl", url ? curlLine(url, `${this.planet.id}_globe.glb`) : this.picked.curl);
  }
}
