"""Measures how finely a tokenizer cuts each language and script, and shows a detector's F1 beside that.

A tokenizer's *fertility* is the number of tokens that it makes of a word, on average.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from ..detectors.base import needs_extra
from ..errors import ConfigError, hub_advice
from ..gate.evidence import script_of
from ..model import Document, Unit
from ..report.sheets import Sheet, Table
from ..scoring.statistics import Interval, figure, rate_difference
from ..text.characters import without_surrogates

if TYPE_CHECKING:
    from tokenizers import Tokenizer

TOKENIZER = "openai/privacy-filter"
"""This is the default model, whose tokenizer is o200k_base."""
_FILE = "tokenizer.json"
_AT_ONCE = 1_000
_LONGEST_WORDS = 12
"""If more characters than this lie between spaces, on average, then spaces do not mark words."""
_UNSPACED = ("CJK", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan")


class Fertility(NamedTuple):
    """Holds the counts of one corpus and language."""

    script: str
    documents: int
    words: int
    """A word is what lies between whitespace."""
    characters: int
    """A character is any code point other than whitespace."""
    tokens: int
    unknown: int
    interval: Interval
    """This is the 95% interval of tokens per word, by a bootstrap over documents."""

    @property
    def per_word(self) -> float:
        return self.tokens / self.words

    @property
    def per_character(self) -> float:
        return self.tokens / self.characters


def load_tokenizer(name: str) -> "Tokenizer":
    """Loads a tokenizer from a file, a folder or the Hugging Face Hub.

    It needs neither torch nor the model's weights.
    """
    with needs_extra("fertility", "piiguard fertility"):
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

    path = Path(name).expanduser()
    try:
        file = path / _FILE if path.is_dir() else path if path.exists() else hf_hub_download(name, _FILE)
        tokenizer = Tokenizer.from_file(str(file))
    except Exception as error:  # the Hub's client and the parser raise errors of their own
        cause = str(error).strip().partition("\n")[0]
        raise ConfigError(
            f"cannot load the tokenizer {name}: {cause}{hub_advice(error)}\n"
            f"name a model on the Hub, a folder that holds {_FILE}, or that file"
        ) from None
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def fertility(tokenizer: "Tokenizer", documents: Sequence[Document]) -> Fertility | None:
    """Counts the words and tokens of some documents, or returns None if they hold only whitespace.

    Each document is tokenized whole, without special tokens.
    """
    texts = [without_surrogates(one.text) for one in documents if one.text.strip()]
    if not texts:
        return None
    # Of the added tokens, only the one for unknown text comes out of ordinary text.
    special = {id for id, token in tokenizer.get_added_tokens_decoder().items() if token.special}
    sizes: Counter[tuple[int, int]] = Counter()
    characters = unknown = 0
    for first in range(0, len(texts), _AT_ONCE):
        batch = texts[first : first + _AT_ONCE]
        for text, encoding in zip(
            batch, tokenizer.encode_batch(batch, add_special_tokens=False), strict=True
        ):
            words = text.split()
            sizes[len(words), len(encoding)] += 1
            characters += sum(map(len, words))
            unknown += sum(id in special for id in encoding.ids)
    total_words, tokens = (sum(size[at] * count for size, count in sizes.items()) for at in (0, 1))
    script = script_of(documents) or "none"
    return Fertility(script, len(texts), total_words, characters, tokens, unknown, rate_difference(sizes))


def fertility_sheet(
    tokenizer: str, measured: Mapping[Unit, Fertility], reports: Mapping[str, Mapping[Unit, float]]
) -> Sheet:
    """Makes the tables by language and by script. `reports` has each detector's F1 by exact match."""
    scores = [f"F1 {name}" for name in reports]
    languages = Table(
        "By language",
        ["", "script", "documents", "words", "tokens/word", "tokens/character", "unknown", *scores],
        [
            [
                *(" ".join(unit), one.script, str(one.documents), str(one.words)),
                f"{one.per_word:.2f} [{one.interval[0]:.2f}, {one.interval[1]:.2f}]",
                f"{one.per_character:.3f}",
                figure(one.unknown / max(one.tokens, 1), 3),
                *(figure(own.get(unit), 3) for own in reports.values()),
            ]
            for unit, one in measured.items()
        ],
        _warnings(measured),
    )
    by_script: dict[str, list[Unit]] = {}
    for unit in sorted(measured, key=lambda unit: (measured[unit].script != "Latin", measured[unit].script)):
        by_script.setdefault(measured[unit].script, []).append(unit)
    per_word = {name: fmean(measured[unit].per_word for unit in own) for name, own in by_script.items()}
    scripts = Table(
        "By script",
        ["", "languages", "tokens/word", "against Latin", "tokens/character", *scores],
        [
            [
                *(name, " ".join(dict.fromkeys(language for _, language in own)), f"{per_word[name]:.2f}"),
                f"{per_word[name] / per_word['Latin']:.1f}x" if per_word.get("Latin") else "-",
                f"{fmean(measured[unit].per_character for unit in own):.3f}",
                *(_mean([f1.get(unit) for unit in own]) for f1 in reports.values()),
            ]
            for name, own in by_script.items()
        ],
        ["Each corpus and language counts once, whatever its size."],
    )
    notes = ["A word is what lies between whitespace, and a character is any other code point."]
    notes += ["F1 is by exact match, whatever the label."] * bool(reports)
    return Sheet(f"Fertility of {tokenizer}", notes, [languages, scripts])


def _mean(values: Sequence[float | None]) -> str:
    """Writes the mean, or "-" if a value is missing.

    A mean of only some of the languages could not be compared with the figures beside it.
    """
    known = [one for one in values if one is not None]
    return figure(fmean(known), 3) if len(known) == len(values) else "-"


def _warnings(measured: Mapping[Unit, Fertility]) -> list[str]:
    """Warns of languages in which spaces do not mark words, or over 1% of the tokens are unknown."""
    lines = []
    for unit, one in measured.items():
        if one.script in _UNSPACED or one.characters > _LONGEST_WORDS * one.words:
            lines.append(f"{' '.join(unit)}: spaces do not mark its words, so compare tokens per character.")
        if 100 * one.unknown > one.tokens:
            lines.append(
                f"{' '.join(unit)}: the tokenizer cannot spell some of it, which lowers its fertility."
            )
    return lines
