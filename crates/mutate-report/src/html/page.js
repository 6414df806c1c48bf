
const [report, ...entries] = JSON.parse(document.getElementById("report").textContent);
report.mutants = entries;

// Most urgent first: where marks overlap, the earlier status shows.
const STATUSES = ["survived", "uncovered", "undecided", "ignored", "killed", "timeout", "unviable", "not_built", "pending"];
const MISSED = ["survived", "uncovered"];
const CONTEXT_LINES = 3;
const CHUNK_ROWS = 40;
const ROW_PIXELS = 30;
// Further chunks are drawn when they come near the screen, or when a mutant in them is selected.
const CHUNKS_AT_ONCE = 30;

const state = { statuses: new Set(), shown: [], selected: null, buttons: new Map(), chunks: new Map(), undrawn: new Map() };

const byId = (id) => document.getElementById(id);
const statusName = (status) => status.replace("_", " ");

// Control characters and bidi marks would hide or reorder the code around them.
function visible(text) {
  return text.replace(/(?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (hidden) => `\\u{${hidden.codePointAt(0).toString(16)}}`);
}

// The only way that text gets into the page. Children that are not text or nodes are left out.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) {
    if (typeof child === "string") node.append(visible(child));
    else if (child instanceof Node) node.append(child);
  }
  return node;
}

function button(attributes, onClick, ...children) {
  const node = element("button", { type: "button", ...attributes }, ...children);
  node.addEventListener("click", onClick);
  return node;
}

// Text in which `this` is code.
function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}

// The run as a whole

function gauge() {
  const fill = element("div", { class: "fill" });
  fill.style.width = `${report.score}%`;
  const label = element("span", { class: "faint" }, `threshold ${report.threshold}%`);
  label.style[report.threshold < 50 ? "left" : "right"] = "0";
  const threshold = element("div", { class: "threshold" }, label);
  threshold.style.left = `${report.threshold}%`;
  const meter = { class: "track", role: "meter", "aria-label": "Score", "aria-valuenow": report.score };
  return element("div", { class: "gauge" },
    element("div", { class: "score" }, `${report.score}%`),
    element("div", meter, fill, threshold));
}

function drawSummary() {
  const outcome = element("section", { class: "card outcome", "data-status": report.status },
    element("div", {},
      element("h1", {}, report.outcome),
      element("p", { class: "grounds" }, prose(report.grounds)),
      report.caveats.map((text) => element("p", { class: "caveat" }, text)),
      report.account.map((text) => element("p", { class: "faint" }, text))),
    report.score !== null && gauge());
  const blockers = report.blockers.map(({ title, cause, output }) =>
    element("section", { class: "card blocker" },
      element("h2", {}, title),
      element("p", {}, prose(cause)),
      output ? element("pre", {}, output) : null));
  const lists = report.lists.filter(({ items }) => items.length).map(({ title, open, items }) =>
    element("details", { class: "card", ...(open && { open: "" }) },
      element("summary", {}, prose(title)),
      element("ul", {}, items.map((text) => element("li", {}, prose(text))))));
  byId("summary").append(outcome, ...blockers, ...lists);
}

// Filters. No status chosen means all of them.

function drawFilters() {
  const groups = groupBy(report.mutants, (mutant) => mutant.status);
  const filter = (status, count) => button({ "data-status": status }, () => {
    if (status === "all") state.statuses.clear();
    else if (!state.statuses.delete(status)) state.statuses.add(status);
    applyFilters();
  }, `${statusName(status)} `, element("b", {}, String(count)));
  const present = STATUSES.filter((status) => groups.has(status));
  byId("filters").append(
    filter("all", report.mutants.length),
    ...present.map((status) => filter(status, groups.get(status).length)));
}

function applyFilters() {
  const query = byId("search").value.trim().toLowerCase();
  const { statuses } = state;
  for (const filter of byId("filters").children) {
    const { status } = filter.dataset;
    filter.setAttribute("aria-pressed", status === "all" ? statuses.size === 0 : statuses.has(status));
  }
  state.shown = report.mutants.filter((mutant) =>
    (statuses.size === 0 || statuses.has(mutant.status)) &&
    `${mutant.path}:${mutant.line} ${mutant.function ?? ""} ${mutant.id}`.toLowerCase().includes(query));
  byId("count").textContent = `${state.shown.length} of ${report.mutants.length} shown`;
  drawFiles();
  select(state.shown.includes(state.selected) ? state.selected : state.shown[0]);
}

// The code

function change({ sides: [original, replacement] }) {
  const code = (text) => element("code", {}, text);
  if (!replacement) return [code(original), " removed"];
  if (!original) return [code(replacement), " inserted"];
  return [code(original), " → ", code(replacement)];
}

function mutantButton(mutant) {
  const attributes = { class: "mutant", tabindex: -1, "data-status": mutant.status, "data-id": mutant.id };
  const node = button(attributes, () => choose(mutant), element("b", {}, statusName(mutant.status)), change(mutant));
  state.buttons.set(mutant, node);
  return node;
}

