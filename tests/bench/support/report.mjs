// Prints results as Markdown tables.

export const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);
export const beginTable = (...titles) =>
  console.log(`\n| ${titles.join(" | ")} |\n${"|---".repeat(titles.length)}|`);

/** Starts the table that `report` adds lines to. */
export const beginReport = () => beginTable("Work", "planetd", "Peer", "Ratio", "Target");

const figure = (value) =>
  Number.isNaN(value) ? "no peer" : Number(value.toPrecision(3)).toLocaleString("en-US");

/** One line of the table. The target, { most } or { least }, bounds our figure over the peer's. */
export function report(work, unit, ours, peerName, peer, { most, least } = {}) {
  const ratio = ours / peer;
  const met = most ? ratio <= most : ratio >= least;
  const verdict = Number.isNaN(ratio) ? "" : met ? ", met" : ", MISSED";
  const target = (most ?? least) ? `${most ? "≤" : "≥"} ${figure(most ?? least)}${verdict}` : "";
  const beside = peerName ? [`${peerName} ${figure(peer)}`, figure(ratio)] : ["", ""];
  printRow([work, `${figure(ours)} ${unit}`, ...beside, target]);
}
