// Replaces the article, and keeps how the reader has arranged it: folds, sorted and scrolled tables,
// hidden series, replays, the focus, and the place on the screen.

const FOCUSABLE = "a, button, canvas, input, select, summary, [tabindex]";
/** Whether each fold was open as it came. Only one that differs is the reader's doing. */
const asServed = new WeakMap();

const within = (root, selector) => [...root.querySelectorAll(selector)];
/** Counts and line numbers change with an edit, while the thing stays the same. */
const wording = (node) => node?.textContent.replace(/[\d,.]+|s\b/g, "") ?? "";

/** Pairs old elements with new ones that have the same first key, then those left by the next. */
function counterparts(before, after, ...keys) {
  const [pairs, left] = [new Map(), new Set(after)];
  for (const key of keys) {
    const waiting = Map.groupBy(left, key);
    for (const old of before.filter((each) => !pairs.has(each))) {
      const next = waiting.get(key(old))?.shift();
      if (left.delete(next)) pairs.set(old, next);
    }
  }
  return before.filter((old) => pairs.has(old)).map((old) => [old, pairs.get(old)]);
}

/** The article's blocks: a cell is known by its source, or once edited by its kind and its order. */
function pairBlocks(main, fresh) {
  const [before, after] = [main, fresh].map((root) => within(root, "article > *"));
  const source = (block) => block.querySelector("details.source");
  const text = (block) => (source(block)?.querySelector("pre") ?? block).textContent;
  const kind = (block) => block.tagName + block.className + wording(source(block)?.querySelector("summary"));
  return counterparts(before, after, text, kind);
}

/** The elements of two blocks, or the blocks themselves, that match a selector. */
function pairsIn(blocks, selector, ...keys) {
  const matching = (block) => [block, ...within(block, selector)].filter((each) => each.matches(selector));
  return counterparts(...blocks.map(matching), ...(keys.length ? keys : [(each) => each.tagName]));
}

function keepFolds(blocks) {
  const title = (fold) => fold.className + wording(fold.querySelector("summary"));
  for (const [old, next] of pairsIn(blocks, "details", title, (fold) => fold.className)) {
    if (old.open === asServed.get(old)) continue;
    next.open = old.open;
    asServed.set(next, !old.open);
  }
}

function keepSorting(blocks) {
  for (const [old, next] of pairsIn(blocks, ".sortable thead th", (header) => header.textContent)) {
    const clicks = { ascending: 1, descending: 2 }[old.ariaSort] ?? 0;
    for (let click = 0; click < clicks && next.ariaSort !== old.ariaSort; click++) next.click();
  }
}

function keepHiddenSeries(blocks) {
  const isHidden = (plot, entry) => plot.hiddenKeys.has(Number(entry.dataset.key));
  for (const plots of pairsIn(blocks, "stiction-plot")) {
    for (const [old, next] of pairsIn(plots, "[data-key]:has(text)", (entry) => entry.textContent)) {
      const isLost = isHidden(plots[0], old) && !isHidden(plots[1], next);
      if (isLost) next.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    }
  }
}

function noteFolds(main) {
  for (const fold of within(main, "details")) asServed.set(fold, fold.open);
}

export function updateArticle(fresh) {
  const main = document.querySelector("main");
  const all = pairBlocks(main, fresh);
  // These can be read only while the old article is in the page.
  const focused = document.activeElement;
  const scrolled = all.flatMap((blocks) => pairsIn(blocks, "div, pre", (box) => box.tagName + box.className))
    .map(([old, next]) => [next, old.scrollLeft, old.scrollTop])
    .filter(([, left, top]) => left || top);
  const [watched, successor] = all.find(([old]) => old.getBoundingClientRect().bottom > 0) ?? [];
  const [place, top] = [scrollY, watched?.getBoundingClientRect().top];

  noteFolds(fresh);
  main.replaceWith(fresh);
  for (const blocks of all) {
    for (const keep of [keepFolds, keepSorting, keepHiddenSeries]) keep(blocks);
    for (const [old, next] of pairsIn(blocks, "stiction-replay")) {
      next.resumeFrom(old);
      dispatchEvent(new CustomEvent("replaychange", { detail: { old, next } }));
    }
  }
  dispatchEvent(new Event("pagechange"));
  for (const [box, left, down] of scrolled) box.scrollTo(left, down);
  const around = all.find(([old]) => old.contains(focused));
  const [, heir] = (around && pairsIn(around, FOCUSABLE).find(([old]) => old === focused)) ?? [];
  heir?.focus({ preventScroll: true });
  // What the reader is looking at stays where it is, whatever comes or goes above it.
  const shift = place > 0 && successor ? successor.getBoundingClientRect().top - top : place - scrollY;
  scrollBy({ top: shift, behavior: "instant" });
}

noteFolds(document.querySelector("main"));
