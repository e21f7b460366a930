// All that the page shows follows from its address, so a link, a reload and Back give the same view.
//
//   lang, mode   the language filter, and what the map shows; links keep both
//   to           the section to scroll to
//   item         opens an item (core::pl::PESEL) or a language (core::pl); show and tag narrow it
//   doc, at      one document of the item, and the offsets of one value in it
//   group, q     a group of losses; the results of a search

function parsed(hash) {
  if (hash.length > 1 && !hash.includes("=")) return { to: hash.slice(1) };
  return Object.fromEntries(new URLSearchParams(hash.slice(1)));
}

const address = () => parsed(location.hash);

// The address of a view, under the present filters.
function hashOf(parts) {
  const { lang, mode } = address();
  const given = Object.entries({ lang, mode, ...parts }).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`.replaceAll("%3A", ":");
}

function link(parts, ...children) {
  return Object.assign(element("a", "", children), { href: hashOf(parts) });
}

function go(parts) {
  if (hashOf(parts) !== location.hash) history.pushState(null, "", hashOf(parts));
  dispatchEvent(new Event("address"));
}

// Changes a part of the address without a step for Back.
function adjust(parts) {
  history.replaceState(null, "", hashOf({ ...address(), to: null, ...parts }));
  dispatchEvent(new Event("address"));
}

addEventListener("popstate", () => dispatchEvent(new Event("address")));
addEventListener("click", (event) => {
  const target = event.target.closest("a[href^='#']");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  dispatchEvent(new Event("leaving"));
  go(parsed(target.hash));
});
