// How a chance or an average moves as a number changes.

import { Boxes, questionCard } from "./boxes.js";
import { bar, card, picture, saver, table } from "./charts.js";
import { button, el, fill } from "./dom.js";
import { findingCard } from "./findings.js";
import { Job } from "./jobs.js";

const MOST_SUGGESTED = 12;

/** @param {import("./studio.js").Studio} studio */
export function balance(studio) {
  const boxes = new Boxes(studio, "balance");
  const job = new Job(studio, "Trying each value…");
  const suggestions = el("div", { className: "row" });

  function run() {
    if (!form.reportValidity()) return;
    const { name, values, name2, values2, ...rest } = boxes.values;
    const loops = [`${name} in ${values}`, ...(name2 || values2 ? [`${name2} in ${values2}`] : [])];
    job.clear();
    job.run("balance.search", { ...rest, loops }, draw);
  }

  /** @param {any} found */
  function draw(found) {
    /** @type {any[]} */
    const rows = found.rows;
    const figure = (/** @type {any} */ row) =>
      row && el(row.is_closest ? "strong" : "span", {}, row.is_closest && "→ ", row.text);
    const labels = (/** @type {number} */ n) => [...new Set(rows.map((row) => row.at[n]))];
    const [down, across] = found.names;
    const at = (/** @type {string[]} */ ...place) => figure(rows.find((row) => row.at.join("\n") === place.join("\n")));
    const figures = across
      ? table(
          [down, ...labels(1).map((top) => `${across} = ${top}`)],
          labels(0).map((side) => [side, ...labels(1).map((top) => at(side, top))]),
        )
      : table(
          [down, "", "Result"],
          rows.map((row) => [row.at[0], bar(row.share, row.is_closest ? "after" : "", found.target), figure(row)]),
          "chart",
        );
    return [
      found.warnings.map((/** @type {string} */ warning) => el("p", { className: "doubt" }, warning)),
      card(
        found.title,
        [...found.notes.slice(1), ...found.notes.slice(0, 1)].map((/** @type {string} */ note) =>
          el("p", { className: "note" }, note),
        ),
        figures,
      ),
      found.failures.map((/** @type {any} */ each) => findingCard(studio, each)),
      card(
        "",
        picture(found.picture, found.title),
        el(
          "div",
          { className: "row" },
          saver(studio, "Save the picture", "balance.svg", found.picture),
          saver(studio, "Save for a spreadsheet", "balance.csv", found.csv),
        ),
      ),
    ];
  }

  /** @param {{name: string, label: string, value: string}} number */
  function suggestion({ name, label, value }) {
    const [middle, step] = [Number(value), Math.max(1, Math.round(Math.abs(Number(value)) / 20))];
    const around = [-3, -2, -1, 0, 1, 2, 3].map((n) => middle + n * step);
    function vary() {
      boxes.set({ name, values: step > 1 ? `[${around.join(", ")}]` : `${around[0]}..${around.at(-1)}` });
      run();
    }
    return button(label, vary, { className: "chip" });
  }

  const code = { className: "code", required: true };
  const form = questionCard(
    run,
    boxes.add("expression", "A question, or a number to average", { ...code, usual: "2d6 + skill >= 8" }),
    el(
      "div",
      { className: "row" },
      boxes.add("name", "Vary this name", {
        ...code,
        usual: "skill",
        size: "grow",
        title: "A name in the question, or one of the rulebook's constants",
      }),
      boxes.add("values", "Over these values", { ...code, usual: "0..5", placeholder: "1..10", size: "grow" }),
      boxes.add("target", "Aim for", { placeholder: "75%", size: "short" }),
      el("button", { className: "primary" }, "Try them"),
    ),
    suggestions,
    el(
      "details",
      {},
      el("summary", {}, "More"),
      el(
        "div",
        { className: "row" },
        boxes.add("name2", "A second name", { className: "code", size: "grow" }),
        boxes.add("values2", "Its values", { className: "code", size: "grow" }),
        boxes.sampling("Runs of each", "enough"),
      ),
    ),
  );
  studio.addView({
    id: "balance",
    label: "Balance",
    mount(element) {
      element.append(el("div", { className: "stack" }, form, job.element));
      return {
        update() {
          const numbers = studio.book?.forms.numbers.slice(0, MOST_SUGGESTED) ?? [];
          fill(
            suggestions,
            numbers.length > 0 && el("span", { className: "hint" }, "Or vary one of the rulebook's:"),
            numbers.map(suggestion),
          );
          if (!boxes.restore()) return;
          job.clear();
          if (boxes.values.name) run();
        },
      };
    },
  });
}
