// The planet's meshes, streamed by 3d-tiles-renderer and lit by their `normal` tiles.
import { TilesRenderer } from "3d-tiles-renderer/three";
import {
  Mesh,
  type MeshStandardMaterial,
  type Object3D,
  type PerspectiveCamera,
  type Ray,
  Raycaster,
  SRGBColorSpace,
  Texture,
  type Vector3,
  type WebGLRenderer,
} from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { type Planet, planetUrl } from "./api";
import { TileDownloads } from "./downloads";
import type { Settings } from "./form";
import { fromYUp } from "./geodesy";
import { levelColour } from "./legend";
import { LineMaterial } from "./lines";
import { request } from "./network";
import type { Progress } from "./readout";
import { Rock } from "./rock";
import { TileMaterial } from "./shading";

interface Piece {
  address: string;
  /** A chunk has no images beside it. */
  kind: string;
  level: number;
  materials: TileMaterial[];
  /** Images beside the mesh's own, by path. They are null until they arrive. */
  images: Map<string, Texture | null>;
  dropped: AbortController;
}

export interface Hit {
  point: Vector3;
  address: string;
  /** "mesh" or "voxel", as in the tile's URL. */
  kind: string;
  water: boolean;
}

const ANISOTROPY = 8;
const WIREFRAME_OPACITY = 0.2;

export class Terrain {
  readonly tiles: TilesRenderer;
  private readonly pieces = new Map<Object3D, Piece>();
  private readonly shown = new Set<Piece>();
  private readonly rock: Rock | undefined;
  private readonly wires = new LineMaterial({ wireframe: true });
  private pendingImages = 0;
  private failed = false;

  constructor(
    private readonly planet: Planet,
    private readonly camera: PerspectiveCamera,
    private readonly onChange: () => void,
    private readonly onError: (error: Error) => void,
  ) {
    const tiles = new TilesRenderer(planetUrl(planet, "tileset.json?compression=meshopt"));
    this.tiles = tiles;
    this.rock = planet.caves ? new Rock(planet.caves, planet.radius) : undefined;
    tiles.manager.addHandler(/\.glb/, new GLTFLoader().setMeshoptDecoder(MeshoptDecoder));
    tiles.registerPlugin(new TileDownloads(tiles));
    tiles.setCamera(camera);
    tiles.addEventListener("needs-update", onChange);
    tiles.addEventListener("load-model", ({ scene, url }) => this.adopt(scene, url));
    tiles.addEventListener("dispose-model", ({ scene }) => this.drop(scene));
    tiles.addEventListener("tile-visibility-change", ({ scene, visible }) => {
      const piece = this.pieces.get(scene);
      if (piece) this.shown[visible ? "add" : "delete"](piece);
      onChange();
    });
    tiles.addEventListener("load-error", ({ error }) => this.fail(error));
  }

  dispose(): void {
    for (const part of [this.tiles, this.wires, this.rock]) part?.dispose();
  }

  /** The levels of the tiles that are drawn, from the coarsest. */
  get levels(): number[] {
    return [...new Set([...this.shown].map((piece) => piece.level))].sort((a, b) => a - b);
  }

  get progress(): Progress {
    return {
      text: `${this.shown.size} tiles to level ${this.levels.at(-1) ?? 0}`,
      loading: this.tiles.loadProgress < 1 || this.pendingImages > 0 || this.pieces.size === 0,
      failed: this.failed,
    };
  }

  /** For what arrived but cannot be read. Requests that fail are made again, and never get here. */
  private fail(error: Error): void {
    if (error.name === "AbortError") return;
    this.failed = true;
    this.onError(new Error(`A tile could not be loaded. ${error.message}`));
  }

  private adopt(scene: Object3D, url: string): void {
    const [, kind = "", address = "", level] =
      url.match(/(mesh|voxel)\/(\d\/(\d+)[-\d/]+)\.glb/) ?? [];
    const materials: TileMaterial[] = [];
    for (const part of scene.getObjectsByProperty("isMesh", true) as Mesh[]) {
      const { map, name } = part.material as MeshStandardMaterial;
      // The ground and water of a wet tile are two children of its node.
      const node = part.parent && part.parent !== scene ? part.parent : part;
      if (map) map.anisotropy = ANISOTROPY;
      const material = new TileMaterial(
        map ?? "vertices",
        name === "water",
        fromYUp(node.position),
        kind === "voxel" ? this.rock : undefined,
      );
      part.material = material;
      part.userData = { scene, water: name === "water" };
      // A chunk has no UVs, from which the shader of a tile draws its cells.
      if (!map) part.add(Object.assign(new Mesh(part.geometry, this.wires), { raycast: () => {} }));
      materials.push(material);
    }
    const dropped = new AbortController();
    this.pieces.set(scene, {
      address,
      kind,
      level: Number(level),
      materials,
      images: new Map(),
      dropped,
    });
  }

  private drop(scene: Object3D): void {
    const piece = this.pieces.get(scene);
    if (!piece) return;
    piece.dropped.abort();
    for (const owned of [...piece.materials, ...piece.images.values()]) owned?.dispose();
    this.pieces.delete(scene);
    this.shown.delete(piece);
  }

  private async fetchImage(piece: Piece, path: string): Promise<void> {
    piece.images.set(path, null);
    this.pendingImages++;
    try {
      const [url, { signal }] = [planetUrl(this.planet, path), piece.dropped];
      const bytes = await request("image", url, { signal }, (answer) => answer.blob());
      const texture = new Texture(await createImageBitmap(bytes));
      if (path.startsWith("color")) texture.colorSpace = SRGBColorSpace;
      piece.images.set(path, Object.assign(texture, { anisotropy: ANISOTROPY, needsUpdate: true }));
    } catch (error) {
      this.fail(error as Error);
    }
    this.pendingImages--;
    this.onChange();
  }

  private image(piece: Piece, path: string): Texture | null {
    if (piece.kind === "mesh" && !piece.images.has(path)) this.fetchImage(piece, path);
    return piece.images.get(path) ?? null;
  }

  update(renderer: WebGLRenderer, { show, wireframe }: Settings): void {
    this.wires.setGrey(1, wireframe ? WIREFRAME_OPACITY : 0);
    this.tiles.setResolutionFromRenderer(this.camera, renderer);
    this.tiles.update();
    for (const piece of this.shown) {
      const normals = this.image(piece, `normal/${piece.address}.png`);
      const theme = this.planet.overlays.includes(show)
        ? this.image(piece, `color/${piece.address}.png?show=${show}`)
        : null;
      const overlay = show === "levels" ? levelColour(piece.level) : theme;
      for (const material of piece.materials) material.dress(normals, overlay);
    }
  }

  /** Where a ray first meets what is drawn. */
  hit(ray: Ray): Hit | undefined {
    const caster = new Raycaster(ray.origin, ray.direction);
    for (const { object, point } of caster.intersectObject(this.tiles.group)) {
      const piece = this.pieces.get(object.userData.scene);
      if (piece && this.shown.has(piece)) {
        return { point, address: piece.address, kind: piece.kind, water: object.userData.water };
      }
    }
    return undefined;
  }
}
