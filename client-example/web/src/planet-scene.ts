// One version of one planet: its tiles, its globe, and the controller of the camera.
import { Group, MathUtils, type PerspectiveCamera, Ray, type WebGLRenderer } from "three";
import { type Planet, planetUrl, Queries } from "./api";
import { CameraController, type Pose } from "./camera-controller";
import { directionUnder, heightOf, toLatLon, toPosition } from "./geodesy";
import { Globe } from "./globe";
import { showLegend } from "./legend";
import type { Settings } from "./settings-form";
import { curlLine, metres, type Progress, setText, showError, showProgress } from "./status-panel";
import { topSurface } from "./surface-heights";
import { Terrain } from "./terrain";

export class PlanetScene {
  readonly group = new Group();
  controller: CameraController;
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
    this.controller = new CameraController(planet, pose);
    this.terrain = new Terrain(planet, camera, onChange, showError);
    this.globe = new Globe(planet, onChange, showError);
    this.group.add(this.terrain.tiles.group, this.globe.group);
  }

  dispose(): void {
    this.group.removeFromParent();
    this.picking.abort();
    for (const part of [this.controller, this.terrain, this.globe]) part.dispose();
  }

  jumpTo(pose: Pose): void {
    this.controller.dispose();
    this.controller = new CameraController(this.planet, pose);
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
    const materials = [...this.planet.materials, this.planet.base_material]
      .map((name, k) => `${Math.round(100 * (found.materials[k] ?? 0))}% ${name}`)
      .filter((text) => !text.startsWith("0%"))
      .join(" + ");
    const path = `${hit.kind}/${hit.address}.glb`;
    this.picked = {
      text: `Tile ${hit.address} at ${place.join(", ")}: ${metres(height)}, ${materials}, ${biome}${water}`,
      curl: curlLine(
        planetUrl(this.planet, path),
        `${this.planet.id}/${path}`.replaceAll("/", "_"),
      ),
    };
    return true;
  }

  /** The height of the mesh under the camera, or -Infinity where it need not be kept clear of. */
  private drawnHeight(): number {
    const top = this.planet.max_height + 1;
    const { up } = this.controller;
    if (this.controller.height > top || this.planet.caves) return Number.NEGATIVE_INFINITY;
    const ray = new Ray(toPosition(this.planet, up, top), up.clone().negate());
    return top - (this.terrain.hit(ray)?.point.distanceTo(ray.origin) ?? Number.POSITIVE_INFINITY);
  }

  /** Places the camera, and loads what it sees. */
  update(renderer: WebGLRenderer, settings: Settings): void {
    this.controller.placeCamera(this.camera, this.drawnHeight());
    const viewMetres = 2 * this.controller.alt * Math.tan(MathUtils.degToRad(this.camera.fov / 2));
    this.globe.update(settings, renderer.domElement.height / viewMetres);
    this.terrain.tiles.group.visible = !settings.grid;
    if (!settings.grid) this.terrain.update(renderer, settings);
    showLegend(settings.grid ? "color" : settings.show, this.planet, this.terrain.levels);
  }

  /** `drawn` is whether the picture is up to date. */
  showStatus(drawn: boolean): void {
    const { lat, lon, alt } = this.controller.pose;
    const above = metres(Math.max(alt, 0));
    const heights = `${above} above the ground, height ${metres(this.controller.height)}`;
    setText("position", `${lat.toFixed(5)}, ${lon.toFixed(5)}, ${heights}`);
    const { progress } = this;
    showProgress({ ...progress, loading: progress.loading || !drawn || !this.controller.settled });
    const { url } = this.globe;
    setText("picked", url ? "" : this.picked.text);
    setText("curl", url ? curlLine(url, `${this.planet.id}_globe.glb`) : this.picked.curl);
  }
}
