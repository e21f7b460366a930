"""Says how to train. The defaults are those of Uppala's evaluation of OpenAI Privacy Filter."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Labelling = Literal["binary", "per-class"]
LABELLINGS: tuple[Labelling, ...] = ("binary", "per-class")
SIZES = (100, 500, 1000, None)
"""These are the default numbers of training documents. None stands for all of them."""


@dataclass(frozen=True)
class Recipe:
    """Holds the settings that all models of a curve share."""

    model: str = "FacebookAI/xlm-roberta-base"
    epochs: int = 3
    batch_size: int = 16
    learning_rate: float = 2e-5
    seed: int = 1


class Step(NamedTuple):
    """Names one model to train. As a string, it is the name of the model's folder."""

    labelling: Labelling
    size: int

    def __str__(self) -> str:
        return f"{self.labelling}-{self.size}"
