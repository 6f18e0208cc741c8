// Draws what the server answers: findings, a roll with its explanation, and odds.

import { make } from "./dom.js";

export function findingView(found) {
  const place = found.file ? `${found.file}${found.excerpt ? `, line ${found.line}` : ""} · ` : "";
  return make(
    "article",
    { className: `finding ${found.severity}` },
    make("p", { className: "place" }, place + found.code),
    make("p", { className: "message" }, sentence(found.message)),
    excerptView(found),
    found.notes.flatMap((note) => [make("p", {}, sentence(note.message), ` (${note.file})`), excerptView(note)]),
    found.fix && make("p", { className: "fix" }, make("b", {}, "Fix: "), sentence(found.fix)),
  );
}

// Messages put names between backticks.
const sentence = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? make("code", {}, part) : part));

function excerptView({ excerpt, line, file }) {
  if (!excerpt) return null;
  const [before, marked, after] = excerpt;
  const number = file && make("span", { className: "number" }, line);
  return make("pre", {}, number, before, make("mark", {}, marked || "\u00a0"), after);
}

export function rollView({ values, trace }) {
  const cards = values.map(({ label, text, was }) => {
    const value = make("dd", { className: text.length > 24 ? "long" : "" }, text, was && make("small", {}, ` was ${was}`));
    return make("div", {}, make("dt", {}, label), value);
  });
  const explanation = make("div", { className: "trace", hidden: !trace.length }, traceView(trace));
  return [make("dl", { className: "values" }, cards), explanation];
}

function traceView(steps, depth = 0) {
  const items = steps.map(({ text, children }) =>
    children.length
      ? make("details", { open: depth < 2 }, make("summary", {}, text), traceView(children, depth + 1))
      : make("p", {}, text),
  );
  return make("div", {}, items);
}

export function oddsView({ bars, notes }) {
  const tallest = Math.max(...bars.map((bar) => bar.share));
  const hasTails = bars.some((bar) => bar.at_least);
  const rows = bars.map((bar) => {
    const fill = make("div", { className: "bar" });
    fill.style.width = `${(100 * bar.share) / tallest}%`;
    const row = make(
      "tr",
      { title: bar.exact },
      make("th", { scope: "row" }, bar.label),
      make("td", { className: "track" }, fill),
      make("td", { className: "chance" }, bar.percent),
      hasTails && make("td", { className: "tail" }, bar.at_least),
    );
    row.dataset.label = bar.label;
    return row;
  });
  const headings = [make("td"), make("td"), make("th", {}, "Chance"), hasTails && make("th", {}, "Or more")];
  const table = make("table", {}, make("thead", {}, make("tr", {}, headings)), make("tbody", {}, rows));
  return [...(bars.length ? [table] : []), ...notes.map((note) => make("p", { className: "quiet" }, note))];
}
