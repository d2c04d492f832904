// The controls: sends what the reader sets, and shows what the server has, without taking a control
// out of the reader's hands.

import { Refusal, post } from "./server.js";

const controlPanel = document.getElementById("controls");
/** By name, the values that wait for their turn. */
const unsent = new Map();
let isSending = false;
/** The sections as the server last described them. */
let described = null;

const boxOf = (control) => control.querySelector("[type=text]");

/** Whether the server may not know yet what the reader has set. */
export const hasUnsent = () => isSending;

function showFault(control, message) {
  const line = control.querySelector(".fault");
  if (line.textContent === message) return;
  line.textContent = message;
  control.querySelector("input, select").ariaInvalid = message ? "true" : null;
  if (!message) return;
  control.closest("details").open = true;
  // A reader who is typing elsewhere must not lose sight of that.
  if (!controlPanel.querySelector(".typing :focus")) control.scrollIntoView({ block: "nearest" });
}

/** One request at a time, so that the last value to arrive is the last that was set. */
async function setParameter(control, value) {
  control.classList.remove("typing", "refused");
  unsent.set(control, value === "" ? null : value);
  if (isSending) return;
  isSending = true;
  let status;
  for (const [next, text] of unsent) {
    unsent.delete(next);
    try {
      status = await post("parameters", { [next.dataset.name]: text });
    } catch (error) {
      // If the server has gone, the status says so.
      if (!(error instanceof Refusal)) continue;
      next.classList.add("refused");
      showFault(next, error.message);
    }
  }
  isSending = false;
  if (status) dispatchEvent(new CustomEvent("answer", { detail: status }));
}

function inputChanged(control, input) {
  if (input.type === "text") return control.classList.add("typing");
  if (input.type !== "range") return setParameter(control, input.type === "checkbox" ? input.checked : input.value);
  const { value, dataset: { log, suffix } } = input;
  boxOf(control).value = Number((log ? 10 ** value : Number(value)).toPrecision(log ? 3 : 10)) + suffix;
  setParameter(control, boxOf(control).value);
}

/** Gives a control the state of its `fresh` twin, but leaves text that the server does not have. */
function patchControl(control, fresh) {
  const holdsText = control.matches(".typing, .refused");
  control.classList.toggle("changed", fresh.classList.contains("changed"));
  const twins = fresh.querySelectorAll("input, select");
  control.querySelectorAll("input, select").forEach((input, index) => {
    const twin = twins[index];
    if (input.type === "text" && holdsText) return;
    const names = input.type === "range" ? ["min", "max", "step"] : input.type === "text" ? ["placeholder"] : [];
    for (const name of names) input[name] = twin[name];
    if (input.type === "range") Object.assign(input.dataset, { log: "" }, twin.dataset);
    if (input.textContent !== twin.textContent) input.innerHTML = twin.innerHTML;
    if (input.value !== twin.value && !input.matches("[type=range]:active")) input.value = twin.value;
    if (input.type === "checkbox") input.checked = twin.checked;
  });
  if (!control.matches(".refused")) showFault(control, fresh.querySelector(".fault").textContent);
}

function patchSection(section, fresh) {
  const identity = (control) => `${control.dataset.name} ${control.querySelector("input, select").type}`;
  const old = new Map([...section.querySelectorAll(".control")].map((control) => [identity(control), control]));
  const twins = [...fresh.querySelectorAll(".control")];
  const wanted = new Set(twins.map(identity));
  for (const [key, control] of old) {
    if (wanted.has(key)) continue;
    control.classList.remove("typing");
    control.remove();
  }
  if (section.hidden) section.open = fresh.open;
  section.hidden = fresh.hidden;
  // An element that moves loses the focus, so the others move around it.
  let last = section.querySelector("summary");
  for (const twin of twins) {
    const control = old.get(identity(twin)) ?? twin.cloneNode(true);
    if (last.nextElementSibling !== control && !control.contains(document.activeElement)) last.after(control);
    patchControl(control, twin);
    last = control;
  }
}

/** Shows the controls as the server describes them, or else as it last did. */
export function updateControls(html = described) {
  described = html;
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelectorAll("details");
  if (fresh.length) controlPanel.querySelectorAll("details").forEach((own, index) => patchSection(own, fresh[index]));
}

function onControls(name, selector, act) {
  controlPanel.addEventListener(name, (event) => {
    if (event.target.matches(selector)) act(event.target.closest(".control"), event);
  });
}

const submitText = (control) => setParameter(control, boxOf(control).value.trim());

onControls("input", ".control *", (control, { target }) => inputChanged(control, target));
onControls("keydown", ":is(.typing, .refused) [type=text]", (control, { key, isComposing }) => {
  if (key === "Enter" && !isComposing) submitText(control);
  if (key !== "Escape") return;
  control.classList.remove("typing", "refused");
  updateControls();
});
// A box also loses the focus when the reader turns to their editor, in the middle of a number.
onControls("focusout", ".typing [type=text]", (control) => document.hasFocus() && submitText(control));
onControls("pointerdown", ".typing :is(button, [type=range])", (control) => control.classList.remove("typing"));
onControls("click", ".control button", (control, { detail: clicks }) => {
  // The button is about to vanish, and the keyboard needs somewhere to be.
  if (!clicks) control.querySelector("input, select").focus();
  setParameter(control, null);
});
// What the page came with is shown again by the first status, which also marks the control.
for (const line of controlPanel.querySelectorAll(".fault")) line.textContent = "";
