// A series in a few figures, and what it was measured on.
import { html } from "../dom.js";
import { totalsOf } from "../figures.js";
import { counted, modelText, percentText, rateText, ratioText } from "../format.js";
import { note } from "../panel.js";

/** @import { Series } from "../data.js" */

/** @param {number} version 13000 for 13.0 */
function cudaText(version) {
  return `${Math.floor(version / 1000)}.${version % 1000 / 10}`;
}

/** @param {Series} series */
function provenance({ device, points }) {
  const toolchains = points.flatMap(({ toolchain: made }) =>
    made
      ? `Timed ${made.method}, with NVRTC ${cudaText(made.nvrtc)} and a driver for CUDA ` +
        `${cudaText(made.driver)}.`
      : []
  );
  return [`${modelText(device)}.`, ...new Set(toolchains)].join(" ");
}

/**
 * @param {string} figure
 * @param {string} meaning
 */
function tile(figure, meaning) {
  return html("li", {}, html("b", {}, figure), meaning);
}

/** @type {import("../panel.js").Panel} */
export const summaryPanel = {
  id: "summary",
  title: ({ series: { key, device } }) =>
    `${key.op} ${key.dtype}${key.layout === "flat" ? "" : ` ${key.layout}`} on ${device.name}`,
  draw({ series }) {
    const { best, gain, tried, failed, otherTrials } = totalsOf(series);
    const peak = series.device.peak_gbs;
    const busy = series.points.filter((point) => point.winner?.timing?.disturbed).length;
    const tiles = [
      best !== undefined && tile(`${rateText(best)} GB/s`, "at best"),
      best !== undefined && peak > 0 && tile(percentText(best / peak), "of the peak"),
      gain !== undefined && tile(ratioText(gain), "the built-in rule, on average"),
      tried > 0 && tile(String(tried), `trials, ${failed || "none"} failed`),
    ];
    return [
      note(provenance(series)),
      html("ul", { class: "tiles" }, ...tiles),
      tried === 0 && series.isTuned &&
      note("There are only winners here. Trials stay in the database that was tuned into."),
      otherTrials > 0 &&
      note(`Left out: ${counted(otherTrials, "trial")} from another driver, NVRTC or redux.`),
      busy > 0 && note(`A busy or throttled GPU timed ${counted(busy, "winner")}; tune again.`),
    ];
  },
};
