// Directions, degrees and positions in the planet frame.
import { MathUtils, Vector3 } from "three";
import type { Planet } from "./api";

/** Each iteration brings a direction closer to the normal of the spheroid. */
const NORMAL_ITERATIONS = 8;

export function toDirection(lat: number, lon: number): Vector3 {
  const [north, east] = [MathUtils.degToRad(lat), MathUtils.degToRad(lon)];
  const ring = Math.cos(north);
  return new Vector3(ring * Math.cos(east), ring * Math.sin(east), Math.sin(north));
}

export function toLatLon({ x, y, z }: Vector3): [number, number] {
  return [
    MathUtils.radToDeg(Math.atan2(z, Math.hypot(x, y))),
    MathUtils.radToDeg(Math.atan2(y, x)),
  ];
}

/** `up` is the normal of the spheroid, along which the height is measured. */
export function toPosition(planet: Planet, up: Vector3, height: number): Vector3 {
  const squashed = up.clone().setZ(up.z * (planet.polar_radius / planet.radius) ** 2);
  const scale = planet.radius / Math.sqrt(up.dot(squashed));
  return squashed.multiplyScalar(scale).addScaledVector(up, height);
}

function heightAlong(planet: Planet, position: Vector3, up: Vector3): number {
  return position.dot(up) - toPosition(planet, up, 0).dot(up);
}

/** The direction under a position near the ground. */
export function directionUnder(planet: Planet, position: Vector3): Vector3 {
  const stretch = (planet.radius / planet.polar_radius) ** 2;
  const normalAt = (foot: Vector3): Vector3 => foot.setZ(foot.z * stretch).normalize();
  let up = normalAt(position.clone());
  for (let k = 0; k < NORMAL_ITERATIONS; k++) {
    up = normalAt(position.clone().addScaledVector(up, -heightAlong(planet, position, up)));
  }
  return up;
}

export function heightOf(planet: Planet, position: Vector3): number {
  return heightAlong(planet, position, directionUnder(planet, position));
}

/** The level direction that is `heading` degrees clockwise from north. */
export function bearing(lat: number, lon: number, heading: number): Vector3 {
  return toDirection(lat + 90, lon).applyAxisAngle(
    toDirection(lat, lon),
    -MathUtils.degToRad(heading),
  );
}

/** From glTF's frame to the planet's. */
export function fromYUp({ x, y, z }: Vector3): Vector3 {
  return new Vector3(x, -z, y);
}
