// What an address opens: { title, facts, tables, rates, choices, chosen, nothing }.
// A choice is a list of documents, { key, name, entries }, and an entry is what `article` takes.

const MOST_ITEMS_FOUND = 40;

function viewOf(address) {
  if (address.item) return itemView(address);
  if (address.group) return groupView(address);
  return address.q ? searchView(address) : null;
}

const loadAll = (language) => Promise.all(units.filter((unit) => !language || unit.language === language).map(load));

function singleList(title, facts, entries, nothing) {
  return { title, facts, choices: [{ key: "all", name: "all", entries }], chosen: "all", nothing };
}

async function itemView(address) {
  const { item: id } = address;
  const unit = units.find((one) => id === one.id || one.entities.some((entity) => id === `${one.id}::${entity}`));
  if (!unit) return singleList(id, [], [], "This report has no such item.");
  await load(unit);
  const entity = id.slice(`${unit.id}::`.length);
  const item = unit.items.get(entity);
  const facts = item ? [["Status", element("b", item.status === "passed" ? "" : "bad", item.status)], ...item.facts] : [];
  if (address.doc) {
    const sample = unit.byId.get(address.doc);
    const entries = sample ? [{ unit, sample, entities: unit.entities, item: id, at: address.at }] : [];
    return singleList(address.doc, [["In", link({ item: id }, id)], ...facts], entries, "This page does not hold that document.");
  }
  if (!item) facts.push(["Items", itemLinks(unit.entities.map((one) => `${unit.id}::${one}`))]);
  const choices = choicesOf(unit, item ? [entity] : unit.entities, address);
  const usual = { precision: ["wrong", "worse", "faulty"], change: ["worse", "better", "faulty"] }[byId("maps")?.dataset.mode] ?? ["worse", "faulty", "better"];
  const wanted = [address.tag && "tag", address.show, ...usual, "all"];
  const chosen = wanted.find((key) => choices.some((choice) => choice.key === key));
  const rates = (unit.rates.get(entity) ?? []).map(([tag, hits, total]) => ({ tag: unit.tags[tag], meaning: unit.meanings[tag], hits, total }));
  return { title: id, facts, tables: item?.tables, rates, choices, chosen, nothing: "This report holds no documents for it." };
}

function itemLinks(ids) {
  return ids.map((id) => [link({ item: id }, id), " "]).flat();
}

function choicesOf(unit, entities, address) {
  const hasAlarms = entities.includes(FALSE_ALARMS);
  const gold = (sample) => sample.gold.filter((one) => entities.includes(one.entity));
  const negatives = (sample) => (hasAlarms ? sample.negatives : []);
  const marks = (sample, state) => sample.marks.filter((mark) => mark.state === state && entities.includes(mark.entity));
  const isWorse = (sample) => marks(sample, "worse").length > 0;
  const isBetter = (sample) => marks(sample, "better").length > 0;
  const hasAlarm = (sample) => hasAlarms && (sample.strays.length > 0 || sample.negatives.some((one) => one.masked));
  const isFaulty = (sample) => isWorse(sample) || marks(sample, "known").length > 0 || gold(sample).some(isMissed) || hasAlarm(sample);
  const isWrong = (sample) => sample.predictions.some((one) => one.correct === 0 && entities.some((entity) => isLabelOf(entity, one.label)));
  const isOwn = (sample) => entities.length > 1 || gold(sample).length > 0 || negatives(sample).length > 0;
  const tag = unit.tags.indexOf(address.tag);
  const hasTag = (sample) => gold(sample).some((one) => one.tags.includes(tag) || sample.tags.includes(tag));
  const ranked = [
    ...unit.samples.filter(isWorse),
    ...unit.samples.filter((sample) => !isWorse(sample) && isFaulty(sample)),
    ...unit.samples.filter((sample) => !isFaulty(sample)),
  ];
  const choice = (key, name, test) => ({ key, name, entries: ranked.filter(test).map((sample) => ({ unit, sample, entities, item: address.item })) });
  const choices = [
    choice("worse", "worse than the baseline", isWorse),
    choice("faulty", "with a fault, new or known", isFaulty),
    choice("wrong", "with wrong predictions", isWrong),
    choice("better", "better than the baseline", isBetter),
    choice("tag", address.tag, hasTag),
  ];
  const everything = choice("all", "all", (sample) => isOwn(sample) || isFaulty(sample) || isBetter(sample));
  return [...choices.filter(({ entries }) => entries.length), everything];
}

async function groupView({ group, lang }) {
  const card = byId(`group-${group}`);
  if (!card) return singleList(`Group ${group}`, [], [], "This report has no such group.");
  const entries = [];
  for (const unit of await loadAll(lang)) {
    for (const sample of unit.samples) {
      const entities = [...new Set(sample.marks.filter((mark) => mark.group === Number(group)).map((mark) => mark.entity))];
      if (entities.length) entries.push({ unit, sample, entities, item: `${unit.id}::${entities[0]}` });
    }
  }
  const facts = [["What", card.querySelector(".headline").textContent], ["Where", card.querySelector(".extent").textContent]];
  for (const meaning of all(".meaning", card)) facts.push(["Tag", meaning.textContent]);
  if (lang) facts.push(["Language", `only ${lang}`]);
  return singleList(`Group ${group}`, facts, entries, "It has no documents in this language.");
}

// Finds items by their id, and documents by their id, file and line, text, or a whole tag.
async function searchView({ q, lang }) {
  // A failure prints "pl-00a1b2c3d4 12-23", perhaps after the file and line. All of it may be pasted.
  const [, id, at] = q.match(/([^\s[]+) (\d+-\d+)\]?$/) ?? [];
  const wanted = q.toLowerCase().replace(/^piiguard::/, "");
  const holds = (text) => text?.toLowerCase().includes(wanted);
  const exact = [], byName = [], byText = [], items = [];
  for (const unit of await loadAll(lang)) {
    items.push(...unit.entities.map((entity) => `${unit.id}::${entity}`).filter(holds));
    const tag = unit.tags.findIndex((one) => one.toLowerCase() === wanted);
    const hasTag = (one) => one.tags.includes(tag);
    for (const sample of unit.samples) {
      const entry = { unit, sample, entities: unit.entities, item: unit.id };
      if (sample.id === q || sample.origin === q || sample.id === id) {
        const value = [...sample.marks, ...sample.gold].find((one) => placeOf(one) === at);
        exact.push(value ? { ...entry, item: `${unit.id}::${value.entity}`, at } : entry);
      } else if (holds(sample.id) || holds(sample.origin)) byName.push(entry);
      else if (holds(sample.text)) byText.push({ ...entry, sought: q });
      else if ([sample, ...sample.gold, ...sample.negatives].some(hasTag)) byText.push(entry);
    }
  }
  const facts = lang ? [["Language", [`only ${lang}; `, button("search all languages", () => go({ q, lang: null }))]]] : [];
  const others = items.length > MOST_ITEMS_FOUND ? [`and ${items.length - MOST_ITEMS_FOUND} more`] : [];
  if (items.length) facts.push(["Items", [...itemLinks(items.slice(0, MOST_ITEMS_FOUND)), ...others]]);
  return singleList(`Search: ${q}`, facts, [...exact, ...byName, ...byText], "No document on this page matches.");
}
