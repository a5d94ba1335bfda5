// The list of scenes, and the chosen one. The address ends in #KERNEL.SCENE.STEP.

const story = JSON.parse(document.getElementById("story").textContent);

/** @typedef {{at: number, marks: string, lines: number[]}} Change */

/** @type {(code: number[], change: Change) => number[]} */
function changed(code, { at, marks, lines }) {
  return code.slice(0, at).concat(lines, code.slice(at + marks.replaceAll("+", "").length));
}

/** @type {(before: string[], after: string[], marks: string) => Row[]} */
function diffRows(before, after, marks) {
  let old = 0, next = 0;
  return Array.from(marks, (mark) => {
    if (mark !== "+") ++old;
    return { mark, text: mark === "-" ? before[old - 1] : after[next++] };
  });
}

/** @type {(code: number[], change: Change) => Row[]} */
function changeRows(code, change) {
  const texts = (places) => places.map((place) => story.lines[place]);
  const marks = " ".repeat(change.at) + change.marks;
  const rest = " ".repeat(code.length - marks.replaceAll("+", "").length);
  return diffRows(texts(code), texts(changed(code, change)), marks + rest);
}

/** @param {Object[]} ruledOut @param {string} otherwise */
function proofs(ruledOut, otherwise) {
  const fewHazards = 6;
  const item = ({ hazard, times }) => element("li", hazard, times > 1 && element("span.faint", `\u00a0×\u00a0${times}`));
  const group = (rule) => {
    const entries = ruledOut.filter((entry) => entry.rule === rule);
    return element("details", { open: ruledOut.length <= fewHazards },
      element("summary", rule, element("span.faint", ` ${counted(entries.reduce((sum, { times }) => sum + times, 0), "proof")}`)),
      element("ul.proofs", entries.map(item)));
  };
  return element("section", element("h3", "Ruled out"),
    ruledOut.length ? Array.from(new Set(ruledOut.map(({ rule }) => rule)), group) : element("p.faint", otherwise));
}

/** @param {string} title @param {string[]} items @param {string[]} known those that are not new */
function facts(title, items, known = items) {
  return items.length > 0 && element("section", element("h3", title),
    element("ul.facts.code", items.map((item) => element(known.includes(item) ? "li" : "li.new", item))));
}

/** @param {Object} scene @param {Object} previous */
function allFacts(scene, previous) {
  return [
    facts("Tested on entry", scene.guarded, previous.guarded),
    facts("Declared", scene.declared, previous.declared),
    facts("Allowed", scene.allowed, previous.allowed),
  ];
}

/** Such as "split, reorder × 2". @param {Object[]} steps */
function tally(steps) {
  const counts = new Map();
  for (const { primitive } of steps) counts.set(primitive, (counts.get(primitive) ?? 0) + 1);
  return Array.from(counts, ([name, count]) => (count > 1 ? `${name}\u00a0×\u00a0${count}` : name)).join(", ");
}

const placeOf = ({ file, line }) => `${file.split("/").pop()}:${line}`;
const titleOf = (scene) => scene.where.at(-1)?.text.trim() ?? "The script's last call";

function sourceView(kernel) {
  const [scene] = kernel.scenes;
  return [
    element("header", element("h2", "The source"),
      element("p.faint", `${kernel.name} in ${story.source.file}, as Loopwright reads it`)),
    element("div.pair",
      element("section", listing(scene.change.lines.map((place) => ({ mark: " ", text: story.lines[place] })))),
      element("div.aside", facts("Shapes", scene.shapes), allFacts(scene, scene))),
    pictureSections(scene.pictures, kernel.caches, ""),
  ];
}

/** The slider stays while the rest is replaced, so that it can be dragged. */
function stepper(scene, choose) {
  const slider = element("input", {
    type: "range", id: "step", min: 0, max: scene.steps.length, ariaLabel: "Step",
    oninput: () => choose(Number(slider.value)),
  });
  const nudge = (by, text, ariaLabel) =>
    element("button", { ariaLabel, onclick: () => choose(Number(slider.value) + by) }, text);
  return [nudge(-1, "‹", "Previous step"), slider, nudge(1, "›", "Next step")];
}

function sceneView(kernel, index) {
  const scene = kernel.scenes[index];
  const drawn = kernel.scenes.findLastIndex((other, at) => at <= index && other.pictures);
  const isCurrent = kernel.scenes.slice(drawn + 1, index + 1).every((other) => !other.change.marks);
  return [
    element("header", element("h2", titleOf(scene)),
      element("p.faint", scene.where.map(placeOf).reverse().join(", called from "))),
    element("div.pair",
      element("section",
        element("div.bar", element("h3", { id: "step-title" }),
          scene.steps.length > 1 && stepper(scene, (step) => go({ ...place, step }))),
        element("section", { id: "step-change" })),
      element("div.aside", element("div", { id: "step-proofs" }), allFacts(scene, kernel.scenes[index - 1]))),
    pictureSections(kernel.scenes[drawn].pictures, kernel.caches,
      isCurrent ? "" : `As it was after ${kernel.scenes[drawn].where.map(placeOf).pop() ?? "reading"}. `),
  ];
}

