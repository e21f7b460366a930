"""Replays probes that were recorded by the first kind of search, which knew no references.

For a list of words, those probes hold only how many of its entries were masked. Such a count needs the live
detector, so no reader can turn it into a reference. It holds until a recording searches again. Those probes
may also repeat what the detector loaded, and that recording takes them out.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping
from random import Random

from ...baseline.changes import PinnedText
from ...baseline.pins import Pin
from ...baseline.probes import Origin, Probes
from ...detectors.timeouts import Alarm
from ...model import Document
from ...probes.asking import Batches, BatchLine, for_replay
from ...probes.drawing import Drawer, DrawOptions
from ...probes.loaded.entries import spells
from ...probes.patterns import UNNAMED, LivePattern, Patterns
from ...probes.tree import Alternation, Chars, Goal, Node, children, descendants
from .references import probe_id
from .replay import PATTERN, Masking


def masked_words(patterns: Patterns, masking: Masking) -> Counter[str]:
    """Counts, for each place that holds patterns, the entries that the detector masks."""
    lines: dict[str, dict[BatchLine, None]] = {}
    for pattern in patterns.live:
        context = pattern.regex.context[:1] if pattern.regex.recognizer else ()
        for entry in _entries(pattern):
            lines.setdefault(pattern.regex.place, {})[BatchLine(entry, *context)] = None
    counts: Counter[str] = Counter()
    with Alarm() as alarm:
        batches = Batches(for_replay(masking.detect, alarm))
        for place, own in lines.items():
            counts[place] = sum(1 for answer in batches.answers(list(own)) if answer.label or answer.parts)
    return counts


def lists_as_texts(
    old: Probes, now: Mapping[str, int], public: Container[str], language: str
) -> tuple[list[PinnedText], dict[str, str]]:
    """Makes one pin of each list, which holds while as many entries are masked. Also gives remarks.

    Only the names in `public` are shown.
    """
    was = {one.name: one.masked for one in old.word_lists}
    missing = sum(count for name, count in was.items() if not now.get(name))
    are_renamed = missing <= sum(count for name, count in now.items() if name not in was)
    texts, remarks = [], {}
    for name in sorted(was):
        if now.get(name) or not are_renamed:
            shown = name if name in public else UNNAMED
            text, id = f"the entries of {shown}", probe_id(f"the entries of {name}")
            document = Document(id, language, text, tags={PATTERN: shown})
            whole = (Pin(0, len(text)),)
            texts.append(PinnedText(document, whole, whole if now.get(name, 0) >= was[name] else ()))
            remarks[document.id] = f"{was[name]} were masked, now {now.get(name, 0)}"
    return texts, remarks


def is_loaded_now(patterns: Patterns, old: Probes) -> Callable[[Origin], bool]:
    """Gives a test for the origins whose stored probes may repeat loaded text.

    That is an origin whose pattern is loaded today, as after `word_lists` has been switched off. An earlier
    release stored loaded words too, so in its files it is any pattern that is not in today's source code.
    """
    loaded = {Origin.of("", one.regex.source).pattern for one in patterns.live if one.is_loaded}
    public = {Origin.of("", one.shown).pattern for one in patterns.readable}
    others = {one.name for one in patterns.others}

    def is_loaded(origin: Origin) -> bool:
        if origin.is_label or origin.has_names or origin.name in others or origin.pattern in public:
            return False
        return origin.pattern in loaded or (old.is_outdated and bool(loaded))

    return is_loaded


def _entries(pattern: LivePattern) -> Iterator[str]:
    """Gives a text for each innermost alternative. Of a written pattern, only its fixed words count."""
    drawer = Drawer(pattern.root, Random(0))
    spelt = {one for node in descendants(pattern.root) if isinstance(node, Chars) for one in node.spelt}
    for leaf in filter(spells, _leaves(pattern.root)):
        text = "".join(drawer.draw(Goal(leaf, "match"), DrawOptions(shortest=True)))
        if pattern.is_loaded or all(one in spelt for one in text if one.isalnum()):
            yield text


def _leaves(node: Node) -> list[Node]:
    leaves: list[Node] = []
    for child in filter(spells, children(node)):
        inner = _leaves(child)
        if isinstance(node, Alternation) or inner != [child]:
            leaves += inner
    return leaves or [node]
