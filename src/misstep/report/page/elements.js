// Builds elements. Strings only ever become text nodes, so no name or reply can turn into markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const entry of Object.entries(value)) element.style.setProperty(...entry);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const byId = (id) => document.getElementById(id);

function fill(id, ...children) {
  byId(id).replaceChildren();
  return filled(byId(id), {}, children);
}

const scroller = (label, ...children) =>
  html("div", { class: "scroller", role: "region", "aria-label": label, tabindex: 0, "data-key": label }, children);
const heading = (title, ...about) =>
  html("div", { class: "heading" }, html("h2", {}, title), html("p", { class: "muted" }, about));
const key = (kind, words) => html("span", { class: "key" }, html("i", { class: kind }), words);

const percent = (share) => (100 * share).toFixed(1);
const along = (share) => `${100 * Math.min(1, Math.max(0, share))}%`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const distinct = (values) => [...new Set(values)];
const known = (value) => value !== null && value !== undefined;
