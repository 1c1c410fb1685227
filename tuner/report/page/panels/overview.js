// Every series in the report, a row each, so that a slow or failing one is easy to find.
import { allSeries } from "../data.js";
import { byId, html } from "../dom.js";
import { totalsOf } from "../figures.js";
import { rateText, ratioText } from "../format.js";
import { table } from "../panel.js";

/** @import { Series } from "../data.js" */
/** @import { View } from "../panel.js" */

/**
 * @param {Series} series
 * @param {View} view
 */
function overviewRow(series, view) {
  const { op, dtype, layout, mode, input_state, device } = series.key;
  const { best, gain, gainOverUntuned, tried, failed } = totalsOf(series);
  const link = html("button", { "aria-current": series === view.series }, `${op} ${dtype}`);
  link.onclick = () => {
    view.choose(series);
    byId("panels").focus({ preventScroll: true });
    scrollTo(0, 0);
  };
  const gains = [gainOverUntuned, gain].map((ratio) => ratioText(ratio));
  const figures = [series.points.length, rateText(best), ...gains, tried].map(String);
  const failures = failed > 0 ? html("em", { class: "failed" }, String(failed)) : "0";
  return [link, layout, mode, input_state, device, ...figures, failures];
}

/** @type {import("../panel.js").Panel} */
export const overviewPanel = {
  id: "overview",
  title: () => "Every problem",
  suits: () => allSeries.length > 1,
  draw(view) {
    const names = ["<problem", "<layout", "<mode", "<input", "<device"];
    const figures = ["shapes", "best GB/s", "vs untuned", "vs rule", "trials", "failed"];
    return [table([...names, ...figures], allSeries.map((series) => overviewRow(series, view)))];
  },
};
