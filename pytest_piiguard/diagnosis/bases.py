"""Finds the entities that a guard attempts, and a few short texts for each whose value it masks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..corpus.generate.stress.material import TextPiece
from ..entities import GROUP_OF
from ..probes.drawing import drawn_matches
from ..probes.patterns import Patterns
from . import reasons
from .samples import Samples, in_turns
from .scope import Scope, attempt_at, is_own_name
from .shrinking import shrunk
from .trials import Asker, Trial

_FOR_THE_SCOPE = 0.2
_FOR_THE_WORLD = 0.1
_BASES, _BASES_FOR_A_MODEL = 3, 5
_MOST_PATTERNS = 20
_SHORTEST_VALUE = 4
_WORDS_OF_A_CUE = 2
_WITHOUT_A_SHAPE = ("PERSON", "ADDRESS")
NEED_A_CUE = ("DATE_OF_BIRTH", "SECRET", *_WITHOUT_A_SHAPE)
"""Alone, a value of these is only a date, a string or some words."""


@dataclass
class Target:
    """Is an entity that the guard attempts, with its values."""

    entity: str
    values: Sequence[Trial]
    """These are its values of every form, in their sentences. A guard's own pattern has none."""
    keeps_sentence: bool = False
    """It is found by a model, which needs the sentence."""
    is_named: bool = False
    """The guard calls it by its name, so a mask under any other is an accident."""
    is_usual: bool = True
    """It is an entity of `core`."""
    bases: list[Trial] = field(default_factory=list)
    sentence: Trial | None = None
    """This is a masked value in its whole sentence."""
    recall: float = 1.0

    @property
    def can_stand_alone(self) -> bool:
        """Tells whether a value with no word beside it should still be masked."""
        return not (self.keeps_sentence or self.entity in NEED_A_CUE)

    @property
    def weight(self) -> float:
        """Gives the factor that keeps the findings of a rare entity behind those of the usual ones."""
        return 1 if self.is_usual else reasons.UNUSUAL

    @property
    def commonness(self) -> float:
        """Estimates how often real text has such a value, against a name."""
        return reasons.ENTITY_SHARES.get(self.entity, reasons.OTHER_SHARE) * self.weight

    def ways_to_try(self, trial: Trial) -> list[Trial]:
        """Gives a value in its sentence, and then alone if that makes sense."""
        return [trial, trial.between()] if self.can_stand_alone else [trial]

    def was_masked(self, asker: Asker, trial: Trial) -> bool:
        """Tells whether a trial has been sent, and its value was masked on purpose."""
        outcome = asker.known(trial)
        if outcome is None or not outcome.is_right:
            return False
        return not (self.is_named and outcome.masked.called) or is_own_name(
            outcome.masked.called, self.entity
        )

    def masked_separators(self, asker: Asker) -> set[str]:
        """Gives the ways in which the masked values are divided, such as "dashes"."""
        return {separators_of(one.value.text) for one in self.values if self.was_masked(asker, one)}

    def is_masked(self, asker: Asker, trial: Trial) -> bool:
        """Sends a trial, and tells whether its value is masked on purpose."""
        return asker.is_right(trial) and self.was_masked(asker, trial)


def separators_of(number: str) -> str:
    """Says how a number is divided: `separators_of("12-34")` is `'dashes'`."""
    names = {" ": "spaces", "-": "dashes", ".": "dots", "/": "slashes", "(": "brackets"}
    return " and ".join(name for mark, name in names.items() if mark in number) or "no separators"


