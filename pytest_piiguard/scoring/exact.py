"""The evaluation paper's measure: F1 by exact offsets, whatever the label, over all entities."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..entities import IGNORE, Labels, group_of
from ..model import Document, Prediction


def exact_match(
    documents: Sequence[Document], predictions: Iterable[Iterable[Prediction]], labels: Labels
) -> dict[str, Any]:
    """The paper does not say which predictions it counts, so both: all, and those of the gold groups."""
    groups = {group_of(span.entity) for document in documents for span in document.spans}
    gold: set[tuple[int, int, int]] = set()
    every, own = set(gold), set(gold)
    for number, (document, found) in enumerate(zip(documents, predictions, strict=True)):
        gold.update((number, span.start, span.end) for span in document.spans)
        for start, end, label, _ in found:
            if labels[label] != IGNORE:
                every.add((number, start, end))
                if group_of(labels[label]) in groups:
                    own.add((number, start, end))
    figures = {
        name: {
            "predicted": len(counted),
            "exact": len(counted & gold),
            "f1": 2 * len(counted & gold) / (len(counted) + len(gold) or 1),
        }
        for name, counted in (("all_predictions", every), ("gold_groups", own))
    }
    return {"gold": len(gold), "groups": sorted(groups), **figures}


def describe(figures: dict[str, Any]) -> str:
    groups = figures["groups"]
    which = f"{groups[0]} only" if len(groups) == 1 else "only those of the gold values' groups"
    return (
        f"exact-match F1 {figures['all_predictions']['f1']:.3f} counting every prediction, "
        f"{figures['gold_groups']['f1']:.3f} counting {which} ({figures['gold']} gold)"
    )
