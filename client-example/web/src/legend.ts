// What the colours of an overlay mean.
import { Color } from "three";
import type { Planet } from "./api";
import { element, openStatus } from "./status-panel";

const [HUE_PER_LEVEL, LEVEL_SATURATION, LEVEL_LIGHTNESS] = [0.17, 1, 0.6];

/** The colours of `color/T.png?show=biomes`. */
const BIOMES = {
  ocean: "#1e4682",
  "fresh water": "#4696dc",
  ice: "#f0f4fa",
  tundra: "#a096a5",
  taiga: "#28695f",
  grassland: "#a5c35f",
  forest: "#3c913c",
  desert: "#e6c882",
  savanna: "#c3a03c",
  rainforest: "#0a5a23",
};

export function levelColour(level: number): Color {
  return new Color().setHSL(level * HUE_PER_LEVEL, LEVEL_SATURATION, LEVEL_LIGHTNESS);
}

/** An entry with no colour is a remark. */
type Entry = [label: string, colour?: string];

function entriesFor(show: string, planet: Planet, levels: number[]): Entry[] {
  const remarks: Entry[] = planet.caves ? [["Close up, the rock keeps its own colours."]] : [];
  if (show === "biomes") return [...Object.entries(BIOMES), ...remarks];
  if (show === "plates") return [["Each colour is one plate, darker under the sea."], ...remarks];
  if (show === "levels")
    return levels.map((level) => [`level ${level}`, levelColour(level).getStyle()]);
  return [];
}

let shown = "";

/** `levels` are those of the tiles that are drawn. */
export function showLegend(show: string, planet: Planet, levels: number[]): void {
  const entries = entriesFor(show, planet, levels);
  if (entries.join() === shown) return;
  if (!shown) openStatus();
  shown = entries.join();
  const items = entries.map(([label, colour]) => {
    const item = document.createElement("li");
    item.textContent = label;
    if (colour) item.style.borderLeft = `1em solid ${colour}`;
    return item;
  });
  element("legend").replaceChildren(...items);
}
