// Builds elements. Users' text reaches the page only through text nodes.

// Persian and Hindi are spelt with joiners. After a Latin letter or a digit, one only hides.
const HIDDEN = /((?![\n\t\u200c\u200d])[\p{C}\p{Zl}\p{Zp}]|(?<=[\0-\x7f\p{Nd}])[\u200c\u200d])/u;

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function element(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  for (const child of children.flat(2)) node.append(...(typeof child === "string" ? spelledOut(child) : [child]));
  return node;
}

// Control and invisible characters can neither act nor hide.
function spelledOut(text) {
  return text.split(HIDDEN).map((part, at) => {
    if (at % 2 === 0) return part;
    return element("bdi", "escape", `U+${part.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`);
  });
}

function button(text, onclick) {
  return Object.assign(element("button", "link", text), { onclick, dir: "ltr" });
}

async function copy(text, pressed) {
  const title = (pressed.dataset.title ??= pressed.textContent);
  try {
    await navigator.clipboard.writeText(text);
    pressed.textContent = "Copied";
  } catch {
    pressed.textContent = "Copying is not allowed here";
  }
  setTimeout(() => (pressed.textContent = title), 2000);
}