function coloured(text, tokens, start, end) {
  const inside = tokens.flatMap(({ from, to }) => [from, to]).filter((cut) => start < cut && cut < end);
  const cuts = [...new Set([start, ...inside, end])];
  return cuts.slice(1).map((stop, index) => {
    const token = tokens.find(({ from, to }) => from < stop && stop <= to);
    const part = text.slice(cuts[index], stop);
    return token ? element("span", { "data-token": token.kind }, part) : part;
  });
}

// Each marked part of the line notes the ids of the mutants that change it.
function markedLine(text, tokens, mutants) {
  const marks = mutants.map(({ mark: [from, to], status, id }) => ({ from, to: to ?? text.length, status, id }));
  marks.sort((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status));
  const cuts = [...new Set([0, text.length, ...marks.flatMap(({ from, to }) => [from, to])])].sort((a, b) => a - b);
  return cuts.slice(1).flatMap((end, index) => {
    const part = coloured(text, tokens, cuts[index], end);
    const over = marks.filter(({ from, to }) => from < end && end <= to);
    const ids = over.map(({ id }) => id).join(" ");
    return over.length ? element("mark", { "data-status": over[0].status, "data-ids": ids }, part) : part;
  });
}

const indentOf = (text) => text.match(/^[ \t]*/)[0].replaceAll("\t", "    ").length;

function row(file, number, mutants, classes) {
  const text = file.lines[number - 1] ?? "";
  const skip = file.skipped[number];
  const style = `--indent: ${Math.min(indentOf(text), 24)}ch`;
  return element("div", { class: classes, style, ...(skip && { title: `No mutant: ${skip}` }) },
    element("span", { class: "number" }, String(number)),
    element("div", {},
      element("code", { class: "source" }, markedLine(text, file.tokens[number - 1] ?? [], mutants)),
      mutants.length > 0 && element("div", { class: "mutants" }, mutants.map(mutantButton))));
}

// The lines around each mutant shown and, when nothing is filtered out, every changed line.
function lineNumbers(file, mutantLines) {
  const numbers = new Set(mutantLines);
  const unfiltered = state.shown.length === report.mutants.length;
  for (const centre of [...mutantLines, ...(unfiltered && file.changed ? file.changed : [])]) {
    const last = Math.min(centre + CONTEXT_LINES, file.lines.length);
    for (let number = Math.max(1, centre - CONTEXT_LINES); number <= last; number++) numbers.add(number);
  }
  return [...numbers].sort((a, b) => a - b);
}

function fileSection(path, mutants) {
  const file = Object.hasOwn(report.files, path) ? report.files[path] : { lines: [], skipped: {} };
  file.tokens ??= tokensByLine(path, file.lines);
  const byLine = groupBy(mutants, (mutant) => mutant.line);
  const changed = file.changed && new Set(file.changed);
  const numbers = lineNumbers(file, [...byLine.keys()]);
  const drawRow = (number, index) => {
    const scope = !changed || changed.has(number) ? " changed" : "";
    const gap = index > 0 && numbers[index - 1] !== number - 1 ? " after-gap" : "";
    return row(file, number, byLine.get(number) ?? [], `row${scope}${gap}`);
  };
  const chunks = [];
  for (let start = 0; start < numbers.length; start += CHUNK_ROWS) {
    const part = numbers.slice(start, start + CHUNK_ROWS);
    const chunk = element("div", { class: "chunk", style: `--height: ${part.length * ROW_PIXELS}px` });
    state.undrawn.set(chunk, () => part.map((number, index) => drawRow(number, start + index)));
    for (const mutant of part.flatMap((number) => byLine.get(number) ?? [])) state.chunks.set(mutant, chunk);
    chunks.push(chunk);
  }
  const count = element("span", { class: "faint" }, `${mutants.length} shown`);
  return element("section", { class: "card file" }, element("h2", {}, path, count), chunks);
}

function drawChunk(chunk) {
  const rows = state.undrawn.get(chunk);
  if (state.undrawn.delete(chunk)) chunk.append(...rows());
}

const nearScreen = new IntersectionObserver((sightings) => {
  for (const { isIntersecting, target } of sightings) if (isIntersecting) drawChunk(target);
}, { rootMargin: "200% 0px" });

function drawFiles() {
  nearScreen.disconnect();
  for (const drawn of [state.buttons, state.chunks, state.undrawn]) drawn.clear();
  const sections = [...groupBy(state.shown, (mutant) => mutant.path)].map(([path, mutants]) => fileSection(path, mutants));
  [...state.undrawn.keys()].slice(0, CHUNKS_AT_ONCE).forEach(drawChunk);
  for (const chunk of state.undrawn.keys()) nearScreen.observe(chunk);
  byId("files").replaceChildren(element("div", {},
    sections.length ? sections : element("p", { class: "card empty" }, "No mutant matches these filters.")));
}

// The selected mutant

