// Where the camera is, and how it moves. It is held as vectors, so the poles are not special.
import { MathUtils, type PerspectiveCamera, Quaternion, Vector3 } from "three";
import { type Planet, sample } from "./api";
import { bearing, toDirection, toLatLon, toPosition } from "./geodesy";

/** In degrees, and metres above the ground or water. */
export interface Pose {
  lat: number;
  lon: number;
  alt: number;
  heading: number;
  pitch: number;
}

const CLEARANCE = 1;
const MAX_ALTITUDE_IN_RADII = 20;
const FLIGHT_SECONDS = 5;

export class Pilot {
  readonly up = new Vector3();
  readonly ahead = new Vector3();
  alt = 0;
  private pitch = 0;
  /** The daemon's height for the ground or water at `surveyed`. */
  private floor = 0;
  private readonly surveyed = new Vector3();
  private surveying = false;
  private flight: ((seconds: number) => void) | undefined;

  constructor(
    private readonly planet: Planet,
    pose: Pose,
  ) {
    this.up.copy(toDirection(pose.lat, pose.lon));
    this.ahead.copy(bearing(pose.lat, pose.lon, pose.heading));
    this.setAltitude(pose.alt);
    this.look(0, pose.pitch);
  }

  get pose(): Pose {
    const [lat, lon] = toLatLon(this.up);
    const [north, east] = [bearing(lat, lon, 0), bearing(lat, lon, 90)];
    const heading = MathUtils.radToDeg(Math.atan2(this.ahead.dot(east), this.ahead.dot(north)));
    return { lat, lon, alt: this.alt, heading, pitch: this.pitch };
  }

  get height(): number {
    return this.floor + this.alt;
  }

  get settled(): boolean {
    return !this.flight && this.surveyed.equals(this.up);
  }

  private setAltitude(alt: number): void {
    this.alt = MathUtils.clamp(alt, CLEARANCE, MAX_ALTITUDE_IN_RADII * this.planet.radius);
  }

  private roll(to: Vector3): void {
    const turn = new Quaternion().setFromUnitVectors(this.up, to);
    this.up.copy(to);
    this.ahead.applyQuaternion(turn).projectOnPlane(to).normalize();
  }

  /** Distances are in altitudes, so that motion feels the same from orbit to the ground. */
  move(right: number, forward: number): void {
    this.flight = undefined;
    const reach = Math.min(Math.max(this.alt, 5) / this.planet.radius, 2);
    const side = this.ahead.clone().cross(this.up);
    const to = this.up.clone().addScaledVector(side, right * reach);
    this.roll(to.addScaledVector(this.ahead, forward * reach).normalize());
  }

  look(turn: number, tilt: number): void {
    this.ahead.applyAxisAngle(this.up, -MathUtils.degToRad(turn));
    this.pitch = MathUtils.clamp(this.pitch + tilt, -90, 60);
  }

  /** The view lifts towards the horizon on the way down, and sinks again on the way up. */
  climb(factor: number): void {
    this.flight = undefined;
    const before = this.restingPitch();
    this.setAltitude(this.alt * factor);
    this.look(0, this.restingPitch() - before);
  }

  private restingPitch(): number {
    return -15 - 75 * MathUtils.smoothstep(Math.log10(this.alt / this.planet.radius), -3, -0.5);
  }

  /** Ends a little short of the place, looking at it. */
  flyTo(lat: number, lon: number, alt: number): void {
    const back = (-3 * alt) / this.planet.radius;
    const to = toDirection(lat, lon).addScaledVector(bearing(lat, lon, this.pose.heading), back);
    const [from, fromAlt] = [this.up.clone(), this.alt];
    const turn = new Quaternion().setFromUnitVectors(from, to.normalize());
    const cruise = Math.max(fromAlt, alt, from.angleTo(to) * this.planet.radius);
    let progress = 0;
    this.flight = (seconds) => {
      progress += seconds / FLIGHT_SECONDS;
      const ease = (start: number, end: number): number =>
        MathUtils.smoothstep(progress, start, end);
      this.roll(from.clone().applyQuaternion(new Quaternion().slerp(turn, ease(0.15, 0.6))));
      this.setAltitude(
        fromAlt * (cruise / fromAlt) ** ease(0, 0.35) * (alt / cruise) ** ease(0.4, 1),
      );
      this.pitch = this.restingPitch();
      if (progress >= 1) this.flight = undefined;
    };
  }

  /** Keeps the floor current, with one request at a time. */
  async update(seconds: number): Promise<void> {
    this.flight?.(seconds);
    if (this.surveying || this.surveyed.equals(this.up)) return;
    this.surveying = true;
    try {
      const at = this.up.clone();
      const { height, water_height } = await sample(this.planet, ...toLatLon(at));
      this.floor = water_height ?? height;
      this.surveyed.copy(at);
    } finally {
      this.surveying = false;
    }
  }

  /** `drawn` is the height of the mesh underneath, which may be coarser than the daemon's answer. */
  place(camera: PerspectiveCamera, drawn: number): void {
    const { radius, polar_radius, min_height, max_height } = this.planet;
    const height = Math.max(this.height, drawn + CLEARANCE);
    camera.position.copy(toPosition(this.planet, this.up, height));
    const tilt = MathUtils.degToRad(this.pitch);
    const mix = (level: number, rise: number): Vector3 =>
      this.ahead.clone().multiplyScalar(level).addScaledVector(this.up, rise);
    camera.up.copy(mix(-Math.sin(tilt), Math.cos(tilt)));
    camera.lookAt(mix(Math.cos(tilt), Math.sin(tilt)).multiplyScalar(radius).add(camera.position));

    const tangent = (from: number): number =>
      Math.sqrt(Math.max(0, from ** 2 - (polar_radius + min_height) ** 2));
    camera.near = Math.max(0.1, (height - max_height) / 2);
    camera.far = tangent(camera.position.length()) + tangent(radius + max_height);
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }
}
