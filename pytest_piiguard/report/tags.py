"""What failing values have in common."""

from collections import Counter
from collections.abc import Collection

from ..config.floors import Tag
from ..model import Tags

_SHARED_BY_ALL = 4
_SHARED_BY_MANY = 2
_LEAST_LIFT = 0.2


def shared_tags(failing: Collection[Tags], sound: Collection[Tags]) -> str:
    """The tags that best separate the failing values from the sound ones, by the gap between their shares."""
    total, others = len(failing), len(sound)
    if not total or not others:
        return ""
    among, elsewhere = _counts(failing), _counts(sound)
    lift = {tag: count / total - elsewhere[tag] / others for tag, count in among.items()}
    telling = sorted((tag for tag in among if lift[tag] > 0), key=lambda tag: (-lift[tag], tag))
    parts = []
    if common := ["=".join(tag) for tag in telling if among[tag] == total]:
        who = f"all {total} have" if total > 1 else "it has"
        parts.append(f"{who} {', '.join(common[:_SHARED_BY_ALL])}")
    frequent = [tag for tag in telling if 2 < among[tag] < total and lift[tag] >= _LEAST_LIFT]
    parts += [f"{among[tag]} of {total} have {'='.join(tag)}" for tag in frequent[:_SHARED_BY_MANY]]
    return "; ".join(parts)


def _counts(values: Collection[Tags]) -> Counter[Tag]:
    counts: Counter[Tag] = Counter()
    for tags in values:
        counts.update(tags.items())
    return counts
