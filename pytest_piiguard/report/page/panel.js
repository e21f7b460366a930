// Shows a view in the dialog.

const PAGE = 30;
const [filter, more, list] = ["filter", "more", "documents"].map(byId);
let shown = { entries: [], nothing: "" };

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

async function showPanel() {
  const hash = location.hash;
  const view = await viewOf(address());
  if (hash !== location.hash) return; // the reader has moved on
  if (!view) return dialog.close();
  byId("cell-title").replaceChildren(...spelledOut(view.title));
  byId("cell-figures").replaceChildren(...view.facts.flatMap(([title, text]) => [element("dt", "", title), element("dd", "", [text])]));
  byId("cell-tables").replaceChildren(...(view.tables ?? []).map(detailsTable));
  showRates(view.rates ?? []);
  const option = ({ key, name, entries }) => new Option(`${name} (${counted(entries.length, "document")})`, key, false, key === view.chosen);
  filter.replaceChildren(...view.choices.map(option));
  filter.parentNode.hidden = view.choices.length < 2;
  shown = { entries: view.choices.find(({ key }) => key === view.chosen).entries, nothing: view.nothing };
  dialog.querySelector(".key").hidden = shown.entries.every(({ sample }) => sample.text === null);
  list.replaceChildren();
  showMore(history.state?.documents ?? PAGE);
  if (!dialog.open) dialog.showModal();
  else if (!dialog.contains(document.activeElement)) byId("cell-title").focus();
  dialog.scrollTop = history.state?.scroll ?? 0;
  list.querySelector("mark.chosen")?.scrollIntoView({ block: "nearest" });
}

function detailsTable([title, [head, ...rows]]) {
  const row = (cell, texts) => element("tr", "", texts.map((text) => element(cell, "", text)));
  const table = element("table", "", row("th", head), rows.map((texts) => row("td", texts)));
  const box = element("details", "", element("summary", "", title), element("div", "wide", table));
  return Object.assign(box, { open: rows.length <= PAGE });
}

function showRates(rates) {
  const row = ({ tag, meaning, hits, total }) => {
    const figures = [figure(hits / total), `${hits}/${total}`, `95% ${wilson(hits, total)}`];
    const name = element("td", "", link({ item: address().item, tag }, tag));
    return element("tr", "", name, figures.map((text) => element("td", "number", text)), element("td", "quiet", meaning));
  };
  const box = Object.assign(byId("cell-tags"), { hidden: !rates.length, open: false });
  box.querySelector("table").replaceChildren(...rates.map(row));
}

function showMore(count) {
  const { entries, nothing } = shown, done = list.children.length;
  const articles = entries.slice(done, done + count).map((entry) => article(entry));
  list.append(...articles);
  if (document.activeElement === more) articles[0]?.focus();
  more.hidden = list.children.length === entries.length;
  byId("cell-count").textContent = entries.length ? `${list.children.length} of ${counted(entries.length, "document")}` : nothing;
}

function closePanel(event) {
  event.preventDefault();
  dialog.close();
  go({});
}

// So that Back returns to the same place in a long list.
addEventListener("leaving", () => dialog.open && history.replaceState({ scroll: dialog.scrollTop, documents: Math.max(list.children.length, PAGE) }, ""));
dialog.oncancel = byId("close").onclick = closePanel;
byId("copy-link").onclick = (event) => copy(location.href, event.target);
filter.onchange = () => adjust({ show: filter.value, tag: null });
more.onclick = () => showMore(PAGE);
