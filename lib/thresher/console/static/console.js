// Every page works without this script. It adds suggestions, keys, live parts, and forms that keep what was typed.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const asJson = { Accept: "application/json" };

function complain(text) {
  document.getElementById("complaint").textContent = text;
}

function debounced(action, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

// Forms: a refusal leaves the page as it is.
let unsaved = false;
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
document.addEventListener("input", (event) => {
  unsaved ||= event.target.closest("[data-precious]") !== null;
  complain("");
});
document.getElementById("complaint").addEventListener("click", () => complain(""));
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  const question = event.submitter?.dataset.confirm;
  if (form.ariaBusy || (question && !confirm(question))) return;
  form.ariaBusy = "true";
  try {
    const body = new URLSearchParams(new FormData(form, event.submitter));
    const answer = await (await fetch(form.getAttribute("action"), { method: "POST", headers: asJson, body })).json();
    if (answer.location) {
      unsaved = false;
      return location.assign(answer.location);
    }
    complain(answer.error);
  } catch {
    complain(document.body.dataset.unreachable);
  }
  form.ariaBusy = null;
});
addEventListener("pageshow", () => all("form").forEach((form) => (form.ariaBusy = null)));

document.addEventListener("change", async ({ target }) => {
  if (target.matches("[data-submit]")) target.form.requestSubmit();
  if (target.matches("[data-all]")) all("[data-pick]", target.form).forEach((box) => (box.checked = target.checked));
  if (target.matches("[data-load]") && target.files.length) {
    try {
      const text = new TextDecoder("utf-8", { fatal: true }).decode(await target.files[0].arrayBuffer());
      target.form.elements.text.value = text;
    } catch {
      complain(target.dataset.load);
    }
  }
  countPicked();
});

document.addEventListener("click", ({ target }) => {
  if (!target.closest(".dropdown > summary")) closeMenus();
});

function closeMenus() {
  all(".dropdown[open]").forEach((menu) => (menu.open = false));
}

function countPicked() {
  for (const counter of all("[data-picked]")) {
    const picked = all("[data-pick]:checked", counter.closest("form")).length;
    counter.textContent = picked ? counter.dataset.picked.replace("{n}", picked) : "";
  }
}

// Keys: j and k move through a list, x ticks, and a control with data-key answers to that key.
document.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return document.querySelector("[data-main]")?.click();
  if (event.key === "Escape") {
    complain("");
    closeMenus();
    return event.target.blur();
  }
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const rows = all("[data-row]");
  const row = event.target.closest("[data-row]");
  const control = all("[data-key]").find((it) => it.dataset.key === event.key);
  if (event.key === "j" || event.key === "k") {
    rows[rows.indexOf(row) + (event.key === "j" ? 1 : -1)]?.querySelector("a")?.focus();
  } else if (event.key === "x") {
    row?.querySelector("[data-pick]")?.click();
  } else if (control && !event.repeat) {
    if (control.matches("button") && !all("[data-pick]:checked").length) row?.querySelector("[data-pick]")?.click();
    if (row) sessionStorage.row = rows.indexOf(row) - all("[data-pick]:checked").length + 1;
    if (control.matches("input:not([type=checkbox])")) control.select();
    else control.click();
  } else {
    return;
  }
  event.preventDefault();
});
if (sessionStorage.row) {
  const rows = all("[data-row]");
  rows[Math.min(Math.max(sessionStorage.row, 0), rows.length - 1)]?.querySelector("a")?.focus();
  delete sessionStorage.row;
}
all(".sheet details").forEach((it) => it.addEventListener("toggle", () => it.querySelector("textarea").focus()));

// Search: suggestions, and the results that are chosen.
for (const box of all("[data-suggest]")) {
  const list = document.getElementById(box.getAttribute("aria-controls"));
  const show = (texts) => {
    list.replaceChildren(
      ...texts.map((textContent, at) => {
        return Object.assign(document.createElement("li"), { textContent, id: `suggestion-${at}`, role: "option" });
      }),
    );
    list.hidden = !texts.length;
    box.ariaExpanded = !list.hidden;
    box.removeAttribute("aria-activedescendant");
  };
  const suggest = async () => {
    const typed = box.value;
    const answer = await (await fetch(`/api/suggest?${new URLSearchParams({ q: typed })}`)).json();
    if (typed === box.value && document.activeElement === box) show(answer.suggestions ?? []);
  };
  box.addEventListener("input", debounced(suggest, 120));
  box.addEventListener("blur", () => show([]));
  box.addEventListener("keydown", (event) => {
    const options = [...list.children];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !options.length || event.isComposing) return;
    event.preventDefault();
    const at = options.findIndex((option) => option.ariaSelected === "true");
    const chosen = options.at(at < 0 && step < 0 ? -1 : (at + step) % options.length);
    options.forEach((option) => (option.ariaSelected = option === chosen));
    box.setAttribute("aria-activedescendant", chosen.id);
    box.value = chosen.textContent;
  });
  list.addEventListener("mousedown", ({ target }) => {
    if (target === list) return;
    box.value = target.textContent;
    box.form.requestSubmit();
  });
}
for (const link of all("[data-choice]")) {
  const report = ({ button }) => {
    if (button > 1) return;
    const body = JSON.stringify({ url: link.dataset.choice, query: new URLSearchParams(location.search).get("q") ?? "" });
    fetch("/api/choices", { method: "POST", headers: { "Content-Type": "application/json" }, body, keepalive: true });
  };
  link.addEventListener("click", report);
  link.addEventListener("auxclick", report);
}
if (matchMedia("(max-width: 900px)").matches) all("details.filters").forEach((filters) => (filters.open = false));
document.querySelector(".menu [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });

// Parts of a page that the server renders, and escapes, on their own.
async function fill(part, address, options) {
  const turn = (part.turn = Symbol());
  const response = await fetch(address, { redirect: "error", ...options }).catch(() => null);
  if (!response?.ok) return;
  const fresh = Object.assign(document.createElement("div"), { innerHTML: await response.text() });
  if (turn === part.turn && fresh.innerHTML.trim() !== part.innerHTML.trim()) part.replaceChildren(...fresh.childNodes);
}
for (const part of all("[data-part]")) {
  const refresh = async () => {
    if (!document.hidden) await fill(part, part.dataset.part);
    if (part.dataset.every) setTimeout(refresh, part.dataset.every * 1000);
  };
  setTimeout(refresh, (part.dataset.every ?? 0) * 1000);
}
for (const part of all("[data-preview]")) {
  const form = part.closest("form");
  const refresh = () => fill(part, part.dataset.preview, { method: "POST", body: new URLSearchParams(new FormData(form)) });
  form.addEventListener("input", debounced(refresh, 250));
  refresh();
}
