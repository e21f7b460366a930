"""The value of --piiguard-cause, which names the losses of one cause and no others.

`NIP,PESEL:context=bare@3f9a2c1e` is the losses in NIP and PESEL that have the tag context=bare. Further
rules after a `/` take losses out again, and `all` stands for every loss. The digest after the `@` is that of
the losses that were shown, so the same words never accept another set.
"""

from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import quote, unquote

from ..errors import ConfigError
from ..gate.entries import FaultEntry
from ..model import ItemKey, Tags
from .separation import Rule

_ALL = "all"


class Selector(NamedTuple):
    rule: Rule | None = None
    """None picks every loss."""
    but: tuple[Rule, ...] = ()
    digest: str = ""

    def picks(self, entity: str, tags: Tags) -> bool:
        if self.rule is None:
            return True
        return self.rule.picks(entity, tags) and not any(one.picks(entity, tags) for one in self.but)

    def __str__(self) -> str:
        if self.rule is None:
            return f"{_ALL}@{self.digest}"
        excluded = [one._replace(entities=one.entities & self.rule.entities) for one in self.but]
        return "/".join(map(_written, [self.rule, *excluded])) + f"@{self.digest}"


def read_selector(text: str) -> Selector:
    rules, _, digest = text.rpartition("@")
    if not rules or not digest:
        raise ConfigError("--piiguard-cause takes what a failure prints, such as PESEL:context=bare@3f9a2c1e")
    if rules == _ALL:
        return Selector(digest=digest)
    rule, *but = map(_read, rules.split("/"))
    return Selector(rule, tuple(but), digest)


def digest_of(losses: Iterable[tuple[ItemKey, FaultEntry]]) -> str:
    """It depends on places alone, as a baseline does, so it says nothing of a value."""
    rows = sorted(ascii((*key, *one.where, *one.visible, one.missed, one.alarm)) for key, one in losses)
    return sha256("\n".join(rows).encode()).hexdigest()[:8]


def _written(rule: Rule) -> str:
    tag = f":{_escaped([rule.tag])}={_escaped(rule.values)}" if rule.tag else ""
    return _escaped(rule.entities) + tag


def _read(text: str) -> Rule:
    entities, _, tag = text.partition(":")
    name, _, values = tag.partition("=")
    return Rule(_unescaped(entities), unquote(name, errors="surrogatepass"), _unescaped(values))


def _escaped(names: Iterable[str]) -> str:
    return ",".join(quote(name, safe="", errors="surrogatepass") for name in sorted(names))


def _unescaped(text: str) -> frozenset[str]:
    return frozenset(unquote(name, errors="surrogatepass") for name in text.split(","))
