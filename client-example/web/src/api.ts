// The daemon's JSON. URLs are relative to the page, so the viewer works under any path prefix.
import type { Vector3 } from "three";
import { toLatLon } from "./geodesy";
import { request } from "./network";

export interface Place {
  name: string;
  lat: number;
  lon: number;
  /** Only for a place under the ground. */
  height?: number;
}

export interface Caves {
  rock: [number, string][];
}

export interface Planet {
  id: string;
  version: string;
  radius: number;
  polar_radius: number;
  max_level: number;
  min_height: number;
  max_height: number;
  sea_level: number | null;
  caves: Caves | null;
  overlays: string[];
  materials: string[];
  base_material: string;
  globes: Record<string, { min_detail: number; max_detail: number }>;
  places: Place[];
}

export interface PlanetList {
  planets: Planet[];
  reload_error: string | null;
}

export interface Sample {
  /** The height of the ground as it would be without caves. */
  height: number;
  /** The height of the topmost rock, on a planet with caves. */
  top?: number;
  water_height: number | null;
  biome: string;
  /** The shares of the planet's `materials`, and then of its `base_material`. */
  materials: number[];
}

export interface Samples {
  heights: number[];
  tops?: number[];
  water_heights: (number | null)[];
}

export interface RayHit {
  /** 0 for a ray that starts inside the rock. */
  distance: number;
  position: number[];
  normal: number[];
}

export function planetUrl(planet: Planet, path: string): string {
  return new URL(`v1/planets/${planet.id}@${planet.version}/${path}`, location.href).href;
}

/** The queries of one planet, which all end when the signal aborts. */
export class Queries {
  constructor(
    readonly planet: Planet,
    private readonly signal: AbortSignal,
  ) {}

  private ask<T>(path: string, body?: object): Promise<T> {
    const post = body && { method: "POST", body: JSON.stringify(body) };
    const options = { ...post, signal: this.signal };
    return request("query", planetUrl(this.planet, path), options, (answer) => answer.json());
  }

  sample(up: Vector3): Promise<Sample> {
    const [lat, lon] = toLatLon(up);
    return this.ask(`sample?lat=${lat}&lon=${lon}`);
  }

  sampleAll(ups: Vector3[]): Promise<Samples> {
    return this.ask("sample", { points: ups.map(toLatLon) });
  }

  async raycast(
    origin: Vector3,
    directions: Vector3[],
    maxDistance: number,
  ): Promise<(RayHit | null)[]> {
    const rays = directions.map((direction) => ({
      origin: origin.toArray(),
      direction: direction.toArray(),
      max_distance: maxDistance,
    }));
    return (await this.ask<{ hits: (RayHit | null)[] }>("raycast", { rays })).hits;
  }
}
