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
import { CaveTextures } from "./cave-textures";
import { fromYUp } from "./geodesy";
import { levelColour } from "./legend";
import { LineMaterial } from "./line-material";
import { request } from "./network";
import type { Settings } from "./settings-form";
import type { Progress } from "./status-panel";
import { TileDownloads } from "./tile-downloads";
import { TileMaterial } from "./tile-material";

interface LoadedTile {
  address: string;
  /** "mesh" or "voxel". Only a mesh has `images`. */
  kind: string;
  level: number;
  materials: TileMaterial[];
  /** Its normal map and overlays, by path. They are null until they arrive. */
  images: Map<string, Texture | null>;
  removed: AbortController;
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
  private readonly loaded = new Map<Object3D, LoadedTile>();
  private readonly shown = new Set<LoadedTile>();
  private readonly caveTextures: CaveTextures | undefined;
  private readonly wireframe = new LineMaterial({ wireframe: true });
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
    this.caveTextures = planet.caves ? new CaveTextures(planet.caves, planet.radius) : undefined;
    tiles.manager.addHandler(/\.glb/, new GLTFLoader().setMeshoptDecoder(MeshoptDecoder));
    tiles.registerPlugin(new TileDownloads(tiles));
    tiles.setCamera(camera);
    tiles.addEventListener("needs-update", onChange);
    tiles.addEventListener("load-model", ({ scene, url }) => this.addTile(scene, url));
    tiles.addEventListener("dispose-model", ({ scene }) => this.removeTile(scene));
    tiles.addEventListener("tile-visibility-change", ({ scene, visible }) => {
      const tile = this.loaded.get(scene);
      if (tile) this.shown[visible ? "add" : "delete"](tile);
      onChange();
    });
    tiles.addEventListener("load-error", ({ error }) => this.fail(error));
  }

  dispose(): void {
    for (const part of [this.tiles, this.wireframe, this.caveTextures]) part?.dispose();
  }

  /** The levels of the tiles that are drawn, from the coarsest. */
  get levels(): number[] {
    return [...new Set([...this.shown].map((tile) => tile.level))].sort((a, b) => a - b);
  }

  get progress(): Progress {
    return {
      text: `${this.shown.size} tiles to level ${this.levels.at(-1) ?? 0}`,
      loading: this.tiles.loadProgress < 1 || this.pendingImages > 0 || this.loaded.size === 0,
      failed: this.failed,
    };
  }

  /** For what arrived but cannot be read. Requests that fail are made again, and never get here. */
  private fail(error: Error): void {
    if (error.name === "AbortError") return;
    this.failed = true;
    this.onError(new Error(`A tile could not be loaded. ${error.message}`));
  }

  private addTile(scene: Object3D, url: string): void {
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
        kind === "voxel" ? this.caveTextures : undefined,
      );
      part.material = material;
      part.userData = { scene, water: name === "water" };
      // A chunk has no UVs, from which the shader of a tile draws its cells.
      if (!map)
        part.add(Object.assign(new Mesh(part.geometry, this.wireframe), { raycast: () => {} }));
      materials.push(material);
    }
    const removed = new AbortController();
    this.loaded.set(scene, {
      address,
      kind,
      level: Number(level),
      materials,
      images: new Map(),
      removed,
    });
  }

  private removeTile(scene: Object3D): void {
    const tile = this.loaded.get(scene);
    if (!tile) return;
    tile.removed.abort();
    for (const owned of [...tile.materials, ...tile.images.values()]) owned?.dispose();
    this.loaded.delete(scene);
    this.shown.delete(tile);
  }

  private async fetchImage(tile: LoadedTile, path: string): Promise<void> {
    tile.images.set(path, null);
    this.pendingImages++;
    try {
      const [url, { signal }] = [planetUrl(this.planet, path), tile.removed];
      const bytes = await request("image", url, { signal }, (answer) => answer.blob());
      const texture = new Texture(await createImageBitmap(bytes));
      if (path.startsWith("color")) texture.colorSpace = SRGBColorSpace;
      tile.images.set(path, Object.assign(texture, { anisotropy: ANISOTROPY, needsUpdate: true }));
    } catch (error) {
      this.fail(error as Error);
    }
    this.pendingImages--;
    this.onChange();
  }

  private image(tile: LoadedTile, path: string): Texture | null {
    if (tile.kind === "mesh" && !tile.images.has(path)) this.fetchImage(tile, path);
    return tile.images.get(path) ?? null;
  }

  update(renderer: WebGLRenderer, { show, wireframe }: Settings): void {
    this.wireframe.setGrey(1, wireframe ? WIREFRAME_OPACITY : 0);
    this.tiles.setResolutionFromRenderer(this.camera, renderer);
    this.tiles.update();
    for (const tile of this.shown) {
      const normals = this.image(tile, `normal/${tile.address}.png`);
      const image = this.planet.overlays.includes(show)
        ? this.image(tile, `color/${tile.address}.png?show=${show}`)
        : null;
      const overlay = show === "levels" ? levelColour(tile.level) : image;
      for (const material of tile.materials) material.setTextures(normals, overlay);
    }
  }

  /** Where a ray first meets what is drawn. */
  hit(ray: Ray): Hit | undefined {
    const caster = new Raycaster(ray.origin, ray.direction);
    for (const { object, point } of caster.intersectObject(this.tiles.group)) {
      const tile = this.loaded.get(object.userData.scene);
      if (tile && this.shown.has(tile)) {
        return { point, address: tile.address, kind: tile.kind, water: object.userData.water };
      }
    }
    return undefined;
  }
}
