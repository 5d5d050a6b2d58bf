// The form, the read-outs, and the part of the URL after "#" that holds the view.
import type { Place, Planet } from "./api";
import type { Grid } from "./globe";
import type { Pose } from "./pilot";

const form = document.forms[0] as HTMLFormElement;
const field = (name: string): HTMLInputElement => form.elements.namedItem(name) as HTMLInputElement;
const given = new URLSearchParams(location.hash.slice(1));

export function say(id: string, text: string): void {
  (document.getElementById(id) as HTMLElement).textContent = text;
}

export function metres(value: number): string {
  return Math.abs(value) < 10000 ? `${value.toFixed(1)} m` : `${(value / 1000).toFixed(1)} km`;
}

export function chosenPlanet(planets: Planet[]): Planet {
  const id = given.get("planet");
  const planet = planets.find((candidate) => !id || candidate.id === id);
  field("planet").append(...planets.map((option) => new Option(option.id)));
  field("planet").value = planet?.id ?? "";
  field("planet").onchange = () => {
    location.hash = `planet=${field("planet").value}`;
  };
  window.onhashchange = () => location.reload();
  if (!planet) throw new Error(`No planet is called "${id}". Choose one.`);
  return planet;
}

export function startingPose(planet: Planet): Pose {
  const number = (name: string, otherwise: number): number => {
    const value = Number.parseFloat(given.get(name) ?? "");
    return Number.isFinite(value) ? value : otherwise;
  };
  return {
    lat: number("lat", 15),
    lon: number("lon", planet.places[0]?.lon ?? 0),
    alt: number("alt", 1.8 * planet.radius),
    heading: number("heading", 0),
    pitch: number("pitch", -90),
  };
}

export function setUpForm(planet: Planet, onChange: () => void, visit: (to: Place) => void): void {
  const defaults = { atmosphere: planet.sea_level !== null, wireframe: false };
  for (const [name, on] of Object.entries(defaults)) {
    field(name).checked = given.has(name) ? given.get(name) === "1" : on;
  }
  for (const name of ["show", "sun", "grid", "detail", "jitter"])
    field(name).value = given.get(name) ?? field(name).value;
  const showRelevant = (): void => {
    const grid = field("grid").value;
    field("show").disabled = grid !== "";
    field("detail").disabled = grid === "";
    field("jitter").disabled = grid !== "delaunay" && grid !== "voronoi";
  };
  showRelevant();
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = ({ target }) => {
    if (target === field("grid")) field("detail").value = "";
    showRelevant();
    say("error", "");
    onChange();
  };
  for (const place of planet.places) {
    const button = Object.assign(document.createElement("button"), {
      type: "button",
      textContent: place.name,
      onclick: () => visit(place),
    });
    document.getElementById("places")?.append(button);
  }
}

export interface Settings extends Grid {
  show: string;
  sun: number;
  atmosphere: boolean;
}

export function settings(): Settings {
  return {
    show: field("show").value,
    grid: field("grid").value,
    detail: field("detail").value,
    jitter: Number(field("jitter").value),
    sun: Number(field("sun").value),
    atmosphere: field("atmosphere").checked,
    wireframe: field("wireframe").checked,
  };
}

export function saveView(planet: Planet, pose: Pose): void {
  const { show, grid, detail, ...rest } = settings();
  const numbers = Object.entries({ ...pose, ...rest }).map(([name, value]) => {
    const places = name === "lat" || name === "lon" ? 8 : 1;
    return [name, String(Number(Number(value).toFixed(places)))];
  });
  const hash = `#${new URLSearchParams([["planet", planet.id], ...numbers, ...Object.entries({ show, grid, detail }).filter(([, text]) => text)])}`;
  if (hash !== location.hash) history.replaceState(null, "", hash);
}
