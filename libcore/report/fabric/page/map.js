// The map: a row for each tier, and in it a box for each group of switches. What is healthy folds.
/* global data, nodes, view, update, make, link, counted, worst */
"use strict";

(() => {
  const MOST_UNFOLDED = 100;
  const MOST_MARKED_ADAPTERS = 48;
  const MOST_SINGLE_LINES = 60;
  const MOST_FAULT_LINES = 400;

  const map = document.getElementById("map");
  const groups = data.groups.filter((group) => group.switches.length > 0)
    .map((group) => ({ ...group, members: group.switches.map((index) => nodes[index]) }));
  for (const group of groups) group.members.forEach((node) => { node.group = group; });
  const isCrowded = nodes.filter((node) => node.group).length > MOST_UNFOLDED;
  // Adapters, and switches that have gone, are in no tier.
  const loose = { tier: 0, title: "", members: nodes.filter((node) => !node.group && node.kind !== "built-in") };
  loose.members.forEach((node) => { node.group = loose; });
  if (loose.members.length > 0) groups.unshift(loose);

  // The element of each node that has one of its own.
  let boxes = new Map();

  // The worst grade at each node. A bad cable to a host is the host's, and does not colour its switch.
  function gradesOfNodes() {
    const grades = new Map();
    for (const mark of view.marks) {
      for (const ends of mark.places) {
        const hasHost = ends.some((end) => end.node.kind === "adapter");
        for (const { node } of ends) {
          grades.set(node, worst(grades.get(node) || "", hasHost && node.kind === "switch" ? "" : mark.severity));
        }
      }
    }
    return grades;
  }

  function chosenNodes() {
    const port = view.node && view.node.ports.find((each) => each.number === view.port);
    const ends = view.mark ? view.mark.places.flat().map((end) => end.node) : [view.node, port && port.peer];
    return new Set(ends);
  }

  function boxOf(node, grade, isChosen) {
    // In a director's group, its name need not be said again.
    const name = node.group.title.includes("Director") ? node.name.replace(/^[^/]*\//, "") : node.name;
    const classes = ["box", node.kind, grade ? `shaped ${grade}` : grade === "" && "touched", isChosen && "chosen",
      node.ports.length === 0 && "absent"];
    const box = link(name, () => {
      update({ node, port: null, mark: null });
      boxes.get(node).focus();
    }, classes.filter(Boolean).join(" "));
    box.setAttribute("aria-label", grade ? `${node.name}, ${grade}` : node.name);
    boxes.set(node, box);
    return box;
  }

  function drawGroup(group, grades, chosen) {
    const isOpen = group.isOpen || (group !== loose && !isCrowded);
    const peers = new Set(view.node && view.node.kind !== "switch" ? view.node.ports.map((port) => port.peer) : []);
    let shown = group.members.filter((node) => isOpen || grades.has(node) || chosen.has(node) || peers.has(node));
    if (group === loose && !isOpen) shown = shown.filter((node, index) => index < MOST_MARKED_ADAPTERS || node === view.node);
    group.element = make("div", { class: group.isOpen ? "group open" : "group" });
    if (group.title) group.element.append(make("p", {}, group.title));
    for (const node of shown) group.element.append(boxOf(node, grades.get(node), chosen.has(node)));
    const rest = group.members.length - shown.length;
    const isShown = new Set(shown);
    const grade = group.members.filter((node) => !isShown.has(node)).map((node) => grades.get(node)).reduce(worst, "");
    const more = shown.length > 0 ? "more " : "";
    const text = group === loose ? counted(rest, `${more}adapter`) : counted(rest, `${more}switch`, `${more}switches`);
    if (rest > 0 || group.isOpen) {
      group.fold = link(group.isOpen ? "Fold" : text, () => {
        group.isOpen = !group.isOpen;
        update({});
        group.fold.focus();
      }, `box fold ${grade ? `shaped ${grade}` : ""}`);
      group.fold.setAttribute("aria-expanded", Boolean(group.isOpen));
      group.element.append(group.fold);
    }
    return group.element;
  }

  function drawTiers() {
    const [grades, chosen] = [gradesOfNodes(), chosenNodes()];
    boxes = new Map();
    const tiers = [...new Set(groups.map((group) => group.tier))].reverse();
    document.getElementById("tiers").replaceChildren(...tiers.map((tier) => make("div", { class: "tier" },
      make("span", {}, tier === 0 ? "Hosts" : `Tier ${tier}`),
      make("div", { class: "groups" },
        ...groups.filter((group) => group.tier === tier).map((group) => drawGroup(group, grades, chosen))))));
  }

  // The facing edges of two elements, each as its left, its right and its height within the map.
  function edgesBetween(a, b) {
    const origin = map.getBoundingClientRect();
    const [upper, lower] = [a, b].map((each) => each.getBoundingClientRect()).sort((p, q) => p.top - q.top);
    const edge = (box, y) => ({ left: box.left - origin.left, right: box.right - origin.left, y: y - origin.top });
    return [edge(upper, upper.top === lower.top ? upper.top : upper.bottom), edge(lower, lower.top)];
  }

  function lineBetween(a, b, classes) {
    const [from, to] = edgesBetween(a, b).map((edge) => ({ x: (edge.left + edge.right) / 2, y: edge.y }));
    return make("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y, class: classes });
  }

  // How many cables join each two of the elements that `elementOf` gives.
  function countCables(elementOf) {
    const counts = new Map();
    for (const node of nodes.filter((each) => each.group)) {
      for (const { peer } of node.ports) {
        if (!peer || !peer.group || peer.group.tier >= node.group.tier) continue;
        const below = counts.get(elementOf(node)) || new Map();
        counts.set(elementOf(node), below.set(elementOf(peer), (below.get(elementOf(peer)) || 0) + 1));
      }
    }
    return [...counts].flatMap(([upper, below]) => [...below].map(([lower, count]) => ({ upper, lower, count })));
  }

  const elementOf = (node) => boxes.get(node) || node.group.fold;

  // A small fabric shows its cables. A large one would be a grey blur, so a band joins each two rows.
  function drawCables() {
    const single = countCables(elementOf);
    const bands = () => countCables((node) => node.group.element.parentElement).flatMap(({ upper, lower, count }) => {
      const [from, to] = edgesBetween(upper, lower);
      if (upper.parentElement.nextElementSibling !== lower.parentElement) return [];
      return [make("polygon", { points: `${from.left},${from.y} ${from.right},${from.y} ${to.right},${to.y} ${to.left},${to.y}` }),
        make("text", { x: (to.left + to.right) / 2, y: (from.y + to.y) / 2 + 4 }, counted(count, "link"))];
    });
    const isSmall = !isCrowded && single.length <= MOST_SINGLE_LINES;
    document.getElementById("cables").replaceChildren(
      ...(isSmall ? single.map(({ upper, lower }) => lineBetween(upper, lower, "")) : bands()));
  }

  function shapeOn(line, grade) {
    const [x, y] = ["x", "y"].map((axis) => (Number(line.getAttribute(`${axis}1`)) + Number(line.getAttribute(`${axis}2`))) / 2);
    const corners = grade === "critical" ? [[0, -9], [9, 0], [0, 9], [-9, 0]] : [[0, -9], [9, 7], [-9, 7]];
    return make("polygon", { class: grade, points: corners.map(([dx, dy]) => `${x + dx},${y + dy}`).join(" ") });
  }

  function drawFaults() {
    const isCable = (ends) => ends.length === 2 && ends.every((end) => end.node.group) && ends[0].port !== null;
    const cables = view.marks.flatMap((mark) => mark.places.filter(isCable).map((ends) => ({ mark, ends })))
      .sort((a, b) => (b.mark === view.mark) - (a.mark === view.mark)).slice(0, MOST_FAULT_LINES).reverse();
    const near = new Set(view.node && view.node.group ? view.node.ports.filter((port) => port.peer && port.peer.group)
      .map((port) => elementOf(port.peer)) : []);
    document.getElementById("faults").replaceChildren(
      ...[...near].map((element) => lineBetween(elementOf(view.node), element, "near")),
      ...cables.flatMap(({ mark, ends }) => {
        const line = lineBetween(...ends.map((end) => elementOf(end.node)), `${mark.severity} ${mark === view.mark ? "chosen" : ""}`);
        // A line may pass over other boxes, so dots show where it ends.
        const dots = [1, 2].map((end) => make("circle", {
          class: mark.severity, cx: line.getAttribute(`x${end}`), cy: line.getAttribute(`y${end}`), r: 4.5,
        }));
        return [line, ...dots, ...(mark.places.length > 1 ? [] : [shapeOn(line, mark.severity)])];
      }));
  }

  function drawLines() {
    drawCables();
    drawFaults();
  }

  document.getElementById("figure").hidden = false;
  view.listeners.push(drawTiers, drawLines);
  update({});
  new ResizeObserver(drawLines).observe(map);
})();
