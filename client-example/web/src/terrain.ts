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
import { credentials, get, type Planet, planetUrl } from "./api";
import { fromYUp } from "./geodesy";
import { Rock } from "./rock";
import { TileMaterial } from "./shading";

export interface Look {
  show: string;
  wireframe: boolean;
}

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
  /** Of the mesh, under the planet's URL. */
  path: string;
}

const ANISOTROPY = 8;
const HUE_PER_LEVEL = 0.17;
const RETRY_MILLISECONDS = 2000;

/**
 * 3d-tiles-renderer warns of every tileset marked 1.1. These use nothing of 1.1 but glTF content,
 * which it reads.
 */
function fetchData(url: string, options: RequestInit): Promise<unknown> | null {
  if (!url.includes(".json")) return null;
  return get(url, options)
    .then((response) => response.json())
    .then((tileset) => ({ ...tileset, asset: { version: "1.0" } }));
}

export class Terrain {
  readonly tiles: TilesRenderer;
  private readonly pieces = new Map<Object3D, Piece>();
  private readonly shown = new Set<Piece>();
  private readonly rock: Rock | undefined;
  private pendingImages = 0;

  constructor(
    private readonly planet: Planet,
    private readonly camera: PerspectiveCamera,
    private readonly onChange: () => void,
    private readonly onError: (error: Error) => void,
  ) {
    const tiles = new TilesRenderer(planetUrl(planet, "tileset.json?compression=meshopt"));
    this.tiles = tiles;
    tiles.fetchOptions = { headers: credentials };
    this.rock = planet.caves ? new Rock(planet.caves, planet.radius) : undefined;
    tiles.manager.addHandler(/\.glb/, new GLTFLoader().setMeshoptDecoder(MeshoptDecoder));
    tiles.registerPlugin({ name: "VERSION_1_1", fetchData });
    tiles.setCamera(camera);
    tiles.addEventListener("needs-update", onChange);
    tiles.addEventListener("load-model", ({ scene, url }) => this.adopt(scene, url));
    tiles.addEventListener("dispose-model", ({ scene }) => this.drop(scene));
    tiles.addEventListener("tile-visibility-change", ({ scene, visible }) => {
      const piece = this.pieces.get(scene);
      if (piece) this.shown[visible ? "add" : "delete"](piece);
      onChange();
    });
    tiles.addEventListener("load-error", ({ error }) => {
      onError(error);
      setTimeout(() => tiles.resetFailedTiles(), RETRY_MILLISECONDS);
    });
  }

  get status(): { text: string; loading: boolean } {
    const deepest = Math.max(0, ...[...this.shown].map((piece) => piece.level));
    return {
      text: `${this.shown.size} tiles to level ${deepest}`,
      loading: this.tiles.loadProgress < 1 || this.pendingImages > 0 || this.shown.size === 0,
    };
  }

  private adopt(scene: Object3D, url: string): void {
    const [, kind = "", address = "", level] =
      url.match(/(mesh|voxel)\/(\d\/(\d+)[-\d/]+)\.glb/) ?? [];
    const materials: TileMaterial[] = [];
    scene.traverse((part) => {
      if (!(part instanceof Mesh)) return;
      const { map } = part.material as MeshStandardMaterial;
      if (map) map.anisotropy = ANISOTROPY;
      part.material = new TileMaterial(
        map ?? "vertices",
        part.name === "water",
        fromYUp(part.position),
        kind === "voxel" ? this.rock : undefined,
      );
      materials.push(part.material);
    });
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
      const response = await get(planetUrl(this.planet, path), { signal: piece.dropped.signal });
      const texture = new Texture(await createImageBitmap(await response.blob()));
      if (path.startsWith("color")) texture.colorSpace = SRGBColorSpace;
      piece.images.set(path, Object.assign(texture, { anisotropy: ANISOTROPY, needsUpdate: true }));
    } catch (error) {
      if (!piece.dropped.signal.aborted) this.onError(error as Error);
    }
    this.pendingImages--;
    this.onChange();
  }

  private image(piece: Piece, path: string): Texture | null {
    if (piece.kind === "mesh" && !piece.images.has(path)) this.fetchImage(piece, path);
    return piece.images.get(path) ?? null;
  }

  update(renderer: WebGLRenderer, look: Look): void {
    this.tiles.setResolutionFromRenderer(this.camera, renderer);
    this.tiles.update();
    for (const piece of this.shown) {
      const normals = this.image(piece, `normal/${piece.address}.png`);
      const themed = look.show === "biomes" || look.show === "plates";
      const theme = themed
        ? this.image(piece, `color/${piece.address}.png?show=${look.show}`)
        : null;
      for (const material of piece.materials) {
        material.own.colours.value = theme ?? material.natural;
        material.wireframe = look.wireframe;
        material.own.normals.value = normals;
        material.own.hasNormals.value = normals !== null;
        const lightness = look.show === "levels" ? 0.6 : 1;
        material.own.stain.value.setHSL(piece.level * HUE_PER_LEVEL, 1, lightness);
      }
    }
  }

  /** Where a ray first meets what is drawn. */
  hit(ray: Ray): Hit | undefined {
    const caster = new Raycaster(ray.origin, ray.direction);
    for (const { object, point } of caster.intersectObject(this.tiles.group)) {
      const piece = object.parent && this.pieces.get(object.parent);
      if (piece && this.shown.has(piece)) {
        return { point, address: piece.address, path: `${piece.kind}/${piece.address}.glb` };
      }
    }
    return undefined;
  }
}
