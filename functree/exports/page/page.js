"use strict";
const FIRST_ROWS = 120; // levels start open until they would show more than this
const PAGE = 2000; // rows drawn at once, so that the slider stays quick on any tree

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const stages = content.stages;
const slider = byId("slider");
let most = PAGE;

// The places come parents first, so a subtree is the run from its place up to `end`.
const places = content.places.map(
  ([parent, feature, test, whole, label, colour, evidence, asLeaf, composition, bar], i) => ({
    parent, feature, test, whole, label, colour, evidence, asLeaf, composition, bar,
    depth: 0, end: i + 1, cutAt: content.cutAt?.[i] ?? Infinity, open: false, inFull: false,
  }),
);
const perLevel = [1];
for (const place of places.slice(1)) {
  place.depth = places[place.parent].depth + 1;
  perLevel[place.depth] = (perLevel[place.depth] ?? 0) + 1;
}
for (const place of places.slice(1).reverse()) {
  places[place.parent].end = Math.max(places[place.parent].end, place.end);
}

const isLeaf = (i) => places[i].end === i + 1 || places[i].cutAt <= Number(slider.value);

// Text only ever enters the page as text nodes.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function coloured(made, colour) {
  made.style.setProperty("--colour", colour);
  return made;
}

function leavesUnder(top) {
  let count = 0;
  for (let i = top; i < places[top].end; i = isLeaf(i) ? places[i].end : i + 1) count += isLeaf(i);
  return count;
}

function row(i) {
  const place = places[i];
  const leaf = isLeaf(i);
  const toggle = element(leaf ? "span" : "button", "toggle");
  const name = place.feature.split(/(?<=_)/).flatMap((part) => [part, element("wbr", "")]);
  const feature = element("b", "");
  for (const part of name) feature.append(part);
  const test = element("span", "test", place.inFull ? place.whole : place.test);
  const rule = element("span", "rule", feature, " ", test);
  if (place.whole) {
    const more = rule.appendChild(element("button", "whole", place.inFull ? "shorten" : "in full"));
    more.onclick = () => {
      place.inFull = !place.inFull;
      draw();
    };
  }
  if (leaf) {
    rule.append(" → ", coloured(element("span", "label", place.label), place.colour));
    rule.append(element("small", "", `  #${place.number}`));
  } else {
    toggle.id = `toggle-${i}`;
    toggle.setAttribute("aria-expanded", place.open);
    toggle.setAttribute("aria-label", rule.textContent);
    toggle.onclick = () => {
      place.open = !place.open;
      draw();
      byId(toggle.id).focus({ preventScroll: true });
    };
    if (!place.open) rule.append(element("small", "", `  … ${leavesUnder(i)} leaves`));
  }
  const bar = element("span", "bar");
  for (const [colour, share] of place.bar) {
    const part = bar.appendChild(element("span", ""));
    Object.assign(part.style, { background: colour, width: `${100 * share}%` });
  }
  const made = element("div", leaf ? "row leaf" : "row", element("span", "indent"), toggle, rule);
  const evidence = element("span", "evidence", (leaf && place.asLeaf) || place.evidence);
  if (place.evidence) made.append(content.shaded ? coloured(evidence, place.colour) : evidence, bar);
  made.title = place.composition;
  made.style.setProperty("--depth", place.depth);
  return made;
}

function draw() {
  for (let i = 0, number = 1; i < places.length; i = isLeaf(i) ? places[i].end : i + 1) {
    if (isLeaf(i)) places[i].number = number++;
  }
  const shown = [];
  for (let i = 0; i < places.length; i = isLeaf(i) || !places[i].open ? places[i].end : i + 1) {
    shown.push(i);
  }
  const rows = document.createDocumentFragment();
  for (const i of shown.slice(0, most)) rows.append(row(i));
  byId("tree").replaceChildren(rows);
  byId("more").hidden = shown.length <= most;
  byId("more").textContent = `Show more (${shown.length - most} rows left)`;
}

function showStage() {
  const at = Number(slider.value);
  const { x, figures, code } = stages[at];
  const marker = byId("marker");
  marker.setAttribute("x", x);
  marker.setAttribute("width", Math.max((stages[at + 1]?.x ?? marker.dataset.end) - x, 1));
  byId("figures").replaceChildren(
    ...Object.entries(figures).map(([name, value]) => element("div", "", element("dt", "", name), element("dd", "", value))),
  );
  byId("code").textContent = code;
  slider.setAttribute("aria-valuetext", `${figures.leaves} leaves`);
  draw();
}

function openTo(depth) {
  for (const place of places) place.open = place.depth < depth;
  most = PAGE;
  draw();
}

function pointAtPlot(event) {
  if (event.buttons !== 1) return;
  const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(byId("plot").getScreenCTM().inverse());
  slider.value = Math.max(stages.findLastIndex((stage) => stage.x <= x), 0);
  showStage();
}

byId("legend").append(...content.legend.map(([colour, name]) => coloured(element("li", "", name), colour)));
byId("notes").append(...content.notes.map((note) => element("div", "", note)));
byId("expand").onclick = () => openTo(Infinity);
byId("collapse").onclick = () => openTo(1);
byId("more").onclick = () => {
  most += PAGE;
  draw();
};

let rowsSoFar = 0;
const firstTooDeep = perLevel.findIndex((count) => (rowsSoFar += count) > FIRST_ROWS);
openTo(firstTooDeep < 0 ? Infinity : Math.max(firstTooDeep - 1, 1));
if (stages.length) {
  byId("pruning").hidden = false;
  slider.max = stages.length - 1;
  slider.oninput = showStage;
  byId("plot").onpointerdown = byId("plot").onpointermove = pointAtPlot;
  showStage();
}
