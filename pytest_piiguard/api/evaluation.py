"""The result of `evaluate()`."""

from collections import Counter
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
    """A detector's figures on a corpus, by entity and language. With neither named, a figure pools them all.

    A rate with nothing to count is an error.

    >>> from pytest_piiguard import evaluate
    >>> result = evaluate(lambda text: [], "pl-public")
    >>> result.recall("NIP"), result.counts("NIP")["gold"], len(result.leaks())
    (0.0, 14, 26)
    """

    _scores: Sequence[Scores] = field(repr=False)
    match: Match
    _labelled: bool = field(default=True, repr=False)
    """False for a redactor."""

    def recall(
        self, entity: str | None = None, language: str | None = None, *, match: Match | None = None
    ) -> float:
        """The share of gold values that were masked, or that meet another `match`."""
        match = match or self.match
        if match not in MATCHES:
            raise ConfigError(f"there is no match {match!r}; {suggest(str(match), MATCHES)}")
        if match in NEED_LABELS:
            self._need_labels(f"match {match!r}")
        return _pooled([cell.recall(match) for cell in self._cells(entity, language)], "gold values")

    def precision(self, entity: str | None = None, language: str | None = None) -> float:
        """The share of predictions that lie on a gold value of their group."""
        self._need_labels("precision")
        return _pooled([cell.precision for cell in self._cells(entity, language)], "predictions")

    def negatives_masked(self, language: str | None = None) -> float:
        """The share of hard negatives that a prediction touches."""
        return _pooled([one.false_alarms.negatives() for one in self._in(language)], "hard negatives")

    def overmasked(self, language: str | None = None) -> float:
        """The share of the characters outside gold values that were masked."""
        return _pooled([one.false_alarms.overmasked for one in self._in(language)], "clean characters")

    def leaks(self, entity: str | None = None, language: str | None = None) -> list[Case]:
        """The gold values of which something stayed visible."""
        cases = []
        for cell in self._cells(entity, language):
            cases += [case_of(leak.document, leak.span) for leak in cell.leaks]
        return cases

    def counts(self, entity: str | None = None, language: str | None = None) -> dict[str, Any]:
        """gold, masked, found, typed, exact, predicted and correct, as in the JSON report.

        Those that need labels are None for a redactor.
        """
        totals: Counter[str] = Counter()
        for cell in self._cells(entity, language):
            totals.update(cell.counts)
        unknown = () if self._labelled else NEED_LABELS
        return {name: None if name in unknown else total for name, total in totals.items()}

    def _need_labels(self, what: str) -> None:
        if not self._labelled:
            raise ConfigError(f"{what} needs labels, and this detector gives none")

    def _in(self, language: str | None) -> list[Scores]:
        known = {scores.documents[0].language: scores for scores in self._scores}
        if language is not None and language not in known:
            raise CorpusError(f"no {language!r} documents were evaluated; {suggest(language, known)}")
        return [scores for code, scores in known.items() if language in (None, code)]

    def _cells(self, entity: str | None, language: str | None) -> list[Cell]:
        cells, known = [], set[str]()
        for scores in self._in(language):
            known.update(scores.cells)
            cells += [cell for name, cell in scores.cells.items() if entity in (None, name)]
        if not cells:
            hint = suggest(entity or "", known)
            raise CorpusError(f"there are no gold values of {entity or 'any entity'}; {hint}")
        return cells


def _pooled(rates: Sequence[Rate], what: str) -> float:
    if not (total := sum(rate.total for rate in rates)):
        raise CorpusError(f"there are no {what} to take a rate of")
    return sum(rate.hits for rate in rates) / total
