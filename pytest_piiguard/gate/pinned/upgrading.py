"""Opens probes that were recorded before loaded text was kept by reference.

Such a file has only a count for each list of words, which holds until a recording replaces it. Its probes
may also repeat what the detector loaded, and a recording takes those out.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping
from random import Random

from ...model import Document
from ...probes.alarm import Alarm
from ...probes.asking import patient_asker
from ...probes.drawing import Drawer, Wishes
from ...probes.goals import Goal
from ...probes.loaded.entries import spells
from ...probes.patterns import UNNAMED, Live, Patterns
from ...probes.sheets import Line, Sheets
from ...probes.tree import Chars, Choice, Node, children, descendants
from ..kinds.pinned import PATTERN
from .masking import Masking
from .pins import Pin, PinnedText
from .references import probe_id
from .stored import Origin, Stored


def masked_words(patterns: Patterns, masking: Masking) -> Counter[str]:
    """Counts, for each place that holds patterns, the entries that the detector masks."""
    lines: dict[str, dict[Line, None]] = {}
    for pattern in patterns.live:
        context = pattern.regex.context[:1] if pattern.regex.recognizer else ()
        for entry in _entries(pattern):
            lines.setdefault(pattern.regex.place, {})[Line(entry, *context)] = None
    counts: Counter[str] = Counter()
    with Alarm() as alarm:
        sheets = Sheets(patient_asker(masking.detect, alarm))
        for place, own in lines.items():
            counts[place] = sum(1 for answer in sheets.answers(list(own)) if answer.label or answer.parts)
    return counts


def lists_as_texts(
    old: Stored, now: Mapping[str, int], public: Container[str], language: str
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


def is_loaded_now(patterns: Patterns, old: Stored) -> Callable[[Origin], bool]:
    """Gives a test for the origins whose stored probes may repeat loaded text.

    That is an origin whose pattern is loaded today, as after `word_lists` has been switched off. An earlier
    release stored loaded words too, so in its files it is any pattern that is not in today's source code.
    """
    loaded = {Origin.of("", one.regex.source).pattern for one in patterns.live if one.is_loaded}
    public = {Origin.of("", one.shown).pattern for one in patterns.readable}
    others = {one.name for one in patterns.others}

    def is_loaded(origin: Origin) -> bool:
        if origin.is_label or origin.name in others or origin.pattern in public:
            return False
        return origin.pattern in loaded or (old.is_outdated and bool(loaded))

    return is_loaded


def _entries(pattern: Live) -> Iterator[str]:
    """Gives a text for each innermost alternative. Of a written pattern, only its fixed words count."""
    drawer = Drawer(pattern.root, Random(0))
    spelt = {one for node in descendants(pattern.root) if isinstance(node, Chars) for one in node.spelt}
    for leaf in filter(spells, _leaves(pattern.root)):
        text = "".join(drawer.draw(Goal(leaf, "match"), Wishes(shortest=True)))
        if pattern.is_loaded or all(one in spelt for one in text if one.isalnum()):
            yield text


def _leaves(node: Node) -> list[Node]:
    leaves: list[Node] = []
    for child in filter(spells, children(node)):
        inner = _leaves(child)
        if isinstance(node, Choice) or inner != [child]:
            leaves += inner
    return leaves or [node]
