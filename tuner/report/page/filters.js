// The lists that choose a series and a point. The choice is kept in the address, after the "#".
import { allSeries } from "./data.js";
import { byId, fill, html } from "./dom.js";

/** @import { Key, Point, Series } from "./data.js" */
/** @import { View } from "./panel.js" */

/**
 * Each list offers what there is, given the lists before it.
 * @type {[field: keyof Key, label: string][]}
 */
const filterFields = [
  ["device", "Device"],
  ["op", "Operator"],
  ["dtype", "Dtype"],
  ["layout", "Layout"],
  ["mode", "Mode"],
  ["input_state", "Input"],
];

/** @param {Partial<Key>} wish earlier fields count for more */
function nearestSeries(wish) {
  let left = allSeries;
  for (const [field] of filterFields) {
    const value = left.some(({ key }) => key[field] === wish[field])
      ? wish[field]
      : left[0].key[field];
    left = left.filter(({ key }) => key[field] === value);
  }
  return left[0];
}

export function choiceInAddress() {
  const wish = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const series = nearestSeries(wish);
  return { series, point: series.points.find((point) => point.shape === wish.shape) };
}

/**
 * @param {Series} series
 * @param {Point} point
 */
export function recordInAddress(series, point) {
  history.replaceState(null, "", `#${new URLSearchParams({ ...series.key, shape: point.shape })}`);
}

/**
 * @param {string} id
 * @param {string} label
 * @param {string[]} values
 * @param {string} chosen
 * @param {(value: string) => void} change
 */
export function filterList(id, label, values, chosen, change) {
  const options = values.map((value) =>
    html("option", { value, selected: value === chosen }, value)
  );
  const list = html("select", { id, disabled: values.length === 1 }, ...options);
  list.onchange = () => {
    change(values[list.selectedIndex]);
    byId(id).focus();
  };
  return html("label", {}, label, list);
}

/** @param {Omit<View, "width">} view */
export function drawFilters({ series, point, choose }) {
  let left = allSeries;
  const lists = filterFields.map(([field, label]) => {
    const values = [...new Set(left.map(({ key }) => key[field]))];
    left = left.filter(({ key }) => key[field] === series.key[field]);
    return filterList(field, label, values, series.key[field], (value) => {
      const next = nearestSeries({ ...series.key, [field]: value });
      choose(next, next.points.find(({ shape }) => shape === point.shape));
    });
  });
  const shapes = series.points.map(({ shape }) => shape);
  const label = series.key.layout === "flat" ? "Size" : "Shape";
  /** @param {string} shape */
  const chooseShape = (shape) => choose(series, series.points[shapes.indexOf(shape)]);
  fill(byId("filters"), [...lists, filterList("shape", label, shapes, point.shape, chooseShape)]);
}
