"""The commands that a report gives: to run the gate, to reproduce its failures and to accept them."""

import shlex
from collections.abc import Iterable, Sequence

from .evidence import Entry

_MOST_IDS = 8
_NEED_ACCEPT = ("regressed", "damaged", "evidence gone")


def commands_entry(run: str, items: Sequence[Entry], partial: bool) -> Entry:
    """`run` starts the gate and names no item. `partial` says that it would run more than these."""
    red = [item for item in items if item["status"] != "passed"]
    scored = [item for item in red if item.get("baseline") and not item["baseline"]["recorded"]]
    regressed = [item for item in scored if item["baseline"]["standing"] in _NEED_ACCEPT]
    regressed += [item for item in red if item.get("vanished")]
    unrecorded = [
        item
        for item in items
        if (baseline := item.get("baseline"))
        and not baseline["recorded"]
        and (
            baseline["standing"] in ("missing", "not comparable", "not yet recorded")
            or (baseline["standing"] == "held" and baseline["better"] and not regressed)
        )
    ]

    # A shorter id would also accept regressions in items that nobody has looked at.
    unseen = partial or any("baseline" not in item for item in items)

    def command(ids: Sequence[str], *flags: str) -> str | None:
        return " ".join([run, shlex.join(ids), *flags]) if run and ids else None

    return {
        "run": run or None,
        "reproduce": command(_ids(red)),
        "accept": command(_ids(regressed, exact=unseen), "--snapshot-update", "--piiguard-accept"),
        # Without --piiguard-accept nothing gets worse, so this one can name the whole gate.
        "record": f"{run} piiguard --snapshot-update" if run and unrecorded else None,
    }


def shared_command(commands: Iterable[str | None]) -> str:
    """Of shards: the words that they all have, which leaves out the flags that made them shards."""
    first, *others = (shlex.split(command or "") for command in commands)
    return shlex.join(word for word in first if all(word in other for other in others))


def _ids(items: Sequence[Entry], exact: bool = False) -> list[str]:
    """The items' ids while they are few, and else those of their languages or corpora."""
    keys = [[item["corpus"], item["language"], item["entity"]] for item in items]
    for depth in (3, 2, 1):
        prefixes = ([part for part in key[:depth] if part != "*"] for key in keys)
        ids = list(dict.fromkeys("::".join(["piiguard", *prefix]) for prefix in prefixes))
        if exact or len(ids) <= _MOST_IDS:
            break
    return ids
