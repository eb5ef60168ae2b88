// What the console's scripts share.

export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** A copy of one of the page's templates, which are in the editor's language. */
export const fromTemplate = (id) => document.getElementById(id).content.cloneNode(true);

export function complain(text) {
  document.getElementById("complaint").textContent = text;
}

/** The key belongs to an input method. Safari ends the composition first, and tells only by the key's code. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

export function debounced(action, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

export function closeMenus() {
  all(".dropdown[open]").forEach((menu) => (menu.open = false));
}