def find_targets(
    asker: Asker,
    samples: Samples,
    is_model: bool,
    patterns: Patterns | None,
) -> tuple[list[Target], list[str]]:
    """Returns the entities that a guard attempts, and the names of the usual ones that it does not."""
    usual = [
        Target(entity, [*own, *samples.rare.get(entity, ())], is_model or entity in _WITHOUT_A_SHAPE)
        for entity, own in samples.usual.items()
    ]
    trials = [[way for one in samples.usual[it.entity] for way in it.ways_to_try(one)] for it in usual]
    answered = asker.outcomes(in_turns(trials), _FOR_THE_SCOPE, is_a_sample=True)
    scope = Scope(
        attempt_at(one.entity, one.text, one.place, it.masked, asker.labels) for one, it in answered
    )
    attempted = scope.certain
    targets = [one for one in usual if one.entity in attempted]
    for target in targets:
        target.is_named = target.entity in scope.named and not is_model
    if not is_model:
        targets += targets_of_the_world(asker, samples, attempted)
    for target in targets:
        _add_bases(asker, target)
    if patterns:
        masked = [one.value.text for one, outcome in answered if outcome.is_right]
        targets += _own_patterns(asker, patterns, targets, masked)
    return targets, [one.entity for one in usual if one.entity not in attempted]


def targets_of_the_world(asker: Asker, samples: Samples, attempted: Sequence[str]) -> Iterator[Target]:
    """Yields the entities of `world` that the guard calls by their name, and the keys that it masks.

    Nothing else tells a rule for one country's identifier from a rule for any ten digits.
    """
    firsts = [own[0] for own in samples.of_the_world.values()]
    for trial, outcome in asker.outcomes(firsts, _FOR_THE_WORLD, is_a_sample=True):
        called = outcome.masked.called
        # An IBAN is a bank account, whose values are tried already. Each vendor's key has a rule of its own.
        if not outcome.is_right or asker.labels[outcome.masked.name] in set(attempted) - {"SECRET"}:
            continue
        may_be_a_key = trial.value.tags.get("category") == "key" and GROUP_OF.get(called) in (None, "SECRET")
        may_be_a_key &= "@" not in trial.value.text  # a connection string passes for an address
        if called == trial.entity or (may_be_a_key and asker.is_right(trial.between())):
            values = samples.of_the_world[trial.entity]
            yield Target(trial.entity, values, is_named=called == trial.entity, is_usual=False)


def _add_bases(asker: Asker, target: Target) -> None:
    """Takes masked values of different forms, each in the shortest text in which it stays masked."""
    tried = [one for one in target.values if asker.known(one)]
    masked = [way for one in tried for way in target.ways_to_try(one) if target.was_masked(asker, way)]
    target.recall = len({one.value.text for one in masked}) / len({one.value.text for one in tried})
    # A value that needs no sentence, and else a sentence with no other value, makes the simplest input.
    masked.sort(key=lambda one: (not target.was_masked(asker, one.between()), one.has_other_values))
    if target.keeps_sentence:
        masked.sort(key=lambda one: (not one.before, "letter_case" in one.value.tags, one.has_other_values))
    target.sentence = next((one for one in masked if one.before), masked[0] if masked else None)
    firsts = {one.value.text: one for one in reversed(masked)}
    most = _BASES_FOR_A_MODEL if target.keeps_sentence else _BASES if target.is_usual else 1
    keep = 0 if target.can_stand_alone else _WORDS_OF_A_CUE
    for trial in [one for one in masked if firsts[one.value.text] is one][:most]:
        target.bases.append(
            trial if target.keeps_sentence else shrunk(trial, lambda one: target.is_masked(asker, one), keep)
        )


def _own_patterns(
    asker: Asker, patterns: Patterns, targets: Sequence[Target], masked: Sequence[str]
) -> Iterator[Target]:
    """Yields a target for each pattern of the guard's that masks something which no corpus has."""
    known = {target.entity for target in targets}
    masked = [*masked, *(base.value.text for target in targets for base in target.bases)]
    for pattern, value in drawn_matches(patterns)[:_MOST_PATTERNS]:
        if (
            not pattern.compiled
            or any(map(pattern.compiled.search, masked))
            or sum(map(str.isalnum, value)) < _SHORTEST_VALUE
        ):
            continue
        outcome = asker.outcome(Trial.of("", TextPiece(value, pattern.regex.name)))
        if outcome and outcome.is_right and known.isdisjoint([outcome.masked.called, outcome.masked.name]):
            base = Trial.of("", TextPiece(value, outcome.masked.name or pattern.regex.name))
            known.add(base.entity)
            yield Target(base.entity, (), bases=[base] * asker.is_right(base))
