// Keeps the camera out of the rock. It asks the daemon, because walls out of view are not loaded.
import { Vector3 } from "three";
import type { Queries } from "./api";

/** How many metres the camera keeps from any surface. */
export const CLEARANCE_METRES = 1;
const SAME_POINT_METRES = 0.001;

export function isSamePoint(a: Vector3 | undefined, b: Vector3): boolean {
  return a !== undefined && a.distanceTo(b) < SAME_POINT_METRES;
}

export interface Approach {
  /** The farthest point on the way that is known to be free. */
  reached: Vector3;
  /** Where the camera must go instead, if a wall is in the way. */
  pushedTo?: Vector3;
}

export class WallCollider {
  private last: Approach | undefined;

  /** Checks the path from the last point that was reached. The camera slides along a wall. */
  async approach(queries: Queries, goal: Vector3): Promise<Approach> {
    this.last = this.last ? await this.advance(queries, this.last, goal) : { reached: goal };
    return this.last;
  }

  private async advance(queries: Queries, from: Approach, goal: Vector3): Promise<Approach> {
    if (isSamePoint(from.reached, goal)) return { reached: goal };
    const motion = goal.clone().sub(from.reached);
    const [wall] = await queries.raycast(
      from.reached,
      [motion],
      motion.length() + CLEARANCE_METRES,
    );
    if (!wall) return { reached: goal };
    const reached = motion
      .setLength(Math.max(wall.distance - CLEARANCE_METRES, 0))
      .add(from.reached);
    // In a narrow gap, sliding off one wall leads into the other, so the camera stops instead.
    if (isSamePoint(from.pushedTo, goal)) return { reached, pushedTo: reached };
    const offset = new Vector3(...wall.normal).multiplyScalar(CLEARANCE_METRES);
    return { reached, pushedTo: offset.add(new Vector3(...wall.position)) };
  }
}
