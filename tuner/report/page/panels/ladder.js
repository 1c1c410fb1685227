// The textbook kernels beside the tuned winner, a bar for each, at one of the sizes measured.
import { fill, html } from "../dom.js";
import { pointName, rateText, ratioText, timeText } from "../format.js";
import { filterList } from "../filters.js";
import { note, table } from "../panel.js";

/** @import { Ladder, LadderStep } from "../data.js" */

/**
 * @param {LadderStep} step
 * @param {number} best the bandwidth of a full bar
 */
function stepRow(step, best) {
  const kind = step.label === "" ? "winner" : "rule";
  const bar = step.gbs === null
    ? html("em", { class: step.outcome === "skipped" ? "" : "failed" }, step.outcome)
    : html("i", { class: `bar ${kind}`, style: `width: ${100 * step.gbs / best}%` });
  return [
    step.label,
    html("span", {}, html("code", {}, step.name), step.disturbed && html("em", {}, "busy GPU")),
    bar,
    rateText(step.gbs ?? undefined),
    timeText(step.time_us),
    ratioText(step.speedup ?? undefined),
    String(step.block_size ?? "–"),
  ];
}

/** @param {Ladder} ladder */
function ladderChart({ steps }) {
  const best = Math.max(...steps.map((step) => step.gbs ?? 0));
  const headings = ["<step", "<kernel", "<bandwidth", "GB/s", "µs", "speed-up", "block"];
  return [
    table(headings, steps.map((step) => stepRow(step, best))),
    ...steps.map(({ name, detail }) => detail && note(`${name}: ${detail}.`)),
    note(
      "A time has all of a call's launches, with step 0's copy and step 7's clearing. A " +
        "speed-up is over step 0.",
    ),
  ];
}

/** @type {import("../panel.js").Panel} */
export const ladderPanel = {
  id: "ladder",
  isOfPoint: true,
  title: () => "From the textbook to the tuned winner",
  suits: ({ ladders }) => ladders.length > 0,
  // Its sizes need not be those that were tuned, so it starts at the nearest and has its own list.
  draw({ series: { ladders, isTuned }, point }) {
    const body = html("div");
    /** @param {Ladder} shown */
    const show = (shown) => {
      const names = ladders.map(pointName);
      /** @param {string} name */
      const pick = (name) => show(ladders[names.indexOf(name)]);
      const list = filterList("ladder-size", "At ", names, pointName(shown), pick);
      fill(body, [isTuned && list, ...ladderChart(shown)]);
    };
    /** @param {Ladder} ladder */
    const distance = ({ size }) => Math.abs(Math.log(size / point.size));
    show(ladders.reduce((a, b) => distance(b) < distance(a) ? b : a));
    return [body];
  },
};
