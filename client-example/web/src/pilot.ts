// Where the camera is, and how it moves. It is held as vectors, so the poles are not special.
import { MathUtils, type PerspectiveCamera, Quaternion, Vector3 } from "three";
import { type Place, type Planet, Queries } from "./api";
import { flightPath, restingPitch } from "./flight";
import { bearing, directionUnder, heightOf, toDirection, toLatLon, toPosition } from "./geodesy";
import { floorUnder, topSurface } from "./ground";
import { findViewpoint } from "./viewpoint";
import { CLEARANCE, isSameSpot, Walls } from "./walls";

/** In degrees, and metres above the ground or water. */
export interface Pose {
  lat: number;
  lon: number;
  alt: number;
  /** Only under a roof of rock, where an altitude does not tell which floor is meant. */
  height?: number;
  heading: number;
  pitch: number;
}

/** Closer to the ground than this, the camera moves no slower. */
const CRAWL = 5;
const MAX_ALTITUDE_IN_RADII = 20;
const FLIGHT_SECONDS = 5;
const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

export class Pilot {
  readonly up = new Vector3();
  readonly ahead = new Vector3();
  alt = 0;
  private pitch = 0;
  /** The daemon's height for the surface below. It is a guess until `located`. */
  private floor = 0;
  private located = false;
  private roofed = false;
  /** The last `spot` that the daemon was asked about. */
  private surveyed: Vector3 | undefined;
  private surveying = false;
  private walls = new Walls();
  /** Aborts the queries that a new flight makes pointless. */
  private asking = new AbortController();
  private flight: ((seconds: number) => void) | undefined;

  constructor(
    private readonly planet: Planet,
    pose: Pose,
  ) {
    this.up.copy(toDirection(pose.lat, pose.lon));
    this.ahead.copy(bearing(pose.lat, pose.lon, pose.heading));
    this.look(0, pose.pitch);
    const lowest = planet.caves && pose.alt < 0 ? -this.relief : CLEARANCE;
    this.alt = MathUtils.clamp(pose.alt, lowest, MAX_ALTITUDE_IN_RADII * planet.radius);
    if (planet.caves && pose.height !== undefined) {
      this.floor = MathUtils.clamp(pose.height, planet.min_height, planet.max_height) - this.alt;
      this.located = this.roofed = true;
    }
  }

  dispose(): void {
    this.asking.abort();
  }

  get pose(): Pose {
    const [lat, lon] = toLatLon(this.up);
    const [north, east] = [bearing(lat, lon, 0), bearing(lat, lon, 90)];
    const heading = MathUtils.radToDeg(Math.atan2(this.ahead.dot(east), this.ahead.dot(north)));
    const height = this.roofed ? this.height : undefined;
    return { lat, lon, alt: this.alt, height, heading, pitch: this.pitch };
  }

  get height(): number {
    return this.floor + this.alt;
  }

  get settled(): boolean {
    return !this.flight && !this.surveying && isSameSpot(this.surveyed, this.spot);
  }

  /** Whether it holds its height instead of following the ground, and so must mind the walls. */
  private get free(): boolean {
    return this.planet.caves !== null && this.located && !this.flight;
  }

  private get position(): Vector3 {
    return toPosition(this.planet, this.up, this.height);
  }

  private set position(to: Vector3) {
    this.roll(directionUnder(this.planet, to));
    this.alt = heightOf(this.planet, to) - this.floor;
  }

  /** The point that decides which floor is below. Its height matters only among caves. */
  private get spot(): Vector3 {
    return toPosition(this.planet, this.up, this.free ? this.height : 0);
  }

  private get relief(): number {
    return this.planet.max_height - this.planet.min_height;
  }

  /** A camera that a low roof keeps nearer the floor than `CLEARANCE` is not pushed up. */
  private setAltitude(alt: number): void {
    const lowest = Math.min(this.alt, CLEARANCE);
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
    const before = restingPitch(this.alt, this.planet.radius);
    this.setAltitude(this.alt + (factor - 1) * Math.max(this.alt, this.free ? CRAWL : 0));
    this.look(0, restingPitch(this.alt, this.planet.radius) - before);
  }

  /** Flies to where the place can be seen, unless the user takes over. */
  async visit(place: Place): Promise<void> {
    this.asking.abort();
    this.asking = new AbortController();
    const hover = (): void => {};
    this.flight = hover;
    this.surveyed = undefined;
    this.walls = new Walls();
    const to = await findViewpoint(new Queries(this.planet, this.asking.signal), place);
    if (this.flight !== hover) return;

    const { up, ahead, pitch, floor, alt } = this;
    const from = { up: up.clone(), ahead: ahead.clone(), pitch, floor, alt };
    const path = flightPath(from, to, this.planet.radius);
    let progress = 0;
    this.located = true;
    this.flight = (seconds) => {
      progress = REDUCED_MOTION.matches ? 1 : progress + seconds / FLIGHT_SECONDS;
      Object.assign(this, path(progress));
      this.roofed = progress >= 1 && place.height !== undefined;
      if (progress >= 1) this.flight = undefined;
    };
  }

  /** A link with a negative `alt` counts it from the height that ignores caves. */
  private async followGround(queries: Queries): Promise<void> {
    const found = await queries.sample(this.up);
    this.floor = this.alt < 0 ? found.height : topSurface(found);
    this.located = true;
  }

  private async holdHeight(queries: Queries): Promise<void> {
    const { reached, pushedTo } = await this.walls.approach(queries, this.position);
    if (pushedTo) this.position = pushedTo;
    const { height, situation } = await floorUnder(queries, reached);
    this.alt = situation === "buried" ? CLEARANCE : this.height - height;
    this.floor = height;
    this.roofed = situation === "roofed";
    if (situation === "buried") this.walls = new Walls();
  }

  /** Keeps the floor and the walls current, with one request at a time. */
  async update(seconds: number): Promise<void> {
    this.flight?.(seconds);
    if (this.flight || this.surveying || this.settled) return;
    this.surveying = true;
    this.surveyed = this.spot;
    const queries = new Queries(this.planet, this.asking.signal);
    try {
      await (this.free ? this.holdHeight(queries) : this.followGround(queries));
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
