"""Decides which mentions are one person. In doubt it splits: a merge would put words in another's mouth."""

from collections import defaultdict
from collections.abc import Sequence

from .readings import INITIAL, Lexeme, Mention, Reading


def link(mentions: Sequence[Mention]) -> list[int]:
    """For each mention, the number of its person. The fullest and clearest mentions found the people."""
    people: list[Mention] = []
    by_word: defaultdict[Lexeme, set[int]] = defaultdict(set)
    numbers: dict[Mention, int] = {}

    def place(mention: Mention) -> bool:
        near = {one for reading in mention.readings for word in reading.words for one in by_word[word]}
        fits = {one: left for one in near if (left := _narrowed(people[one], mention))}
        if len(fits) == 1:
            [(numbers[mention], left)] = fits.items()
            people[numbers[mention]] = left
        elif not fits:
            numbers[mention] = len(people)
            for word in {word for reading in mention.readings for word in reading.words}:
                by_word[word].add(len(people))
            people.append(mention)
        return mention in numbers

    doubtful = [mention for mention in sorted(dict.fromkeys(mentions), key=_rank) if not place(mention)]
    for mention in doubtful:  # later mentions may have ruled a person out
        if not place(mention):
            numbers[mention] = len(people)
            people.append(mention)
    return [numbers[mention] for mention in mentions]


def _rank(mention: Mention) -> tuple[int, int, int]:
    genders = {reading.gender for reading in mention.readings}
    return -sum(len(word) > 1 for word in mention.words), -len(mention.words), len(genders)


def _narrowed(person: Mention, mention: Mention) -> Mention | None:
    """What is left of a person's readings if the mention is theirs."""
    if same := person.readings & mention.readings:
        likely = person.likely & mention.likely or (person.likely | mention.likely) & same or same
        return Mention(person.words, same, likely)
    # An unlikely reading is not enough here: "pan Nowak" is not Anna Nowak.
    holding = frozenset(
        one for one in person.readings if any(_is_part(part, one) for part in mention.readings)
    )
    return Mention(person.words, holding, person.likely & holding) if person.likely & holding else None


def _is_part(part: Reading, whole: Reading) -> bool:
    initials = {word for word in part.words if word.paradigm == INITIAL}
    spelt = part.words - initials
    others = {word.stem[0] for word in whole.words - spelt}
    return (
        part.gender == whole.gender
        and bool(spelt)
        and spelt <= whole.words
        and all(word.stem in others for word in initials)
    )
