// Forms are posted in the background, so that a refusal leaves the page as it is.

import { beginSave, hasUnsaved, isStored } from "./drafts.js";
import { all, complain, fromTemplate } from "./helpers.js";

let isLeaving = false;
addEventListener("beforeunload", (event) => hasUnsaved() && !(isLeaving && isStored) && event.preventDefault());
addEventListener("pageshow", () => {
  isLeaving = false;
  all("form").forEach((form) => (form.ariaBusy = null));
});
document.addEventListener("input", () => complain(""));
document.getElementById("complaint").addEventListener("click", () => complain(""));

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if ((event.submitter?.formMethod || form.method) !== "post") return;
  event.preventDefault();
  const action = form.getAttribute("action");
  const losesSight = action === "/logout" && hasUnsaved();
  const question = losesSight ? fromTemplate("draft-logout").textContent : event.submitter?.dataset.confirm;
  if (form.ariaBusy || (question && !confirm(question))) return;
  form.ariaBusy = "true";
  const endSave = beginSave(form);
  try {
    const body = new URLSearchParams(new FormData(form, event.submitter));
    const answer = await (await fetch(action, { method: "POST", headers: { Accept: "application/json" }, body })).json();
    if (answer.location) {
      isLeaving = true;
      const typedMeanwhile = endSave();
      return typedMeanwhile ? location.reload() : location.assign(answer.location);
    }
    complain(answer.error);
  } catch {
    complain(document.body.dataset.unreachable);
  }
  form.ariaBusy = null;
});

// A list with data-submit acts on a choice at once. But a closed list changes with each arrow or letter that is
// pressed in it, so a choice made that way waits for Enter, or for the button that a page without scripts has.
let keyed = null;
document.addEventListener("keydown", (event) => {
  if (!event.target.matches("select[data-submit]")) return;
  const opensList = event.key === " " || event.key === "F4" || event.altKey;
  keyed = opensList || event.key === "Enter" ? null : event.target;
  if (event.key === "Enter" && event.target.isWaiting) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});
document.addEventListener("pointerdown", () => (keyed = null));

document.addEventListener("change", async ({ target }) => {
  if (target === keyed) {
    target.isWaiting = true;
    all("noscript", target.form).forEach((button) => (button.outerHTML = button.textContent));
  } else if (target.matches("[data-submit]")) {
    target.form.requestSubmit();
  }
  if (target.matches("[data-all], [data-story]")) {
    all("[data-pick]", target.closest(".story, form")).forEach((box) => (box.checked = target.checked));
  }
  for (const box of all("[data-story]")) box.checked = all("[data-pick]", box.closest(".story")).every((it) => it.checked);
  if (target.matches("[data-load]") && target.files.length) await loadFile(target);
  countPicked();
});

async function loadFile(picker) {
  const box = picker.form.elements.text;
  try {
    box.value = new TextDecoder("utf-8", { fatal: true }).decode(await picker.files[0].arrayBuffer());
    box.dispatchEvent(new Event("input", { bubbles: true }));
  } catch {
    complain(picker.dataset.load);
  }
}

function countPicked() {
  for (const counter of all("[data-picked]")) {
    const picked = all("[data-pick]:checked", counter.closest("form")).length;
    counter.textContent = picked ? counter.dataset.picked.replace("{n}", picked) : "";
  }
}
