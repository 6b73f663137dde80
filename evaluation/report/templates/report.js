// The address after the # is the page's only state, so that Back, a reload and a copied link all show the same.
// `of` and `within` choose the panels by agent and environment, `at` names where to scroll, and the rest filter episodes.
"use strict";
const PAGE_SIZE = 25;
const UNPACKED_AT_ONCE = 200;
const FIELDS = ["agent", "env", "scenario", "kind", "result", "mark"];
const ANY_FAILURE = "any failure";

const byId = (id) => document.getElementById(id);
const readState = () => new URLSearchParams(location.hash.slice(1));
const form = byId("filters");
const episodes = form ? JSON.parse(byId("episode-data").textContent) : [];
let matches = [];
let listedFor = null; // the filters that `matches` is for, or is being worked out for

function element(name, className, ...children) {
  const made = document.createElement(name);
  made.className = className;
  made.append(...children); // a string is always text
  return made;
}

// Panels

function showPanels(state) {
  const cells = [...document.querySelectorAll("td.score a[data-of]")];
  if (!cells.length) return;
  const isChosen = (cell) => cell.dataset.of === state.get("of") && cell.dataset.within === state.get("within");
  const chosen = cells.find(isChosen) ?? cells[0];
  for (const cell of cells) cell.ariaCurrent = cell === chosen ? "true" : null;
  for (const panel of document.querySelectorAll(".panel")) {
    const { of = chosen.dataset.of, within } = panel.dataset;
    panel.hidden = of !== chosen.dataset.of || within !== chosen.dataset.within;
  }
}

// Transcripts

async function unpack(episode) {
  const bytes = Uint8Array.from(atob(episode.packed), (character) => character.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).text();
}

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#34;": '"', "&#39;": "'" }; // all that Jinja writes

async function makeSearchable(episode) {
  if (episode.text !== undefined) return;
  const shown = (await unpack(episode)).replace(/<[^>]*>/g, "").replace(/&[#\w]+;/g, (entity) => ENTITIES[entity]);
  episode.text = [episode.agent, episode.result, episode.headline, ...episode.marks, shown].join(" ").toLowerCase();
}

async function fill(row, episode) {
  if (!row.open || row.querySelector(".transcript")) return;
  const transcript = row.appendChild(element("div", "transcript"));
  transcript.innerHTML = await unpack(episode); // it was escaped when the page was made
}

function rowOf(episode) {
  const swatch = element("span", `swatch look-${episode.result.replace(/[^a-z]+/g, "-")}`);
  const summary = element(
    "summary",
    "",
    element("span", "result", swatch, episode.result),
    " ",
    element("b", "", episode.agent),
    ` in ${episode.env_name}, ${episode.scenario}: `,
    element("span", "headline", episode.headline),
    ...episode.marks.map((mark) => element("span", "badge", mark)),
  );
  const row = element("details", "episode", summary);
  row.addEventListener("toggle", () => fill(row, episode));
  return row;
}

// The list

function fits(episode, field, value) {
  if (!value) return true;
  if (field === "mark") return episode.marks.includes(value);
  return field === "result" && value === ANY_FAILURE ? episode.failed : episode[field] === value;
}

// An episode's values for one filter, each with its label.
function choicesOf(episode, field) {
  if (field === "mark") return episode.marks.map((mark) => [mark, mark]);
  return [[episode[field], field === "env" ? episode.env_name : episode[field]]];
}

function showFilters(state) {
  for (const field of FIELDS) {
    // No two environments share a scenario, even by one name, so only the chosen environment's are offered.
    const offered = episodes.filter((episode) => field !== "scenario" || fits(episode, "env", state.get("env")));
    const labels = new Map(offered.flatMap((episode) => choicesOf(episode, field)));
    const values = [...labels.keys()].sort();
    if (field === "result") values.unshift(ANY_FAILURE);
    const wanted = state.get(field) ?? "";
    if (wanted && !values.includes(wanted)) values.push(wanted);
    const select = form.elements[field];
    select.replaceChildren(new Option("all", ""), ...values.map((value) => new Option(labels.get(value) ?? value, value)));
    select.value = wanted;
  }
  form.elements.q.value = state.get("q") ?? "";
  form.hidden = false;
}

function showMore() {
  const list = byId("list");
  const shown = list.children.length;
  list.append(...matches.slice(shown, shown + PAGE_SIZE).map(rowOf));
  byId("more").hidden = list.children.length === matches.length;
}

function describeMatches() {
  if (matches.length) {
    const failures = matches.filter((episode) => episode.failed).length;
    const counts = `Found: ${matches.length.toLocaleString("en")}. Failures among them: ${failures.toLocaleString("en")}.`;
    return failures < matches.length ? `${counts} ${byId("found").dataset.caveat}` : counts;
  }
  return "No episode here fits these filters. Change one, or clear them.";
}

async function showEpisodes(state) {
  const filters = JSON.stringify([...FIELDS, "q"].map((field) => state.get(field)));
  showFilters(state);
  if (filters === listedFor) return; // so that open transcripts stay open
  listedFor = filters;
  let found = episodes.filter((episode) => FIELDS.every((field) => fits(episode, field, state.get(field))));
  const words = (state.get("q") ?? "").trim().toLowerCase();
  if (words) {
    byId("found").textContent = "Searching…";
    for (let first = 0; first < found.length; first += UNPACKED_AT_ONCE) {
      await Promise.all(found.slice(first, first + UNPACKED_AT_ONCE).map(makeSearchable));
      await new Promise((resume) => setTimeout(resume)); // so that typing goes on meanwhile
      if (filters !== listedFor) return; // a newer search has begun
    }
    found = found.filter((episode) => episode.text.includes(words));
  }
  matches = found;
  byId("list").replaceChildren();
  byId("found").textContent = describeMatches();
  showMore();
}

function show() {
  const state = readState();
  showPanels(state);
  if (form) showEpisodes(state);
  byId(state.get("at"))?.scrollIntoView();
}

// Each change of a filter is an entry in the history, but for the letters of one search.
function setFilters(values, { isTyping = false } = {}) {
  const state = readState();
  const goesOnTyping = isTyping && state.has("q");
  state.delete("at");
  for (const [field, value] of Object.entries(values)) {
    if (value) state.set(field, value);
    else state.delete(field);
  }
  history[goesOnTyping ? "replaceState" : "pushState"](null, "", `#${state}`);
  show();
}

if (form) {
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target }) => {
    const values = { [target.name]: target.value };
    if (target.name === "env") values.scenario = "";
    setFilters(values, { isTyping: target.name === "q" });
  });
  byId("clear").addEventListener("click", () => setFilters(Object.fromEntries([...FIELDS, "q"].map((field) => [field, ""]))));
  byId("more").addEventListener("click", showMore);
}
document.addEventListener("click", ({ target }) => {
  const jump = target.closest("[data-jump]");
  jump?.closest(".transcript").querySelector(jump.dataset.jump)?.scrollIntoView({ block: "center" });
  if (target.closest("a")?.hash === location.hash && location.hash) show(); // the browser sees no change then
});
addEventListener("hashchange", show);
addEventListener("pageshow", show); // also after Back from another page, when a browser may have refilled the form
{% include "site.js" ignore missing %}
