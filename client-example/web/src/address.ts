// The part of the URL after "#", which holds the view, and the browser's history of views.
import type { Planet } from "./api";
import type { Settings } from "./form";
import type { Pose } from "./pilot";

export type View = URLSearchParams;

const FIRST_ALTITUDE_IN_RADII = 1.8;

export function currentView(): View {
  return new URLSearchParams(location.hash.slice(1));
}

export function toView(planet: Planet, pose: Pose, settings: Settings): View {
  const view = new URLSearchParams({ planet: planet.id });
  const alt = pose.height === undefined ? pose.alt : undefined;
  for (const [name, value] of Object.entries({ ...pose, alt, ...settings })) {
    if (value === undefined || value === "") continue;
    const places = name === "lat" || name === "lon" ? 8 : 1;
    view.set(name, typeof value === "string" ? value : `${Number(Number(value).toFixed(places))}`);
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
  const distance = (1 + FIRST_ALTITUDE_IN_RADII) * Math.max(1, innerHeight / innerWidth);
  return {
    lat: numberIn(view, "lat") ?? 15,
    lon: numberIn(view, "lon") ?? planet.places[0]?.lon ?? 0,
    alt: numberIn(view, "alt") ?? (height === undefined ? (distance - 1) * planet.radius : 0),
    height,
    heading: numberIn(view, "heading") ?? 0,
    pitch: numberIn(view, "pitch") ?? -90,
  };
}

export function replaceView(view: View): void {
  if (`#${view}` !== location.hash) history.replaceState(null, "", `#${view}`);
}

export function pushView(view: View): void {
  history.pushState(null, "", `#${view}`);
}
