// The figures that follow from a point's times.

/** @import { Point, Series, Timing, Trial } from "./data.js" */

/**
 * In GB/s.
 * @param {Point} point
 * @param {Timing} timing
 */
export function bandwidth(point, timing) {
  return 1e-3 * point.bytes / timing.us;
}

/**
 * Clean times come before those from a busy GPU.
 * @param {Trial[]} trials
 */
export function ranked(trials) {
  return [...trials].sort(({ timing: a }, { timing: b }) =>
    Number(a.disturbed) - Number(b.disturbed) || a.us - b.us
  );
}

/**
 * The finalists in order, or all the trials if none got that far. A screen's time can be lucky.
 * @param {Trial[]} trials
 */
export function leadersOf(trials) {
  const finalists = trials.filter((trial) => trial.isFinal);
  return ranked(finalists.length > 0 ? finalists : trials);
}

/**
 * @param {Point} point
 * @param {string} strategy
 */
export function bestOfStrategy(point, strategy) {
  return leadersOf(point.trials.filter((trial) => trial.config.strategy === strategy)).at(0);
}

/**
 * How much longer a trial takes than the winner, or without one the leader: 0.25 for a quarter.
 * @param {Point} point
 * @param {Trial} trial
 */
export function lag(point, trial) {
  const par = point.winner?.timing ?? leadersOf(point.trials)[0].timing;
  return trial.timing.us / par.us - 1;
}

/**
 * Another choice's time over the winner's.
 * @param {Point} point
 * @param {"rule" | "untuned"} choice
 */
export function gainOver(point, choice) {
  const { winner, [choice]: other } = point;
  return winner?.timing && other ? other.timing.us / winner.timing.us : undefined;
}

/**
 * `best` is a bandwidth, and the gains are geometric means.
 * @param {Series} series
 */
export function totalsOf({ points }) {
  const rates = points.flatMap((p) => p.winner?.timing ? [bandwidth(p, p.winner.timing)] : []);
  /** @param {number[]} values */
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  /** @param {"rule" | "untuned"} choice */
  const meanGain = (choice) => {
    const gains = points.flatMap((point) => gainOver(point, choice) ?? []);
    return gains.length > 0 ? Math.exp(sum(gains.map(Math.log)) / gains.length) : undefined;
  };
  return {
    best: rates.length > 0 ? Math.max(...rates) : undefined,
    gain: meanGain("rule"),
    gainOverUntuned: meanGain("untuned"),
    tried: sum(points.map((point) => point.tried)),
    failed: sum(points.map((point) => point.failures.length)),
    otherTrials: sum(points.map((point) => point.otherTrials)),
  };
}
