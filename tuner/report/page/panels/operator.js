// The source of one of the user's own operators or maps, whose name is only a hash.
import { operators } from "../data.js";
import { html } from "../dom.js";

/** @type {import("../panel.js").Panel} */
export const operatorPanel = {
  id: "operator",
  title: ({ series }) => `Source of ${series.key.op}`,
  suits: ({ key }) => Object.hasOwn(operators, key.op),
  draw: ({ series }) => [html("pre", { class: "scroller", tabindex: 0 }, operators[series.key.op])],
};