function patchBlock(patch) {
  const kinds = { "-": "removed", "+": "added", "@": "faint" };
  const lines = patch.split(/\r?\n/).slice(2, -1);
  // The panel is narrow, so the indentation that all lines share is left out.
  const indents = lines.map((line) => line.match(/^[-+ ](\s*)\S/)?.[1].length ?? Infinity);
  const shared = indents.reduce((least, indent) => Math.min(least, indent));
  const shown = (line) => line.replace(/^([-+ ])(.*)/s, (_, sign, code) => `${sign} ${code.slice(shared)}`);
  return element("pre", { class: "patch" }, lines.map((line) => element("span", { class: kinds[line[0]] ?? "" }, shown(line))));
}

// Where the clipboard is closed to a page, the command is left selected instead.
async function copy(source, trigger) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    trigger.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(source);
    trigger.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => { trigger.textContent = "Copy"; }, 1500);
}

function command(name, text) {
  const source = element("pre", {}, text);
  const attributes = { id: `copy-${name}`, "aria-label": `Copy the ${name} command` };
  const trigger = button(attributes, () => copy(source, trigger), "Copy");
  return element("div", { class: "command" }, source, trigger);
}

function facts(mutant) {
  const fact = (title, value, draw) => (value ? element("div", {}, element("h3", {}, title), draw(value)) : null);
  const text = (value) => element("p", {}, value);
  const code = (value) => element("code", {}, value);
  const tests = (places) => element("ul", {}, places.map((place) => element("li", {}, code(report.tests[place]))));
  const count = mutant.tests.length;
  const place = `${mutant.path}:${mutant.line}:${mutant.column}`;
  return element("div", { class: "card facts" },
    element("div", { "data-status": mutant.status },
      button({ class: "close" }, () => byId("detail").classList.remove("chosen"), "Close"),
      element("span", { class: "pill" }, statusName(mutant.status)),
      element("span", { class: "faint" }, `\u2002${mutant.operator} · ${mutant.id}`),
      element("h2", {}, change(mutant)),
      element("div", { class: "faint" }, mutant.function ? `${place} in ${mutant.function}` : place)),
    text(mutant.meaning),
    fact("Reason for ignoring it", mutant.reason, text),
    fact("Patch", mutant.patch, patchBlock),
    fact("Best file for a new test", mutant.testFile, code),
    fact("Judge it again", mutant.recheck, (value) => command("recheck", value)),
    fact("Ignore it, with a reason, if it changes no behaviour", mutant.ignore, (value) => command("ignore", value)),
    fact("Killed by", report.tests[mutant.killer], code),
    fact(`Reached by ${count} ${count === 1 ? "test" : "tests"}`, count && mutant.tests, tests),
    fact("Evidence", mutant.evidence, text),
    fact("Output", mutant.output, (value) => element("pre", { class: "output" }, value)));
}

// Only the selected mutant is a tab stop, so that Tab leaves the code in one step.
function select(mutant) {
  const previous = state.buttons.get(state.selected);
  previous?.removeAttribute("aria-current");
  previous?.setAttribute("tabindex", -1);
  state.selected = mutant;
  drawChunk(state.chunks.get(mutant));
  state.buttons.get(mutant)?.setAttribute("aria-current", true);
  state.buttons.get(mutant)?.setAttribute("tabindex", 0);
  for (const mark of document.querySelectorAll("mark.selected")) mark.classList.remove("selected");
  for (const mark of state.buttons.get(mutant)?.closest(".row").querySelectorAll("mark") ?? []) {
    mark.classList.toggle("selected", mark.dataset.ids.includes(mutant.id));
  }
  byId("detail").replaceChildren(mutant ? facts(mutant) : "");
  byId("detail").scrollTop = 0;
}

function choose(mutant) {
  if (!mutant) return;
  select(mutant);
  byId("detail").classList.add("chosen");
  history.replaceState(null, "", `#${mutant.id}`);
  state.buttons.get(mutant).focus({ preventScroll: true });
  state.buttons.get(mutant).scrollIntoView({ block: "nearest" });
}

// Keys

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const step = (by) => () => choose(state.shown[state.shown.indexOf(state.selected) + by]);
  const anywhere = { j: step(1), k: step(-1), c: () => byId("copy-ignore")?.click(), "/": () => byId("search").focus(), Escape: step(0) };
  const onMutant = { ArrowDown: step(1), ArrowUp: step(-1), Enter: () => byId("detail").focus() };
  let keys = anywhere;
  if (event.target === byId("search")) keys = { Enter: step(0) };
  else if (event.target.matches(".mutant")) keys = { ...anywhere, ...onMutant };
  if (!Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
}

function switchTheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

function start() {
  byId("theme").addEventListener("click", switchTheme);
  drawSummary();
  if (report.mutants.length === 0) {
    for (const id of ["toolbar", "keys"]) byId(id).hidden = true;
    return;
  }
  // The page opens on the mutants that need a test, or on the one that its address names.
  const linked = report.mutants.find((mutant) => `#${mutant.id}` === location.hash);
  if (!linked || MISSED.includes(linked.status)) {
    state.statuses = new Set(report.mutants.map((mutant) => mutant.status).filter((status) => MISSED.includes(status)));
  }
  drawFilters();
  applyFilters();
  choose(linked);
  byId("search").addEventListener("input", applyFilters);
  document.addEventListener("keydown", onKey);
}

start();
