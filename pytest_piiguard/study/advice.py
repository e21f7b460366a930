"""Advises whether to use a zero-shot detector or to fine-tune one, for `piiguard advise`.

It follows the heuristic in section 4.3 of Uppala's evaluation of OpenAI Privacy Filter, and every figure here
is that paper's span F1. Where the user has measurements, they take the place of the paper's.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from ..scoring.statistics import figure
from ..text.printing import counted

ENOUGH = 0.6
"""The paper recommends zero-shot use from this F1 on."""
PER_CLASS_FROM = 2000

SCRIPTS: Mapping[str, float | None] = {
    "latin": 0.212, "devanagari": 0.268, "bengali": 0.198, "cjk": 0.138, "arabic": 0.038, "cyrillic": 0.027,
    "other": None,
}  # fmt: skip
"""This is Privacy Filter's F1 on MultiCoNER's persons, by script."""

_EXTRAPOLATION = "the paper itself calls its {} an extrapolation that needs validation"
_MEDICAL = _EXTRAPOLATION.format("medical and legal branch")
_NON_LATIN = _EXTRAPOLATION.format("non-Latin branch")
_EXPLORATORY = "the paper calls its non-English curves exploratory: one data set, binary labels"
_KIJI = {"fr": "0.756 against 0.620", "de": "0.828 against 0.601", "es": "0.760 against 0.645"}


class Domain(NamedTuple):
    """Holds what the paper found for one kind of text."""

    zero_shot: str
    crossover: int
    """Fine-tuning is ahead from this many examples. It is 0 where the heuristic has no branch."""
    curve: str
    caveat: str = ""


DOMAINS: Mapping[str, Domain] = {
    "pii": Domain("0.855 on AI4Privacy and 0.559 on Nemotron", 500, "0.888 against 0.855 on AI4Privacy"),
    "support": Domain(
        "0.534 to 0.645 on Kiji", 500, "0.888 against 0.855 on AI4Privacy",
        "the paper has curves for support text only in fr, de and es; 500 is its figure for synthetic PII",
    ),
    "finance": Domain("0.554 on Gretel", 500, "0.676 against 0.554 on Gretel"),
    "medical": Domain("0.464 on SPY medical", 1000, "only 0.473 against 0.464 on SPY medical", _MEDICAL),
    "legal": Domain(
        "0.453 on SPY legal", 1000, "only 0.473 against 0.464 on SPY medical",
        f"{_MEDICAL}, and it has no curve for legal text",
    ),
    "news": Domain("0.569 on CoNLL and 0.397 on MultiCoNER, where GLiNER has 0.754", 0, ""),
}  # fmt: skip


class Recommendation(StrEnum):
    """Says what the user should do. The values are printed."""

    ZERO_SHOT = "use the zero-shot detector"
    FINE_TUNE = "fine-tune"
    LABEL = "label more documents, then fine-tune"
    MEASURE = "measure before you choose"


class Reason(NamedTuple):
    """Holds one reason for the advice, and says what it rests on."""

    basis: Literal["measured", "paper", "extrapolation"]
    text: str


class Advice(NamedTuple):
    verdict: Recommendation
    labels: str | None
    """This says which labels to fine-tune with, if fine-tuning is the advice."""
    reasons: Sequence[Reason]


@dataclass(frozen=True)
class Situation:
    """Holds what the user has: how many labelled documents, of what kind, and any measurements."""

    examples: int
    script: str | None = None
    domain: str | None = None
    """This is needed unless there is a curve."""
    language: str | None = None
    zero_shot: tuple[str, float] | None = None
    """This names what the user measured, and gives its F1."""
    curve: Mapping[str, Any] | None = None
    enough: float = ENOUGH


def advise(situation: Situation) -> Advice:
    """Returns what to do, with the reasons.

    It advises fine-tuning if that is ahead with the user's examples, and measuring if that is not known.
    Otherwise it advises the zero-shot detector if that is good enough, and more labelling if it is not.
    """
    reasons: list[Reason] = []
    usable = _zero_shot_is_usable(situation, reasons)
    ahead = (_ahead_by_curve if situation.curve else _ahead_by_paper)(situation, reasons)
    if ahead:
        labels = (_labels_by_curve if situation.curve else _labels_by_paper)(situation, reasons)
        return Advice(Recommendation.FINE_TUNE, labels, reasons)
    if ahead is None:
        return Advice(Recommendation.MEASURE, None, reasons)
    return Advice(Recommendation.ZERO_SHOT if usable else Recommendation.LABEL, None, reasons)


def advice_text(advice: Advice) -> list[str]:
    head = f"{advice.verdict}" + (f", with {advice.labels} labels" if advice.labels else "")
    lines = [head, *(f"  {basis + ':':15}{text}" for basis, text in advice.reasons)]
    if any(reason.basis != "measured" for reason in advice.reasons):
        lines.append(
            "The paper is Uppala's evaluation of OpenAI Privacy Filter (zero-shot) against XLM-RoBERTa "
            "(fine-tuned). It calls this heuristic preliminary, and its PII data is synthetic. "
            "--report and --curve put your own figures in its place."
        )
    return lines


def _zero_shot_is_usable(situation: Situation, reasons: list[Reason]) -> bool:
    """Tells whether the zero-shot detector is good enough, and adds the reason to `reasons`."""
    measured, curve = situation.zero_shot, situation.curve
    if curve and not measured:
        measured = f"{curve['zero_shot']['detector']} on {curve['corpus']}", curve["zero_shot"]["f1"]["value"]
    if measured:
        what, f1 = measured
        side = "at least" if f1 >= situation.enough else "under"
        text = f"{what} has F1 {figure(f1, 3)}, {side} --enough={situation.enough:g}"
        reasons.append(Reason("measured", text))
        return f1 >= situation.enough
    assert situation.script and situation.domain  # noqa: PT018
    if situation.script != "latin":
        known = SCRIPTS[situation.script]
        found = f"F1 {known} on {situation.script} names" if known else "it did not test this script"
        reasons.append(Reason("paper", f"avoid Privacy Filter outside the Latin script ({found})"))
        return False
    domain = DOMAINS[situation.domain]
    reasons.append(Reason("paper", f"zero-shot, Privacy Filter has F1 {domain.zero_shot}"))
    return True


def _ahead_by_paper(situation: Situation, reasons: list[Reason]) -> bool | None:
    """Tells whether fine-tuning wins with these examples, by the paper. None means that it does not say."""
    assert situation.domain
    domain, examples, language = DOMAINS[situation.domain], situation.examples, situation.language
    caveats = []
    if situation.script != "latin":
        domain = domain if domain.crossover else DOMAINS["pii"]
        caveats.append(f"{_NON_LATIN}: it fine-tuned on no such text, so that crossover is one of Latin text")
    elif not domain.crossover:
        reasons.append(Reason("paper", "the heuristic has no branch for news and other general text"))
        return None
    elif situation.domain == "support" and language in _KIJI:
        domain = Domain("", 100, f"{_KIJI[language]} on Kiji {language}", _EXPLORATORY)
    elif situation.domain != "support" and language not in (None, "en"):
        caveats.append(f"the paper has no curve for {language} in this domain")
    text = f"fine-tuning is ahead from about {domain.crossover} examples ({domain.curve})"
    reasons.append(Reason("paper", f"{text}; you have {examples}"))
    reasons += [Reason("extrapolation", one) for one in (*caveats, domain.caveat) if one]
    return examples >= domain.crossover


def _labels_by_paper(situation: Situation, reasons: list[Reason]) -> str:
    if situation.examples < PER_CLASS_FROM:
        text = f"under {PER_CLASS_FROM} examples, binary labels learn faster (0.634 against 0.360 at 100)"
        reasons.append(Reason("paper", text))
        return "binary"
    text = f"per-class labels are an option from {PER_CLASS_FROM} examples (0.910; binary has 0.919 at 1000)"
    reasons.append(Reason("paper", text))
    return "binary or per-class"


def _ahead_by_curve(situation: Situation, reasons: list[Reason]) -> bool | None:
    """Tells whether fine-tuning wins, by the user's curve. None means that the curve ends too early."""
    assert situation.curve
    curve, examples = situation.curve, situation.examples
    model, detector = curve["recipe"]["model"], curve["zero_shot"]["detector"]
    if crossovers := _crossovers(curve):
        first = min(crossovers.values())
        text = f"{model} is ahead of {detector} from {counted(first, 'document')}; you have {examples}"
        reasons.append(Reason("measured", text))
        return examples >= first
    largest = max(point["size"] for point in curve["points"])
    text = f"{model} is not ahead of {detector} at {counted(largest, 'document')}, where your curve ends"
    reasons.append(Reason("measured", f"{text}; you have {examples}"))
    # A curve on all of a corpus ends short of it, by what was held out.
    tried = sum(curve["documents"].values()) if largest == curve["documents"]["training"] else largest
    return False if examples <= tried else None


def _labels_by_curve(situation: Situation, reasons: list[Reason]) -> str:
    """Returns the best labels at the largest size that is ahead and that the user has the examples for."""
    assert situation.curve
    crossovers = _crossovers(situation.curve)
    ahead = [
        point
        for point in situation.curve["points"]
        if point["labels"] in crossovers
        and crossovers[point["labels"]] <= point["size"] <= situation.examples
    ]
    best = max(ahead, key=lambda point: (point["size"], point["f1"]["value"]))
    text = f"at {best['size']}, the best F1 is {figure(best['f1']['value'], 3)}, with {best['labels']} labels"
    text += "; that lead is within noise" * best["f1_lead"]["noise"]
    text += "; it leaks more values than the zero-shot detector" * (best["masked_lead"]["value"] < 0)
    reasons.append(Reason("measured", text))
    return str(best["labels"])


def _crossovers(curve: Mapping[str, Any]) -> dict[str, int]:
    """Returns, for each kind of labels that gets ahead, the size from which it is."""
    return {labels: one["ahead"] for labels, one in curve["crossover"].items() if one["ahead"]}
