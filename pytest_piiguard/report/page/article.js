// One document: its text, and a line for each value or false alarm in it.

const MOST_LINES = 20;
const LONGEST_QUOTE = 80;
const STATES = ["worse", "known", "better", "fine"];

// What there is to say of a document, as { entity, start, end, state, badge, remark, tags }, the worst first.
function linesOf(unit, sample, entities) {
  const marks = new Map(sample.marks.map((mark) => [`${placeOf(mark)} ${mark.entity}`, mark]));
  const lines = [];
  const add = (entity, place, fault, remark) => {
    if (!entities.includes(entity)) return;
    const key = `${placeOf(place)} ${entity}`;
    const badge = fault && unit.items.get(entity).is_compared ? `known ${fault}` : fault;
    lines.push({ ...place, entity, state: fault ? "known" : "fine", badge, remark, ...marks.get(key) });
    marks.delete(key);
  };
  for (const gold of sample.gold) {
    const remark = (gold.masked ? "masked" : `left ${copyAt(sample, gold)?.how ?? "visible"}`) + (MATCH !== "masked" && gold[MATCH] === 0 ? `, not ${MATCH}` : "");
    add(gold.entity, gold, !gold.masked ? "leak" : isMissed(gold) ? "miss" : "", remark);
  }
  for (const one of sample.negatives) {
    add(FALSE_ALARMS, one, one.masked ? "false alarm" : "", `${one.masked ? "masked, but" : "rightly left, and"} is ${one.kind}`);
  }
  for (const one of sample.strays) add(FALSE_ALARMS, one, "false alarm", "masked, but no PII");
  if (entities.length === 1) {
    const [entity] = entities;
    for (const { start, end, label, correct } of sample.predictions) {
      if (correct === 0 && isLabelOf(entity, label)) lines.push({ entity, start, end, state: "fine", remark: "wrongly predicted" });
    }
  }
  for (const mark of marks.values()) if (entities.includes(mark.entity)) lines.push(mark);
  return lines.sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state) || a.start - b.start);
}

function layersOf(sample, entities, chosen) {
  const worse = sample.marks.filter((mark) => mark.state === "worse" && entities.includes(mark.entity));
  const isNew = new Set(worse.map((mark) => `${placeOf(mark)} ${mark.entity}`));
  const layers = [];
  const add = ({ start, end }, style, title, isValue) => layers.push({ start, end, style, title, isValue });
  for (const gold of sample.gold) {
    add(gold, "gold", gold.entity, true);
    const kind = isNew.has(`${placeOf(gold)} ${gold.entity}`) ? " new" : entities.includes(gold.entity) ? "" : " other";
    for (const [start, end] of gold.visible) add({ start, end }, `visible${kind}`, "left visible");
  }
  for (const one of sample.negatives) add(one, "negative", `hard negative ${one.kind}`, true);
  for (const one of sample.predictions) add(one, "predicted", `predicted ${predictionName(one)}`);
  for (const mark of worse) if (mark.entity === FALSE_ALARMS) add(mark, "new", mark.badge);
  if (chosen) add(chosen, "chosen", "what was looked for");
  return layers;
}

function tagList(unit, numbers = []) {
  const shown = numbers.filter((at) => !unit.tags[at].startsWith("split="));
  return shown.map((at) => [" ", Object.assign(element("span", "tag", unit.tags[at]), { title: unit.meanings[at] })]).flat();
}

function lineItem(unit, sample, characters, line) {
  const { entity, start, end } = line;
  const address = { item: `${unit.id}::${entity}`, doc: sample.id, at: placeOf(line) };
  const parts = line.badge ? [element("b", `badge ${line.state}`, line.badge), " "] : [];
  const quote = characters.slice(start, Math.min(end, start + LONGEST_QUOTE)).join("");
  if (quote) parts.push(markedQuote(quote), " ");
  parts.push(entity === FALSE_ALARMS ? line.remark : `${entity}: ${line.remark}`);
  if (quote) {
    const over = sample.predictions.filter((one) => one.start < end && start < one.end).slice(0, MOST_LINES);
    parts.push(over.length ? `; predicted ${over.map(predictionName).join(", ")}` : "; no prediction");
  }
  const reply = cameOut(sample, characters, line);
  if (reply !== null) parts.push("; came out as ", reply ? markedQuote(reply) : "nothing");
  return element("li", "", parts, " · ", link(address, "link"), line.tags?.length ? " ·" : "", tagList(unit, line.tags));
}

// The longest copy that shows some of a stretch.
function copyAt(sample, { start, end }) {
  const copies = sample.copies.filter((one) => one.start < end && start < one.end);
  return copies.sort((a, b) => b.end - b.start - (a.end - a.start))[0];
}

// What a guard made of a stretch, or the other string that gives it away. It is null if nothing there changed.
function cameOut(sample, characters, { start, end }) {
  const copy = copyAt(sample, { start, end });
  if (copy?.text) return copy.text;
  const edits = sample.edits.filter((one) => one.start < end && start < one.end).slice(0, MOST_LINES);
  if (!edits.length) return null;
  let reply = "";
  for (const edit of edits) {
    reply += characters.slice(start, edit.start).join("") + edit.text;
    start = Math.max(start, edit.end);
  }
  return [...(reply + characters.slice(start, Math.min(end, start + LONGEST_QUOTE)).join(""))].slice(0, 2 * LONGEST_QUOTE).join("");
}

function markedQuote(quote) {
  const characters = [...quote], isRtl = RIGHT_TO_LEFT.test(quote);
  const nodes = piece({ characters, layers: [], isRtl }, 0, characters.length);
  return Object.assign(element(isRtl ? "bdi" : "bdo", "quote", nodes), { dir: isRtl ? "rtl" : "ltr" });
}

// Where some words first stand in a text, whatever their case.
function placeOfWords(text, words) {
  const found = text.match(new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "iu"));
  if (!found) return null;
  const start = [...text.slice(0, found.index)].length;
  return { start, end: start + [...found[0]].length };
}

// `entities` are the items to speak of, and `item` is what the document's link opens it in.
// `at` is the place of a value to point out, and `sought` are words to point out.
function article(entry, most = MOST_LINES) {
  const { unit, sample, entities, item, at, sought } = entry;
  const lines = linesOf(unit, sample, entities);
  const chosen = lines.find((line) => placeOf(line) === at && item === `${unit.id}::${line.entity}`);
  const shown = (chosen ? [chosen, ...lines.filter((line) => line !== chosen)] : lines).slice(0, most);
  const characters = [...(sample.text ?? "")];
  const name = link({ item, doc: sample.id }, element("bdi", "", `${sample.origin} ${sample.id}`.trim()));
  const node = element("article", "", element("h3", "", name, ` in ${unit.id}`, tagList(unit, sample.tags)));
  if (sample.text !== null) {
    const pointed = sought ? placeOfWords(sample.text, sought) : chosen;
    const places = [...shown, pointed ?? shown[0] ?? { start: 0, end: 0 }];
    const text = markedText(characters, layersOf(sample, entities, pointed), places, isRightToLeft(sample.text));
    node.append(Object.assign(text, { lang: unit.language }));
  }
  const list = element("ul", "", shown.map((line) => lineItem(unit, sample, characters, line)));
  if (chosen) list.firstChild.className = "chosen";
  node.append(list);
  if (lines.length > most) {
    const longer = () => node.replaceWith(article(entry, most + 5 * MOST_LINES));
    node.append(button(`Show more of the other ${lines.length - most} values`, longer));
  }
  node.tabIndex = -1;
  return node;
}
