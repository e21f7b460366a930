// Opens a cell's documents. Their text reaches the page only through text nodes.
const PAGE = 30;
const CONTEXT = 300;
const MATCH_COLUMN = { masked: 4, found: 5, typed: 6, exact: 7 };
// Persian and Hindi are spelt with joiners. After a Latin letter or a digit, one only hides.
const HIDDEN = /((?![\n\t\u200c\u200d])[\p{C}\p{Zl}\p{Zp}]|(?<=[\0-\x7f\p{Nd}])[\u200c\u200d])/u;
const RIGHT_TO_LEFT = /(?=\p{L})[\p{Script=Arabic}\p{Script=Hebrew}]/u;

const dialog = document.querySelector("dialog");
const match = JSON.parse(dialog.dataset.match);
const groups = new Map(Object.entries(JSON.parse(dialog.dataset.groups)));
const [filter, more, list] = ["filter", "more", "documents"].map((id) => document.getElementById(id));
const loaded = new Map();
let cell, views, waiting;

function element(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  for (const child of children.flat()) node.append(...(typeof child === "string" ? spelledOut(child) : [child]));
  return node;
}

// Control and invisible characters can neither act nor hide.
function spelledOut(text) {
  return text.split(HIDDEN).map((part, at) => {
    if (at % 2 === 0) return part;
    return element("bdi", "escape", `U+${part.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`);
  });
}

async function load({ corpus, language }) {
  const source = [...document.querySelectorAll("script[data-corpus]")].find(
    ({ dataset }) => dataset.corpus === corpus && dataset.language === language,
  );
  if (!source) return { samples: [], tags: [], changes: {}, slices: {} };
  if (!loaded.has(source)) {
    const bytes = Uint8Array.from(atob(source.textContent), (one) => one.charCodeAt(0));
    const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
    const data = await new Response(stream).json();
    const columns = Object.entries(data.columns);
    data.samples = data.columns.id.map((_, at) => Object.fromEntries(columns.map(([name, all]) => [name, all[at]])));
    loaded.set(source, data);
  }
  return loaded.get(source);
}

async function open(button) {
  const [corpus, language, entity] = ["corpus", "language", "entity"].map((key) => JSON.parse(button.dataset[key]));
  const data = await load(button.dataset);
  const changed = (kind) => new Set((data.changes[entity]?.[kind] ?? []).map(([id]) => id));
  const worse = changed("worse"), better = changed("better");
  const alarms = entity === "false_alarms";
  const ownGold = (sample) => sample.gold.filter((gold) => gold[2] === entity);
  const ownLabel = (label) => label === entity || label === groups.get(entity);
  const isFaulty = alarms
    ? (sample) => sample.strays.length || sample.negatives.some((negative) => negative[4])
    : (sample) => ownGold(sample).some((gold) => !gold[4] || !gold[MATCH_COLUMN[match]]);
  const isWrong = (sample) => sample.predictions.some((one) => ownLabel(one[2]) && one[4] === 0);
  const isOwn = (sample) => (alarms ? sample.negatives : ownGold(sample)).length;
  const rank = (sample) => (worse.has(sample.id) ? 0 : isFaulty(sample) ? 1 : 2);
  const chosen = (test) => data.samples.filter(test).sort((a, b) => rank(a) - rank(b));
  cell = { language, entity, data, worse, better, alarms, ownGold, ownLabel };
  views = [
    ["worse than the baseline", chosen((sample) => worse.has(sample.id))],
    [alarms ? "with false alarms" : match === "masked" ? "with leaks" : `with leaks, or not ${match}`, chosen(isFaulty)],
    ["with wrong predictions", chosen(isWrong)],
    ["better than the baseline", chosen((sample) => better.has(sample.id))],
    ["all", chosen((sample) => isOwn(sample) || isFaulty(sample))],
  ];
  const mode = button.matches(".tile") && document.querySelector("[name=mode]:checked").id;
  const first = ({ precision: [2, 0, 1], change: [0, 3, 1] }[mode] ?? [0, 1]).find((at) => views[at][1].length);
  const slices = (data.slices[entity] ?? []).sort((a, b) => a[1] / a[2] - b[1] / b[2] || b[2] - a[2]);
  const hasTag = (tag) => (sample) => ownGold(sample).some((gold) => [...sample.tags, ...gold[3]].includes(tag));
  showSlices(slices, (tag) => {
    views[5] = [data.tags[tag].join("="), chosen(hasTag(tag))];
    showViews(5);
    filter.focus();
  });
  const tile = [...document.querySelectorAll(".tile")].find((one) =>
    ["corpus", "language", "entity"].every((key) => one.dataset[key] === button.dataset[key]),
  );
  document.getElementById("cell-title").replaceChildren(...spelledOut(`${corpus}::${language}::${entity}`));
  const details = [...tile.children].map((face) => face.title.split("; ")[0]);
  document.getElementById("cell-figures").textContent = [...new Set(details)].join("; ");
  dialog.showModal();
  showViews(first ?? 4);
  dialog.scrollTop = 0;
}

