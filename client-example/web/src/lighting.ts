// Places the sun, and sets the uniforms that all materials share.
import { MathUtils, Matrix4, type PerspectiveCamera, Vector3 } from "three";
import type { Planet } from "./api";
import type { CameraController } from "./camera-controller";
import { heightOf } from "./geodesy";
import type { Settings } from "./settings-form";

/**
 * Degrees to the left of straight ahead. Seen from above, relief casts its shade to the lower right.
 * Seen from the side, the sun is over the shoulder, and lights the slopes that face the camera.
 */
const [SUN_BEARING_FROM_ABOVE, SUN_BEARING_FROM_SIDE] = [75, 110];
/** The camera's pitches, in degrees, between which the sun moves from one bearing to the other. */
const [PITCH_FROM_ABOVE, PITCH_FROM_SIDE] = [-70, -25];
/** From orbit the sun stands higher, so that most of the disc is lit. */
const ORBIT_LIFT_DEGREES = 20;
const LIFT_ALTITUDES_IN_RADII = [0.05, 1] as const;

/** Shared by every material, and set once a frame. Directions are in the planet frame. */
export const frameUniforms = {
  sun: { value: new Vector3() },
  zenith: { value: new Vector3() },
  radius: { value: 1 },
  eyeHeight: { value: 0 },
  air: { value: 1 },
  wireframe: { value: 0 },
  time: { value: 0 },
  unproject: { value: new Matrix4() },
};

/** The sun goes with the camera, so that every place is lit. */
export function updateLighting(
  planet: Planet,
  controller: CameraController,
  camera: PerspectiveCamera,
  settings: Settings,
  time: number,
): void {
  const { up, ahead, alt, pose } = controller;
  const datum = planet.sea_level ?? 0;
  const lift =
    ORBIT_LIFT_DEGREES * MathUtils.smoothstep(alt / planet.radius, ...LIFT_ALTITUDES_IN_RADII);
  const rise = MathUtils.degToRad(Math.min(90, settings.sun + lift));
  const level = MathUtils.smoothstep(pose.pitch, PITCH_FROM_ABOVE, PITCH_FROM_SIDE);
  const side = MathUtils.lerp(SUN_BEARING_FROM_ABOVE, SUN_BEARING_FROM_SIDE, level);
  const sun = frameUniforms.sun.value.copy(ahead).applyAxisAngle(up, MathUtils.degToRad(side));
  sun.multiplyScalar(Math.cos(rise)).addScaledVector(up, Math.sin(rise));
  frameUniforms.zenith.value.copy(up);
  frameUniforms.radius.value = planet.radius + datum;
  frameUniforms.eyeHeight.value = heightOf(planet, camera.position) - datum;
  frameUniforms.air.value = Number(settings.atmosphere);
  frameUniforms.wireframe.value = Number(settings.wireframe);
  frameUniforms.time.value = time;
  frameUniforms.unproject.value.copy(camera.projectionMatrixInverse);
}
