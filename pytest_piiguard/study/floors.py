"""A `[tool.piiguard.floors]` table just under a run's figures, as TOML that can be pasted whole."""

import re
from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor

from ..model import FALSE_ALARMS
from ..report.evidence import Entry
from ..report.findings import id_of
from ..scoring.figures import with_count
from ..scoring.statistics import Rate
from ..text.printing import printable

_FIELDS = {"recall": "recall", "precision": "precision", "negatives": "negatives_rate"}
_FIELDS |= {"overmasked": "overmasked_rate"}


def floors_table(report: Entry, margin: float, protected: float) -> str:
    settings = report["settings"]
    items = sorted(report["cells"] + report["false_alarms"], key=id_of)
    lines = [
        _comment(f"Just under the figures of {report['detector']['name']}, with a margin of {margin:g}."),
        _comment(f'They hold for match = "{settings["match"]}" and bound = "{settings["bound"]}".'),
        "[tool.piiguard.floors]",
    ]
    for item in items:
        parts = [item["corpus"], item["language"], item["entity"]]
        # A part called "*" would set the floor of every other too.
        if "*" not in parts and (limits := ", ".join(_limits(item, settings["bound"], margin))):
            lines.append(f"{'.'.join(map(_key, parts))} = {{ {limits} }}")
    cells = [item for item in items if item.get("gold")]
    weak = sorted(
        (
            (rate, id_of(cell))
            for cell in cells
            if (rate := Rate(cell["masked"], cell["gold"])).interval[0] < protected
        ),
        key=lambda one: (one[0].value, one[1]),
    )
    rule = f"the 95% lower bound of the share masked is under {protected:g}"
    lines += ["", _comment(f"Too weak to be called protected, as {rule}: {len(weak)} of {len(cells)} cells")]
    for rate, id in weak:
        few = "; too few values to tell" * (rate.hits >= protected * rate.total)
        lines.append(_comment(f"  {id} {with_count(rate)}{few}"))
    lines += [_comment(f"No floor for {id_of(item)}: {item['status']}") for item in report["unscored"]]
    return "\n".join(lines) + "\n"


def _limits(item: Entry, bound: str, margin: float) -> Iterator[str]:
    """None that could never fail, and none with nothing to count, which would always fail."""
    is_ceiling, room = item["entity"] == FALSE_ALARMS, Fraction(str(margin))
    for metric, field in _FIELDS.items():
        if not (entry := item.get(field)) or not entry["total"]:
            continue
        rate = Rate(entry["hits"], entry["total"])
        value = Fraction(rate.interval[is_ceiling]) if bound == "lower" else Fraction(*rate)
        # One clean character in a hundred is a great deal, so that ceiling is ten times as fine.
        places = 3 if metric == "overmasked" else 2
        steps = 10**places
        limit = ceil(value * steps + room * 100) if is_ceiling else floor(value * steps - room * 100)
        if limit < steps if is_ceiling else limit > 0:
            yield f"{metric} = {limit / steps:.{places}f}"


def _key(name: str) -> str:
    if re.fullmatch(r"[A-Za-z0-9_-]+", name):
        return name
    plain = (one if one.isprintable() and one not in '"\\' else f"\\U{ord(one):08X}" for one in name)
    return f'"{"".join(plain)}"'


def _comment(text: str) -> str:
    return f"# {printable(text)}"
