// The views that every client must draw, and what the daemon says is there.
import { daemon } from "./setup.mjs";

export async function placeOf(id, wanted) {
  return (await daemon.json(`/v1/planets/${id}`)).places.find(({ name }) => name === wanted);
}

/** The heights of the ground, and of what is seen from above. */
export async function heightsAt(lat, lon, id = "terra") {
  const found = await daemon.json(`/v1/planets/${id}/sample?lat=${lat}&lon=${lon}`);
  return { ground: found.height, top: found.water_height ?? found.top ?? found.height };
}

export async function raycast(id, origin, direction) {
  return (await daemon.postJson(`/v1/planets/${id}/raycast`, { rays: [{ origin, direction }] }))
    .hits[0];
}

/** Far from any land on terra. */
export const OCEAN = { lat: 0, lon: -150 };

const summit = await placeOf("terra", "summit");

/** Every client must draw these views of terra, down to a level or a zoom. */
export const views = [
  { name: "orbit", lat: 10, lon: 20, alt: 2500000, pitch: -90, level: 1, zoom: 3 },
  { name: "corner", lat: 35.26439, lon: 45, alt: 3000, pitch: -70, level: 11, zoom: 13 },
  { name: "pole", lat: 90, lon: 0, alt: 20000, pitch: -90, level: 8, zoom: 7 },
  { name: "ground", lat: summit.lat, lon: summit.lon, alt: 2, pitch: -60, level: 21, zoom: 22 },
];
