"""Reads what the config can set for `gliner`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..base import Spec

PROMPTS = {
    "person name": "PERSON",
    "email address": "EMAIL",
    "phone number": "PHONE",
    "street address": "ADDRESS",
    "date of birth": "DATE_OF_BIRTH",
    "url": "URL",
    "ip address": "IP_ADDRESS",
    "password": "SECRET",
    "api key": "SECRET",
    "bank account number": "BANK_ACCOUNT",
    "credit card number": "CREDIT_CARD",
    "passport number": "PASSPORT",
    "national id number": "IDENTIFIER",
    "tax id number": "IDENTIFIER",
}
"""This maps each default prompt to the label that its spans get."""


@dataclass(frozen=True)
class GlinerOptions:
    """Holds what the config can set for `gliner`."""

    threshold: float = 0.5
    labels: tuple[str, ...] | Mapping[str, str] = field(default_factory=PROMPTS.copy)
    """This is a list of prompts, or a table from each prompt to its label."""
    revision: str | None = None
    dtype: Literal["float32", "bfloat16"] = "float32"
    batch_size: int = 8

    @property
    def prompts(self) -> Mapping[str, str]:
        """Maps each prompt to the label that its spans get."""
        if isinstance(self.labels, Mapping):
            return self.labels
        return {prompt: PROMPTS.get(prompt) or "_".join(prompt.split()) for prompt in self.labels}


def read_options(spec: Spec) -> GlinerOptions:
    """Reads and checks the options, without importing the library."""
    options = spec.read_options(GlinerOptions)
    if not options.prompts or not all(map(str.strip, [*options.prompts, *options.prompts.values()])):
        raise (spec.place / "labels").error("needs at least one prompt, and no empty one")
    if options.batch_size < 1:
        raise (spec.place / "batch_size").error("must be at least 1")
    return options
