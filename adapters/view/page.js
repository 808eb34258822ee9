"use strict";
// The filter, the addresses of items, and the boxes that a served page keeps current.
// The address holds all state: #q=FILTER&at=ITEM.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const state = () => new URLSearchParams(location.hash.slice(1));
const unaccented = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("ı", "i");
const plain = (text) => text.replace(/[^\0-~]+/g, unaccented).toLowerCase();
const entities = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#34;": '"', "&#39;": "'", "&#43;": "+" };
// The filter passes over links, line numbers, and the lines of a log that belong to a neighbour.
const aside = /<div class="(?:links)?">.*?<\/div>|<a [^>]*>line \d+<\/a>|<i>.*?<\/i>|<details><summary>.*?<\/summary>|<[^>]*>/g;
const textOf = (html) => html.replace(aside, "").replace(/&[#\w]+;/g, (entity) => entities[entity] ?? " ");
const texts = new WeakMap(), rests = new WeakMap();

// A Rest is the items of a list that the page holds as text. Only a few of them are ever laid out.
class Rest {
  constructor(holder) {
    this.holder = holder;
    this.items = holder.textContent.split(/(?=<(?:tr|details) class="item")/);
    this.inTable = holder.parentNode.tagName === "TBODY";
    this.step = this.inTable ? 50 : 10;
    this.nodes = [];
  }
  index() {
    return (this.texts ??= plain(textOf(this.items.join("\0"))).split("\0"));
  }
  filter(words) {
    const matches = (_, at) => words.every((word) => this.texts[at].includes(word));
    this.left = words.length && this.index() ? this.items.filter(matches) : [...this.items];
    const found = this.left.length;
    for (const node of this.nodes.splice(0)) node.remove();
    this.show(words.length ? this.step : 0);
    return found;
  }
  show(count, from = 0) {
    this.more?.remove();
    const made = document.createElement("template");
    const shown = this.left.splice(from, count).join("");
    const button = `<button class="more">Show more of the other ${this.left.length}</button>`;
    made.innerHTML = shown + (this.inTable ? `<tr><td colspan="99">${button}</td></tr>` : button);
    this.more = made.content.lastChild;
    this.more.onclick = () => this.show(10 * this.step)?.querySelector("a, summary")?.focus();
    if (!this.left.length) this.more.remove();
    const nodes = [...made.content.children];
    for (const node of nodes) {
      node.classList.add("laid");
      addAnchor(node);
    }
    this.nodes.push(...nodes);
    this.holder.before(made.content);
    return nodes[0];
  }
  reveal(id) {
    const at = this.left.findIndex((item) => item.includes(` id="${id}"`));
    if (at >= 0) this.show(1, at);
  }
}

function allRests() {
  // While the page loads, the last one may be only half there.
  const whole = all("script.rest").filter((holder) => holder.nextSibling);
  return whole.map((holder) => rests.get(holder) ?? rests.set(holder, new Rest(holder)).get(holder));
}

function addAnchor(item) {
  const anchor = Object.assign(document.createElement("a"), { className: "anchor", href: `#at=${item.id}` });
  anchor.ariaLabel = "The address of this item";
  if (item.id) item.querySelector("summary, :scope > td:last-child").append(anchor);
}

function wordsOf(node) {
  if (document.readyState === "loading") return plain(textOf(node.innerHTML)); // it may be only half there
  return texts.get(node) ?? texts.set(node, plain(textOf(node.innerHTML))).get(node);
}

function filter() {
  const words = plain(document.getElementById("filter").value).split(/\s+/).filter(Boolean);
  let found = 0, total = 0;
  for (const node of all(".item:not(.laid), main > * .row:not(.item .row), main > .log section > div")) {
    node.hidden = !words.every((word) => wordsOf(node).includes(word));
    if (node.matches(".row")) continue;
    total++;
    if (!node.hidden) found++;
  }
  for (const rest of allRests()) {
    found += rest.filter(words);
    total += rest.items.length;
  }
  hideEmptySections(words.length > 0);
  document.body.classList.toggle("filtered", words.length > 0);
  document.getElementById("matches").value = words.length && total ? `${found} of ${total}` : "";
}

function hideEmptySections(filtered) {
  const has = (node, selector) => node.matches(selector) || node.querySelector(selector) !== null;
  const shown = ":is(.item, .row):not([hidden])";
  let section = [];
  for (const node of all("main > *").reverse()) {
    if (!node.matches(".item") && has(node, ".item, .row") && !node.dataset.from) node.hidden = filtered && !has(node, shown);
    if (!node.matches("h2")) {
      section.push(node);
      continue;
    }
    node.hidden = filtered && section.some((one) => one.hidden) && !section.some((one) => has(one, shown));
    section = [];
  }
}

function openAddress() {
  const id = state().get("at");
  document.getElementById("filter").value = state().get("q") ?? "";
  filter();
  if (id && !document.getElementById(id)) for (const rest of allRests()) rest.reveal(id);
  for (const node of all(".item.chosen")) node.classList.remove("chosen");
  const item = id && document.getElementById(id);
  if (!item) return;
  item.classList.add("chosen");
  item.open = true;
  item.scrollIntoView();
  item.querySelector("summary, a").focus({ preventScroll: true });
}

// What a reader has selected or is about to follow stays until they let go of it.
async function refresh(box) {
  try {
    const answer = await fetch(box.dataset.from);
    if (answer.redirected && new URL(box.dataset.from, location).href === location.href.split("#")[0]) {
      return location.replace(answer.url);
    }
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const now = all("[data-from]", page).find((other) => other.dataset.from === box.dataset.from);
    if (now?.dataset.edition && now.dataset.edition !== box.dataset.edition) return location.reload();
    const selection = getSelection();
    if (now && now.innerHTML !== box.last && (selection.isCollapsed || !box.contains(selection.anchorNode))) {
      box.last = now.innerHTML;
      replaceContent(box, now);
    }
    box.classList.toggle("lost", !now);
  } catch {
    box.classList.add("lost");
  }
  setTimeout(refresh, 500, box);
}

function replaceContent(box, now) {
  const focused = all("a, summary", box).indexOf(document.activeElement);
  for (const fold of all("details[id]", now)) fold.open = document.getElementById(fold.id)?.open ?? fold.open;
  const scrolled = new Map(all("details[id] > pre", box).map((text) => [text.parentNode.id, text.scrollTop]));
  box.replaceChildren(...now.childNodes);
  for (const text of all("details[id] > pre", box)) text.scrollTop = scrolled.get(text.parentNode.id) ?? 0;
  all(".item", box).forEach(addAnchor);
  filter();
  all("a, summary", box)[focused]?.focus({ preventScroll: true });
}

addEventListener("input", ({ target }) => {
  if (target.id !== "filter") return;
  history.replaceState(null, "", "#" + new URLSearchParams(target.value ? { q: target.value } : {}));
  filter();
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  document.getElementById("filter").focus();
});

addEventListener("click", ({ target }) => {
  if (!target.matches(".copy")) return;
  getSelection().selectAllChildren(target.previousSibling);
  navigator.clipboard?.writeText(target.previousSibling.textContent).then(() => target.classList.add("done"));
});

addEventListener("hashchange", openAddress);

addEventListener("DOMContentLoaded", () => {
  all(".item:not(.laid)").forEach(addAnchor);
  for (const calendar of all(".calendar")) calendar.scrollLeft = calendar.scrollWidth;
  for (const lines of all(".log section")) {
    const chosen = lines.checkVisibility() && lines.querySelector(".chosen");
    if (chosen) lines.scrollTop = chosen.offsetTop - lines.clientHeight / 4;
  }
  openAddress();
  all("[data-from]").forEach((box) => setTimeout(refresh, 500, box));
  setTimeout(() => allRests().forEach((rest) => rest.index()), 50);
});
