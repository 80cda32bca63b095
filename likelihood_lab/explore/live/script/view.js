// One explorer on a page: its controls, picture and readout, kept in step with a source of frames.

import { field } from "./controls.js";
import { make } from "./dom.js";
import { handle } from "./grabs.js";
import { Painter } from "./paint.js";

/** @import { Control, Field } from "./controls.js" */
/** @import { Grab } from "./grabs.js" */
/** @import { Layout, Shape } from "./paint.js" */
/** @typedef {Record<string, number>} Positions */
/**
 * @typedef {object} Scene what a move leaves as it is
 * @property {string} alt
 * @property {number} height of the picture at full width
 * @property {number} lines of text to leave room for
 * @property {Control[]} controls
 * @property {Grab[]} grabs
 * @property {Layout[]} layouts the first is at full width
 */
/**
 * @typedef {object} Frame
 * @property {Positions} at
 * @property {Shape[][]} marks
 * @property {string[][]} table
 * @property {[name: string, text: string][]} numbers
 * @property {string} sentence
 * @property {boolean} problem whether the sentence takes the picture's place
 * @property {boolean} draft
 */
/**
 * @typedef {object} Source a kernel, or a recording
 * @property {Scene} scene
 * @property {Frame} frame
 * @property {Positions} at where the controls stand
 * @property {boolean} waiting whether the frame is of some earlier position
 * @property {Set<() => void>} listeners
 * @property {(changes: Positions) => void} move
 * @property {(names: string[]) => void} reach say which sliders the hand is near
 * @property {(width: number) => void} need ask for the layout of that width
 */

const WIDTHS = [896, 620, 350]; // as in layouts.py
const LEAST_SCALE = 0.8; // Lettering may shrink this far before a narrower layout is taken.
const DWELL = 120; // milliseconds. A pointer that leaves sooner was only passing.

/**
 * Show an explorer in an element. Returns a function that lets it go.
 * @param {HTMLElement} parent
 * @param {Source} source
 */
