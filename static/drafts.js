// Unsent answers stay in this browser, so that a reload or a new sign-in loses nothing.
(() => {
  "use strict";
  const PREFIX = "draft ";
  const KEPT_FOR = 14 * 24 * 3600 * 1000;
  const form = () => document.querySelector("form[data-draft]");
  const fields = () => [...form().querySelectorAll("[data-claim] :is(textarea, [type=radio], input[data-quote], input[data-quoted-from])")];

  function save() {
    if (!form()) return;
    const filled = fields().filter((field) => field.type !== "radio" || field.checked);
    const values = Object.fromEntries(filled.map((field) => [field.name, field.value]));
    // The address names the item, so a reload brings it back even if its seat has passed on.
    if (form().dataset.draftUrl) history.replaceState(null, "", form().dataset.draftUrl);
    localStorage.setItem(PREFIX + form().dataset.draft, JSON.stringify({ at: Date.now(), values }));
  }

  function restore() {
    const stored = document.getElementById("desk")?.dataset.stored;
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) {
      const stale = JSON.parse(localStorage.getItem(key)).at < Date.now() - KEPT_FOR;
      if (stale || (stored && key.startsWith(PREFIX + stored))) localStorage.removeItem(key);
    }
    const values = form() && JSON.parse(localStorage.getItem(PREFIX + form().dataset.draft))?.values;
    for (const field of values ? fields() : []) {
      if (field.type === "radio") field.checked = values[field.name] === field.value;
      else field.value = values[field.name] ?? "";
    }
    return values;
  }

  // After the other listeners, which may change more fields.
  for (const type of ["input", "change"]) window.addEventListener(type, ({ target }) => target.closest("form") === form() && save());
  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-discards]")) localStorage.removeItem(PREFIX + form().dataset.draft);
  });
  document.addEventListener("htmx:afterSwap", ({ target }) => {
    if (target.id !== "desk") return;
    history.replaceState(null, "", location.pathname);
    if (restore()) save();
  });
  restore();
})();
