// Follows the server: shows its status, and each new article that it has.

import { updateArticle } from "./article.js";
import { hasUnsent, updateControls } from "./controls.js";
import { fetchPage, fetchStatus, post } from "./server.js";

/** How long to wait before asking a server that did not answer again, ms. */
const RETRY = 1000;
const GONE = "the preview has stopped, so this page no longer follows the controls or the file";

const previewBar = document.getElementById("preview-bar");
const runButtons = previewBar.querySelectorAll("header button");
/** The newest status, or null while the server is not known to be there. */
let latest = null;

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function showStatus({ text, running = false, share = null, halted = false, problem = "", gone = false }) {
  const [status, progress] = [document.getElementById("status"), previewBar.querySelector("progress")];
  // A screen reader waits for the end, and does not read out every step.
  status.ariaBusy = String(running);
  setText(status, text);
  setText(previewBar.querySelector("#problem pre"), problem);
  progress.hidden = !running;
  if (share === null) progress.removeAttribute("value");
  else progress.value = share;
  for (const button of runButtons) button.hidden = !(button.name === "cancel" ? running : halted);
  for (const [name, holds] of Object.entries({ running, gone, stale: halted || Boolean(problem) })) {
    document.body.classList.toggle(name, holds);
  }
}

/** Answers may overtake each other, and none is true of a value that is still on its way. */
function takeStatus(status) {
  if (status.revision < latest?.revision) return;
  latest = status;
  const isShown = status.running || String(status.version) === previewBar.dataset.version;
  if (!hasUnsent()) updateControls(status.controls);
  showStatus(isShown ? status : { ...status, running: true, text: "drawing the page…" });
}

async function showArticle() {
  const fresh = await fetchPage();
  document.title = fresh.title;
  previewBar.dataset.version = fresh.getElementById("preview-bar").dataset.version;
  updateArticle(fresh.querySelector("main"));
}

async function followServer() {
  for (let revision = ""; ; ) {
    try {
      const status = await fetchStatus(revision);
      ({ revision } = status);
      takeStatus(status);
      if (String(status.version) === previewBar.dataset.version) continue;
      await showArticle();
      takeStatus(latest);
    } catch {
      [latest, revision] = [null, ""];
      showStatus({ text: GONE, gone: true });
      await new Promise((resolve) => setTimeout(resolve, RETRY));
    }
  }
}

addEventListener("answer", ({ detail }) => takeStatus(detail));
// If the server has gone, the loop above says so.
for (const button of runButtons) button.addEventListener("click", () => post(button.name, {}).then(takeStatus, () => {}));
followServer();
