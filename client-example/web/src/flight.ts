// The path from one viewpoint to another: up, across, and down again.
import { MathUtils, Quaternion } from "three";
import type { Viewpoint } from "./viewpoint";

/** Lower than this, the altitude changes no slower. */
const LOWEST_METRES = 1;

/** The pitch that suits an altitude: level near the ground, and straight down from orbit. */
export function restingPitch(alt: number, radius: number): number {
  return -15 - 75 * MathUtils.smoothstep(Math.log10(Math.max(alt, 0) / radius), -3, -0.5);
}

/** Returns the viewpoint for each progress from 0 to 1. */
export function flightPath(
  from: Viewpoint,
  to: Viewpoint,
  radius: number,
): (progress: number) => Viewpoint {
  const arc = new Quaternion().setFromUnitVectors(from.up, to.up);
  const carried = from.ahead.clone().applyQuaternion(arc);
  const turn = Math.atan2(carried.clone().cross(to.ahead).dot(to.up), carried.dot(to.ahead));
  const [first, last] = [Math.max(from.alt, LOWEST_METRES), Math.max(to.alt, LOWEST_METRES)];
  const cruise = Math.max(first, last, from.up.angleTo(to.up) * radius);
  return (progress) => {
    const ease = (start: number, end: number): number => MathUtils.smoothstep(progress, start, end);
    const across = new Quaternion().slerp(arc, ease(0.15, 0.6));
    const up = from.up.clone().applyQuaternion(across);
    const ahead = from.ahead.clone().applyQuaternion(across);
    const alt = first * (cruise / first) ** ease(0, 0.35) * (last / cruise) ** ease(0.4, 1);
    const pitch = MathUtils.lerp(from.pitch, restingPitch(alt, radius), ease(0, 0.2));
    return {
      up,
      ahead: ahead.applyAxisAngle(up, turn * ease(0.3, 0.8)),
      pitch: MathUtils.lerp(pitch, to.pitch, ease(0.7, 1)),
      floor: MathUtils.lerp(from.floor, to.floor, ease(0.15, 0.6)),
      alt,
    };
  };
}
