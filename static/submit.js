// The review page moves on only when the server has stored the labels. Until then the form stays, and is sent again.
(() => {
  "use strict";
  const HOLD_EVERY = 3 * 60 * 1000;
  const form = () => document.querySelector("form[data-keys]");
  // Signing in again from another tab changes the token.
  const token = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
  let failure = null;
  let retry = null;
  let delay = 1000;
  let lastHold = Date.now();

  function showFailure(kind) {
    failure = kind;
    clearTimeout(retry);
    for (const notice of document.querySelectorAll("[data-failure]")) notice.hidden = notice.dataset.failure !== kind;
  }

  function sendAgain() {
    if (failure === "server" || failure === "signed-out") form().requestSubmit();
  }

  function fail(sender, kind) {
    if (sender !== form()) {
      document.querySelector("dialog[open]")?.close();
      return showFailure("other");
    }
    showFailure(kind);
    if (kind === "server") retry = setTimeout(sendAgain, (delay = Math.min(2 * delay, 30000)));
  }

  document.addEventListener("htmx:configRequest", ({ detail }) => {
    if (detail.verb === "post" && token()) detail.parameters.csrfmiddlewaretoken = token();
    showFailure(null);
  });

  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    const { status, responseURL, responseText } = detail.xhr;
    const signedOut = responseURL.includes("/accounts/login/") || (status === 403 && responseText.includes("data-csrf"));
    detail.shouldSwap = !signedOut && (status === 200 || status === 422);
    detail.isError = false;
    if (detail.shouldSwap) delay = 1000;
    else fail(detail.requestConfig.elt, signedOut ? "signed-out" : status >= 500 ? "server" : "other");
  });

  for (const type of ["htmx:sendError", "htmx:timeout"]) document.addEventListener(type, ({ target }) => fail(target, "server"));
  for (const type of ["online", "focus"]) window.addEventListener(type, sendAgain);
  // Someone who changes an answer while it waits to be sent again will submit when they are ready.
  document.addEventListener("input", () => failure === "server" && showFailure(null));

  // A long item can take longer than its seat is held for.
  for (const type of ["keydown", "pointerdown", "wheel"]) {
    document.addEventListener(type, () => {
      if (!form()?.dataset.hold || Date.now() - lastHold < HOLD_EVERY) return;
      lastHold = Date.now();
      fetch(form().dataset.hold, { method: "POST", headers: { "X-CSRFToken": token() } }).catch(() => {});
    }, { passive: true, capture: true });
  }
})();
