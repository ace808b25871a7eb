// What the served pages and the single file both do.
"use strict";

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Opens whatever the element with this id is folded in, marks it, and scrolls to it.
function reveal(id) {
  for (const earlier of all(".target")) earlier.classList.remove("target");
  const element = id && document.getElementById(id);
  if (!element) return;
  for (let around = element; around; around = around.parentElement) {
    if (around.tagName === "DETAILS") around.open = true;
  }
  const marked = element.closest(".call") ?? element;
  marked.classList.add("target");
  marked.scrollIntoView();
}

// The fields of a form that have a value, as the query of an address.
function queryOf(form) {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value)).toString();
  return query && "?" + query;
}

function nodeWith(label) {
  return all("#tree .node").find((node) => node.dataset.label === label);
}

function setFolded(button, isFolded) {
  button.setAttribute("aria-expanded", !isFolded);
  one(":scope > ul", button.parentElement).hidden = isFolded;
}

function unfoldAround(node) {
  for (let list = node?.closest("ul[hidden]"); list; list = list.closest("ul[hidden]")) {
    setFolded(one(":scope > .fold", list.parentElement), false);
  }
}

// A node that is folded away is stood for by the nearest question around it that shows.
function showing(node) {
  const list = node?.closest("ul[hidden]");
  return list ? showing(one(":scope > .node", list.parentElement)) : node;
}

// Each arrow leaves one node on the right, and comes back to the other through the tree's margin.
function drawArrows() {
  const canvas = one("#tree .arrows");
  if (!canvas) return;
  const frame = canvas.getBoundingClientRect();
  const paths = [];
  const add = (kind, from, to) => {
    const ends = [showing(from), showing(to)];
    if (!ends[0] || !ends[1] || ends[0] === ends[1]) return;
    const [start, end] = ends.map((node) => node.getBoundingClientRect());
    const x = start.right - frame.left + 2;
    const [top, bottom] = [start.top + 20 - frame.top, end.top + 12 - frame.top];
    const out = x + (frame.width - x - 4) * (kind === "prompts" ? 0.5 : 0.7 + 0.14 * (paths.length % 3));
    const turn = Math.sign(bottom - top) * Math.min(8, out - x - 6);
    const before = out - Math.abs(turn);
    const path = document.createElementNS(canvas.namespaceURI, "path");
    path.setAttribute("class", kind);
    path.setAttribute(
      "d",
      `M${x} ${top}H${before}Q${out} ${top} ${out} ${top + turn}V${bottom - turn}Q${out} ${bottom} ${before} ${bottom}H${x}`,
    );
    paths.push(path);
  };
  for (const node of all("#tree [data-replaced-by]")) {
    for (const label of node.dataset.replacedBy.split(",")) add("replaces", node, nodeWith(label));
  }
  add("prompts", one("#tree .prompter"), one("#tree [aria-current]"));
  one("g", canvas).replaceChildren(...paths);
}

// Makes the tree agree with the record that is in the pane.
function showSelection() {
  const label = one("#pane")?.dataset.label;
  if (label === undefined) return;
  for (const node of all("#tree .node:is([aria-current], .prompter)")) {
    node.removeAttribute("aria-current");
    node.classList.remove("prompter");
  }
  const selected = nodeWith(label);
  const prompter = selected?.dataset.promptedBy && nodeWith(selected.dataset.promptedBy);
  selected?.setAttribute("aria-current", "true");
  if (prompter) prompter.classList.add("prompter");
  [selected, prompter].filter(Boolean).forEach(unfoldAround);
  one(".notebook").classList.toggle("selects", label !== "");
  drawArrows();
  // In a narrow window the pane stands apart from the tree, and is what the person has asked for.
  const isBeside = getComputedStyle(one("#pane")).position === "sticky";
  if (label) (isBeside ? selected : one("#pane"))?.scrollIntoView({ block: isBeside ? "nearest" : "start" });
}

addEventListener("resize", drawArrows);

addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches(".skip")) {
    // The fragment is a part of the page's address, and must stay.
    event.preventDefault();
    one("main").focus();
  } else if (target.matches(".fold")) {
    setFolded(target, target.getAttribute("aria-expanded") === "true");
    drawArrows();
  } else if (target.matches("[data-copy]")) {
    getSelection().selectAllChildren(target.previousElementSibling);
    // Where the clipboard is refused, the line is at least selected.
    navigator.clipboard?.writeText(target.previousElementSibling.textContent).then(
      () => (target.textContent = "Copied"),
      () => {},
    );
  }
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  event.preventDefault();
  const field = one("#words");
  if (field) field.select();
  else one("[data-section=search]").click();
});
