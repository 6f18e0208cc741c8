// Builds elements. An author's text only ever becomes a text node.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const option = (value, label) => make("option", { value }, label);

// Gives a list new options, and keeps its choice if that is still among them.
export function refill(select, options, fallback) {
  const chosen = select.value;
  select.replaceChildren(...options);
  const values = [...select.options].map((item) => item.value);
  select.value = [chosen, fallback].find((value) => values.includes(value)) ?? values[0] ?? "";
}
