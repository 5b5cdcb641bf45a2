// Choosing something: the search, each finding's way to the map, and the panel below the map.
/* global nodes, findings, view, update, make, link, counted, endText, marksAt */
"use strict";

(() => {
  const MOST_MATCHES = 24;
  const MOST_PLACES = 200;
  const panel = document.getElementById("details");

  function choose(changes) {
    update({ mark: null, node: null, port: null, ...changes });
    panel.focus({ preventScroll: true });
    (document.querySelector(".box.chosen") || panel).scrollIntoView({ block: "center" });
  }

  const endLink = (node, port) => link(endText(node, port), () => choose({ node, port }));

  // A column that is empty throughout is left out.
  function table(headings, rows) {
    const kept = (cells) => cells.filter((cell, column) => rows.some((row) => row.cells[column]));
    return make("div", { class: "scroll", tabindex: 0 }, make("table", {},
      make("tr", {}, ...kept(headings).map((text) => make("th", {}, text))),
      ...rows.map(({ cells, tone }) => make("tr", {}, ...kept(cells).map((cell, column) => (
        make("td", { class: column === 0 ? tone || "" : "" }, cell || "")))))));
  }

  function describeMark(mark) {
    const portAt = (end) => end.node.ports.find((port) => port.number === end.port) || {};
    const ends = mark.places.slice(0, MOST_PLACES).flat();
    return [
      make("h3", { class: mark.severity }, make("span", { class: "grade" }, mark.severity), ` ${mark.where || mark.rule}`),
      make("p", {}, mark.evidence, " ", ...(mark.anchor ? [make("a", { href: `#${mark.anchor}` }, "Back to the finding")] : [])),
      table(["End", findings.includes(mark) ? "Link" : "Link at the last sweep", "Module's serial number"],
        ends.map((end) => ({ cells: [endLink(end.node, end.port), portAt(end).link, portAt(end).serial] }))),
    ];
  }

  function describeNode(node) {
    const markLink = (mark) => link(mark.rule, () => choose({ mark }));
    const here = marksAt(node);
    const rows = node.ports.map((port) => {
      const [mark] = here.length > 0 ? marksAt(node, port.number) : [];
      const far = port.peer && endLink(port.peer, port.peerPort);
      return {
        tone: mark ? mark.severity : port.number === view.port && "strong",
        cells: [String(port.number), port.label, port.link, far, port.serial, mark && markLink(mark)],
      };
    });
    const facts = [node.guid, node.about, node.serial && `serial number ${node.serial}`].filter(Boolean);
    return [
      make("h3", {}, endText(node, view.port)),
      make("p", { class: "lead" }, facts.join(", ")),
      make("p", {}, ...here.slice(0, MOST_MATCHES).flatMap((mark) => [markLink(mark), " "])),
      table(["Port", "Panel label", "Link", "Far end", "Module's serial number", "Finding"], rows),
    ];
  }

  function search(typed) {
    const text = typed.trim().toLowerCase();
    // A GUID may be typed with colons, as sysfs has it.
    const digits = text.replace(/^0x|:/g, "");
    const has = (value) => value.toLowerCase().includes(text);
    const isExact = (node) => node.name.toLowerCase().split(" ")[0] === text;
    return nodes.flatMap((node) => [
      ...(has(node.name) || has(node.serial) || (digits.length >= 4 && node.guid.includes(digits)) ? [{ node, port: null }] : []),
      ...node.ports.filter((port) => has(port.serial)).map((port) => ({ node, port: port.number })),
    ]).sort((a, b) => isExact(b.node) - isExact(a.node));
  }

  const box = document.getElementById("search");
  const matches = document.getElementById("matches");
  box.addEventListener("input", () => {
    if (box.value.trim() === "") return matches.replaceChildren();
    const found = search(box.value);
    const rest = found.length - MOST_MATCHES;
    return matches.replaceChildren(...found.slice(0, MOST_MATCHES).map(({ node, port }) => endLink(node, port)),
      ...(found.length === 0 ? ["Nothing matches."] : rest > 0 ? [`and ${counted(rest, "more match", "more matches")}`] : []));
  });
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && matches.firstElementChild) matches.firstElementChild.click();
  });

  for (const mark of findings.filter((each) => each.anchor && each.places.length > 0)) {
    document.querySelector(`#${mark.anchor} .rules`).append(link("Show on the map", () => choose({ marks: findings, mark })));
  }

  view.listeners.push(() => {
    panel.replaceChildren(...(view.mark ? describeMark(view.mark) : view.node ? describeNode(view.node) : []));
  });
})();
