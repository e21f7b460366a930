"""Decides which of the gate's items a run must judge. Only what the user typed may leave any out."""

import re
from argparse import Namespace
from collections.abc import Sequence

import pytest
from _pytest.mark import KeywordMatcher, MarkMatcher, _parse_expression  # no public way to evaluate -k, -m

from ..errors import ConfigError, suggest
from ..model import ItemKey
from .items import GateItem
from .startup import flag_is_for_this_run, typed_options

# From a subfolder pytest prints "../piiguard::...", and what it prints should work when pasted.
_TARGET = re.compile(r"(?:.*[/\\])?(piiguard::.*)|(?:\.\.[/\\])*(piiguard)")


def take_targets(config: pytest.Config) -> list[str] | None:
    """Removes our ids from the arguments, as pytest would take them for missing paths.

    Returns those that were typed. None means that the gate is not to run.
    """
    typed = typed_options(config).file_or_dir
    names_the_gate = any(_TARGET.fullmatch(argument) for argument in config.args)
    if names_the_gate and config.args_source is pytest.Config.ArgsSource.ARGS:
        config.args[:] = [argument for argument in config.args if not _TARGET.fullmatch(argument)]
        return [match[1] or match[2] for match in map(_TARGET.fullmatch, typed) if match]
    if not typed or flag_is_for_this_run(config):
        return []
    # With the flag in addopts, one test file should not load a model.
    folder = config.invocation_params.dir
    return None if all((folder / one.partition("::")[0]).is_file() for one in config.args) else []


def select(keys: Sequence[ItemKey], targets: Sequence[str]) -> list[ItemKey]:
    """Picks the items under the typed ids, and refuses an id that names none."""
    for target in targets:
        if not any(_under(key, target) for key in keys):
            depth = target.count("::")
            known = {"::".join(("piiguard", *key[:depth])) for key in keys}
            raise ConfigError(f"{target} is no item of this run; {suggest(target, known)}")
    return [key for key in keys if not targets or any(_under(key, target) for target in targets)]


def _under(key: ItemKey, target: str) -> bool:
    return f"{key}::".startswith(f"{target.removesuffix('::')}::")


def chosen_by_user(session: pytest.Session, collected: Sequence[GateItem]) -> list[GateItem]:
    """Picks the items that the typed -k, -m, --deselect, --lf and --sw leave in."""
    typed = typed_options(session.config)
    items = [item for item in collected if _matches(item, typed)]
    if getattr(typed, "lf", False):
        items = _last_failed(session, items, typed)
    if getattr(typed, "stepwise", False) or getattr(typed, "stepwise_skip", False):
        items = _from_last_step(session, items)
    return items


def _matches(item: GateItem, typed: Namespace) -> bool:
    if item.nodeid.startswith(tuple(typed.deselect or ())):
        return False
    if typed.keyword.strip():
        keywords = _parse_expression(typed.keyword.lstrip(), "Wrong expression passed to '-k'")
        if not keywords.evaluate(KeywordMatcher.from_item(item)):
            return False
    if typed.markexpr:
        marks = _parse_expression(typed.markexpr, "Wrong expression passed to '-m'")
        return marks.evaluate(MarkMatcher.from_markers(item.iter_markers()))
    return True


def _last_failed(session: pytest.Session, items: list[GateItem], typed: Namespace) -> list[GateItem]:
    failed = session.config.cache.get("cache/lastfailed", {})
    if not failed and typed.last_failed_no_failures == "none":
        return []
    if any(item.nodeid in failed for item in [*session.items, *items]):
        return [item for item in items if item.nodeid in failed]
    return items


def _from_last_step(session: pytest.Session, items: list[GateItem]) -> list[GateItem]:
    step = session.config.cache.get("cache/stepwise", None)
    failed = step.get("last_failed") if isinstance(step, dict) else step  # pytest 8.3 keeps only the id
    ids = [item.nodeid for item in items]
    if failed in ids and session.items and session.items[0].nodeid == failed:
        return items[ids.index(failed) :]
    return items


def put_back(session: pytest.Session, items: Sequence[GateItem]) -> None:
    """Adds those of the items that something has deselected to the run again."""
    present = set(session.items)
    session.items.extend(item for item in items if item not in present)
    terminal = session.config.pluginmanager.get_plugin("terminalreporter")
    if terminal and "deselected" in terminal.stats:
        running = {item.nodeid for item in items}
        deselected = terminal.stats.pop("deselected")
        if others := [item for item in deselected if getattr(item, "nodeid", None) not in running]:
            terminal.stats["deselected"] = others
