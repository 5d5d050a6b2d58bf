// The whole planet on one of the sphere grids, in place of its tiles.
import {
  BufferAttribute,
  BufferGeometry,
  Group,
  LineSegments,
  MathUtils,
  Mesh,
  Vector3,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { type Planet, planetUrl } from "./api";
import { findCells } from "./globe-cells";
import { gridStyle } from "./grid-styles";
import { LineMaterial } from "./line-material";
import { request } from "./network";
import type { Settings } from "./settings-form";
import type { Progress } from "./status-panel";
import { TileMaterial } from "./tile-material";

const BORDER_OPACITY = 0.45;
/** Borders fade out as cells shrink to a few pixels, where they would hide the ground. */
const [FADED_CELL_PIXELS, CLEAR_CELL_PIXELS] = [1, 10];

export class Globe {
  readonly group = new Group().rotateX(Math.PI / 2);
  /** The URL of the globe that is shown or loading, or "" if there is none. */
  url = "";
  private loading: AbortController | undefined;
  private counts = { cells: 0, triangles: 0 };
  private readonly borders = new LineMaterial({ wireframe: false });
  private readonly owned: { dispose(): void }[] = [];

  constructor(
    private readonly planet: Planet,
    private readonly onChange: () => void,
    private readonly onError: (error: Error) => void,
  ) {}

  dispose(): void {
    this.replace("", "");
    this.borders.dispose();
  }

  get progress(): Progress {
    const { cells, triangles } = this.counts;
    const text = `${cells === triangles ? "" : `${cells} cells, `}${triangles} triangles`;
    return { text, loading: this.loading !== undefined, failed: triangles === 0 };
  }

  private clear(): void {
    this.group.clear();
    this.counts = { cells: 0, triangles: 0 };
    for (const resource of this.owned.splice(0)) resource.dispose();
  }

  private add({ geometry, name }: Mesh, base: string): void {
    const cells = findCells(geometry.index?.array ?? [], gridStyle(base).polygons ?? false);
    if (name === "ground")
      this.counts = { cells: cells.count, triangles: cells.triangles.length / 3 };
    geometry.setIndex(new BufferAttribute(cells.triangles, 1));
    const material = new TileMaterial("cells", name === "water", new Vector3());
    const outline = new BufferGeometry().setIndex(new BufferAttribute(cells.borders, 1));
    outline.setAttribute("position", geometry.getAttribute("position"));
    this.group.add(new Mesh(geometry, material), new LineSegments(outline, this.borders));
    this.owned.push(geometry, material, outline);
  }

  private async load(base: string, signal: AbortSignal): Promise<void> {
    const bytes = await request("globe", this.url, { signal }, (answer) => answer.arrayBuffer());
    const { scene } = await new GLTFLoader().parseAsync(bytes, "");
    signal.throwIfAborted();
    for (const part of scene.children) if (part instanceof Mesh) this.add(part, base);
  }

  private replace(url: string, base: string): void {
    this.url = url;
    this.loading?.abort();
    this.clear();
    const loading = url ? new AbortController() : undefined;
    this.loading = loading;
    if (!loading) return;
    this.load(base, loading.signal)
      .catch(this.onError)
      .finally(() => {
        if (this.loading === loading) this.loading = undefined;
        this.onChange();
      });
  }

  /** `pixelsPerMetre` is the scale of the ground below the camera. */
  update({ grid, detail, jitter, wireframe }: Settings, pixelsPerMetre: number): void {
    const query = new URLSearchParams({ base: grid, detail: String(detail), colors: "vertex" });
    if (gridStyle(grid).jitters) query.set("jitter", String(jitter));
    const url = grid && planetUrl(this.planet, `globe.glb?${query}`);
    if (url !== this.url) this.replace(url, grid);

    const cellMetres = this.planet.radius * Math.sqrt((4 * Math.PI) / this.counts.cells);
    const clarity = MathUtils.smoothstep(
      cellMetres * pixelsPerMetre,
      FADED_CELL_PIXELS,
      CLEAR_CELL_PIXELS,
    );
    this.borders.setGrey(Number(wireframe), BORDER_OPACITY * (wireframe ? 1 : clarity));
  }
}
