// What is typed in any form is kept in the tab's storage until that form has saved it, and is put back when the form
// is shown again. A draft is {page, title, fields}, and holds for each field what it `was` and what it is `now`.

import { all, fromTemplate } from "./helpers.js";
import { merged } from "./merge.js";

const FIELDS = ":is(textarea, select:not([data-submit]), input:not([type=hidden], [type=checkbox], [type=radio], [type=file], [type=password], [data-secret]))[name]";
const NOT_IDENTITY = /^(token|back|onward|version|was)\b/; // hidden fields that change from one showing to the next
const workspace = document.getElementById("draft-note")?.dataset.workspace; // only an editor's pages name it
const STORED = `drafts ${workspace}`;

const forms = workspace === undefined ? [] : all("main form[method=post]").filter((form) => !form.closest("[data-part]"));
const drafts = JSON.parse(sessionStorage.getItem(STORED) ?? "{}");
export let isStored = true;
const saved = new WeakMap(); // a field's value on the server, where that is no longer the one that the page came with

/** A form is known by its action and by what it is about, such as an article's address. */
function keyOf(form) {
  const hidden = all("input[type=hidden]", form).filter(({ name }) => !NOT_IDENTITY.test(name));
  return JSON.stringify([form.getAttribute("action"), ...hidden.map(({ value }) => value)]);
}

/** Where rows repeat a name, each row is known by its first field, since rows come and go. */
function nameOf(field) {
  const isRepeated = field.form.elements[field.name] instanceof RadioNodeList;
  return isRepeated ? `${field.name} ${field.parentElement.querySelector(FIELDS).defaultValue}` : field.name;
}

function savedValue(field) {
  const options = [...(field.options ?? [])];
  return saved.get(field) ?? field.defaultValue ?? (options.find((it) => it.defaultSelected) ?? options[0])?.value;
}

function store() {
  for (const [key, draft] of Object.entries(drafts)) if (!Object.keys(draft.fields).length) delete drafts[key];
  try {
    sessionStorage.setItem(STORED, JSON.stringify(drafts));
    isStored = true;
  } catch {
    isStored = false; // they are more than the browser holds
  }
}

function record(form, fields) {
  const place = { page: location.pathname + location.search, title: document.title };
  const draft = Object.assign((drafts[keyOf(form)] ??= { fields: {} }), place);
  for (const field of fields) {
    const [was, now] = [savedValue(field), field.value];
    if (now === was) delete draft.fields[nameOf(field)];
    else draft.fields[nameOf(field)] = { was, now };
  }
  store();
}

export const hasUnsaved = () => forms.some((form) => keyOf(form) in drafts);

/** Call what it returns when the server has taken the form. That tells whether more was typed in the meantime. */
export function beginSave(form) {
  if (!forms.includes(form)) return () => false;
  const sent = new Map(all(FIELDS, form).map((field) => [field, field.value]));
  return () => {
    sent.forEach((value, field) => saved.set(field, value));
    delete drafts[keyOf(form)];
    record(form, sent.keys());
    return keyOf(form) in drafts;
  };
}

function restore(form) {
  const draft = drafts[keyOf(form)];
  const fields = new Map(all(FIELDS, form).map((field) => [nameOf(field), field]));
  const homeless = { ...draft, fields: {} };
  for (const [name, { was, now }] of Object.entries(draft.fields)) {
    const field = fields.get(name);
    if (!field || (field.options && ![...field.options].some(({ value }) => value === now))) {
      homeless.fields[name] = { was, now };
      delete draft.fields[name];
      continue;
    }
    const current = savedValue(field);
    const both = merged(was, now, current);
    field.value = both ?? now;
    field.dispatchEvent(new Event("restore"));
    if (both !== null) record(form, [field]);
    else if (current) showConflict(field, current);
    const section = field.closest("details");
    if (section && field.value !== current) section.open = true;
  }
  drafts[`${keyOf(form)} ${Date.now()}`] = homeless;
  store();
  if (keyOf(form) in drafts) showNote(form);
}

/** A rich body is shown by its words. */
function readable(name, value) {
  if (name !== "html") return value;
  const spaced = value.replace(/<\/(td|th|li|tr)>|<br>/g, " $&");
  return Object.assign(document.createElement("template"), { innerHTML: spaced }).content.textContent;
}

function showConflict(field, current) {
  const note = fromTemplate("draft-conflict");
  note.querySelector("samp").textContent = readable(field.name, current);
  (field.closest("label") ?? field).after(note);
}

function showNote(form) {
  const note = fromTemplate("draft-note");
  note.querySelector("button").addEventListener("click", () => {
    delete drafts[keyOf(form)];
    store();
    form.reset();
    all(".draft", form).forEach((it) => it.remove());
    form.dispatchEvent(new Event("input"));
  });
  form.prepend(note);
}

/** A draft whose form is on another page, or no longer anywhere, can still be read and copied. */
function showElsewhere(key, { page, title, fields }) {
  const note = fromTemplate("draft-elsewhere").firstElementChild;
  Object.assign(note.querySelector("a"), { href: page, textContent: title });
  note.querySelector("samp").textContent = Object.entries(fields).map(([name, { now }]) => readable(name, now)).join("\n\n");
  note.querySelector("button").addEventListener("click", () => {
    delete drafts[key];
    store();
    note.remove();
  });
  document.querySelector("main").prepend(note);
}

for (const form of forms) {
  form.addEventListener("input", ({ target }) => target.matches(FIELDS) && record(form, [target]));
  if (keyOf(form) in drafts) restore(form);
}
const shown = new Set(forms.map(keyOf));
for (const [key, draft] of Object.entries(drafts)) if (!shown.has(key)) showElsewhere(key, draft);

// A page that Back brings out of the browser's memory has not seen what was typed or saved since.
addEventListener("pageshow", ({ persisted }) => persisted && workspace !== undefined && location.reload());
