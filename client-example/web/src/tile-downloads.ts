// A plugin that makes the requests of 3d-tiles-renderer, which never retries by itself. A tile whose
// request has failed goes on counting as loading, so its parent is drawn and no hole opens.
import type { Tile } from "3d-tiles-renderer/core";
import type { TilesRenderer } from "3d-tiles-renderer/three";
import { failures, request } from "./network";

export class TileDownloads {
  readonly name = "TILE_DOWNLOADS";
  private readonly disposed = new AbortController();
  /** The tiles that are being downloaded, by URL. */
  private readonly running = new Map<string, Tile>();

  constructor(private readonly tiles: TilesRenderer) {
    tiles.addEventListener("tile-download-start", ({ url, tile }) => this.running.set(url, tile));
    tiles.addEventListener("update-after", () => this.dropUnwanted());
  }

  dispose(): void {
    this.disposed.abort();
  }

  /** A tile that keeps failing would otherwise hold its place in the queue after leaving the view. */
  private dropUnwanted(): void {
    const cache = this.tiles.lruCache;
    for (const { url } of failures) {
      const tile = this.running.get(url);
      if (tile && !cache.isUsed(tile)) cache.remove(tile);
    }
  }

  /** Only the request for the root has no signal of its own. */
  async fetchData(url: string, options: RequestInit): Promise<unknown> {
    const signal = options.signal ?? this.disposed.signal;
    try {
      if (new URL(url).pathname.endsWith(".glb"))
        return await request("mesh", url, { signal }, (answer) => answer.arrayBuffer());
      const tileset = await request("tileset", url, { signal }, (answer) => answer.json());
      // The library warns of every tileset marked 1.1. These use nothing of 1.1 but glTF content,
      // which it reads.
      return { ...tileset, asset: { version: "1.0" } };
    } catch (error) {
      // The library would log the end of its root's request as a failure.
      if (this.disposed.signal.aborted) return new Promise(() => {});
      throw error;
    } finally {
      this.running.delete(url);
    }
  }
}
