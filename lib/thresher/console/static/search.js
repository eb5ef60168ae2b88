// Search: suggestions, and the results that are chosen.

import { all, debounced, isComposing } from "./helpers.js";

for (const box of all("[data-suggest]")) {
  const list = document.getElementById(box.getAttribute("aria-controls"));
  let typed = box.value; // while the arrows put suggestions in its place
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
    const q = typed;
    const answer = await fetch(`/api/suggest?${new URLSearchParams({ q })}`).then((it) => it.json()).catch(() => ({}));
    if (q === box.value && document.activeElement === box) show(answer.suggestions ?? []);
  };
  box.addEventListener("input", () => (typed = box.value));
  box.addEventListener("input", debounced(suggest, 120));
  box.addEventListener("blur", () => show([]));
  box.addEventListener("keydown", (event) => {
    const options = [...list.children];
    if (!options.length || isComposing(event)) return;
    if (event.key === "Escape") {
      event.preventDefault();
      event.stopPropagation(); // the next one leaves the box
      box.value = typed;
      return show([]);
    }
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const at = options.findIndex((option) => option.ariaSelected === "true");
    const chosen = options.at(at < 0 && step < 0 ? -1 : (at + step) % options.length);
    options.forEach((option) => (option.ariaSelected = option === chosen));
    box.setAttribute("aria-activedescendant", chosen.id);
    box.value = chosen.textContent;
  });
  list.addEventListener("mousedown", ({ target }) => {
    if (target === list) return;
    const chosen = target.textContent;
    box.blur(); // ends a composition, which would otherwise add its letters
    box.value = chosen;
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
