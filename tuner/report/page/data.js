// Unpacks what page_data.cpp wrote into series of points, which the panels draw.
import { byId } from "./dom.js";
import { modelText } from "./format.js";

/**
 * @typedef {[us: number, noiseUs: number, disturbed: number]} TimingRow
 * @typedef {[config: number, timing: TimingRow, isFinal: number, needsFast: number,
 *   chainedUs: number | null, registers: number, sharedBytes: number, occupancy: number]} TrialRow
 *
 * @typedef {object} Verdict
 * @property {string} mode
 * @property {{config: number, pinned: boolean, timing: TimingRow | null} | null} winner
 * @property {number | null} rule the built-in rule's config, if it was tried
 * @property {number | null} untuned likewise, the choice with only the shipped tables
 *
 * @typedef {object} Measured What is the same in every mode.
 * @property {string} shape
 * @property {number} size
 * @property {number} outputs
 * @property {number} bytes that a call moves
 * @property {{nvrtc: number, driver: number, method: string} | null} toolchain
 * @property {number} tried how many trials there were; only the notable ones are in the page
 * @property {number} otherTrials how many are from other toolchains
 *
 * @typedef {{device: number, op: string, dtype: string, layout: string, input_state: string}} Subject
 * @typedef {Measured & Subject & {verdicts: Verdict[], trials: TrialRow[],
 *   failures: [config: number, reason: number][]}} Finding
 *
 * @typedef {{label: string, name: string, outcome: string, detail: string, disturbed: boolean} &
 *   Record<"block_size" | "time_us" | "gbs" | "speedup", number | null>} LadderStep
 * @typedef {Omit<Measured, "tried" | "otherTrials"> & Subject &
 *   {mode: string, steps: LadderStep[]}} Ladder
 *
 * @typedef {object} Packed
 * @property {string} source
 * @property {Record<string, string[]>} strategies those of each layout
 * @property {Device[]} devices
 * @property {[string, string, number, number, number][]} configs
 * @property {[outcome: string, detail: string][]} reasons
 * @property {Record<string, string>} operators the sources of the user's own
 * @property {Finding[]} findings
 * @property {Ladder[]} ladders by rising size
 */

/**
 * @typedef {{name: string, arch: number, sm_count: number, l2_bytes: number, memory_gib: number,
 *   peak_gbs: number}} Device
 * @typedef {{label: string, strategy: string, blockSize: number, elementsPerThread: number,
 *   unroll: number}} Config
 * @typedef {{us: number, noiseUs: number, disturbed: boolean}} Timing
 * @typedef {{config: Config, pinned: boolean, timing: Timing | null}} Winner
 * @typedef {{config: Config, outcome: string, detail: string}} Failure
 *
 * @typedef {object} Trial One that passed.
 * @property {Config} config
 * @property {Timing} timing
 * @property {boolean} isFinal whether it was timed with care, and not only screened
 * @property {boolean} canWin whether the mode allows it
 * @property {number | null} chainedUs
 * @property {number} registers
 * @property {number} sharedBytes
 * @property {number} occupancy
 *
 * @typedef {Measured & {winner: Winner | null, rule: Trial | undefined,
 *   untuned: Trial | undefined, trials: Trial[], failures: Failure[]}} Point A problem at one shape.
 *
 * @typedef {Record<"device" | "op" | "dtype" | "layout" | "mode" | "input_state", string>} Key
 *
 * @typedef {object} Series A problem at all its shapes.
 * @property {Key} key
 * @property {Device} device
 * @property {Point[]} points
 * @property {Ladder[]} ladders
 * @property {boolean} isTuned if not, it has only ladders, and an empty point for each
 */

/** @type {Packed} */
const packed = JSON.parse(byId("data").textContent);

export const { source, strategies, operators } = packed;

/** @type {Config[]} */
const configs = packed.configs.map(([label, strategy, blockSize, elementsPerThread, unroll]) => (
  { label, strategy, blockSize, elementsPerThread, unroll }
));

/** @param {TimingRow} row */
function unpackTiming([us, noiseUs, disturbed]) {
  return { us, noiseUs, disturbed: disturbed === 1 };
}

/**
 * @param {TrialRow} row
 * @param {string} mode
 * @returns {Trial}
 */
function unpackTrial(row, mode) {
  const [config, timing, isFinal, needsFast, chainedUs, registers, sharedBytes, occupancy] = row;
  return {
    config: configs[config],
    timing: unpackTiming(timing),
    isFinal: isFinal === 1,
    canWin: !needsFast || mode === "fast",
    chainedUs,
    registers,
    sharedBytes,
    occupancy,
  };
}

/**
 * @param {Finding} finding
 * @param {Verdict} verdict
 * @returns {Point}
 */
function unpackPoint(finding, { mode, winner, rule, untuned }) {
  const trials = finding.trials.map((row) => unpackTrial(row, mode));
  /** @param {number | null} config */
  const trialOf = (config) =>
    config === null ? undefined : trials.find((trial) => trial.config === configs[config]);
  return {
    ...finding,
    trials,
    winner: winner && {
      config: configs[winner.config],
      pinned: winner.pinned,
      timing: winner.timing && unpackTiming(winner.timing),
    },
    rule: trialOf(rule),
    untuned: trialOf(untuned),
    failures: finding.failures.map(([config, reason]) => {
      const [outcome, detail] = packed.reasons[reason];
      return { config: configs[config], outcome, detail };
    }),
  };
}

/**
 * Models may share a name, and then their numbers tell them apart.
 * @param {Device} device
 */
function deviceLabel(device) {
  const { name } = device;
  const isShared = packed.devices.filter((other) => other.name === name).length > 1;
  return isShared ? `${name} (${modelText(device)})` : name;
}

/**
 * Shapes of about the same size form a band, within which only their proportions differ.
 * @param {Point} point
 */
export function bandOf(point) {
  return Math.round(Math.log2(point.size));
}

function unpackSeries() {
  /** @type {Map<string, Series>} */
  const found = new Map();
  /** @type {(subject: Subject, mode: string, isTuned: boolean) => Series} */
  const seriesOf = ({ device: number, op, dtype, layout, input_state }, mode, isTuned) => {
    const device = packed.devices[number];
    const key = { device: deviceLabel(device), op, dtype, layout, mode, input_state };
    const id = JSON.stringify(key);
    const series = found.get(id) ?? { key, device, points: [], ladders: [], isTuned };
    found.set(id, series);
    return series;
  };
  for (const finding of packed.findings) {
    for (const verdict of finding.verdicts) {
      seriesOf(finding, verdict.mode, true).points.push(unpackPoint(finding, verdict));
    }
  }
  for (const ladder of packed.ladders) {
    const series = seriesOf(ladder, ladder.mode, false);
    series.ladders.push(ladder);
    if (series.isTuned) continue;
    const untried = { tried: 0, otherTrials: 0, trials: [], failures: [] };
    const unraced = { winner: null, rule: undefined, untuned: undefined };
    series.points.push({ ...ladder, ...untried, ...unraced });
  }
  for (const { points } of found.values()) {
    points.sort((a, b) => bandOf(a) - bandOf(b) || a.size / a.outputs - b.size / b.outputs);
  }
  return [...found.values()];
}

export const allSeries = unpackSeries();
