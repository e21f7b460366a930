// Draws a document's text with its marks. Offsets count code points.

const CONTEXT = 300;
const MOST_UNFOLDED = 5000;
const LONGEST_LETTER = 8;
const RIGHT_TO_LEFT = /(?=\p{L})[\p{Script=Arabic}\p{Script=Hebrew}]/u;
const GROUPED_NUMBER = /\+?\p{Nd}+(?:[-‐-–/. ]\p{Nd}+)+/gu;
const LETTERS = new Intl.Segmenter();

// By words. Not dir="auto": a Persian message may start with a Latin address or key.
function isRightToLeft(text) {
  const words = text.slice(0, MOST_UNFOLDED).split(/\s/).filter((word) => /\p{L}/u.test(word));
  return 4 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length > words.length;
}

// Widens a stretch, so that it parts no letter from its accent or vowel sign.
function wholeLetters(characters, stretch) {
  const isInsideALetter = (at) => {
    if (at <= 0 || at >= characters.length || characters[at] < "\u0300") return false;
    const before = characters.slice(Math.max(at - LONGEST_LETTER, 0), at).join("");
    return LETTERS.segment(before + characters[at]).containing(before.length).index < before.length;
  };
  let { start, end } = stretch;
  while (stretch.start - start < LONGEST_LETTER && isInsideALetter(start)) start--;
  while (end - stretch.end < LONGEST_LETTER && isInsideALetter(end)) end++;
  return { ...stretch, start, end };
}

// In right-to-left text, the groups of "+98 912 345" or of a postcode would swap places.
function leftToRightStretches(characters, from, to, values) {
  const stretches = values.filter(({ start, end }) => !RIGHT_TO_LEFT.test(characters.slice(start, end).join("")));
  const text = characters.slice(from, to).join("");
  for (const number of text.matchAll(GROUPED_NUMBER)) {
    const start = from + [...text.slice(0, number.index)].length;
    stretches.push({ start, end: start + [...number[0]].length });
  }
  return stretches;
}

// The text from one offset to another, cut wherever a layer starts or ends.
// A layer is a stretch with a `style` and a `title`; `isValue` marks a gold value or a hard negative.
function piece({ characters, layers, isRtl }, from, to) {
  const near = layers.filter(({ start, end }) => start < to && from < end).map((one) => wholeLetters(characters, one));
  const unturned = isRtl ? leftToRightStretches(characters, from, to, near.filter((one) => one.isValue)) : [];
  const edges = [...near, ...unturned].flatMap(({ start, end }) => [start, end]).filter((at) => from < at && at < to);
  const cuts = [...new Set([from, to, ...edges])].sort((a, b) => a - b);
  const nodes = [];
  let last;
  for (const [at, high] of cuts.slice(1).entries()) {
    const covers = ({ start, end }) => start < high && cuts[at] < end;
    const here = near.filter(covers);
    const style = [...new Set(here.map((one) => one.style))].join(" ");
    const node = element(here.length ? "mark" : "span", style, characters.slice(cuts[at], high).join(""));
    if (here.length) node.title = here.map((one) => one.title).join("; ");
    const stretch = unturned.find(covers);
    if (stretch && stretch !== last) nodes.push(Object.assign(element("bdo"), { dir: "ltr" }));
    if (stretch) nodes.at(-1).append(node);
    else nodes.push(node);
    last = stretch;
  }
  return nodes;
}

// A long stretch folds into a button, which unfolds some of it at a time.
function folded(text, from, to) {
  if (to - from < CONTEXT) return from < to ? piece(text, from, to) : [];
  const end = Math.min(from + MOST_UNFOLDED, to);
  const unfold = ({ currentTarget }) => currentTarget.replaceWith(...piece(text, from, end), ...folded(text, end, to));
  return [button(`[${to - from} more characters]`, unfold)];
}

// The paragraph, with the surroundings of each of the places unfolded.
function markedText(characters, layers, places, isRtl) {
  const text = { characters, layers, isRtl };
  const nodes = [];
  let done = 0;
  for (const place of [...places].sort((a, b) => a.start - b.start)) {
    const { start, end } = wholeLetters(characters, {
      start: Math.max(place.start - CONTEXT, done),
      end: Math.min(place.end + CONTEXT, place.start + MOST_UNFOLDED, characters.length),
    });
    if (end > done) nodes.push(...folded(text, done, start), ...piece(text, start, end));
    done = Math.max(done, end);
  }
  nodes.push(...folded(text, done, characters.length));
  return Object.assign(element("p", "text", nodes), { dir: isRtl ? "rtl" : "ltr" });
}
