// The faults of a history: a bar for each, a plot of its errors, and the slider that sets the map's moment.
/* global data, findings, view, update, make, link, counted */
"use strict";

(() => {
  const past = data.past;
  if (!past) return;
  const PLOT_HEIGHT = 20;
  const MOST_BARS = 300;
  const length = Math.max(past.until - past.from, 1);
  const slider = document.getElementById("slider");
  const back = document.getElementById("all");

  // In the zone of the rest of the page, whatever the reader's own.
  const timeText = (time) => new Date((time + past.offset) * 1000).toISOString().slice(0, 19).replace("T", " ");
  const share = (time) => Math.min(Math.max((time - past.from) / length, 0), 1);
  const percent = (part) => `${100 * part}%`;
  const momentOf = () => Math.min(past.from + Number(slider.value), past.until);

  function showMoment(changes) {
    const time = momentOf();
    const isOpen = (fault) => fault.from <= time && (fault.until === null || time < fault.until);
    update({ marks: past.faults.filter((fault) => fault.severity !== "info" && isOpen(fault)), mark: null, ...changes });
  }

  function laneOf(fault) {
    const most = Math.max(...fault.errors.map(([, count]) => count));
    const columns = fault.errors.map(([start, count]) => {
      const height = Math.max(2, PLOT_HEIGHT * count / most);
      return make("rect", { class: "errors", x: percent(start), width: "0.7%", y: PLOT_HEIGHT + 2 - height, height });
    });
    const [start, end] = [share(fault.from), share(fault.until === null ? past.until : fault.until)];
    const width = percent(Math.max(end - start, 0.006));
    const bar = make("rect", { class: "bar", x: percent(start), width, y: PLOT_HEIGHT + 4, height: 9, rx: 2 });
    const errors = fault.errors.reduce((sum, [, count]) => sum + count, 0);
    const story = [`${fault.rule}, from ${timeText(fault.from)}`, fault.until === null ? "still open" : `to ${timeText(fault.until)}`,
      errors > 0 && counted(errors, "error"), fault.severity === "info" && "acknowledged"];
    const title = link(fault.where || fault.rule, () => {
      slider.value = Math.max(0, Math.ceil(fault.from - past.from));
      showMoment({ mark: fault, node: null, port: null });
    }, "link shaped");
    return make("div", { class: `lane ${fault.severity === "info" ? "faint" : fault.severity}` },
      make("span", {}, title, make("small", {}, story.filter(Boolean).join(", "))),
      make("svg", { "aria-hidden": true }, ...columns, bar, make("line", { class: "cursor", y1: 0, y2: "100%" })));
  }

  function showSlider() {
    const isPast = view.marks !== findings;
    if (!isPast) slider.value = slider.max;
    const text = isPast ? `${timeText(momentOf())}: ${counted(view.marks.length, "open fault")}` : "The findings of this check";
    document.getElementById("moment").textContent = text;
    slider.setAttribute("aria-valuetext", text);
    back.hidden = !isPast;
    for (const cursor of document.querySelectorAll(".cursor")) {
      for (const name of ["x1", "x2"]) cursor.setAttribute(name, percent(share(momentOf())));
      cursor.setAttribute("visibility", isPast ? "visible" : "hidden");
    }
  }

  const count = past.faults.length;
  document.getElementById("time-caption").textContent = [
    `The history has ${counted(past.sweeps, "sweep")} and ${counted(count, "fault")}`,
    `from ${timeText(past.from)} to ${timeText(past.until)}.`,
    count > MOST_BARS && `The latest ${MOST_BARS} have a bar.`,
    count > 0 && "Above a bar are its cable's errors and flaps. The slider puts a moment's faults on the latest cabling.",
  ].filter(Boolean).join(" ");
  document.getElementById("bars").append(...past.faults.slice(-MOST_BARS).map(laneOf));
  Object.assign(slider, { min: 0, max: Math.ceil(length), step: 1 });
  slider.addEventListener("input", () => showMoment({}));
  // A step of one second would leave the arrow keys useless, so they go from one change to the next.
  slider.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const changes = [past.from, past.until, ...past.faults.flatMap((fault) => [fault.from, fault.until || past.until])];
    const ahead = changes.map((time) => direction * Math.ceil(time - past.from)).filter((value) => value > direction * slider.value);
    if (ahead.length > 0) slider.value = direction * Math.min(...ahead);
    showMoment({});
  });
  back.addEventListener("click", () => {
    update({ marks: findings, mark: null });
    slider.focus();
  });
  slider.parentElement.hidden = count === 0;
  document.getElementById("time").hidden = false;
  view.listeners.push(showSlider);
  showSlider();
})();
