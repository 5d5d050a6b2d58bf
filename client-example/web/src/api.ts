// The daemon's JSON. URLs are relative to the page, so the viewer works under any path prefix.

export interface Place {
  name: string;
  lat: number;
  lon: number;
  /** Only for a place under the ground. */
  height?: number;
}

export interface Caves {
  rock: [number, string][];
}

export interface Planet {
  id: string;
  version: string;
  radius: number;
  polar_radius: number;
  max_level: number;
  min_height: number;
  max_height: number;
  sea_level: number | null;
  caves: Caves | null;
  places: Place[];
}

export interface Sample {
  height: number;
  water_height: number | null;
  biome: string;
}

export function planetUrl(planet: Planet, path: string): string {
  return new URL(`v1/planets/${planet.id}@${planet.version}/${path}`, location.href).href;
}

/** The page is opened as /?key=KEY if the daemon has keys. Those may hold a plus, but no space. */
const key = new URLSearchParams(location.search).get("key")?.replaceAll(" ", "+");
export const credentials: Record<string, string> = key ? { authorization: `Bearer ${key}` } : {};

export async function get(url: string, options?: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...options, headers: credentials });
  if (!response.ok) throw new Error(`${response.status}: ${await response.text()}`);
  return response;
}

/** The key itself is left for the user to fill in, so that no screenshot shows it. */
export function curlLine(url: string, output: string): string {
  const quoted = url.includes("?") ? `'${url}'` : url;
  return `curl ${key ? '-H "Authorization: Bearer $KEY" ' : ""}${output} ${quoted}`;
}

export async function listPlanets(): Promise<Planet[]> {
  return (await (await get("v1/planets")).json()).planets;
}

/** Its newest version or, if it has gone, the first planet. */
export async function currentPlanet({ id }: Planet): Promise<Planet> {
  const response = await fetch(`v1/planets/${id}`, { headers: credentials });
  if (response.ok) return response.json();
  const planets = await listPlanets();
  return planets.find((planet) => planet.id === id) ?? (planets[0] as Planet);
}

export async function sample(planet: Planet, lat: number, lon: number): Promise<Sample> {
  return (await get(planetUrl(planet, `sample?lat=${lat}&lon=${lon}`))).json();
}

export interface Wall {
  distance: number;
  position: number[];
  normal: number[];
}

export async function raycast(
  planet: Planet,
  origin: number[],
  direction: number[],
  reach: number,
): Promise<Wall | null> {
  const body = JSON.stringify({ rays: [{ origin, direction, max_distance: reach }] });
  return (await (await get(planetUrl(planet, "raycast"), { method: "POST", body })).json()).hits[0];
}
