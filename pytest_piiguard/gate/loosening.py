"""Finds the settings that make a run easier to pass than its baseline was. Recording one takes consent."""

from .baseline import Record

_PREFIX = "policy "


def loosened(entity: str, old: Record, new: Record) -> str:
    """The policies that are new or changed for an item, such as "policy last_four of CREDIT_CARD"."""
    names = []
    for name, value in new.versions.items():
        if name.startswith(_PREFIX) and old.versions.get(name) != value:
            _, _, only_for = name.partition(" of ")
            if only_for in ("", entity):
                names.append(name)
    return " and ".join(names)
