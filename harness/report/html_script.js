// The script of report.html: the filter, buttons that copy, and arrow keys in the grid of cards. It reads the page's
// text and writes only text, so nothing that a driver or a user said can become markup.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const targetOf = (link) => document.getElementById(link.hash.slice(1));

const entries = all("[data-verdict]");
const cells = all(".hosts a[href]");
const isCell = (entry) => entry.tagName === "A";

// The filter.

const words = make("input", { type: "search", placeholder: "Filter (press /)", ariaLabel: "Filter by text" });
const verdict = make("select", { ariaLabel: "Filter by verdict" });
const count = make("output");
verdict.add(new Option("any verdict", ""));
for (const name of ["failed", "outlier", "open", "fixed", "known", "passed"]) {
  if (entries.some((entry) => entry.dataset.verdict === name))
    verdict.add(new Option(name === "open" ? "not judged" : name, name));
}
const form = make("form", { role: "search", onsubmit: (event) => event.preventDefault() });
form.append(words, verdict, count);
document.querySelector("nav").prepend(form);

// A cell is found by all that the details of its card say.
const texts = new Map();
function textOf(entry) {
  if (!texts.has(entry)) {
    const card = isCell(entry) ? targetOf(entry) : null;
    const text = card?.matches(".card") ? textOf(card) : `${entry.title} ${entry.textContent}`.toLowerCase();
    texts.set(entry, text);
  }
  return texts.get(entry);
}

const groups = all("section, .host");
const folds = all("section > details:not(.card)");
let openedByFilter = [];

function filter() {
  const wanted = words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const isOn = wanted.length > 0 || verdict.value !== "";
  for (const entry of entries) {
    const hasVerdict = verdict.value === "" || entry.dataset.verdict === verdict.value;
    entry.hidden = !hasVerdict || !wanted.every((word) => textOf(entry).includes(word));
  }
  const hasMatch = (element) => element.querySelector("[data-verdict]:not([hidden])") !== null;
  for (const group of groups) group.hidden = isOn && !hasMatch(group);
  for (const fold of openedByFilter) fold.open = false;
  openedByFilter = folds.filter((fold) => isOn && !fold.open && hasMatch(fold));
  for (const fold of openedByFilter) fold.open = true;
  const listed = entries.filter((entry) => !isCell(entry));
  count.value = isOn ? `${listed.filter((entry) => !entry.hidden).length} of ${listed.length} shown` : "";
  makeTabStop(cells.find((cell) => !cell.hidden));
}

function clearFilter() {
  words.value = verdict.value = "";
  filter();
}

form.addEventListener("input", filter);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") clearFilter();
  if (event.key === "/" && event.target !== words && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    words.select();
  }
});

// A link must show its target, even one that is folded or filtered out.

function reveal(target) {
  if (target?.closest("[hidden]")) clearFilter();
  const fold = target?.matches("details") ? target : target?.querySelector(":scope > details:first-child");
  if (fold) fold.open = true;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link) reveal(targetOf(link));
});
reveal(targetOf(location));

// The grid of cards is one stop for the tab key, since it may have thousands of links.

let tabStop;
function makeTabStop(cell) {
  if (tabStop) tabStop.tabIndex = -1;
  tabStop = cell;
  if (cell) cell.tabIndex = 0;
}

function neighbourOf(cell, key) {
  const shown = cells.filter((other) => !other.hidden);
  const place = shown.indexOf(cell);
  const from = cell.getBoundingClientRect();
  const nearestIn = (candidates, direction) => {
    const boxes = candidates.map((other) => ({ other, box: other.getBoundingClientRect() }));
    const distance = ({ box }) => 1000 * Math.abs(box.top - from.top) + Math.abs(box.left - from.left);
    const beyond = boxes.filter(({ box }) => direction * (box.top - from.top) > 1);
    return beyond.sort((a, b) => distance(a) - distance(b))[0]?.other;
  };
  switch (key) {
    case "ArrowLeft": return shown[place - 1];
    case "ArrowRight": return shown[place + 1];
    case "ArrowUp": return nearestIn(shown, -1);
    case "ArrowDown": return nearestIn(shown, 1);
    case "Home": return shown[0];
    case "End": return shown.at(-1);
  }
}

for (const cell of cells) cell.tabIndex = -1;
makeTabStop(cells[0]);
const grid = document.querySelector(".hosts");
grid?.previousElementSibling.append(make("span", { textContent: "The arrow keys move among the cards." }));
grid?.addEventListener("focusin", (event) => makeTabStop(event.target));
grid?.addEventListener("keydown", (event) => {
  const next = event.altKey ? null : neighbourOf(event.target, event.key);
  if (!next) return;
  event.preventDefault();
  next.focus();
});

// The clipboard's own interface is missing on a page that is served over plain HTTP.

for (const report of all("textarea")) {
  const button = make("button", { type: "button", textContent: "Copy" });
  button.onclick = () => {
    report.select();
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected: press Ctrl+C";
  };
  report.before(button);
}
