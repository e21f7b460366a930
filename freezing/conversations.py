"""Makes the conversations of the `roundtrip` corpus, which test what a guard keeps between turns.

A document is one conversation, or two that interleave. Each line is a turn, and begins with the number of its
conversation. People are introduced by the whole name, and strangers share no part of a name, so that only
what is kept between turns can go wrong.

The pack is the one that `people` reads, which must then also have the list `sentence_nameless`.
"""

from itertools import groupby
from random import Random
from typing import NamedTuple

from pytest_piiguard.corpus.generate.documents import DEFAULT_SEED
from pytest_piiguard.corpus.generate.packs import Pack
from pytest_piiguard.corpus.generate.patterns import FILTERS
from pytest_piiguard.model import Document, Span
from pytest_piiguard.text.folding import unaccented

from .people import FORMS, MENTION, ROOT, Author, Person, seeded_documents

_RELATIONS = ("strangers", "strangers", "couple", "siblings", "first_name")
_MANY_PEOPLE = 11
"""A long conversation has this many people, since from ten on, one number is the start of another."""


class _ConversationKind(NamedTuple):
    """Describes one kind of document, and says how many of them to make."""

    documents: int
    """The test split has this many. The dev split has half as many."""
    conversations: int
    people: tuple[int, ...]
    """A conversation's number of people is drawn from these."""


_KINDS = {
    "one": _ConversationKind(44, 1, (2, 2, 3, 4)),
    "long": _ConversationKind(6, 1, (_MANY_PEOPLE,)),
    "two": _ConversationKind(50, 2, (2, 3)),
}


class _Mention(NamedTuple):
    person: int
    is_first: bool


class _Turn(NamedTuple):
    conversation: int
    mentions: list[_Mention]


def generate_conversations(pack: Pack, seed: int = DEFAULT_SEED) -> list[Document]:
    """Returns the documents of both splits, sorted by id. The pack is one of `people_packs()`."""
    documents = []
    for name, kind in _KINDS.items():
        for id, split, rng in seeded_documents(seed, pack.language, f"turns/{name}", kind.documents):
            documents.append(_ConversationWriter(pack, rng, kind, split).document(id))
    return sorted(documents, key=lambda document: document.id)


class _ConversationWriter:
    """Decides who is named in which turn, and writes that down."""

    def __init__(self, pack: Pack, rng: Random, kind: _ConversationKind, split: str) -> None:
        self._pack, self._rng, self._kind, self._split = pack, rng, kind, split
        self._relation = rng.choice(_RELATIONS)
        self._author = Author(pack, rng, self._relation, split)
        forms = ["full", "mixed"] if self._relation == "strangers" else ["full"]
        self._forms = rng.choice(forms if _MANY_PEOPLE in kind.people else [*forms, "same"])
        self._people: list[Person] = []
        self._used: set[tuple[int, str]] = set()

    def document(self, id: str) -> Document:
        """Writes the document. Of two conversations, the second may share one person with the first."""
        groups = [self._draw_participants() for _ in range(self._kind.conversations)]
        tags = {"split": self._split, "conversations": str(len(groups)), "people": str(len(self._people))}
        tags |= {"relation": self._relation, "forms": self._forms}
        if len(groups) == 2:
            tags["in_both"] = self._rng.choice(["nobody", "one"])
            if tags["in_both"] == "one":
                groups[1].insert(self._rng.randint(0, len(groups[1])), self._rng.choice(groups[0]))
        turns = self._interleaved(
            [self._turns(number, participants) for number, participants in enumerate(groups, start=1)]
        )
        tags["nameless_turn"] = "no" if all(turn.mentions for turn in turns) else "yes"
        text, spans = self._written(turns, titles=Random(id))
        return Document(id, self._pack.language, text, tuple(spans), (), tags)

    def _draw_participants(self) -> list[int]:
        """Draws the people of one conversation, and returns their indexes in random order.

        Two of them stand in the document's relation, and any others are strangers.
        """
        first, size = len(self._people), self._rng.choice(self._kind.people)
        self._add_people(self._author)
        while len(self._people) < first + size:
            self._add_people(Author(self._pack, self._rng, "alone", self._split))
        return self._rng.sample(range(first, first + size), size)

    def _add_people(self, author: Author) -> None:
        """Adds the people that an author draws, once their names share no root with those already there."""
        while _roots(new := author.people()) & _roots(self._people):
            pass
        self._people += new

    def _turns(self, conversation: int, participants: list[int]) -> list[_Turn]:
        """Plans the turns of one conversation.

        Two of the people come back, each in a later turn than the one that introduced them.
        """
        rng = self._rng
        mentions = [_Mention(person, is_first=True) for person in participants]
        for person in rng.sample(participants, 2):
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
        """Merges the turns of the conversations, so that each of two goes on after the other has spoken."""
        speakers = []
        for turns in conversations:
            speakers += [turn.conversation for turn in turns]
        while len(conversations) == 2 and len(list(groupby(speakers))) < 4:
            self._rng.shuffle(speakers)
        return [conversations[speaker - 1].pop(0) for speaker in speakers]

    def _written(self, turns: list[_Turn], titles: Random) -> tuple[str, list[Span]]:
        """Returns the text of the turns, and a span for each mention.

        Half of the mentions have a title, since some detectors find no name without one.
        """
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
        """Chooses the form of the name and the grammatical case for one mention."""
        if self._forms == "same":
            return "full", "nom"
        is_short = self._forms == "mixed" and not mention.is_first
        form = self._rng.choice(["first", "last"]) if is_short else "full"
        return form, self._rng.choice([case for case in self._pack.cases if case != "voc"])

    def _sentence(self, conversation: int, case: str) -> str:
        """Draws a sentence for a grammatical case. None comes twice in a conversation."""
        while (conversation, sentence := self._author.drawn(f"sentence_{case}", self._rng)) in self._used:
            pass
        self._used.add((conversation, sentence))
        return sentence


def _roots(people: list[Person]) -> set[str]:
    """Returns the first letters of each word of the people's names, which related names share."""
    roots = set()
    for person in people:
        for part in FORMS["full"]:
            for word in person.parts[part]["nom"].split("-"):
                roots.add(unaccented(word)[: ROOT - 1])  # Jan is the root of Janina
    return roots
