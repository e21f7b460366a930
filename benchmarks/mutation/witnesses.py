"""Random texts that show whether a mutant loses a character. They share no code with `probes`."""

import re
import string
from random import Random
from re import _parser

from pytest_piiguard.corpus.store import open_frozen

from .subjects import Regex, Subject, masked

_CATEGORIES = {
    "CATEGORY_DIGIT": string.digits * 20 + "٣７",
    "CATEGORY_WORD": string.ascii_letters + string.digits + "__éß",
    "CATEGORY_SPACE": "      \t\n\xa0",
}
_ANY = string.ascii_letters + string.digits + string.punctuation + " "
_BEFORE = ["", "", "see ", "see ", "a\n", "x", "7", *string.punctuation]
_AFTER = ["", "", " ok", " ok", "\nb", "x", "7", *string.punctuation]
_DRAWS_PER_WITNESS = 25


def witnesses(subject: Subject, known: list[str], random: Random, count: int) -> dict[str, frozenset[int]]:
    """Up to `count` texts for each pattern, with what the subject masks in them."""
    detect = subject.build(subject.patterns)
    values = [value for value in known if masked(detect, value)]
    values = random.sample(values, min(len(values), count // 4))
    for pattern in subject.patterns:
        values += _accepted(pattern, subject, random, count)
    texts = {}
    for value in values:
        for text in (f"see {value} ok", random.choice(_BEFORE) + value + random.choice(_AFTER)):
            texts[text] = masked(detect, text)
    return {text: offsets for text, offsets in texts.items() if offsets}


def corpus_values() -> list[str]:
    """Values with checksums that no random text would meet."""
    values = set()
    corpus = open_frozen("core@1")
    for language in corpus.entities:
        for document in corpus.documents(language):
            values.update(document.text[span.start : span.end] for span in document.spans)
    return sorted(value for value in values if value.isascii() and re.search(r"[\d@]", value))[::4]


def _accepted(pattern: Regex, subject: Subject, random: Random, count: int) -> list[str]:
    detect = subject.build([pattern])
    tree = _parser.parse(pattern.source.replace("(?i)", ""), pattern.flags & re.VERBOSE)
    values = []
    for _ in range(count * _DRAWS_PER_WITNESS):
        value = _draw(tree, random, {})
        value = random.choice([value, value, value, value.lower(), value.upper()])
        if masked(detect, f"see {value} ok"):
            values.append(value)
        if len(values) == count // 2:
            break
    return values


def _draw(tree, random: Random, groups: dict[int, str]) -> str:
    text = ""
    for operator, argument in tree:
        match str(operator), argument:
            case "LITERAL", code:
                text += chr(code)
            case (("ANY" | "NOT_LITERAL"), _):
                text += random.choice(_ANY)
            case "IN", items:
                text += random.choice(_members(items))
            case "BRANCH", (_, alternatives):
                text += _draw(random.choice(alternatives), random, groups)
            case "SUBPATTERN", (number, _, _, inside):
                groups[number] = _draw(inside, random, groups)
                text += groups[number]
            case "GROUPREF", number:
                text += groups.get(number, "")
            case "ASSERT", (-1, inside):
                text += _draw(inside, random, groups)
            case (("MAX_REPEAT" | "MIN_REPEAT"), (low, high, inside)):
                most = min(high, low + random.choice([2, 2, 6, 6, 6, 20]))
                times = high if high < 300 and random.random() < 0.1 else random.randint(low, most)
                text += "".join(_draw(inside, random, groups) for _ in range(times))
    return text


def _members(items) -> str:
    members = ""
    for operator, argument in items:
        match str(operator):
            case "LITERAL":
                members += chr(argument)
            case "RANGE":
                members += "".join(map(chr, range(argument[0], argument[1] + 1)))
            case "CATEGORY":
                members += _CATEGORIES.get(str(argument), _ANY)
    if str(items[0][0]) == "NEGATE":
        return "".join(one for one in _ANY if one not in members)
    return members
