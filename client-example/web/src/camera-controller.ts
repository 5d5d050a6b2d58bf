// Where the camera is, and how it moves. Its pose is held as vectors, so the poles are not special.
import { MathUtils, type PerspectiveCamera, Quaternion, Vector3 } from "three";
import { type Place, type Planet, Queries } from "./api";
import { flightPath, restingPitch } from "./flight-path";
import { bearing, directionUnder, heightOf, toDirection, toLatLon, toPosition } from "./geodesy";
import { floorUnder, topSurface } from "./surface-heights";
import { findViewpoint } from "./viewpoint";
import { CLEARANCE_METRES, isSamePoint, WallCollider } from "./wall-collider";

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

/** Closer to the ground than this many metres, the camera moves no slower. */
const SLOWEST_ALTITUDE = 5;
/** Higher than this, the camera moves no faster. */
const FASTEST_ALTITUDE_IN_RADII = 2;
/** In degrees above the horizon. */
const [MIN_PITCH, MAX_PITCH] = [-90, 85];
const MIN_NEAR_PLANE_METRES = 0.1;
const MAX_ALTITUDE_IN_RADII = 20;
const FLIGHT_SECONDS = 5;
const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

export class CameraController {
  readonly up = new Vector3();
  readonly ahead = new Vector3();
  alt = 0;
  private pitch = 0;
  /** The daemon's height for the surface below. It is a guess until `floorKnown`. */
  private floor = 0;
  private floorKnown = false;
  private roofed = false;
  /** The last `queryPoint` that the daemon was asked about. */
  private lastQueried: Vector3 | undefined;
  private querying = false;
  private walls = new WallCollider();
  /** Aborts the queries that a new flight makes pointless. */
  private pendingQueries = new AbortController();
  private flight: ((seconds: number) => void) | undefined;

  constructor(
    private readonly planet: Planet,
    pose: Pose,
  ) {
    this.up.copy(toDirection(pose.lat, pose.lon));
    this.ahead.copy(bearing(pose.lat, pose.lon, pose.heading));
    this.look(0, pose.pitch);
    const lowest = planet.caves && pose.alt < 0 ? -this.heightRange : CLEARANCE_METRES;
    this.alt = MathUtils.clamp(pose.alt, lowest, MAX_ALTITUDE_IN_RADII * planet.radius);
    if (planet.caves && pose.height !== undefined) {
      this.floor = MathUtils.clamp(pose.height, planet.min_height, planet.max_height) - this.alt;
      this.floorKnown = this.roofed = true;
    }
  }

  dispose(): void {
    this.pendingQueries.abort();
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
    return !this.flight && !this.querying && isSamePoint(this.lastQueried, this.queryPoint);
  }

  /** Among caves, the camera holds its height instead of following the ground, and hits walls. */
  private get collides(): boolean {
    return this.planet.caves !== null && this.floorKnown && !this.flight;
  }

  private get position(): Vector3 {
    return toPosition(this.planet, this.up, this.height);
  }

  private set position(to: Vector3) {
    this.moveOver(directionUnder(this.planet, to));
    this.alt = heightOf(this.planet, to) - this.floor;
  }

  /** The point that decides which floor is below. Its height matters only among caves. */
  private get queryPoint(): Vector3 {
    return toPosition(this.planet, this.up, this.collides ? this.height : 0);
  }

  private get heightRange(): number {
    return this.planet.max_height - this.planet.min_height;
  }

  /** A camera that a low roof keeps nearer the floor than `CLEARANCE_METRES` is not pushed up. */
  private setAltitude(alt: number): void {
    const lowest = Math.min(this.alt, CLEARANCE_METRES);
    this.alt = MathUtils.clamp(alt, lowest, MAX_ALTITUDE_IN_RADII * this.planet.radius);
  }

  /** Moves the camera over another point, and carries its heading along the great circle. */
  private moveOver(to: Vector3): void {
    const turn = new Quaternion().setFromUnitVectors(this.up, to);
    this.up.copy(to);
    this.ahead.applyQuaternion(turn).projectOnPlane(to).normalize();
  }

