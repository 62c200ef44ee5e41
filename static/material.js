// Reading an item: finding, following citations, highlighting and quoting. Highlights never change the DOM.
(() => {
  "use strict";
  const MAX_QUOTE = 2000, MAX_MATCHES = 1000;
  const ORDER = ["output", "rival", "evidence", "rival_evidence", "reference", "trace", "rival_trace", "input"];
  const LAYERS = ["statement", "quote", "found", "match", "pick"];
  const SPACING = /[\s\p{Cf}\p{Mn}]/gu, ALL_BUT_WORDS = /[^\p{L}\p{N}]/gu;
  // List numbers and JSON's escapes are in the source, but not in the formatted text.
  const SOURCE_ONLY = /^[ >]*\d+[.)](?= )|\\[nt]/gm;
  let root, texts, mode, matches, match, unfolded, picker, tapped, requested;
  let written = false;
  const one = (selector) => root.querySelector(selector);

  // A section's text as one string, with the offset of each node. A span is {part, start, end} in that string.
  function read(section) {
    const part = { source: section.dataset.source, text: "", nodes: [], keys: new Map() };
    const skipped = `.label, ${written ? ".formatted" : ".written"}`;
    const walker = document.createTreeWalker(section, NodeFilter.SHOW_TEXT);
    for (let node, last; (node = walker.nextNode()); ) {
      if (node.parentElement.closest(skipped)) continue;
      const block = node.parentElement.closest("p, li, dt, dd, th, td, h3, h4, h5, h6, pre, summary, div");
      if (!node.data.trim() && block.matches("div")) continue;
      const sameRow = last?.matches("dt, th, td") && last.nextElementSibling === block;
      if (last && block !== last) part.text += sameRow ? " " : "\n";
      last = block;
      part.nodes.push({ node, start: part.text.length });
      part.text += node.data;
    }
    return part;
  }
  const parts = () => (texts ??= [...root.querySelectorAll("[data-source]")].map(read));
  const outputsFirst = () => [...parts()].sort((a, b) => ORDER.indexOf(a.source) - ORDER.indexOf(b.source));

  function pointAt({ nodes }, offset) {
    let low = 0;
    for (let high = nodes.length; high - low > 1; ) {
      const middle = (low + high) >> 1;
      if (nodes[middle].start <= offset) low = middle;
      else high = middle;
    }
    return [nodes[low].node, Math.min(offset - nodes[low].start, nodes[low].node.length)];
  }

  function rangeOf({ part, start, end }) {
    const range = new Range();
    range.setStart(...pointAt(part, start));
    range.setEnd(...pointAt(part, end));
    return range;
  }

  // The text without what is ignored, and where each remaining character came from.
  function simplified(text, ignored) {
    if (ignored === ALL_BUT_WORDS) text = text.replace(SOURCE_ONLY, (marks) => " ".repeat(marks.length));
    const simple = { key: "", starts: [], ends: [] }, known = {};
    let at = 0;
    for (const character of text) {
      const kept = (known[character] ??= character.normalize("NFKD").toUpperCase().replace(ignored, ""));
      simple.key += kept;
      for (let unit = 0; unit < kept.length; unit++) simple.starts.push(at), simple.ends.push(at + character.length);
      at += character.length;
    }
    return simple;
  }

  function search(text, within, ignored, limit) {
    const wanted = simplified(text, ignored).key, spans = [];
    for (const part of wanted ? within : []) {
      if (!part.keys.has(ignored)) part.keys.set(ignored, simplified(part.text, ignored));
      const { key, starts, ends } = part.keys.get(ignored);
      for (let at = 0; spans.length < limit && (at = key.indexOf(wanted, at)) >= 0; at += wanted.length) {
        spans.push({ part, start: starts[at], end: ends[at + wanted.length - 1] });
      }
    }
    return spans;
  }

  function locate({ text, source }) {
    for (const part of outputsFirst().filter((part) => !source || part.source === source)) {
      const [span] = [SPACING, ALL_BUT_WORDS].flatMap((ignored) => search(String(text ?? ""), [part], ignored, 1));
      if (span) return span;
    }
  }

  function paint(name, spans) {
    if (!window.Highlight) return;
    const layer = new Highlight(...spans.map(rangeOf));
    layer.priority = LAYERS.indexOf(name);
    CSS.highlights.set(name, layer);
  }

  const scrolls = (box) => getComputedStyle(box).overflowY === "auto";
  const scroller = () => (scrolls(root) ? root : document.scrollingElement);

  // The band of the screen that the bar, pinned outputs and a phone's sheet of answers leave free.
  function clearBand(element) {
    const outputs = one(".outputs");
    const pinned = element?.closest(".context") && getComputedStyle(outputs).position === "sticky";
    const top = one(".material-bar").offsetHeight + (pinned ? outputs.offsetHeight : 0);
    const box = root.getBoundingClientRect();
    return scrolls(root) ? { top: box.top + top, bottom: box.bottom } : { top, bottom: innerHeight * 0.55 };
  }

  // `target` is a range, moved only if out of view, or an element, brought to the top. Returns the folds that it opened.
  function reveal(target) {
    const element = target.startContainer?.parentElement ?? target;
    const holds = (fold) => (target === element ? fold.contains(target) : target.intersectsNode(fold));
    const folds = [...root.querySelectorAll("details:not([open])")].filter(holds);
    for (const fold of folds) fold.open = true;
    const bring = (box, { top, bottom }) => {
      const at = target.getBoundingClientRect();
      if (target === element) box.scrollTop += at.top - top;
      else if (at.top < top || at.bottom > bottom) box.scrollTop += at.top - top - Math.max(0, bottom - top - at.height) / 3;
    };
    const table = element.closest(".scroll"), body = element.closest(".stage .part-body");
    if (table) element.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (body) bring(body, body.getBoundingClientRect());
    bring(scroller(), clearBand(element));
    return folds;
  }

  function highlight(name, entries, show) {
    if (!root) return entries.map(() => false);
    requested[name] = entries;
    const located = entries.map(locate), spans = located.filter(Boolean);
    paint(name, spans);
    if (show && spans.length) reveal(rangeOf(spans[0]));
    return located.map(Boolean);
  }

  function setMode(next) {
    if (one(".material-bar").contains(document.activeElement) || next === "pick") document.activeElement.blur();
    mode = next;
    unfolded = [];
    for (const bar of root.querySelectorAll("[data-bar]")) bar.hidden = bar.dataset.bar !== mode;
    root.classList.toggle("picking", mode === "pick");
    paint("found", []);
    paint("pick", []);
  }

  function setMatch(span) {
    match = span;
    paint("match", span ? [span] : []);
  }

  function find() {
    // Half a word matches all over the item, and must not leave it all unfolded.
    for (const fold of unfolded) fold.open = false;
    matches = search(one("input").value, parts(), SPACING, MAX_MATCHES);
    paint("found", matches);
    stepMatch(1);
  }

  function stepMatch(step) {
    const count = matches.length, at = (matches.indexOf(match) + step + count) % count;
    setMatch(matches[at]);
    const none = one("input").value.trim() && "No matches";
    one("[data-bar=find] .hint").textContent = match ? `${at + 1} of ${count}${count < MAX_MATCHES ? "" : "+"}` : none;
    unfolded = match ? reveal(rangeOf(match)) : [];
  }

  function sentences(part) {
    const spans = [], segmenter = new Intl.Segmenter(undefined, { granularity: "sentence" });
    for (const line of part.text.matchAll(new RegExp(`\\S.{0,${MAX_QUOTE - 1}}`, "gu"))) {
      for (const { segment, index } of segmenter.segment(line[0])) {
        const start = line.index + index;
        if (segment.trim()) spans.push({ part, start, end: start + segment.trimEnd().length });
      }
    }
    return spans;
  }

  function quoteOf({ part, start, end }) {
    const text = part.text.slice(start, end).replace(/\n{2,}/g, "\n").replaceAll("\xa0", " ").trim().slice(0, MAX_QUOTE);
    return { text: text.replace(/\p{Cs}$/u, ""), source: part.source };
  }

  // A selection that runs over several sections is cut to the first.
  function selected() {
    const selection = getSelection();
    if (selection.isCollapsed) return;
    const range = selection.getRangeAt(0);
    for (const part of parts()) {
      const inside = part.nodes.filter(({ node }) => range.intersectsNode(node));
      const first = inside[0], last = inside.at(-1);
      if (!first) continue;
      const start = first.start + (first.node === range.startContainer ? range.startOffset : 0);
      const end = last.start + (last.node === range.endContainer ? range.endOffset : last.node.length);
      if (part.text.slice(start, end).trim()) return { part, start, end };
    }
  }

  function sentencesAround({ part, start, end }) {
    const touched = sentences(part).filter((span) => span.end > start && span.start < end);
    return { part, start: touched[0].start, end: touched.at(-1).end };
  }

  function deliver(span, done) {
    tapped = null;
    getSelection().removeAllRanges();
    setMatch(null);
    setMode("tools");
    done(quoteOf(span));
  }

  function pickQuote(done) {
    if (!root) return;
    const span = selected() ?? tapped ?? (match && sentencesAround(match));
    if (span) return deliver(span, done);
    picker = { done, spans: outputsFirst().flatMap(sentences) };
    if (!picker.spans.length) return;
    setMode("pick");
    pick(0);
  }

  function pick(at, extend) {
    const { spans } = picker, anchor = extend ? picker.anchor : at;
    const first = spans[Math.min(at, anchor)], last = spans[Math.max(at, anchor)];
    if (!spans[at] || first.part !== last.part || (extend && last.end - first.start > MAX_QUOTE)) return;
    Object.assign(picker, { at, anchor, span: { ...first, end: last.end } });
    paint("pick", [picker.span]);
    one(".spoken").textContent = quoteOf(spans[at]).text;
    reveal(rangeOf(spans[at]));
  }

  function pickNextPart(step) {
    const owners = (picker.owners ??= picker.spans.map(({ part, start }) =>
      pointAt(part, start)[0].parentElement.closest(".passage, .turn, .call, .part")));
    const distinct = [...new Set(owners)];
    pick(owners.indexOf(distinct.at((distinct.indexOf(owners[picker.at]) + step) % distinct.length)));
  }

  function pickAt({ target, clientX: x, clientY: y, shiftKey }) {
    const under = (box) => x >= box.left && x <= box.right && y >= box.top - 3 && y <= box.bottom + 3;
    const hit = (range) => range.intersectsNode(target) && [...range.getClientRects()].some(under);
    if (shiftKey) getSelection().removeAllRanges();
    pick(picker.spans.findIndex((span) => hit(rangeOf(span))), shiftKey);
  }

  function showWritten(on) {
    written = on;
    texts = tapped = null;
    setMatch(null);
    setMode("tools");
    root.classList.toggle("as-written", on);
    one("[data-do=written]").setAttribute("aria-pressed", on);
    for (const name of LAYERS) highlight(name, requested[name] ?? []);
  }

  // Reads on through a long output first, then through its context.
  function turnPage(step) {
    const canMove = (box) => (step > 0 ? box.scrollHeight - box.clientHeight - box.scrollTop : box.scrollTop) > 1;
    const groups = [[...root.querySelectorAll(".outputs .part-body")], [scroller()]];
    const { top, bottom } = clearBand(one(".context"));
    for (const box of (step > 0 ? groups : groups.reverse()).find((boxes) => boxes.some(canMove)) ?? []) {
      box.scrollTop += step * 0.85 * (box === scroller() ? bottom - top : box.clientHeight);
    }
  }

  const actions = {
    written: () => showWritten(!written),
    find() {
      setMode("find");
      one("input").focus();
      one("input").select();
      find();
    },
    next: () => stepMatch(1),
    previous: () => stepMatch(-1),
    // The match stays marked after find closes, so that a key can quote it.
    close: () => (mode === "tools" ? setMatch(null) : setMode("tools")),
    attach: () => deliver(selected() ?? picker.span, picker.done),
  };

  // Returns "native" for a key that keeps its usual effect, but must not reach the answers.
  function onKey({ key, target, shiftKey, repeat, isComposing }) {
    const back = shiftKey ? -1 : 1, paging = { " ": back, PageDown: 1, PageUp: -1 }[key];
    if (target === one("input")) {
      if (isComposing || (key !== "Enter" && key !== "Escape")) return "native";
      if (key === "Enter") stepMatch(back);
      else actions.close();
    } else if (target.matches("textarea, select, input:not([type=radio], [type=checkbox])")) return false;
    else if (key === "Escape" && (mode !== "tools" || match)) actions.close();
    else if (mode === "pick") {
      const step = { arrowdown: 1, arrowright: 1, j: 1, arrowup: -1, arrowleft: -1, k: -1 }[key.toLowerCase()];
      if (step) pick(picker.at + step, shiftKey);
      else if (key === "Tab") pickNextPart(back);
      else if (key === "Enter") repeat || actions.attach();
      else if (paging) turnPage(paging);
      else return "native";
    } else if (key === "Enter" && mode === "find" && !target.matches("a, button, summary")) stepMatch(back);
    else if (key === "/") actions.find();
    else if (key.toLowerCase() === "a") repeat || actions.written();
    else if (paging && !target.matches(key === " " ? "input, button, summary" : "input")) {
      const box = target.matches(".part-body, .panel-body");
      if (box && target.scrollHeight > target.clientHeight) return "native";
      turnPage(paging);
    } else return false;
    return true;
  }

  addEventListener("keydown", (event) => {
    tapped = null;
    if (!root || event.ctrlKey || event.altKey || event.metaKey || document.querySelector("dialog[open]")) return;
    const taken = onKey(event);
    if (taken) event.stopPropagation();
    if (taken === true) event.preventDefault();
  }, true);

  // A tap on a button clears the selection before the button hears of it.
  addEventListener("pointerdown", ({ target }) => {
    tapped = root && !root.contains(target) ? selected() : null;
    if (root && mode === "tools" && target.closest(".part")) setMatch(null);
  }, true);

  document.addEventListener("input", ({ target }) => root?.contains(target) && find());

  document.addEventListener("click", (event) => {
    if (!root?.contains(event.target)) return;
    const control = event.target.closest("a, button, summary");
    // Left with the focus, a clicked control would take the Enter that is meant to submit.
    if (event.detail) control?.blur();
    if (control?.dataset.do) actions[control.dataset.do]();
    else if (control?.dataset.jump) reveal(one(`[data-source=${control.dataset.jump}]`));
    else if (control?.matches(".cite")) {
      event.preventDefault();
      const passage = one(control.hash);
      one(".cited")?.classList.remove("cited");
      reveal(passage);
      passage.classList.add("cited");
    } else if (mode === "pick" && !control) pickAt(event);
  });

  // A long output takes room from its context, a step at a time, until it fits.
  function fitOutput() {
    const layout = one(".beside"), body = one(".outputs .part-body");
    for (let room = 1; layout && room <= 3 && body.scrollHeight > body.clientHeight; room++) layout.dataset.room = room;
  }

  function start() {
    const current = document.querySelector(".material");
    if (current === root) return;
    root = current;
    requested = {};
    if (!root) return;
    showWritten(written);
    fitOutput();
  }
  document.addEventListener("htmx:afterSwap", start);
  start();
  window.material = { highlight, pickQuote };
})();
