import { after } from "node:test";
import { serve } from "./daemon.mjs";

/** Starts a daemon for all the tests of a file, and stops it after the last of them. */
export async function sharedDaemon(config) {
  const daemon = await serve(config);
  after(() => daemon.stop());
  return daemon;
}
