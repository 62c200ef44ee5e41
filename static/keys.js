// Answering from the keyboard, on the review and dispute pages. The server checks everything again.
(() => {
  "use strict";
  const form = () => document.querySelector("form[data-keys]");
  const claims = () => [...form().querySelectorAll("[data-claim]")];
  const active = () => form().querySelector("[data-claim].active");
  // Answering moves on to the next claim, but a note typed next still belongs to the one just answered.
  let noteTarget = null;

  function activate(claim) {
    if (!claim) return;
    active()?.classList.remove("active");
    claim.classList.add("active");
    noteTarget = claim;
  }

  function moveTo(claim) {
    if (form().contains(document.activeElement)) document.activeElement.blur();
    activate(claim);
    claim?.scrollIntoView({ block: "nearest" });
  }

  function missing(claim) {
    const answer = claim.querySelector("[data-answer]:checked");
    if (!answer) return "Choose an answer.";
    const needsReason = "takesReason" in answer.dataset && "needsReason" in claim.dataset;
    return needsReason && !claim.querySelector("[data-reason]:checked") ? "Choose a reason." : "";
  }

  function pick(claim, key) {
    const takesReason = claim.querySelector("[data-takes-reason]:checked");
    const inputs = claim.querySelectorAll(takesReason ? "[data-answer], [data-reason]" : "[data-answer]");
    const input = [...inputs].find((candidate) => candidate.dataset.key === key);
    if (!input) return false;
    input.click();
    if ("takesReason" in input.dataset) return true;
    const all = claims();
    moveTo(all[all.indexOf(claim) + 1]);
    noteTarget = claim;
    claim.querySelector("textarea[required]")?.focus();
    return true;
  }

  function openNote(claim) {
    activate(claim);
    claim.querySelector("details")?.setAttribute("open", "");
    claim.querySelector("textarea").focus();
  }

  function onKey(event) {
    const { key, target } = event;
    const typing = target.matches("textarea, select");
    if (key === "Enter") {
      if (event.shiftKey || target.matches("a, summary, button")) return false;
      // Leaving a note half-way through an item carries on with the claims that are left.
      const unfinished = claims().find(missing);
      if (event.repeat) return true;
      if (typing && unfinished && claims().length > 1) moveTo(unfinished);
      else form().requestSubmit();
      return true;
    }
    if (typing) {
      if (key === "Escape") target.blur();
      return key === "Escape";
    }
    const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[key];
    if (step) {
      if (claims().length < 2) return false;
      moveTo(claims()[claims().indexOf(active()) + step]);
      return true;
    }
    // A key that is held down must not answer the next claim, or the next item.
    if (event.repeat) return false;
    if (key.toLowerCase() !== "n") return pick(active(), key.toLowerCase());
    openNote(noteTarget);
    return true;
  }

  document.addEventListener("keydown", (event) => {
    const chord = event.altKey || ((event.ctrlKey || event.metaKey) && event.key !== "Enter");
    if (!form() || chord || event.isComposing || form().classList.contains("htmx-request")) return;
    if (onKey(event)) event.preventDefault();
  });

  document.addEventListener("change", ({ target }) => {
    const claim = target.closest("[data-claim]");
    if (!claim || !target.matches("[type=radio]")) return;
    claim.querySelector(".problem").textContent = "";
    if ("answer" in target.dataset && !("takesReason" in target.dataset)) {
      claim.querySelectorAll("[data-reason]").forEach((reason) => (reason.checked = false));
    }
  });

  for (const type of ["pointerdown", "focusin"]) {
    document.addEventListener(type, ({ target }) => form() && activate(target.closest("[data-claim]")));
  }

  // Opened by mouse, a note must take the typing, or its letters would act as answers.
  document.addEventListener("click", (event) => {
    const note = event.target.closest(".note summary")?.parentElement;
    if (!note || note.open) return;
    event.preventDefault();
    openNote(note.closest("[data-claim]"));
  });

  // Capturing, so that an unfinished form is stopped before htmx sends it.
  document.addEventListener("submit", (event) => {
    const unfinished = event.target === form() && claims().find(missing);
    if (!unfinished) return;
    event.preventDefault();
    event.stopPropagation();
    unfinished.querySelector(".problem").textContent = missing(unfinished);
    moveTo(unfinished);
  }, true);

  function start() {
    if (form()) activate(claims().find((claim) => claim.querySelector(".problem").textContent) ?? claims()[0]);
  }
  document.addEventListener("htmx:afterSwap", start);
  start();
})();
