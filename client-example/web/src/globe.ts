// The whole planet on one of the sphere grids, in place of its tiles.
import { Group, Mesh, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { get, type Planet, planetUrl } from "./api";
import { TileMaterial } from "./shading";

export interface Grid {
  /** A base, or "" for tiles. */
  grid: string;
  detail: string;
  jitter: number;
  wireframe: boolean;
}

export class Globe {
  readonly group = new Group().rotateX(Math.PI / 2);
  /** Of what is shown, or "" for nothing. */
  url = "";
  private request: AbortController | undefined;
  private parts: Mesh<Mesh["geometry"], TileMaterial>[] = [];

  constructor(
    private readonly planet: Planet,
    private readonly onChange: () => void,
    private readonly onError: (error: Error) => void,
  ) {}

  get status(): { text: string; loading: boolean } {
    const triangles = (this.parts[0]?.geometry.index?.count ?? 0) / 3;
    return { text: `${triangles} triangles`, loading: this.request !== undefined };
  }

  private async load(request: AbortController): Promise<void> {
    const bytes = await (await get(this.url, { signal: request.signal })).arrayBuffer();
    const { scene } = await new GLTFLoader().parseAsync(bytes, "");
    if (request.signal.aborted) return;
    for (const { geometry, name } of scene.children as Mesh[]) {
      const material = new TileMaterial("vertices", name === "water", new Vector3());
      this.parts.push(new Mesh(geometry, material));
    }
    this.group.add(...this.parts);
  }

  private replace(url: string): void {
    this.url = url;
    this.request?.abort();
    for (const part of this.parts.splice(0)) {
      part.removeFromParent().geometry.dispose();
      part.material.dispose();
    }
    const request = url ? new AbortController() : undefined;
    this.request = request;
    if (!request) return;
    this.load(request)
      .catch((error) => request.signal.aborted || this.onError(error))
      .finally(() => {
        if (this.request === request) this.request = undefined;
        this.onChange();
      });
  }

  update({ grid, detail, jitter, wireframe }: Grid): void {
    const query = new URLSearchParams({ base: grid, jitter: String(jitter), colors: "vertex" });
    if (detail) query.set("detail", detail);
    const url = grid && planetUrl(this.planet, `globe.glb?${query}`);
    if (url !== this.url) this.replace(url);
    for (const { material } of this.parts) material.wireframe = wireframe;
  }
}
