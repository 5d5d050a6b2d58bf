// The heights of the surfaces that are drawn: ground, water, and the floors of caves.
import type { Vector3 } from "three";
import type { Queries, Sample } from "./api";
import { directionUnder, heightOf } from "./geodesy";

/** The height of what is seen from above. */
export function topSurface({
  height,
  top,
  water_height,
}: Omit<Sample, "biome" | "materials">): number {
  return Math.max(top ?? height, water_height ?? Number.NEGATIVE_INFINITY);
}

export async function topSurfaces(queries: Queries, ups: Vector3[]): Promise<number[]> {
  const { heights, tops, water_heights } = await queries.sampleAll(ups);
  return heights.map((height, k) =>
    topSurface({ height, top: tops?.[k], water_height: water_heights[k] ?? null }),
  );
}

export interface Floor {
  height: number;
  /** For a position that is buried in rock or water, the height is that of the top surface. */
  situation: "open" | "roofed" | "buried";
}

/** The first surface straight below a position. */
export async function floorUnder(queries: Queries, position: Vector3): Promise<Floor> {
  const { planet } = queries;
  const up = directionUnder(planet, position);
  const height = heightOf(planet, position);
  const top = topSurface(await queries.sample(up));
  if (height >= top) return { height: top, situation: "open" };

  // The sea floods the caves below its level.
  const lowest = planet.sea_level ?? planet.min_height;
  if (height <= lowest) return { height: top, situation: "buried" };
  const [rock] = await queries.raycast(position, [up.clone().negate()], height - lowest);
  if (rock?.distance === 0) return { height: top, situation: "buried" };
  return { height: rock ? height - rock.distance : lowest, situation: "roofed" };
}
