"""What failing values have in common, and why a cell may be at zero."""

from collections import Counter
from collections.abc import Sequence

from ..entities import GROUP_OF, Labels
from ..gate.checks import Check
from ..model import Tags
from ..scoring.outcomes import Cell

_TAGS_SHOWN = 4


def shared_tags(failing: Sequence[Tags], everything: Sequence[Tags]) -> str | None:
    """The tags that mark out the failing values. One that the others have just as often tells nothing."""
    among, overall = (
        Counter(pair for tags in group for pair in tags.items()) for group in (failing, everything)
    )
    total, others = len(failing), len(everything) - len(failing)
    if not total or not others:
        return None
    lift = {pair: count / total - (overall[pair] - count) / others for pair, count in among.items()}
    telling = sorted((pair for pair in among if lift[pair] > 0), key=lambda pair: (-lift[pair], pair))
    parts = []
    if common := ["=".join(pair) for pair in telling if among[pair] == total][:_TAGS_SHOWN]:
        parts.append(f"{f'all {total} have' if total > 1 else 'it has'} {', '.join(common)}")
    frequent = [pair for pair in telling if 2 < among[pair] < total and lift[pair] >= 0.2]
    parts += [f"{among[pair]} of {total} have {'='.join(pair)}" for pair in frequent[:2]]
    return "; ".join(parts) or None


def zero_hint(check: Check, labels: Labels) -> str | None:
    key, scores, cell, counts = check.key, check.scores, check.result, check.new.counts
    if not isinstance(cell, Cell) or not check.labelled or (counts["found"] and counts[check.new.match]):
        return None
    if not scores.labels:
        return f"the detector returned nothing at all for {key.language!r}; does it support that language?"
    seen = Counter(label for outcome in cell.outcomes for label in set(outcome.labels))
    label = next((label for label, count in seen.most_common(1) if 2 * count >= len(cell.outcomes)), None)
    if label and not labels.knows(label):
        return (
            f'the detector calls these {label}, which is in no table: labels = {{ {label} = "{key.entity}" }}'
        )
    if key.entity not in GROUP_OF and not labels.knows(key.entity):
        return 'the corpus label is in no table; map or "ignore" it in `labels`, where "*" takes all such'
    if label:
        return f"the detector calls these {label}"
    if key.entity not in scores.labels:
        return (
            f"the detector never returned {key.entity} for {key.language!r}; "
            "is that recognizer off, or under the threshold?"
        )
    return None
