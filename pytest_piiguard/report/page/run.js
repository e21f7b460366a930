// The page itself: its filters, the keys in a map, and the start.

function showPage() {
  const { lang, mode, to, q } = address();
  const language = units.some((unit) => unit.language === lang) ? lang : "";
  byId("language").value = language;
  for (const node of all("[data-languages]")) node.hidden = language !== "" && !node.dataset.languages.split(" ").includes(language);
  for (const box of all(".rest")) if (language) box.open = true;
  for (const box of all(".change-list")) {
    const sizes = all(".finding:not([hidden])", box).map((finding) => Number(finding.dataset.size));
    box.querySelector(".total").textContent = sizes.reduce((sum, size) => sum + size, 0) + (language ? ` in ${language}` : "");
  }
  byId("pooled").hidden = !language;
  const modes = all("[name=mode]");
  const radio = modes.find((one) => one.id === mode) ?? modes.find((one) => one.defaultChecked);
  if (radio) {
    radio.checked = true;
    byId("maps").dataset.mode = radio.id;
  }
  for (const map of all(".map")) restOn(map, map.querySelector("tr:not([hidden]) .tile[tabindex='0']"));
  all(".map").forEach(markEdges);
  if (q) byId("search").q.value = q;
  if (to) byId(to)?.scrollIntoView();
  showPanel();
}

// A map is one stop for the Tab key; the arrow keys move inside it.
function restOn(map, tile) {
  const stop = tile ?? map.querySelector("tr:not([hidden]) .tile.red") ?? map.querySelector("tr:not([hidden]) .tile");
  for (const one of all(".tile", map)) one.tabIndex = one === stop ? 0 : -1;
}

// Says when a map is wider than its box, and blurs the tiles that the box's edge or the languages' names cut.
function markEdges(map) {
  const box = map.parentNode, section = box.parentNode;
  section.classList.toggle("scrolls", box.scrollWidth > box.clientWidth);
  const left = map.rows[0].cells[0].getBoundingClientRect().right, right = box.getBoundingClientRect().right;
  const places = all(".tile", map).map((tile) => [tile, tile.getBoundingClientRect()]);
  const SLACK = 4; // a tile's own padding
  for (const [tile, place] of places) tile.classList.toggle("cut", place.left + SLACK < left || place.right - SLACK > right);
}

function move(event) {
  const [down, right] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
  const tile = event.target.closest(".tile");
  if (down === undefined || !tile || event.altKey) return;
  event.preventDefault();
  const row = tile.closest("tr");
  const line = down
    ? [...event.currentTarget.rows].map((one) => (one === row ? tile : one.cells[tile.parentNode.cellIndex]?.querySelector(".tile")))
    : all(".tile", row);
  const tiles = line.filter(Boolean);
  tiles[tiles.indexOf(tile) + down + right]?.focus();
}

for (const map of all(".map")) {
  map.addEventListener("focusin", (event) => restOn(map, event.target.closest(".tile")));
  map.addEventListener("keydown", move);
  map.parentNode.addEventListener("scroll", () => markEdges(map));
  addEventListener("resize", () => markEdges(map));
}
for (const radio of all("[name=mode]")) radio.onchange = () => adjust({ mode: radio.id });
for (const one of all(".copy")) one.onclick = () => copy(one.closest(".command").querySelector("pre").textContent, one);
byId("language").onchange = (event) => adjust({ lang: event.target.value });
byId("search").onsubmit = (event) => {
  event.preventDefault();
  go({ q: event.target.q.value.trim() });
};
// On a telephone, an open group would push the map off the first screens. A first finding or cut matters more.
if (matchMedia("(max-width: 600px)").matches)
  for (const [at, group] of [...all(".group")].entries()) group.open = !at && group.matches(".finding, :has(.cut)");
addEventListener("address", showPage);
showPage();
