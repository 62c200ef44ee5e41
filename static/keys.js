// Answering from the keyboard, on the review and dispute pages. The server checks everything again.
(() => {
  "use strict";
  const one = (selector, root = document) => root?.querySelector(selector);
  const form = () => one("form[data-keys]");
  const claims = () => [...document.querySelectorAll("[data-claim]")];
  const active = () => one("[data-claim].active");
  // Answering moves on to the next claim, but a note or quote added next still belongs to the one just answered.
  let latest = null;
  // The key that opened a text box, until it is let go: held down, it would fill the box.
  let opener = null;
  const DOUBLE_TAP = 350;
  let movedAt = -DOUBLE_TAP;

  function activate(claim) {
    if (!claim) return;
    latest = claim;
    if (claim === active()) return;
    active()?.classList.remove("active");
    claim.classList.add("active");
    const step = one("[data-step]");
    if (step) step.textContent = `${claims().indexOf(claim) + 1}/${claims().length}`;
    const text = one("[data-statement]", claim)?.dataset.statement;
    window.material.highlight("statement", text ? [{ text, source: "output" }] : [], true);
  }

  function moveTo(claim) {
    if (!claim) return;
    if (form().contains(document.activeElement)) document.activeElement.blur();
    activate(claim);
    claim.scrollIntoView({ block: "nearest" });
  }

  const neighbour = (claim, step) => claims()[claims().indexOf(claim) + step];

  function missing(claim) {
    const answer = one("[data-answer]:checked", claim);
    if (!answer) return "Choose an answer.";
    if ("takesReason" in answer.dataset && !one("[data-reason]:checked", claim)) return claim.dataset.needsReason ?? "";
    return one("textarea[required]", claim)?.value.trim() === "" ? "Give a rationale." : "";
  }

  function write(claim) {
    const box = one("textarea", claim);
    activate(claim);
    box.classList.remove("shut");
    box.focus();
    claim.scrollIntoView({ block: "nearest" });
    if (box.value === box.dataset.adopted) box.select();
  }

  // After an answer or a reason, however it was chosen.
  function carryOn(claim, input) {
    if ("takesReason" in input.dataset) return claim.scrollIntoView({ block: "nearest" });
    if (input.value === "UNKNOWN" || one("textarea[required]", claim)) return write(claim);
    input.blur();
    moveOn(claim, neighbour(claim, 1));
  }

  function moveOn(from, to) {
    moveTo(to);
    latest = from;
  }

  // On a phone the next question takes this one's place, under the same finger.
  function tapped(claim, input) {
    const mayExplain = input.closest(".bad") && !one("textarea[required]", claim);
    if (mayExplain) return input.blur();
    carryOn(claim, input);
    if (!claim.offsetParent) movedAt = performance.now();
  }

  function pick(claim, key) {
    const takesReason = one("[data-takes-reason]:checked", claim);
    const inputs = claim.querySelectorAll(takesReason ? "[data-answer], [data-reason]" : "[data-answer]");
    const input = [...inputs].find((candidate) => candidate.dataset.key === key);
    if (!input || claim.disabled) return false;
    input.click();
    carryOn(claim, input);
    return true;
  }

  function quoteOf(holder) {
    const source = holder.dataset.quotedFrom ?? one("[data-quoted-from]", holder.parentElement).value;
    return { text: holder.value, source: one(`[data-source="${source}"]`) ? source : undefined };
  }

  function markQuotes() {
    const holders = [...document.querySelectorAll("[data-quote]")];
    for (const holder of holders.filter((holder) => holder.matches("input"))) {
      holder.parentElement.hidden = !holder.value;
      one("q", holder.parentElement).textContent = holder.value;
    }
    window.material.highlight("quote", holders.filter((holder) => holder.value).map(quoteOf));
  }

  function setQuote(claim, { text, source }) {
    one("[data-quote]", claim).value = text;
    one("[data-quoted-from]", claim).value = source;
    form().dispatchEvent(new Event("input", { bubbles: true }));
    markQuotes();
  }

  const actions = {
    note: write,
    quote: (claim) => window.material.pickQuote((quote) => setQuote(claim, quote)),
    unquote: (claim) => setQuote(claim, { text: "", source: "" }),
    "show-quote": (claim, button) => {
      window.material.highlight("quote", [quoteOf(button)], true);
      markQuotes();
    },
    "previous-claim": () => moveTo(neighbour(active(), -1)),
    "next-claim": () => moveTo(neighbour(active(), 1)),
    dismiss: (claim, button) => button.closest("dialog").close(),
  };

  function press(button) {
    button?.click();
    return Boolean(button);
  }

  function onEnter(event, typing) {
    const { target } = event;
    if (event.repeat) return true;
    if (event.shiftKey || target.matches("a, summary, button")) return false;
    if (press(one("[data-hotkey=enter]"))) return true;
    if (!active()) return false;
    // Leaving a text box half-way through an item carries on with the claims that are left.
    const unfinished = claims().find(missing);
    if (typing && unfinished && unfinished !== active()) moveOn(active(), unfinished);
    else form().requestSubmit();
    return true;
  }

  // On a layout without Latin letters or plain digits, a key acts by its place on the keyboard.
  function keyOf({ key, code, shiftKey }) {
    const place = /^(?:Key|Digit)(.)$/.exec(code)?.[1];
    return (place && !shiftKey && !/^[a-z0-9]$/i.test(key) ? place : key).toLowerCase();
  }

  function onKey(event) {
    const { target } = event;
    const key = keyOf(event);
    const typing = target.matches("textarea, select, input:not([type=radio])");
    if (event.repeat && event.code === opener) return true;
    if (one("dialog[open]")) {
      if (key !== "enter" || !typing || event.shiftKey) return false;
      target.form.requestSubmit();
      return true;
    }
    if (key === "enter") return onEnter(event, typing);
    if (typing) {
      if (key === "escape") target.blur();
      return key === "escape";
    }
    const step = { arrowdown: 1, j: 1, arrowup: -1, k: -1 }[key];
    if (step && claims().length > 1) {
      moveTo(neighbour(active(), step));
      return true;
    }
    // A key that is held down must not answer the next claim, or the next item.
    if (event.repeat) return false;
    opener = event.code;
    if (active() && pick(active(), key)) return true;
    const tool = { n: "note", c: "quote", g: "guide" }[key];
    if (tool) return press(one(`[data-do=${tool}]`, tool === "guide" ? active() : latest));
    return press([...document.querySelectorAll("[data-hotkey]")].find((button) => button.dataset.hotkey === key));
  }

  document.addEventListener("keydown", (event) => {
    const chord = event.altKey || ((event.ctrlKey || event.metaKey) && event.key !== "Enter");
    if (chord || event.isComposing) return;
    // Nothing typed while the next item is on its way can have been meant for it.
    if (one("#desk .htmx-request") ? event.key.length === 1 || event.key === "Enter" : onKey(event)) event.preventDefault();
  });
  document.addEventListener("keyup", () => (opener = null));

  document.addEventListener("click", (event) => {
    const { target, detail } = event;
    if (detail && target.closest(".choice") && performance.now() - movedAt < DOUBLE_TAP) return event.preventDefault();
    const claim = target.closest("[data-claim]");
    const button = target.closest("[data-do], [data-opens]");
    // A button that kept the focus would take the Enter that is meant to submit.
    if (button && detail) button.blur();
    if (button?.dataset.opens) document.getElementById(button.dataset.opens).showModal();
    else if (button) actions[button.dataset.do]?.(claim, button);
    else if (target.matches("[type=radio]") && claim && detail) tapped(claim, target);
    else if (target.closest("[data-adopts]")) pick(claim, target.closest("[data-adopts]").dataset.adopts);
  });

  function reflect(claim) {
    const answer = one("[data-answer]:checked", claim);
    const box = one("textarea", claim);
    if (box.value) box.classList.remove("shut");
    if (!box.required) box.placeholder = answer?.value === "UNKNOWN" ? "What was missing?" : "Your note";
    return [answer, box];
  }

  document.addEventListener("change", ({ target }) => {
    const claim = target.closest("[data-claim]");
    if (!claim || !target.matches("[type=radio]")) return;
    one(".problem", claim).textContent = "";
    const [answer, box] = reflect(claim);
    if (target !== answer) return;
    if (!("takesReason" in answer.dataset)) claim.querySelectorAll("[data-reason]").forEach((reason) => (reason.checked = false));
    // Adopting a label starts the rationale from its note, but never writes over the lead's own words.
    if (box.required && box.value === (box.dataset.adopted ?? "")) box.value = box.dataset.adopted = answer.dataset.adopt ?? "";
  });

  for (const type of ["pointerdown", "focusin"]) {
    document.addEventListener(type, ({ target }) => activate(target.closest("[data-claim]")));
  }

  // Capturing, so that an unfinished form is stopped before it is sent.
  document.addEventListener("submit", (event) => {
    const unfinished = event.target === form() && claims().find(missing);
    if (!unfinished) return;
    event.preventDefault();
    event.stopPropagation();
    // Reaching a question that the sheet had not shown yet is no mistake.
    if (unfinished.offsetParent) one(".problem", unfinished).textContent = missing(unfinished);
    moveTo(unfinished);
  }, true);

  function start() {
    if (!form()) return;
    form().noValidate = true;
    claims().forEach(reflect);
    markQuotes();
    activate(claims().find((claim) => one(".problem", claim).textContent || one(".finding.bad", claim)) ?? claims().find(missing) ?? claims()[0]);
  }

  document.addEventListener("htmx:afterSwap", ({ target }) => {
    if (target.id === "desk") return start();
    if (target.id === "flagged") return one("#flag").close();
    if (target.id !== "popup-body") return;
    one("#popup").showModal();
    one(`[data-guide="${active()?.dataset.claim}"]:not(:first-of-type)`)?.scrollIntoView();
  });
  start();
})();
