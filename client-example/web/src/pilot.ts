// Where the camera is, and how it moves. It is held as vectors, so the poles are not special.
import { MathUtils, type PerspectiveCamera, Quaternion, Vector3 } from "three";
import { type Place, type Planet, raycast, sample } from "./api";
import { bearing, directionUnder, toDirection, toLatLon, toPosition } from "./geodesy";

/** In degrees, and metres above the ground or water. In a cave, `alt` is negative. */
export interface Pose {
  lat: number;
  lon: number;
  alt: number;
  heading: number;
  pitch: number;
}

const CLEARANCE = 1;
/** Closer to the ground than this, the camera moves no slower. */
const CRAWL = 5;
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
  /** The last position that is known to be reachable, while it flies free. */
  private cleared: Vector3 | undefined;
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

  /** Whether it holds its height instead of following the ground, and so must mind the walls. */
  private get free(): boolean {
    return this.planet.caves !== null && !this.flight && this.surveyed.length() > 0;
  }

  private get position(): Vector3 {
    return toPosition(this.planet, this.up, this.height);
  }

  private set position(to: Vector3) {
    this.roll(directionUnder(this.planet, to));
    this.setAltitude(this.alt + to.clone().sub(this.position).dot(this.up));
  }

  private get relief(): number {
    return this.planet.max_height - this.planet.min_height;
  }

  private setAltitude(alt: number): void {
    const lowest = this.planet.caves ? -this.relief : CLEARANCE;
    this.alt = MathUtils.clamp(alt, lowest, MAX_ALTITUDE_IN_RADII * this.planet.radius);
  }

  private roll(to: Vector3): void {
    const turn = new Quaternion().setFromUnitVectors(this.up, to);
    this.up.copy(to);
    this.ahead.applyQuaternion(turn).projectOnPlane(to).normalize();
  }

  /** Distances are in altitudes, so that motion feels the same from orbit to the ground. */
  move(right: number, forward: number): void {
    this.flight = undefined;
    const reach = Math.min(Math.max(this.alt, CRAWL) / this.planet.radius, 2);
    const side = this.ahead.clone().cross(this.up);
    const to = this.up.clone().addScaledVector(side, right * reach);
    this.roll(to.addScaledVector(this.ahead, forward * reach).normalize());
  }

  /** Among caves, the camera goes where it looks. Elsewhere it keeps its altitude. */
  fly(right: number, forward: number): void {
    const tilt = this.free && this.alt < this.relief ? MathUtils.degToRad(this.pitch) : 0;
    this.move(right, forward * Math.cos(tilt));
    this.setAltitude(this.alt + forward * Math.sin(tilt) * Math.max(this.alt, CRAWL));
  }

  look(turn: number, tilt: number): void {
    this.ahead.applyAxisAngle(this.up, -MathUtils.degToRad(turn));
    this.pitch = MathUtils.clamp(this.pitch + tilt, -90, 85);
  }

  /** The view lifts towards the horizon on the way down, and sinks again on the way up. */
  climb(factor: number): void {
    this.flight = undefined;
    const before = this.restingPitch();
    this.setAltitude(this.alt + (factor - 1) * Math.max(this.alt, this.free ? CRAWL : 0));
    this.look(0, this.restingPitch() - before);
  }

  private restingPitch(): number {
    return (
      -15 -
      75 * MathUtils.smoothstep(Math.log10(Math.max(this.alt, 0) / this.planet.radius), -3, -0.5)
    );
  }

  /** Ends a little short of the place, looking at it, or sinks into it if it is underground. */
  flyTo({ lat, lon, height }: Place, alt: number): void {
    const back = (height === undefined ? -3 * alt : 0) / this.planet.radius;
    const to = toDirection(lat, lon).addScaledVector(bearing(lat, lon, this.pose.heading), back);
    const [from, fromAlt] = [this.up.clone(), Math.max(this.alt, CLEARANCE)];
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
      if (height !== undefined)
        this.alt = MathUtils.lerp(this.alt, height - this.floor, ease(0.85, 1));
      this.pitch = this.restingPitch();
      if (progress >= 1) this.flight = undefined;
    };
  }

  private async surveyFloor(): Promise<void> {
    if (this.surveyed.equals(this.up)) return;
    const at = this.up.clone();
    const { height, water_height } = await sample(this.planet, ...toLatLon(at));
    const floor = water_height ?? height;
    if (this.free) this.alt += this.floor - floor;
    this.floor = floor;
    this.surveyed.copy(at);
  }

  /** Asks the daemon, because what is drawn leaves out the walls that are out of view. */
  private async mindWalls(): Promise<void> {
    const [from, way] = [this.cleared, this.position.sub(this.cleared ?? this.position)];
    this.cleared = this.free ? this.position : undefined;
    if (!from || !this.free || way.length() < CLEARANCE / 1000) return;
    const wall = await raycast(
      this.planet,
      from.toArray(),
      way.toArray(),
      way.length() + CLEARANCE,
    );
    if (!wall?.distance || !this.free) return;
    this.cleared = new Vector3(...wall.position).addScaledVector(
      new Vector3(...wall.normal),
      CLEARANCE,
    );
    this.position = this.cleared;
  }

  /** Keeps the floor and the walls current, with one request at a time. */
  async update(seconds: number): Promise<void> {
    this.flight?.(seconds);
    if (this.surveying) return;
    this.surveying = true;
    try {
      await this.surveyFloor();
      await this.mindWalls();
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
