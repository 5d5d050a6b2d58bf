// The part of the URL after "#", which holds the view, and the browser's history of views.
import type { Planet } from "./api";
import type { Pose } from "./camera-controller";
import type { Settings } from "./settings-form";

export type View = URLSearchParams;

/** The pose for a URL that gives none. */
const [DEFAULT_LATITUDE, DEFAULT_PITCH, DEFAULT_ALTITUDE_IN_RADII] = [15, -90, 1.8];
/** Eight decimals of a degree are about a millimetre on Earth. */
const [LAT_LON_DECIMALS, OTHER_DECIMALS] = [8, 1];

export function currentView(): View {
  return new URLSearchParams(location.hash.slice(1));
}

export function toView(planet: Planet, pose: Pose, settings: Settings): View {
  const view = new URLSearchParams({ planet: planet.id });
  const alt = pose.height === undefined ? pose.alt : undefined;
  for (const [name, value] of Object.entries({ ...pose, alt, ...settings })) {
    if (value === undefined || value === "") continue;
    const decimals = name === "lat" || name === "lon" ? LAT_LON_DECIMALS : OTHER_DECIMALS;
    view.set(
      name,
      typeof value === "string" ? value : `${Number(Number(value).toFixed(decimals))}`,
    );
  }
  return view;
}

export function numberIn(view: View, name: string): number | undefined {
  const value = Number.parseFloat(view.get(name) ?? "");
  return Number.isFinite(value) ? value : undefined;
}

export function poseIn(view: View, planet: Planet): Pose {
  const height = numberIn(view, "height");
  // On a screen that is taller than wide, the planet fits only from farther away.
  const distance = (1 + DEFAULT_ALTITUDE_IN_RADII) * Math.max(1, innerHeight / innerWidth);
  return {
    lat: numberIn(view, "lat") ?? DEFAULT_LATITUDE,
    lon: numberIn(view, "lon") ?? planet.places[0]?.lon ?? 0,
    alt: numberIn(view, "alt") ?? (height === undefined ? (distance - 1) * planet.radius : 0),
    height,
    heading: numberIn(view, "heading") ?? 0,
    pitch: numberIn(view, "pitch") ?? DEFAULT_PITCH,
  };
}

export function replaceView(view: View): void {
  if (`#${view}` !== location.hash) history.replaceState(null, "", `#${view}`);
}

export function pushView(view: View): void {
  history.pushState(null, "", `#${view}`);
}
