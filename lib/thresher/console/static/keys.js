// j and k move through a list, x ticks, and a control with data-key answers to that key.

import { all, closeMenus, complain, isComposing } from "./helpers.js";

const ENTRY = "a, [data-story]";
const BOX = "[data-pick], [data-story]";

/** A Chinese input method may hide a key's name, or give its own mark for the slash. */
function keyOf({ key, code }) {
  if (!["Process", "、", "／"].includes(key)) return key;
  return code === "Slash" ? "/" : code.replace(/^Key(.)$/, (_, letter) => letter.toLowerCase());
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.isContentEditable || event.target.matches("textarea, select, input:not([type=checkbox])");
  if (event.key === "Escape" && event.target.matches("[type=search]")) event.preventDefault(); // it would empty the box
  if (isTyping && isComposing(event)) return;
  const key = keyOf(event);
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) return document.querySelector("[data-main]")?.click();
  if (key === "Escape") {
    complain("");
    closeMenus();
    return event.target.blur();
  }
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const rows = all("[data-row]");
  const row = event.target.closest("[data-row]");
  const control = all("[data-key]").find((it) => it.dataset.key === key);
  if (key === "j" || key === "k") {
    rows[rows.indexOf(row) + (key === "j" ? 1 : -1)]?.querySelector(ENTRY)?.focus();
  } else if (key === "x") {
    row?.querySelector(BOX)?.click();
  } else if (key === "Enter" && event.target.matches("[data-pick]")) {
    row?.querySelector(":is(h2, h3) a")?.click();
  } else if (control && !event.repeat) {
    if (control.matches("button") && !all("[data-pick]:checked").length) row?.querySelector(BOX)?.click();
    if (row) sessionStorage.row = rows.slice(0, rows.indexOf(row)).filter((it) => !it.querySelector(":checked")).length;
    if (control.matches("input:not([type=checkbox])")) control.select();
    else control.click();
  } else {
    return;
  }
  event.preventDefault();
});
if (sessionStorage.row) {
  const rows = all("[data-row]");
  rows[Math.min(Math.max(sessionStorage.row, 0), rows.length - 1)]?.querySelector(ENTRY)?.focus();
  delete sessionStorage.row;
}