/** Fills in the parts of a scene that follow the slider. Step 0 is all of them together. */
function showStep(kernel, index, number) {
  const scene = kernel.scenes[index];
  const step = scene.steps[scene.steps.length === 1 ? 0 : number - 1];
  const earlier = [...kernel.scenes.slice(0, index), ...scene.steps.slice(0, Math.max(number - 1, 0))];
  const code = earlier.reduce((before, { change }) => changed(before, change), []);
  const shown = step ?? scene;
  const questions = (step ? [step] : scene.steps).reduce((sum, each) => sum + each.questions, 0);
  const part = (id) => document.getElementById(id);

  if (part("step")) part("step").value = number;
  part("step-title").textContent = !step ? `All ${counted(scene.steps.length, "step")}`
    : scene.steps.length === 1 ? "One step" : `Step ${number} of ${scene.steps.length}`;
  const diff = listing(changeRows(code, shown.change));
  part("step-change").replaceChildren(
    element("p.faint", step ? [element("code", step.call), " ", story.summaries[step.primitive]] : tally(scene.steps)),
    diff);
  const firstChange = diff.querySelector('[data-mark="+"], [data-mark="-"]');
  if (firstChange) diff.scrollTop = firstChange.offsetTop - diff.clientHeight / 3;
  const list = proofs(shown.ruled_out, shown.change.marks
    ? "Nothing by name. The step was checked by its form, or by evaluating both versions." : "Nothing: the loops are unchanged.");
  if (questions) list.append(element("p.faint", `${counted(questions, "question")} to the solver`));
  part("step-proofs").replaceChildren(list);
}

function resultView(kernel) {
  const lines = (text) => text.split(/\r?\n/);
  const diff = listing(diffRows(lines(story.source.text), lines(story.output.text), story.output.marks));
  diff.classList.add("tall");
  return [
    element("header", element("h2", "The output"),
      element("p.faint", "Its bounds, initialisation, preconditions and races are proved again, "
        + "without trusting the steps. Where a guard fails, the original code runs.")),
    element("div.pair", element("section", diff),
      element("div.aside", facts("Guards, facts and flags", story.regions),
        proofs(kernel.ruled_out, "Nothing was left to prove."))),
  ];
}

function showKernel(index) {
  const kernel = story.kernels[index];
  const steps = kernel.scenes.reduce((sum, scene) => sum + scene.steps.length, 0);
  document.title = `${kernel.name} for ${kernel.target} – Loopwright`;
  const choice = story.kernels.length > 1 && element("select",
    { ariaLabel: "Kernel", onchange: () => go({ kernel: choice.selectedIndex, scene: 0, step: 0 }) },
    story.kernels.map(({ name, target }, at) => element("option", { selected: at === index }, `${name} for ${target}`)));
  document.getElementById("about").replaceChildren(element("div",
    element("h1", kernel.name), element("p.faint", `${counted(steps, "proved step")} for ${kernel.target}`), choice));
  const entry = (scene, title, remark) =>
    element("a", { href: `#${index}.${scene}.0` }, title, remark && element("span.faint", remark));
  document.getElementById("scenes").replaceChildren(element("div",
    entry(0, element("span", "The source")),
    kernel.scenes.slice(1).map((scene, at) => entry(at + 1, element("code", titleOf(scene)),
      [counted(scene.steps.length, "step"), scene.where.map(placeOf).join(" › ")].join(" · "))),
    entry(kernel.scenes.length, element("span", "The output"))));
}

/** @type {{kernel?: number, scene?: number, step?: number}} what is shown */
let place = {};

/** Shows the nearest place that exists. */
function go(wanted) {
  const within = (number, most) => Math.max(0, Math.min(Math.trunc(number) || 0, most));
  const next = { kernel: within(wanted.kernel, story.kernels.length - 1) };
  const kernel = story.kernels[next.kernel];
  next.scene = within(wanted.scene, kernel.scenes.length);
  const steps = kernel.scenes[next.scene]?.steps.length ?? 0;
  next.step = within(wanted.step, steps > 1 ? steps : 0);

  if (next.kernel !== place.kernel) showKernel(next.kernel);
  if (next.kernel !== place.kernel || next.scene !== place.scene) {
    const view = next.scene === 0 ? sourceView : steps ? sceneView : resultView;
    document.getElementById("scene").replaceChildren(...view(kernel, next.scene).flat());
    document.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const link = document.querySelectorAll("#scenes a")[next.scene];
    link.setAttribute("aria-current", "step");
    link.scrollIntoView({ block: "nearest" });
  }
  if (steps) showStep(kernel, next.scene, next.step);
  place = next;
  history.replaceState(null, "", `#${place.kernel}.${place.scene}.${place.step}`);
}

function followAddress() {
  const [kernel, scene, step] = location.hash.slice(1).split(".").map(Number);
  go({ kernel, scene, step });
}

window.addEventListener("hashchange", followAddress);
window.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const scenes = { ArrowLeft: -1, ArrowRight: 1 }[event.key], steps = { ",": -1, ".": 1 }[event.key];
  // Sliders and listings have their own use for the arrows.
  if (scenes && !event.target.matches?.("input, select, .listing")) go({ ...place, scene: place.scene + scenes, step: 0 });
  else if (steps) go({ ...place, step: place.step + steps });
  else return;
  event.preventDefault();
});
followAddress();
