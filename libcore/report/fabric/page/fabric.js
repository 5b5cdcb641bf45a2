// The fabric as map_data.cpp wrote it, what the reader has chosen, and the few helpers that all parts share.
/* exported data, nodes, findings, view, update, make, link, counted, endText, worst, marksAt */
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

// A node's kind is switch, adapter or built-in. A port's link is its rate, or its state if it is not active.
const nodes = data.nodes.map(([kind, name, guid, about, serial]) => ({ kind, name, guid, about, serial }));
nodes.forEach((node, index) => {
  node.ports = data.nodes[index][5].map(([number, peer, peerPort, link, label, serial]) => (
    { number, peer: nodes[peer], peerPort, link, label, serial }));
});

// A mark is a finding or a fault. Each of its places is a cable with two ends, or one port or node.
for (const mark of [...data.findings, ...(data.past ? data.past.faults : [])]) {
  mark.places = mark.places.filter((ends) => ends.length > 0)
    .map((ends) => ends.map(([node, port]) => ({ node: nodes[node], port })));
}
const findings = data.findings;

// `marks` are those on the map. The reader may have chosen one of them, or a node and one of its ports.
const view = { marks: findings, mark: null, node: null, port: null, listeners: [] };

function update(changes) {
  Object.assign(view, changes);
  for (const listener of view.listeners) listener();
}

// Children that are strings become text, never markup.
function make(tag, attributes, ...children) {
  const isDrawn = ["svg", "line", "polygon", "circle", "rect", "text"].includes(tag);
  const element = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function link(text, onClick, classes = "link") {
  const button = make("button", { type: "button", class: classes }, text);
  button.addEventListener("click", onClick);
  return button;
}

function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

function endText(node, number) {
  const port = node.ports.find((each) => each.number === number);
  if (number === null) return node.name;
  return `${node.name} port ${number}${port && port.label ? ` (${port.label})` : ""}`;
}

function worst(a, b) {
  return a === "critical" || b === "critical" ? "critical" : a || b;
}

// Those of the marks on the map that touch the node, or that port of it.
function marksAt(node, number) {
  const isThere = (end) => end.node === node && (number === undefined || end.port === number);
  return view.marks.filter((mark) => mark.places.some((ends) => ends.some(isThere)));
}
