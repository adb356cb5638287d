"use strict";
// Builds elements. Strings always become text nodes, so no name is ever read as markup.

const COLOURS = ["#1d4ed8", "#b45309", "#047857", "#be185d", "#0e7490", "#4b5563", "#6d28d9"];
const SHAPES = [
  "M-9 0a9 9 0 1 0 18 0a9 9 0 1 0-18 0",
  "M-8-8h16v16h-16z",
  "M0-10l8.7 5v10L0 10l-8.7-5v-10z",
  "M0-10l10 7.2-3.8 11.8h-12.4L-10-2.8z",
  "M0-11L11 0 0 11-11 0z",
];

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child !== null));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function byId(id) {
  return document.getElementById(id);
}

function colourOf(type) {
  return COLOURS[type % COLOURS.length];
}

function bodyOf(type) {
  return svg("path", { class: "body", d: SHAPES[type % SHAPES.length] });
}

function doubtBody() {
  return svg("path", { class: "query", d: "M0-12L12 0 0 12-12 0z" });
}

function key(content, attributes = {}) {
  return svg("svg", { class: "key", viewBox: "-11 -11 22 22", ...attributes }, content);
}

// The first `texts` columns hold words, and the rest hold figures.
function table(headings, rows, texts = 1) {
  const cells = (tag, values) =>
    values.map((value, i) => html(tag, i < texts ? { class: "text" } : {}, value));
  return html(
    "table",
    {},
    html("thead", {}, html("tr", {}, cells("th", headings))),
    html("tbody", {}, rows.map(({ values, ...rest }) => html("tr", rest, cells("td", values)))),
  );
}

// A long, narrow table, as up to `most` tables side by side.
function sideBySide(most, headings, rows, texts) {
  const each = Math.ceil(rows.length / Math.min(most, Math.ceil(rows.length / 6))) || 1;
  return Array.from({ length: Math.ceil(rows.length / each) }, (_, i) =>
    table(headings, rows.slice(i * each, (i + 1) * each), texts),
  );
}

// The greatest of 1, 2 or 5 times a power of ten that is at most `most`.
function roundStep(most) {
  const power = 10 ** Math.floor(Math.log10(most));
  return Number(([5, 2, 1].find((step) => step * power <= most * 1.000001) * power).toPrecision(1));
}
