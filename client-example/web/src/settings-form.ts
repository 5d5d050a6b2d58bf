// The panel of settings. It offers only what the manifest says will work on the planet.
import { MathUtils } from "three";
import type { Place, Planet } from "./api";
import { gridStyle } from "./grid-styles";
import { element, setText } from "./status-panel";
import type { View } from "./view-url";

export interface Settings {
  /** "color", "levels", or one of the manifest's overlays. */
  show: string;
  /** A base, or "" for tiles. */
  grid: string;
  /** Only with a grid. */
  detail: number | undefined;
  jitter: number;
  sun: number;
  atmosphere: boolean;
  wireframe: boolean;
}

export interface FormListener {
  changed(): void;
  chosePlanet(id: string): void;
  chosePlace(place: Place): void;
}

/** The sizes of window in which the panels start closed. */
const SMALL_SCREEN = matchMedia("(max-width: 700px), (max-height: 500px)");
const LABELS: Record<string, string> = { color: "colour", levels: "tile levels", "": "tiles" };
/** In degrees above the horizon. With a lower sun, a place would be too dark to see. */
const LOWEST_SUN_FOR_PLACES = 10;

const form = document.forms[0] as HTMLFormElement;
const panel = element("settings") as HTMLDetailsElement;
const field = (name: string): HTMLInputElement => form.elements.namedItem(name) as HTMLInputElement;

function offer(name: string, values: string[], labels = LABELS): void {
  field(name).replaceChildren(...values.map((value) => new Option(labels[value] ?? value, value)));
}

export class SettingsForm {
  private planet: Planet | undefined;

  constructor(private readonly listener: FormListener) {
    for (const id of ["settings", "status"])
      element(id).toggleAttribute("open", !SMALL_SCREEN.matches);
    form.onsubmit = (event) => event.preventDefault();
    form.oninput = ({ target }) => {
      setText("error", "");
      if (target === field("planet")) return listener.chosePlanet(field("planet").value);
      if (target === field("grid")) field("detail").value = "";
      this.refresh();
    };
  }

  listPlanets(ids: string[]): void {
    offer("planet", ids, {});
    field("planet").value = this.planet?.id ?? "";
  }

  /** With no planet, only the menu of planets is of use. */
  load(planet: Planet | undefined, view: View): void {
    this.planet = planet;
    field("planet").value = planet?.id ?? "";
    element("of-planet").hidden = !planet;
    if (!planet) {
      panel.open = true;
      return;
    }
    this.choose("show", "overlay", ["color", ...planet.overlays, "levels"], view);
    this.choose("grid", "grid", ["", ...Object.keys(planet.globes)], view);
    for (const name of ["sun", "detail", "jitter"])
      field(name).value = view.get(name) ?? field(name).defaultValue;
    const defaults = { atmosphere: planet.sea_level !== null, wireframe: false };
    for (const [name, on] of Object.entries(defaults))
      field(name).checked = view.has(name) ? view.get(name) === "1" : on;
    element("places").replaceChildren(...planet.places.map((place) => this.buttonFor(place)));
    this.refresh();
  }

  /** Fills a menu. The first value stands in for one that the planet lacks. */
  private choose(name: string, noun: string, values: string[], view: View): void {
    offer(name, values);
    const wanted = view.get(name);
    if (wanted === null) return;
    if (values.includes(wanted)) field(name).value = wanted;
    else setText("error", `The planet ${this.planet?.id} has no ${noun} called "${wanted}".`);
  }

  private buttonFor(place: Place): HTMLButtonElement {
    const button = document.createElement("button");
    button.type = "button";
    button.textContent = place.name;
    button.onclick = () => {
      setText("error", "");
      this.listener.chosePlace(place);
      field("grid").value = "";
      const sun = field("sun");
      if (sun.valueAsNumber < LOWEST_SUN_FOR_PLACES) sun.value = sun.defaultValue;
      if (SMALL_SCREEN.matches) panel.open = false;
      this.refresh();
    };
    return button;
  }

  /** The nearest detail to the one typed that the grid has. */
  private get detail(): number | undefined {
    const grid = field("grid").value;
    const range = this.planet?.globes[grid];
    const typed = field("detail").valueAsNumber;
    const wanted = Number.isNaN(typed) ? gridStyle(grid).detail : Math.round(typed);
    return range && MathUtils.clamp(wanted, range.min_detail, range.max_detail);
  }

  private refresh(): void {
    const grid = field("grid").value;
    const range = this.planet?.globes[grid];
    field("show").disabled = range !== undefined;
    field("detail").disabled = range === undefined;
    field("jitter").disabled = !gridStyle(grid).jitters;
    if (range) {
      const { min_detail: min, max_detail: max } = range;
      Object.assign(field("detail"), { min, max, placeholder: this.detail });
      setText("range", `${min} to ${max}`);
      if (!field("detail").validity.valid) {
        const rule = `The detail of ${grid} is a whole number from ${min} to ${max}`;
        setText("error", `${rule}, so this is ${this.detail}.`);
      }
    }
    this.listener.changed();
  }

  get settings(): Settings {
    return {
      show: field("show").value,
      grid: field("grid").value,
      detail: this.detail,
      jitter: field("jitter").valueAsNumber,
      sun: field("sun").valueAsNumber,
      atmosphere: field("atmosphere").checked,
      wireframe: field("wireframe").checked,
    };
  }
}
