// The items and documents of each corpus and language, unpacked when they are first needed.

const dialog = document.querySelector("dialog");
const MATCH = JSON.parse(dialog.dataset.match);
const GROUP_OF = new Map(Object.entries(JSON.parse(dialog.dataset.groups)));
const FALSE_ALARMS = "false_alarms";

const units = all("script[data-corpus]").map((source) => {
  const [corpus, language, entities] = ["corpus", "language", "entities"].map((key) => JSON.parse(source.dataset[key]));
  return { id: `${corpus}::${language}`, language, entities, source };
});

// Adds `samples`, `byId`, `items`, `tags`, `meanings` and `rates` to a unit.
function load(unit) {
  return (unit.loading ??= unpacked(unit.source.textContent).then((data) => {
    const samples = data.columns.id.map((_, at) => sampleAt(data.columns, at));
    const byId = new Map(samples.map((sample) => [sample.id, sample]));
    const items = new Map(Object.entries(data.items));
    for (const [entity, item] of items) {
      for (const [id, start, end, state, badge, remark, group] of item.marks) {
        // Some kinds of item have faults in documents that a report does not hold.
        if (!byId.has(id)) {
          byId.set(id, { id, text: null, origin: "", tags: [], gold: [], negatives: [], predictions: [], strays: [], edits: [], copies: [], marks: [] });
          samples.push(byId.get(id));
        }
        byId.get(id).marks.push({ entity, start, end, state, badge, remark, group });
      }
    }
    const tags = data.tags.map((tag) => tag.join("="));
    return Object.assign(unit, { samples, byId, items, tags, meanings: data.meanings, rates: new Map(Object.entries(data.rates)) });
  }));
}

function unpacked(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

// Gives names to the columns of the rows, which docs/reference/reports.md lists.
function sampleAt(columns, at) {
  return {
    id: columns.id[at],
    text: columns.text[at],
    origin: columns.origin[at],
    tags: columns.tags[at],
    gold: columns.gold[at].map(([start, end, entity, tags, masked, found, typed, exact, visible]) => ({ start, end, entity, tags, masked, found, typed, exact, visible })),
    negatives: columns.negatives[at].map(([start, end, kind, tags, masked]) => ({ start, end, kind, tags, masked })),
    predictions: columns.predictions[at].map(([start, end, label, score, correct]) => ({ start, end, label, score, correct })),
    strays: columns.strays[at].map(([start, end]) => ({ start, end })),
    edits: columns.edits[at].map(([start, end, text]) => ({ start, end, text })),
    copies: columns.copies[at].map(([start, end, how, text]) => ({ start, end, how, text })),
    marks: [],
  };
}

const isMissed = (gold) => !gold.masked || gold[MATCH] === 0;
const isLabelOf = (entity, label) => label === entity || label === GROUP_OF.get(entity);
const placeOf = ({ start, end }) => `${start}-${end}`;
const predictionName = ({ label, score }) => `${label || "(no label)"}${score === null ? "" : ` ${score}`}`;
