// Figures as text, with the same digits as redux-tune's tables. A missing one is a dash.

/** @import { Device, Timing } from "./data.js" */

/** @param {number | null} us */
export function timeText(us) {
  return us === null ? "–" : us.toFixed(us < 100 ? 2 : 1);
}

/** @param {Timing} timing */
export function timingText({ us, noiseUs, disturbed }) {
  return `${timeText(us)} ± ${noiseUs.toFixed(2)} µs${disturbed ? ", on a busy GPU" : ""}`;
}

/** @param {number | undefined} gbs */
export function rateText(gbs) {
  return gbs?.toFixed(gbs < 100 ? 1 : 0) ?? "–";
}

/** @param {number | undefined} ratio */
export function ratioText(ratio) {
  return ratio === undefined ? "–" : `${ratio.toFixed(2)}×`;
}

/** @param {number} share */
export function percentText(share) {
  return `${Math.round(100 * share)}%`;
}

/**
 * "+1.5%", "−0.2%", or "3.1×" from twice the time on.
 * @param {number} lag
 */
export function lagText(lag) {
  if (lag >= 1) return `${(lag + 1).toFixed(lag < 9 ? 1 : 0)}×`;
  const digits = Math.abs(100 * lag).toFixed(Math.abs(lag) < 0.1 ? 1 : 0);
  return Number(digits) === 0 ? "0%" : `${lag < 0 ? "−" : "+"}${digits}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {Device} device */
export function modelText({ arch, sm_count, l2_bytes, memory_gib }) {
  return `sm_${arch}, ${sm_count} SMs, ${l2_bytes / 2 ** 20} MiB L2, ${memory_gib} GiB`;
}

/**
 * "1e6 elements" or "rows 32x768".
 * @param {{shape: string}} point
 */
export function pointName({ shape }) {
  return shape.includes(" ") ? shape : `${shape} elements`;
}
