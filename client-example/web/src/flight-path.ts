// The path from one viewpoint to another: up, across, and down again.
import { MathUtils, Quaternion } from "three";
import type { Viewpoint } from "./viewpoint";

/** Lower than this, the altitude changes no slower. */
const LOWEST_METRES = 1;

/** In degrees above the horizon. */
const [PITCH_NEAR_GROUND, PITCH_IN_ORBIT] = [-15, -90];
/** The pitch changes between these two altitudes, which are log10 of a number of radii. */
const [LOG_NEAR_GROUND, LOG_ORBIT] = [-3, -0.5];

/** The part of a flight in which each change takes place. They overlap, so it never halts. */
const PHASES = {
  leavePitch: [0, 0.2],
  climb: [0, 0.35],
  travel: [0.15, 0.6],
  turn: [0.3, 0.8],
  descend: [0.4, 1],
  finalPitch: [0.7, 1],
} as const;

/** The pitch that suits an altitude: level near the ground, and straight down from orbit. */
export function restingPitch(alt: number, radius: number): number {
  const logRadii = Math.log10(Math.max(alt, 0) / radius);
  const share = MathUtils.smoothstep(logRadii, LOG_NEAR_GROUND, LOG_ORBIT);
  return MathUtils.lerp(PITCH_NEAR_GROUND, PITCH_IN_ORBIT, share);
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
    const ease = ([start, end]: readonly [number, number]): number =>
      MathUtils.smoothstep(progress, start, end);
    const across = new Quaternion().slerp(arc, ease(PHASES.travel));
    const up = from.up.clone().applyQuaternion(across);
    const ahead = from.ahead.clone().applyQuaternion(across);
    const alt =
      first * (cruise / first) ** ease(PHASES.climb) * (last / cruise) ** ease(PHASES.descend);
    const pitch = MathUtils.lerp(from.pitch, restingPitch(alt, radius), ease(PHASES.leavePitch));
    return {
      up,
      ahead: ahead.applyAxisAngle(up, turn * ease(PHASES.turn)),
      pitch: MathUtils.lerp(pitch, to.pitch, ease(PHASES.finalPitch)),
      floor: MathUtils.lerp(from.floor, to.floor, ease(PHASES.travel)),
      alt,
    };
  };
}