export function mount(parent, source) {
  const controls = make("div", { class: "ll-controls" });
  const canvas = make("canvas", { role: "img" });
  const explanation = make("div", { class: "ll-explanation" });
  const picture = make("div", { class: "ll-picture" }, canvas, explanation);
  const readout = make("div", { class: "likelihood-lab-readout" });
  const root = make("div", { class: "ll-stage" }, controls, picture, readout);
  const painter = new Painter(canvas, repaint);
  /** @type {Map<string, Field>} */
  const fields = new Map();
  /** @type {Map<string, ReturnType<typeof handle>>} */
  const handles = new Map();
  /** @type {unknown[]} what is on the canvas */
  let painted = [];
  let [width, request, tallest, dwelling] = [0, 0, 0, 0];

  function schedule() {
    if (!request) request = requestAnimationFrame(show);
  }

  function repaint() {
    painted = [];
    root.style.colorScheme = painter.followTheme();
    schedule();
  }

  function show() {
    request = 0;
    if (!width) return;
    const { scene, frame } = source;
    root.ariaBusy = String(source.waiting);
    showControls();
    const wanted = WIDTHS.find((each) => LEAST_SCALE * each <= width) ?? Math.min(...WIDTHS);
    const layout = scene.layouts.find((each) => each.width === wanted) ?? scene.layouts.at(0);
    if (layout && layout.width !== wanted) source.need(wanted);
    showHandles(layout && !frame.problem ? scene.grabs : [], layout);
    if (painted[0] === frame && painted[1] === layout) return;
    painted = [frame, layout];
    if (layout || !picture.style.aspectRatio) {
      picture.style.aspectRatio = `${layout?.width ?? WIDTHS[0]} / ${layout?.height ?? scene.height}`;
    }
    canvas.ariaLabel = scene.alt;
    canvas.hidden = frame.problem;
    if (layout && !frame.problem)
      painter.paint(layout, frame.marks, scene.layouts[0].panels, width);
    const alert = frame.problem ? [make("div", { role: "alert" }, frame.sentence)] : [];
    if (explanation.textContent !== (alert[0]?.textContent ?? "")) {
      explanation.replaceChildren(...alert);
    }
    readout.style.minHeight = `${Math.max(tallest, 54 + 21 * scene.lines)}px`;
    readout.replaceChildren(...(frame.problem ? [] : written(frame)));
    root.dispatchEvent(new CustomEvent("likelihood-lab-frame", { bubbles: true, detail: frame }));
  }

  function showControls() {
    const list = source.scene.controls.filter((control) => !control.hidden);
    const keys = list.map(({ name, kind, label, plays }) => [name, kind, label, plays].join());
    const shown = keep(fields, keys, controls, (index) => field(list[index], source));
    const longest = Math.max(0, ...list.map((each) => (each.texts.length ? each.label.length : 0)));
    controls.style.setProperty("--ll-label", `${0.52 * longest + 0.4}em`);
    list.forEach((control, index) => {
      shown[index].show(control, source.at[control.name]);
      for (const input of shown[index].element.querySelectorAll("input, select, button")) {
        input.toggleAttribute("disabled", control.disabled);
        input.toggleAttribute("data-lm-suppress-shortcuts", true); // JupyterLab takes arrow keys.
      }
    });
  }

  /**
   * @param {Grab[]} grabs
   * @param {Layout | undefined} layout
   */
  function showHandles(grabs, layout) {
    const keys = grabs.map((grab, index) => [index, grab.x?.name, grab.y?.name].join());
    const shown = keep(handles, keys, picture, (index) => handle(grabs[index], source));
    if (layout) for (const [index, grab] of grabs.entries()) shown[index].show(grab, layout);
  }

  // The readout never shrinks back, so the page below it stays still during a drag.
  function measure() {
    tallest = Math.max(tallest, readout.offsetHeight);
    if (picture.clientWidth === width) return;
    [width, tallest] = [picture.clientWidth, 0];
    repaint();
  }

  // An observer first reports after a refresh, so waiting for it would leave that one blank.
  request = requestAnimationFrame(() => {
    measure();
    show();
  });
  const sizes = new ResizeObserver(measure);
  sizes.observe(picture);
  sizes.observe(readout);
  // A new theme starts a transition, which JupyterLab may cut short by hiding the page.
  for (const type of ["transitionend", "transitioncancel"]) {
    root.addEventListener(type, (event) => void (event.target === root && repaint()));
  }
  addEventListener("resize", repaint); // which a zoom causes too
  root.onpointerenter = () => {
    const first = source.scene.controls.find((control) => control.kind === "slider");
    dwelling = setTimeout(() => {
      if (first && !root.querySelector(":is(.ll-slider, .ll-grab):hover"))
        source.reach([first.name]);
    }, DWELL);
  };
  root.onpointerleave = () => {
    clearTimeout(dwelling);
    if (!root.querySelector(":focus, .ll-playing")) source.reach([]);
  };
  root.addEventListener("focusout", () => void (root.matches(":hover") || source.reach([])));
  source.listeners.add(schedule);
  parent.append(root);
  return () => {
    source.listeners.delete(schedule);
    sizes.disconnect();
    removeEventListener("resize", repaint);
  };
}

/**
 * Keep one part for each key, in order. A part that stays is not moved, so it keeps the pointer.
 * @template {{element: HTMLElement}} Part
 * @param {Map<string, Part>} parts
 * @param {string[]} keys
 * @param {HTMLElement} parent
 * @param {(index: number) => Part} create
 */
function keep(parts, keys, parent, create) {
  for (const [key, part] of parts) {
    if (!keys.includes(key) && parts.delete(key)) part.element.remove();
  }
  const ordered = keys.map((key, index) => parts.get(key) ?? create(index));
  for (let index = keys.length - 1; index >= 0; index--) {
    if (parts.has(keys[index])) continue;
    parts.set(keys[index], ordered[index]);
    parent.insertBefore(ordered[index].element, ordered[index + 1]?.element ?? null);
  }
  return ordered;
}

/**
 * A frame's table, its other numbers and its sentence.
 * @param {Frame} frame
 */
function written({ table, numbers, sentence }) {
  const rows = table.map((cells, row) => {
    const made = cells.map((text, column) =>
      row && column ? make("td", {}, text) : make("th", { scope: row ? "row" : "col" }, text),
    );
    return make("tr", {}, ...made);
  });
  const pairs = numbers.map(([name, text]) =>
    make("div", {}, make("dt", {}, name), make("dd", {}, text)),
  );
  const parts = [
    ...(rows.length ? [make("table", {}, ...rows)] : []),
    ...(pairs.length ? [make("dl", {}, ...pairs)] : []),
  ];
  return [make("div", { class: "ll-numbers" }, ...parts), make("p", {}, sentence)];
}

/**
 * Names a state. Positions always come in the order of the controls.
 * @param {Positions} at
 */
export function keyOf(at) {
  return Object.values(at).join();
}