// Never rounds to 0 or to 1 what is neither, and a small rate keeps two digits.
function figure(value) {
  if (value > 0 && value < 0.001) return value.toFixed(1 - Math.floor(Math.log10(value)));
  return (value === 1 ? value : Math.min(value, 0.999)).toFixed(3);
}

function wilson(hits, total) {
  const z = 1.959963984540054, middle = (hits + z ** 2 / 2) / (total + z ** 2);
  const spread = (z * Math.sqrt((hits * (total - hits)) / total + z ** 2 / 4)) / (total + z ** 2);
  return [hits ? middle - spread : 0, hits < total ? middle + spread : 1].map(figure).join("–");
}

function showSlices(slices, choose) {
  const box = document.getElementById("cell-tags");
  box.hidden = !slices.length;
  box.querySelector("table").replaceChildren(
    ...slices.map(([tag, hits, total]) => {
      const button = element("button", "link", cell.data.tags[tag].join("="));
      button.onclick = () => choose(tag);
      const figures = [figure(hits / total), `${hits}/${total}`, `95% ${wilson(hits, total)}`];
      return element("tr", "", element("td", "", button), figures.map((text) => element("td", "number", text)));
    }),
  );
}

function showViews(selected) {
  const options = views.map(([name, samples], at) => new Option(`${name} (${samples.length})`, at, false, at === selected));
  filter.replaceChildren(...options.filter((option, at) => views[at][1].length || at === selected));
  showView();
}

function showView() {
  waiting = [...views[filter.value][1]];
  list.replaceChildren();
  showMore();
}

function showMore() {
  const articles = waiting.splice(0, PAGE).map(article);
  list.append(...articles);
  if (document.activeElement === more) articles[0].focus();
  more.hidden = !waiting.length;
  const shown = list.children.length;
  document.getElementById("cell-count").textContent = shown
    ? `${shown} of ${shown + waiting.length} documents`
    : "This report holds no documents for this cell.";
}

function article(sample) {
  const { data, alarms } = cell;
  const characters = [...sample.text]; // offsets count code points
  const quoted = ([start, end]) => element("bdi", "", characters.slice(start, Math.min(end, start + 80)).join(""));
  const tags = (numbers) =>
    element("span", "quiet", numbers.map((at) => data.tags[at]).filter(([name]) => name !== "split").map((tag) => ` ${tag.join("=")}`).join(""));
  const named = ([, , label, score]) => (score === null ? label : `${label} ${score}`);
  const over = ([start, end]) => {
    const found = sample.predictions.filter(([low, high]) => low < end && start < high);
    return found.length ? `; predicted ${found.map(named).join(", ")}` : "; no prediction";
  };
  const verdict = (gold) => {
    const parts = gold[4] ? ["masked"] : ["left visible"];
    return [...parts, ...(match !== "masked" && !gold[MATCH_COLUMN[match]] ? [`not ${match}`] : [])].join(", ");
  };
  const lines = alarms
    ? [
        ...sample.negatives.map((one) => [one, ` ${one[2]}: ${one[4] ? "masked" : "rightly left"}${over(one)}`, tags(one[3])]),
        ...sample.strays.map((one) => [one, ` is no PII${over(one)}`]),
      ]
    : [
        ...cell.ownGold(sample).map((one) => [one, ` ${one[2]}: ${verdict(one)}${over(one)}`, tags(one[3])]),
        ...sample.predictions.filter((one) => cell.ownLabel(one[2]) && one[4] === 0).map((one) => [one, ` wrongly predicted ${named(one)}`]),
      ];
  const text = element("p", "text", marked(sample, characters, lines.map(([place]) => place), named));
  text.dir = isRightToLeft(sample.text) ? "rtl" : "ltr";
  text.lang = cell.language;
  const change = cell.worse.has(sample.id) ? "▼ worse " : cell.better.has(sample.id) ? "▲ better " : "";
  const title = element("h3", "", element("b", "", change), element("bdi", "", `${sample.origin} ${sample.id}`.trim()), tags(sample.tags));
  const items = lines.map(([place, ...rest]) => element("li", "", quoted(place), rest));
  const node = element("article", "", title, text, element("ul", "", items));
  node.tabIndex = -1;
  return node;
}

