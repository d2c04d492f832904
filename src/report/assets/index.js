// The index: its filter, the order of its studies, and how much each entry says.

/** From the most to the least that an entry shows. The style sheet has their rules. */
const DETAILS = ["counts", "errors", "signs"];

const form = document.querySelector(".filter");
const matrix = document.querySelector(".matrix");
const [failingGroup, ...topicGroups] = matrix.tBodies;
const heads = [...matrix.querySelectorAll("[data-engine]")];
const lines = [...matrix.querySelectorAll("[data-place]")].sort((a, b) => a.dataset.place - b.dataset.place);

/** The most detail that fits the window. The table scrolls sideways only if none does. */
function fitMatrix() {
  const frame = matrix.parentElement;
  const fitsWith = (detail) => {
    matrix.closest("main").dataset.detail = detail;
    return matrix.offsetWidth <= frame.clientWidth + 1;
  };
  frame.classList.toggle("fits", DETAILS.some(fitsWith));
}

function matches(line, entries, choices) {
  const text = `${line.cells[0].textContent} ${line.dataset.words}`.toLowerCase();
  const [words, verdict] = [choices.get("find").toLowerCase().split(/\s+/), choices.get("show")];
  return words.every((word) => text.includes(word)) && (!verdict || entries.some((own) => own.classList.contains(verdict)));
}

function applyFilter() {
  const choices = new FormData(form);
  const engines = choices.getAll("engine");
  for (const head of heads) {
    const hidden = engines.length > 0 && !engines.includes(head.dataset.engine);
    for (const row of [head.parentElement, ...lines]) row.cells[head.cellIndex].hidden = hidden;
  }
  const ranked = lines.map((line) => {
    const entries = [...line.querySelectorAll("td:not([hidden])")];
    line.hidden = !matches(line, entries, choices);
    const failures = entries.filter((entry) => entry.classList.contains("failing")).length;
    return { line, rank: choices.get("order") === "topic" ? 0 : failures };
  });
  for (const { line, rank } of ranked.sort((a, b) => b.rank - a.rank)) {
    (rank ? failingGroup : topicGroups[line.dataset.topic]).append(line);
  }
  for (const group of matrix.tBodies) {
    group.hidden = !group.querySelector("[data-place]:not([hidden])");
    group.rows[0].cells[0].colSpan = 1 + (engines.length || heads.length);
  }
  const shown = lines.filter((line) => !line.hidden).length;
  form.querySelector("output").value = shown < lines.length ? `${shown || "None"} of ${lines.length} shown` : "";
  fitMatrix();
}

/** The address holds the filter, so that it is still there on the way back from a study, and can be shared. */
function keepFilter() {
  const choices = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `#${new URLSearchParams(choices)}`);
  applyFilter();
}

function restoreFilter() {
  const choices = new URLSearchParams(location.hash.slice(1));
  for (const box of form.querySelectorAll("[name=engine]")) box.checked = choices.has("engine", box.value);
  form.elements.find.value = choices.get("find") ?? "";
  for (const list of form.querySelectorAll("select")) {
    list.selectedIndex = Math.max(0, [...list.options].findIndex(({ value }) => value === choices.get(list.name)));
  }
  applyFilter();
}

form.hidden = false;
form.addEventListener("input", keepFilter);
form.addEventListener("submit", (event) => event.preventDefault());
form.elements.clear.addEventListener("click", () => {
  form.reset();
  keepFilter();
});
addEventListener("resize", fitMatrix);
addEventListener("hashchange", () => location.hash.includes("=") && restoreFilter());
restoreFilter();
