"""The result of `evaluate()`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import ConfigError, CorpusError, suggest
from ..model import Match
from ..scoring.outcomes import MATCHES, NEED_LABELS, Cell, Scores
from ..scoring.statistics import Rate
from .cases import Case, case_of


@dataclass(frozen=True)
class Evaluation:
    """With no entity or language named, a figure pools them all. A rate with nothing to count is an error."""

    _scores: Sequence[Scores] = field(repr=False)
    match: Match
    _labelled: bool = field(default=True, repr=False)
    """False for a redactor."""

    def recall(
        self, entity: str | None = None, language: str | None = None, *, match: Match | None = None
    ) -> float:
        match = match or self.match
        if match not in MATCHES:
            raise ConfigError(f"there is no match {match!r}; {suggest(str(match), MATCHES)}")
        if match in NEED_LABELS:
            self._need_labels(f"match {match!r}")
        return _pooled([cell.recall(match) for cell in self._cells(entity, language)], "gold values")

    def precision(self, entity: str | None = None, language: str | None = None) -> float:
        self._need_labels("precision")
        return _pooled([cell.precision for cell in self._cells(entity, language)], "predictions")

    def negatives_masked(self, language: str | None = None) -> float:
        return _pooled([one.false_alarms.negatives() for one in self._in(language)], "hard negatives")

    def overmasked(self, language: str | None = None) -> float:
        return _pooled([one.false_alarms.overmasked for one in self._in(language)], "clean characters")

    def leaks(self, entity: str | None = None, language: str | None = None) -> list[Case]:
        return [
            case_of(one.document, one.span) for cell in self._cells(entity, language) for one in cell.leaks
        ]

    def counts(self, entity: str | None = None, language: str | None = None) -> dict[str, Any]:
        """gold, masked, found, typed, exact, predicted and correct, as in the JSON report.

        Those that need labels are None for a redactor.
        """
        counts = [cell.counts for cell in self._cells(entity, language)]
        totals = {name: sum(one[name] for one in counts) for name in counts[0]}
        if self._labelled:
            return totals
        return {name: None if name in NEED_LABELS else total for name, total in totals.items()}

    def _need_labels(self, what: str) -> None:
        if not self._labelled:
            raise ConfigError(f"{what} needs labels, and this detector gives none")

    def _in(self, language: str | None) -> list[Scores]:
        known = {scores.documents[0].language: scores for scores in self._scores}
        if language is not None and language not in known:
            raise CorpusError(f"no {language!r} documents were evaluated; {suggest(language, known)}")
        return [scores for code, scores in known.items() if language in (None, code)]

    def _cells(self, entity: str | None, language: str | None) -> list[Cell]:
        known = [pair for scores in self._in(language) for pair in scores.cells.items()]
        if cells := [cell for name, cell in known if entity in (None, name)]:
            return cells
        raise CorpusError(
            f"there are no gold values of {entity or 'any entity'}; {suggest(entity or '', dict(known))}"
        )


def _pooled(rates: Sequence[Rate], what: str) -> float:
    if not (total := sum(rate.total for rate in rates)):
        raise CorpusError(f"there are no {what} to take a rate of")
    return sum(rate.hits for rate in rates) / total
