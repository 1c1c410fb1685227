// Bandwidth against size: the winners, the built-in rule and the device's peak.
import { svg } from "../dom.js";
import { bandwidth, gainOver, totalsOf } from "../figures.js";
import { percentText, rateText, ratioText, timingText } from "../format.js";
import { legend, note } from "../panel.js";
import { SizeChart, ticksUpTo } from "../size_chart.js";

/** @import { Point, Timing } from "../data.js" */
/** @import { Fact } from "../details.js" */

/**
 * @param {Point} point
 * @param {number} peak
 */
function bandwidthFacts(point, peak) {
  const { winner, rule } = point;
  /** @type {Fact[]} */
  const facts = [[winner?.pinned ? "pinned" : "winner", winner?.config.label ?? "none"]];
  if (winner?.timing) {
    const gbs = bandwidth(point, winner.timing);
    const share = peak > 0 ? `, ${percentText(gbs / peak)} of the peak` : "";
    facts.push(["time", timingText(winner.timing)], ["bandwidth", `${rateText(gbs)} GB/s${share}`]);
  }
  if (rule) {
    facts.push(["rule", rule.config.label], ["its time", timingText(rule.timing)]);
    facts.push(["gain", ratioText(gainOver(point, "rule"))]);
  }
  return facts;
}

/** @type {import("../panel.js").Panel} */
export const bandwidthPanel = {
  id: "bandwidth",
  title: ({ series }) =>
    `Bandwidth against ${series.key.layout === "flat" ? "size" : "shape"}, GB/s`,
  suits: ({ isTuned }) => isTuned,
  draw(view) {
    const { points, device: { peak_gbs: peak } } = view.series;
    const { best } = totalsOf(view.series);
    if (best === undefined) return [note("No winner of this problem has been timed.")];

    const ruleRates = points.flatMap((point) =>
      point.rule ? bandwidth(point, point.rule.timing) : []
    );
    const ceiling = 1.04 * Math.max(best, peak, ...ruleRates);
    const chart = new SizeChart(view, 260);
    /** @param {number} gbs */
    const y = (gbs) => chart.bottom - (chart.bottom - chart.top) * gbs / ceiling;
    /** @type {(point: Point, timing?: Timing | null) => number | undefined} */
    const yOf = (point, timing) => timing ? y(bandwidth(point, timing)) : undefined;

    const drawing = [
      ...ticksUpTo(ceiling).filter((gbs) => gbs <= ceiling)
        .map((gbs) => chart.gridLine(y(gbs), String(gbs))),
      peak > 0 &&
      svg("line", { class: "peak", x1: chart.left, x2: chart.right, y1: y(peak), y2: y(peak) }),
      chart.curve("rule", (point) => yOf(point, point.rule?.timing)),
      chart.curve("winner", (point) => yOf(point, point.winner?.timing)),
    ];
    /** @type {[string, string][]} */
    const key = [["winner", "winner"]];
    if (ruleRates.length > 0) key.push(["rule", "built-in rule"]);
    if (peak > 0) key.push(["peak", `peak, ${rateText(peak)} GB/s`]);
    return [
      legend(key),
      chart.finish("Bandwidth", drawing, (point) => bandwidthFacts(point, peak)),
      !chart.isFlat && note("A line joins shapes of about one size, from short runs to long."),
    ];
  },
};
