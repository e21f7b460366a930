"""Writes docs/reference/vendor-types.md from pytest_piiguard/labels.toml: python scripts/vendor_types.py"""

from pathlib import Path

from pytest_piiguard.corpus.generate.world import world_entities
from pytest_piiguard.entities import IDENTIFIER, LABEL_SOURCES, NOT_PERSONAL, labels_of

PAGE = Path(__file__).parent.parent / "docs" / "reference" / "vendor-types.md"
VENDORS = {"presidio": "Presidio", "aws": "AWS", "azure": "Azure", "google": "Google"}
GENERAL = ("DATE", "PASSPORT", "PLACE", "SECRET")
MISSING = (IDENTIFIER, "USERNAME", "ATTRIBUTE")

INTRODUCTION = """\
# The vendors' types

This page says which types of Presidio, AWS, Azure and Google have values in `core` or [`world`](world.md).
`python scripts/vendor_types.py` writes it from the [table of labels](other-tools.md), which is model-written.

A type is *covered* if it maps to an entity with values, though those need not have every format that the
vendor knows. It is *general* if it maps only to `DATE`, `PASSPORT`, `PLACE` or `SECRET`: there are values of
that kind, but perhaps not of this type. Types that are no personal data are left out.
"""


def types_of(vendor):
    """The vendor's labels, by our entity."""
    types = {}
    for label, entity in labels_of(vendor).items():
        if entity != NOT_PERSONAL:
            types.setdefault(entity, []).append(label)
    return types


def table(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def counts(vendor):
    types = types_of(vendor)
    total = sum(map(len, types.values()))
    general = sum(len(types.get(entity, ())) for entity in GENERAL)
    missing = sum(len(types.get(entity, ())) for entity in MISSING)
    return [VENDORS[vendor], total, total - general - missing, general, missing, LABEL_SOURCES[vendor]]


def row(entity, types):
    cells = [f"`{entity}`"]
    for own in types:
        cells.append(", ".join(f"`{label}`" for label in own.get(entity, ())))
    return cells


def page():
    types = [types_of(vendor) for vendor in VENDORS]
    mapped = sorted(set().union(*types).difference(MISSING))
    heading = ["Ours", *VENDORS.values()]
    parts = [
        INTRODUCTION,
        table(["Vendor", "Types", "Covered", "General", "Missing", "Source"], map(counts, VENDORS)),
        "## Missing\n",
        table(heading, [row(entity, types) for entity in MISSING]),
        "## In `core`\n",
        table(heading, [row(entity, types) for entity in mapped if entity not in world_entities()]),
        "## In `world`\n",
        table(heading, [row(entity, types) for entity in mapped if entity in world_entities()]),
    ]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
