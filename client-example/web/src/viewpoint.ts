// Where the camera stands to see a place. It depends on the terrain, and not on where it came from.
import { MathUtils, type Vector3 } from "three";
import type { Place, Queries } from "./api";
import { bearing, directionUnder, heightOf, toDirection, toPosition } from "./geodesy";
import { floorUnder, topSurface, topSurfaces } from "./surface-heights";

export interface Viewpoint {
  up: Vector3;
  /** The level direction that the camera faces. */
  ahead: Vector3;
  pitch: number;
  floor: number;
  alt: number;
}

/** How many directions around a place are tried. */
const BEARINGS = 12;
const BEARINGS_IN_CAVE = 24;
/** How many heights are sampled in each direction. */
const STEPS = 8;
const SIGHT_IN_CAVE_METRES = 80;
/** A mountain is seen whole from twice its height away. */
const RANGE_PER_HEIGHT = 2;
const NEAREST_RANGE_IN_RADII = 0.001;
const NEAREST_RANGE_METRES = 100;
const FARTHEST_RANGE_IN_RADII = 0.25;
/**
 * How far the line of sight passes over the ground before the place. A summit is seen from low
 * down, so that it stands against the sky, and anything else from above.
 */
const MARGIN = MathUtils.degToRad(16);
const MARGIN_FOR_SUMMIT = MathUtils.degToRad(6);
/** The angle above the horizon at which the eye is seen from the place. */
const LOWEST_RISE = MathUtils.degToRad(-3);
const STEEPEST_RISE = MathUtils.degToRad(80);
const RISE_IN_CAVE = MathUtils.degToRad(15);

function bearingsAround({ lat, lon }: Place, count: number): Vector3[] {
  return Array.from({ length: count }, (_, k) => bearing(lat, lon, (360 * k) / count));
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value);
}

function minBy<T>(items: T[], score: (item: T) => number): T {
  return items.reduce((best, item) => (score(item) < score(best) ? item : best));
}

/** A level direction, lifted by an angle. */
function raised(direction: Vector3, up: Vector3, rise: number): Vector3 {
  return direction.clone().multiplyScalar(Math.cos(rise)).addScaledVector(up, Math.sin(rise));
}

/** The eye is `range` metres from the target, in the direction `back`. */
async function lookAt(
  queries: Queries,
  target: Vector3,
  back: Vector3,
  range: number,
): Promise<Viewpoint> {
  const eye = target.clone().addScaledVector(back, range);
  const up = directionUnder(queries.planet, eye);
  const floor = (await floorUnder(queries, eye)).height;
  return {
    up,
    ahead: back.clone().negate().projectOnPlane(up).normalize(),
    pitch: MathUtils.radToDeg(back.angleTo(up)) - 90,
    floor,
    alt: heightOf(queries.planet, eye) - floor,
  };
}

/** Looks down the longest line through the place, from halfway to the wall behind it. */
async function viewFromInside(queries: Queries, place: Place, height: number): Promise<Viewpoint> {
  const up = toDirection(place.lat, place.lon);
  const target = toPosition(queries.planet, up, height);
  const backs = bearingsAround(place, BEARINGS_IN_CAVE).map((direction) =>
    raised(direction, up, RISE_IN_CAVE),
  );
  const rays = backs.flatMap((back) => [back, back.clone().negate()]);
  const walls = await queries.raycast(target, rays, SIGHT_IN_CAVE_METRES);
  const sight = (k: number): number => walls[k]?.distance ?? SIGHT_IN_CAVE_METRES;
  const lines = backs.map((back, k) => ({ back, behind: sight(2 * k), ahead: sight(2 * k + 1) }));
  const { back, behind } = minBy(lines, (line) => -line.behind * line.ahead);
  return lookAt(queries, target, back, behind / 2);
}

/** Looks at the place from the side where the ground is lowest, over all that lies between. */
async function viewFromOutside(queries: Queries, place: Place): Promise<Viewpoint> {
  const { planet } = queries;
  const up = toDirection(place.lat, place.lon);
  const height = topSurface(await queries.sample(up));
  const target = toPosition(planet, up, height);
  const range = Math.min(
    Math.max(
      RANGE_PER_HEIGHT * (height - (planet.sea_level ?? 0)),
      NEAREST_RANGE_IN_RADII * planet.radius,
      NEAREST_RANGE_METRES,
    ),
    FARTHEST_RANGE_IN_RADII * planet.radius,
  );

  const directions = bearingsAround(place, BEARINGS);
  const steps = Array.from({ length: STEPS }, (_, k) => ((k + 1) * range) / STEPS / planet.radius);
  const ups = directions.flatMap((direction) =>
    steps.map((step) => up.clone().addScaledVector(direction, step).normalize()),
  );
  const slopes = (await topSurfaces(queries, ups)).map((surface, k) => {
    const offset = toPosition(planet, ups[k] as Vector3, surface).sub(target);
    return Math.PI / 2 - offset.angleTo(up);
  });
  const sides = directions.map((direction, k) => ({
    direction,
    slopes: slopes.slice(k * STEPS, (k + 1) * STEPS),
  }));
  const side = minBy(sides, (candidate) => sum(candidate.slopes));

  const skyline = Math.max(...side.slopes);
  const margin = place.name === "summit" ? MARGIN_FOR_SUMMIT : MARGIN;
  const rise = MathUtils.clamp(skyline + margin, LOWEST_RISE, STEEPEST_RISE);
  return lookAt(queries, target, raised(side.direction, up, rise), range);
}

export function findViewpoint(queries: Queries, place: Place): Promise<Viewpoint> {
  return place.height === undefined
    ? viewFromOutside(queries, place)
    : viewFromInside(queries, place, place.height);
}