// By words. Not dir="auto": a Persian message may start with a Latin address or key.
function isRightToLeft(text) {
  const words = text.split(/\s/).filter((word) => /\p{L}/u.test(word));
  return 4 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length > words.length;
}

// The text, cut wherever a mark starts or ends. Long stretches far from the places of interest fold away.
function marked(sample, characters, places, named) {
  const layers = [
    ...sample.gold.map((one) => [one, "gold", one[2]]),
    ...sample.gold.flatMap((one) => one[8].map((range) => [range, one[2] === cell.entity ? "visible" : "visible other", "left visible"])),
    ...sample.negatives.map((one) => [one, "negative", `hard negative ${one[2]}`]),
    ...sample.predictions.map((one) => [one, "predicted", `predicted ${named(one)}`]),
  ];
  // In right-to-left text, the groups of "+98 912 345" would otherwise swap places.
  const values = isRightToLeft(sample.text) ? [...sample.gold, ...sample.negatives] : [];
  const leftToRight = values.filter(([start, end]) => !RIGHT_TO_LEFT.test(characters.slice(start, end).join("")));
  const piece = (from, to) => {
    const near = layers.filter(([[start, end]]) => start < to && from < end);
    const edges = near.flatMap(([[start, end]]) => [start, end]).filter((at) => from < at && at < to);
    const cuts = [...new Set([from, to, ...edges])].sort((a, b) => a - b);
    const isolated = new Map();
    return cuts.slice(1).flatMap((high, at) => {
      const here = near.filter(([[start, end]]) => start < high && cuts[at] < end);
      const node = element(here.length ? "mark" : "span", [...new Set(here.map((one) => one[1]))].join(" "), characters.slice(cuts[at], high).join(""));
      if (here.length) node.title = here.map((one) => one[2]).join("; ");
      const value = leftToRight.find(([start, end]) => start <= cuts[at] && high <= end);
      if (!value) return [node];
      const isFirst = !isolated.has(value);
      if (isFirst) isolated.set(value, Object.assign(element("bdo"), { dir: "ltr" }));
      isolated.get(value).append(node);
      return isFirst ? [isolated.get(value)] : [];
    });
  };
  const gap = (from, to) => {
    if (to - from < CONTEXT) return from < to ? piece(from, to) : [];
    const button = element("button", "link", `[${to - from} more characters]`);
    button.dir = "ltr";
    button.onclick = () => button.replaceWith(element("span", "", piece(from, to)));
    return [button];
  };
  const nodes = [];
  let done = 0;
  for (const [start, end] of [...places].sort((a, b) => a[0] - b[0])) {
    const from = Math.max(start - CONTEXT, done), to = Math.min(end + CONTEXT, characters.length);
    if (to > done) nodes.push(...gap(done, from), ...piece(from, to));
    done = Math.max(done, to);
  }
  return [...nodes, ...gap(done, characters.length)];
}

// A map is one stop for the Tab key; the arrow keys move inside it.
function move(event) {
  const [down, right] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
  const tile = event.target.closest(".tile");
  if (down === undefined || !tile) return;
  event.preventDefault();
  const row = tile.closest("tr");
  const line = down
    ? [...event.currentTarget.rows].map((one) => (one === row ? tile : one.cells[tile.parentNode.cellIndex]?.querySelector(".tile")))
    : [...row.querySelectorAll(".tile")];
  const tiles = line.filter(Boolean);
  tiles[tiles.indexOf(tile) + down + right]?.focus();
}

for (const map of document.querySelectorAll(".map")) {
  const rest = (on) => map.querySelectorAll(".tile").forEach((tile) => (tile.tabIndex = tile === on ? 0 : -1));
  rest(map.querySelector(".tile.red") ?? map.querySelector(".tile"));
  map.addEventListener("focusin", (event) => rest(event.target));
  map.addEventListener("keydown", move);
}
document.querySelectorAll("button[data-entity]").forEach((button) => (button.onclick = () => open(button)));
filter.onchange = showView;
more.onclick = showMore;
