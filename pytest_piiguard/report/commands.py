"""The commands that a report gives: to run the gate, to reproduce its failures and to accept them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..gate.entries import Comparison, Item, Unscored
from ..gate.kinds.base import Scored
from ..text.shell import command_line, command_words

UPDATE = "--snapshot-update"
ACCEPT = "--snapshot-update --piiguard-accept"
_MOST_IDS = 8


@dataclass(frozen=True)
class Commands:
    """Each is None if there is no call for it."""

    run: str | None
    reproduce: str | None
    accept: str | None
    record: str | None

    @property
    def by_purpose(self) -> dict[str, str]:
        titled = {
            "To reproduce": self.reproduce,
            "To accept": self.accept,
            "To record the baseline": self.record,
        }
        return {title: command for title, command in titled.items() if command}


def commands_for(run: str, items: Sequence[Item], partial: bool) -> Commands:
    """`run` starts the gate and names no item. `partial` says that it would run more than these."""
    if not run:
        return Commands(None, None, None, None)
    red = [item for item in items if item.status != "passed"]
    scored = [item for item in items if isinstance(item, Scored)]
    weakened: list[Item] = [item for item in scored if item.baseline.needs_accept]
    weakened += [item for item in red if isinstance(item, Unscored) and item.vanished]
    can_record = any(_can_be_recorded(item.baseline, with_fixes=not weakened) for item in scored)
    # A shorter id would also accept regressions in items that nobody has looked at.
    some_are_unseen = partial or len(scored) < len(items)
    return Commands(
        run=run,
        reproduce=f"{run} {ids_of(red)}" if red else None,
        accept=f"{run} {ids_of(weakened, exact=some_are_unseen)} {ACCEPT}" if weakened else None,
        # Without --piiguard-accept nothing gets worse, so this one can name the whole gate.
        record=f"{run} piiguard {UPDATE}" if can_record else None,
    )


def _can_be_recorded(baseline: Comparison, with_fixes: bool) -> bool:
    """Whether a plain update would change this baseline."""
    if baseline.recorded or baseline.needs_accept:
        return False
    if baseline.standing == "held":
        return with_fixes and bool(baseline.better)
    return baseline.standing not in ("off", "must pass")


def shared_command(commands: Iterable[str | None]) -> str:
    """The words that the commands of all shards have, which leaves out the flags that made them shards."""
    first, *others = (command_words(command or "") for command in commands)
    return command_line(word for word in first if all(word in other for other in others))


def ids_of(items: Sequence[Item], exact: bool = False) -> str:
    """The items' ids while they are few, and else those of their languages or corpora."""
    for depth in (3, 2, 1):
        ids = list(dict.fromkeys(item.key.prefix(depth) for item in items))
        if exact or len(ids) <= _MOST_IDS:
            break
    return command_line(ids)
