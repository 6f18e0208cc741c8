// What a house rule changes, and what that does to the numbers.

import { Boxes, linesOf, offerSampling, questionCard } from "./boxes.js";
import { bar, card, saver, table } from "./charts.js";
import { el, labelled, option, refill } from "./dom.js";
import { Job } from "./jobs.js";
import { isRulebook } from "./studio.js";

const HEADINGS = { changed: "Changed", added: "Added", removed: "Removed" };

/** @param {import("./studio.js").Studio} studio */
export function diff(studio) {
  const boxes = new Boxes(studio, "diff");
  const job = new Job(studio, "Comparing…");
  const other = el("select", { id: "diff-old" });
  const body = el("div", { className: "stack" });
  const nothing = el(
    "div",
    { className: "empty" },
    el("h2", {}, "There is nothing to compare it with"),
    el(
      "p",
      {},
      "House rules are a file of their own that starts with ",
      el("code", {}, 'extends "game.rulec"'),
      ". This view then shows what they change, and what that does to the odds.",
    ),
  );
  let answered = "";

  const wanted = () =>
    JSON.stringify([studio.book?.edition.id, other.value, studio.files.text(other.value), boxes.values]);

  function run() {
    const { expressions, ...rest } = boxes.values;
    answered = wanted();
    if (!other.value) return job.clear();
    function sample() {
      boxes.set({ runs: "2000" });
      run();
    }
    const given = { ...rest, expressions: linesOf(expressions), path: other.value, texts: studio.files.texts([]) };
    job.run("diff.compare", given, draw, (error) => !rest.runs && offerSampling(error, sample));
  }

  other.onchange = () => {
    studio.remember("compared", other.value);
    job.clear();
    run();
  };

  /** @param {any} found */
  function draw(found) {
    const changes = Object.entries(HEADINGS).map(([kind, heading]) => {
      const some = found.changes.filter((/** @type {any} */ each) => each.change === kind);
      return some.length > 0 && [el("h4", {}, heading), el("ul", { className: "changes" }, some.map(changeItem))];
    });
    const breaks = found.breaks.map((/** @type {string[]} */ [name, reason]) =>
      el("li", {}, el("code", {}, name), `: ${reason}.`),
    );
    return [
      found.warnings.map((/** @type {string} */ warning) => el("p", { className: "doubt" }, warning)),
      found.questions.map(figureCard),
      card(found.title, found.changes.length ? changes : el("p", {}, "The rules are the same.")),
      found.charts.map(figureCard),
      breaks.length > 0 &&
        card(
          "",
          el(
            "details",
            {},
            el("summary", {}, "For programmers: what would break in the resolver"),
            el("ul", {}, breaks),
          ),
        ),
      el("div", { className: "row" }, saver(studio, "Save as Markdown", "changes.md", found.markdown)),
    ];
  }

  function update() {
    const bases = (studio.book?.layers ?? []).filter(isRulebook).toReversed();
    const books = studio.files
      .list()
      .map((file) => file.path)
      .filter(isRulebook);
    const paths = [...new Set([...bases, ...books])].filter((path) => path !== studio.path);
    const base = bases.find((path) => path !== studio.path);
    refill(
      other,
      [!base && option("", "Choose a rulebook…"), paths.map((path) => option(path))],
      studio.recall("compared"),
      base,
    );
    body.hidden = !paths.length;
    nothing.hidden = !body.hidden;
    boxes.restore();
    if (studio.book && answered !== wanted()) run();
  }

  studio.addView({
    id: "diff",
    label: "Changes",
    mount(element) {
      const form = questionCard(
        run,
        labelled("Compared with", other),
        boxes.add("expressions", "Questions to ask of both, one on each line (optional)", {
          rows: 1,
          className: "code",
        }),
        el(
          "div",
          { className: "row" },
          boxes.sampling("Runs", "exact"),
          el("button", { className: "primary" }, "Compare"),
        ),
      );
      body.append(form, job.element);
      element.append(nothing, body);
      return { update };
    },
  });
}

/** @param {{name: string, details: (string | null)[][]}} change */
function changeItem({ name, details }) {
  const lines = details.map(([part, before, after]) =>
    el(
      "p",
      {},
      el("span", { className: "hint" }, `${part}: `),
      before !== null && el("del", {}, before),
      before !== null && after !== null && " → ",
      after !== null && el("ins", {}, after),
    ),
  );
  return el("li", {}, el("strong", {}, name), lines);
}

/** Chances are drawn against certainty, and other numbers against the biggest. @param {{title: string, cells: string[][], notes: string[], numbers: ([number, boolean] | null)[][]}} figure */
function figureCard({ title, cells: [headings, ...rows], notes, numbers }) {
  const most = Math.max(...numbers.flat().map((each) => (each && !each[1] ? Math.abs(each[0]) : 0))) || 1;
  /** @type {(each: [number, boolean] | null, side: number) => HTMLElement} */
  const drawn = (each, side) =>
    bar(each && Math.min(1, Math.max(0, each[1] ? each[0] : each[0] / most)), side ? "after thin" : "before thin");
  return card(
    title,
    headings &&
      table(
        [headings[0], "", ...headings.slice(1)],
        rows.map(([label, ...rest], n) => [label, numbers[n].map(drawn), ...rest]),
        "chart",
      ),
    notes.map((note) => el("p", { className: "note" }, note)),
  );
}
