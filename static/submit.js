// The review page moves on only when the server has stored the labels. Otherwise the form stays as it is.
(() => {
  "use strict";
  function showFailure(kind) {
    for (const notice of document.querySelectorAll("[data-failure]")) notice.hidden = notice.dataset.failure !== kind;
  }

  document.addEventListener("htmx:configRequest", ({ detail }) => {
    // Signing in again from another tab changes the token.
    const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/);
    if (token) detail.parameters.csrfmiddlewaretoken = token[1];
    showFailure(null);
  });

  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    const { status, responseURL } = detail.xhr;
    const redirected = new URL(responseURL).pathname !== location.pathname;
    detail.shouldSwap = !redirected && (status === 200 || status === 422);
    detail.isError = false;
    if (!detail.shouldSwap) showFailure(redirected || status === 403 ? "signed-out" : "server");
  });

  for (const type of ["htmx:sendError", "htmx:timeout"]) document.addEventListener(type, () => showFailure("server"));
})();