  /** Distances are in altitudes, so that motion feels the same from orbit to the ground. */
  move(right: number, forward: number): void {
    this.flight = undefined;
    const step = Math.min(
      Math.max(this.alt, SLOWEST_ALTITUDE) / this.planet.radius,
      FASTEST_ALTITUDE_IN_RADII,
    );
    const side = this.ahead.clone().cross(this.up);
    const to = this.up.clone().addScaledVector(side, right * step);
    this.moveOver(to.addScaledVector(this.ahead, forward * step).normalize());
  }

  /** Among caves, the camera goes where it looks. Elsewhere it keeps its altitude. */
  fly(right: number, forward: number): void {
    const tilt = this.collides && this.alt < this.heightRange ? MathUtils.degToRad(this.pitch) : 0;
    this.move(right, forward * Math.cos(tilt));
    this.setAltitude(this.alt + forward * Math.sin(tilt) * Math.max(this.alt, SLOWEST_ALTITUDE));
  }

  look(turn: number, tilt: number): void {
    this.ahead.applyAxisAngle(this.up, -MathUtils.degToRad(turn));
    this.pitch = MathUtils.clamp(this.pitch + tilt, MIN_PITCH, MAX_PITCH);
  }

  /** The view lifts towards the horizon on the way down, and sinks again on the way up. */
  climb(factor: number): void {
    this.flight = undefined;
    const before = restingPitch(this.alt, this.planet.radius);
    this.setAltitude(
      this.alt + (factor - 1) * Math.max(this.alt, this.collides ? SLOWEST_ALTITUDE : 0),
    );
    this.look(0, restingPitch(this.alt, this.planet.radius) - before);
  }

  /** Flies to where the place can be seen, unless the user takes over. */
  async flyTo(place: Place): Promise<void> {
    this.pendingQueries.abort();
    this.pendingQueries = new AbortController();
    // The camera stays where it is until the viewpoint has been found.
    const hover = (): void => {};
    this.flight = hover;
    this.lastQueried = undefined;
    this.walls = new WallCollider();
    const to = await findViewpoint(new Queries(this.planet, this.pendingQueries.signal), place);
    if (this.flight !== hover) return;

    const { up, ahead, pitch, floor, alt } = this;
    const from = { up: up.clone(), ahead: ahead.clone(), pitch, floor, alt };
    const path = flightPath(from, to, this.planet.radius);
    let progress = 0;
    this.floorKnown = true;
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
    this.floorKnown = true;
  }

  private async holdHeight(queries: Queries): Promise<void> {
    const { reached, pushedTo } = await this.walls.approach(queries, this.position);
    if (pushedTo) this.position = pushedTo;
    const { height, situation } = await floorUnder(queries, reached);
    this.alt = situation === "buried" ? CLEARANCE_METRES : this.height - height;
    this.floor = height;
    this.roofed = situation === "roofed";
    if (situation === "buried") this.walls = new WallCollider();
  }

  /** Keeps the floor and the walls current, with one request at a time. */
  async update(seconds: number): Promise<void> {
    this.flight?.(seconds);
    if (this.flight || this.querying || this.settled) return;
    this.querying = true;
    this.lastQueried = this.queryPoint;
    const queries = new Queries(this.planet, this.pendingQueries.signal);
    try {
      await (this.collides ? this.holdHeight(queries) : this.followGround(queries));
    } finally {
      this.querying = false;
    }
  }

  /** `drawn` is the height of the mesh underneath, which may be coarser than the daemon's answer. */
  placeCamera(camera: PerspectiveCamera, drawn: number): void {
    const { radius, polar_radius, min_height, max_height } = this.planet;
    const height = Math.max(this.height, drawn + CLEARANCE_METRES);
    camera.position.copy(toPosition(this.planet, this.up, height));
    const tilt = MathUtils.degToRad(this.pitch);
    const direction = (level: number, rise: number): Vector3 =>
      this.ahead.clone().multiplyScalar(level).addScaledVector(this.up, rise);
    camera.up.copy(direction(-Math.sin(tilt), Math.cos(tilt)));
    camera.lookAt(
      direction(Math.cos(tilt), Math.sin(tilt)).multiplyScalar(radius).add(camera.position),
    );

    const horizonDistance = (from: number): number =>
      Math.sqrt(Math.max(0, from ** 2 - (polar_radius + min_height) ** 2));
    camera.near = Math.max(MIN_NEAR_PLANE_METRES, (height - max_height) / 2);
    camera.far = horizonDistance(camera.position.length()) + horizonDistance(radius + max_height);
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }
}
