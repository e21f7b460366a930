"""Makes conversations from a pack that `people.py` reads, which then also has the list `sentence_nameless`.

A document is one conversation, or two that interleave. Each line is a turn, and begins with the number of
its conversation. People are introduced by the whole name, and strangers share no part of a name, so that
only what is kept between turns can go wrong.
"""

from hashlib import sha256
from itertools import groupby
from random import Random
from typing import NamedTuple

from ...model import Document, Span
from ...text.folding import unaccented
from .documents import DEFAULT_SEED
from .pack_parts import Pack
from .people import FORMS, MENTION, ROOT, Author, Person
from .spelling import FILTERS

_RELATIONS = ("strangers", "strangers", "couple", "siblings", "first_name")
_CROWD = 11
"""From ten on, one number is the start of another."""


class _Shape(NamedTuple):
    documents: int
    """In the test split. The dev split has half as many."""
    conversations: int
    people: tuple[int, ...]
    """How many a conversation may have."""


_SHAPES = {"one": _Shape(44, 1, (2, 2, 3, 4)), "long": _Shape(6, 1, (_CROWD,)), "two": _Shape(50, 2, (2, 3))}


class _Mention(NamedTuple):
    person: int
    is_first: bool


class _Turn(NamedTuple):
    conversation: int
    mentions: list[_Mention]


def generate_conversations(pack: Pack, seed: int = DEFAULT_SEED) -> list[Document]:
    """Both splits, sorted by id: `generate_conversations(people_packs()["pl"])`."""
    documents = []
    for name, shape in _SHAPES.items():
        for split, count in (("test", shape.documents), ("dev", shape.documents // 2)):
            for number in range(count):
                digest = sha256(f"{seed}/{pack.language}/turns/{name}/{split}/{number}".encode()).hexdigest()
                script = _Script(pack, Random(digest), shape, split)
                documents.append(script.document(f"{pack.language}-{digest[:10]}"))
    return sorted(documents, key=lambda document: document.id)


class _Script:
    """Decides who is named in which turn, and writes that down."""

    def __init__(self, pack: Pack, rng: Random, shape: _Shape, split: str) -> None:
        self._pack, self._rng, self._shape, self._split = pack, rng, shape, split
        self._relation = rng.choice(_RELATIONS)
        self._author = Author(pack, rng, self._relation, split)
        forms = ["full", "mixed"] if self._relation == "strangers" else ["full"]
        self._forms = rng.choice(forms if _CROWD in shape.people else [*forms, "same"])
        self._people: list[Person] = []
        self._used: set[tuple[int, str]] = set()

    def document(self, id: str) -> Document:
        casts = [self._cast() for _ in range(self._shape.conversations)]
        tags = {"split": self._split, "conversations": str(len(casts)), "people": str(len(self._people))}
        tags |= {"relation": self._relation, "forms": self._forms}
        if len(casts) == 2:
            tags["in_both"] = self._rng.choice(["nobody", "one"])
            if tags["in_both"] == "one":
                casts[1].insert(self._rng.randint(0, len(casts[1])), self._rng.choice(casts[0]))
        turns = self._interleaved([self._turns(number, cast) for number, cast in enumerate(casts, start=1)])
        tags["nameless_turn"] = "no" if all(turn.mentions for turn in turns) else "yes"
        text, spans = self._written(turns, titles=Random(id))
        return Document(id, self._pack.language, text, tuple(spans), (), tags)

    def _cast(self) -> list[int]:
        """The people of one conversation: two in the document's relation, and perhaps some strangers."""
        first, size = len(self._people), self._rng.choice(self._shape.people)
        self._add_people(self._author)
        while len(self._people) < first + size:
            self._add_people(Author(self._pack, self._rng, "alone", self._split))
        return self._rng.sample(range(first, first + size), size)

    def _add_people(self, author: Author) -> None:
        while _roots(new := author.people()) & _roots(self._people):
            pass
        self._people += new

    def _turns(self, conversation: int, cast: list[int]) -> list[_Turn]:
        """Two of the people come back, each in a later turn than the one that introduced them."""
        rng = self._rng
        mentions = [_Mention(person, is_first=True) for person in cast]
        for person in rng.sample(cast, 2):
            introduced = mentions.index(_Mention(person, is_first=True))
            mentions.insert(rng.randint(introduced + 1, len(mentions)), _Mention(person, is_first=False))
        turns: list[_Turn] = []
        for mention in mentions:
            if len(turns) < 2 or not mention.is_first or rng.random() < 0.7:
                turns.append(_Turn(conversation, []))
            turns[-1].mentions.append(mention)
        if rng.random() < 0.4:
            turns.insert(rng.randrange(len(turns)), _Turn(conversation, []))
        return turns

    def _interleaved(self, conversations: list[list[_Turn]]) -> list[_Turn]:
        """Each of two conversations goes on after the other has spoken."""
        speakers = []
        for turns in conversations:
            speakers += [turn.conversation for turn in turns]
        while len(conversations) == 2 and len(list(groupby(speakers))) < 4:
            self._rng.shuffle(speakers)
        return [conversations[speaker - 1].pop(0) for speaker in speakers]

    def _written(self, turns: list[_Turn], titles: Random) -> tuple[str, list[Span]]:
        """Half of the mentions have a title, since some detectors find no name without one."""
        text, spans = "", []
        for line, turn in enumerate(turns, start=1):
            text += f"{turn.conversation}:"
            if not turn.mentions:
                text += " " + self._author.drawn("sentence_nameless", self._rng)
            for mention in turn.mentions:
                person = self._people[mention.person]
                form, case = self._form_and_case(mention)
                before, after = self._sentence(turn.conversation, case).split(MENTION)
                name = " ".join(person.parts[part][case] for part in FORMS[form])
                is_titled = titles.random() < 0.5
                if is_titled:
                    before += self._author.drawn(f"{person.gender}_title", titles, case) + " "
                text += " " + FILTERS["capital"](before)
                tags = {"conversation": str(turn.conversation), "turn": str(line), "form": form, "case": case}
                tags |= {"person": str(mention.person + 1), "gender": person.gender}
                tags["title"] = "yes" if is_titled else "no"
                spans.append(Span(len(text), len(text) + len(name), "PERSON", tags))
                text += name + after
            text += "\n"
        return text.removesuffix("\n"), spans

    def _form_and_case(self, mention: _Mention) -> tuple[str, str]:
        if self._forms == "same":
            return "full", "nom"
        is_short = self._forms == "mixed" and not mention.is_first
        form = self._rng.choice(["first", "last"]) if is_short else "full"
        return form, self._rng.choice([case for case in self._pack.cases if case != "voc"])

    def _sentence(self, conversation: int, case: str) -> str:
        """None comes twice in a conversation."""
        while (conversation, sentence := self._author.drawn(f"sentence_{case}", self._rng)) in self._used:
            pass
        self._used.add((conversation, sentence))
        return sentence


def _roots(people: list[Person]) -> set[str]:
    roots = set()
    for person in people:
        for part in FORMS["full"]:
            for word in person.parts[part]["nom"].split("-"):
                roots.add(unaccented(word)[: ROOT - 1])  # Jan is the root of Janina
    return roots
