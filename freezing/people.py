"""Makes the `roundtrip` corpus: documents that mention each of their people in three grammatical cases.

It reads the pack in `fixtures/<language>/roundtrip/`: for each gender the lists `title`, `given`, `twin`,
`family` and perhaps `middle`, as in `m_given`, and for each case a list of sentences, as in `sentence_gen`.
Every mention can be told from the text alone, and the splits share no given name and no surname.
"""

from collections.abc import Iterator
from hashlib import sha256
from random import Random
from typing import NamedTuple

from pytest_piiguard.corpus.generate.documents import DEFAULT_SEED
from pytest_piiguard.corpus.generate.packs import Entry, Pack, load_pack
from pytest_piiguard.corpus.generate.patterns import FILTERS
from pytest_piiguard.corpus.generate.writer import Writer
from pytest_piiguard.corpus.store import PACKS
from pytest_piiguard.model import Document, Span
from pytest_piiguard.text.folding import unaccented

MENTION = "@"
"""This stands for the name in a sentence of the pack."""
_MENTIONS = 3
_DEV_SHARE = 3  # of the names
ROOT = 4  # letters that a man's and a woman's form of one name have in common
_VOCATIVE = "voc"

FORMS = {
    "full": ("given", "family"),
    "last": ("family",),
    "first": ("given",),
    "official": ("family", "given", "middle"),
    "patronymic": ("given", "middle"),
}
"""This lists the parts of a name that each form shows, in order."""

_SHARED = {
    "couple": ("family",),
    "twin_names": ("given", "family"),
    "siblings": ("family", "middle"),
    "first_name": ("given",),
}
"""This lists the parts of a name that two people in each relation have in common."""


class Person(NamedTuple):
    """Holds one person's gender and name."""

    gender: str
    parts: dict[str, dict[str, str]]
    """This gives each part of the name in each grammatical case."""


class _Mention(NamedTuple):
    person: int
    case: str
    form: str
    titled: bool


def people_packs() -> dict[str, Pack]:
    """Returns the packs of the `roundtrip` corpus, by language."""
    paths = sorted(PACKS.glob("*/roundtrip/pack.toml"))
    return {path.parent.parent.name: load_pack(path.parent) for path in paths}


def generate_people(pack: Pack, seed: int = DEFAULT_SEED) -> list[Document]:
    """Returns the documents of both splits, sorted by id."""
    documents = []
    for name, topic in pack.topics.items():
        for id, split, rng in seeded_documents(seed, pack.language, name, topic.documents):
            documents.append(Author(pack, rng, name, split).document(id))
    return sorted(documents, key=lambda document: document.id)


def seeded_documents(seed: int, language: str, topic: str, size: int) -> Iterator[tuple[str, str, Random]]:
    """Gives the id, the split and the random stream of each document of a topic.

    The test split has `size` documents, and the dev split half as many.
    """
    for split, count in (("test", size), ("dev", size // 2)):
        for number in range(count):
            digest = sha256(f"{seed}/{language}/{topic}/{split}/{number}".encode()).hexdigest()
            yield f"{language}-{digest[:10]}", split, Random(digest)


class Author:
    """Draws people who stand in one relation, such as "couple", and writes a document about them."""

    def __init__(self, pack: Pack, rng: Random, relation: str, split: str) -> None:
        self._pack, self._rng, self._relation, self._split = pack, rng, relation, split

    def document(self, id: str) -> Document:
        """Writes an opening sentence, and then a sentence for each mention of a person."""
        rng, people = self._rng, self.people()
        forms = rng.choice(["full", "mixed"])
        mentions = self._mentions(people, forms)
        folding = rng.choices([0, 1, 0.5], [15, 3, 2])[0]
        text = self._written(rng.choice(self._pack.topics[self._relation].sentences), rng)
        spans: list[Span] = []
        used: set[str] = set()
        folded = set()
        for mention in mentions:
            gender, parts = people[mention.person]
            while (sentence := self.drawn(f"sentence_{mention.case}", rng)) in used:
                pass
            used.add(sentence)
            before, after = sentence.split(MENTION)
            title = f"{self.drawn(f'{gender}_title', rng, mention.case)} "
            if spans:
                text += " "
            text += FILTERS["capital"](before + title if mention.titled else before)
            name = " ".join(parts[part][mention.case] for part in FORMS[mention.form])
            if unaccented(name) != name:
                folded.add(is_folded := rng.random() < folding)
                name = unaccented(name) if is_folded else name
            tags = {"person": str(mention.person + 1), "gender": gender, "case": mention.case}
            tags |= {"form": mention.form, "title": "yes" if mention.titled else "no"}
            spans.append(Span(len(text), len(text) + len(name), "PERSON", tags))
            text += name + after
        tags = {"split": self._split, "people": str(len(people)), "relation": self._relation, "forms": forms}
        tags["diacritics"] = "kept"
        if True in folded:
            tags["diacritics"] = "mixed" if False in folded else "folded"
        return Document(id, self._pack.language, text, tuple(spans), (), tags)

    def people(self) -> list[Person]:
        """Draws the one or two people of the relation, whose names belong to the author's split."""
        rng, relation = self._rng, self._relation
        genders = {
            "alone": [rng.choice("mf")],
            "couple": rng.sample("mf", 2),
            "twin_names": rng.sample("mf", 2),
            "strangers": rng.choices("mf", k=2),
        }.get(relation) or [rng.choice("mf")] * 2
        people = [Person(gender, {}) for gender in genders]
        for part in ("given", "family", "middle") if self._has_middle else ("given", "family"):
            source = "twin" if (part, relation) == ("given", "twin_names") else part
            lists = [f"{gender}_{source}" for gender in genders]
            for person, name, seed in zip(people, lists, self._seeds(part, lists), strict=True):
                person.parts[part] = {case: self.drawn(name, Random(seed), case) for case in self._pack.cases}
        return people

    def _seeds(self, part: str, lists: list[str]) -> list[float]:
        """Returns a seed for each person, which draws one part of that person's name.

        One seed draws the same entry from the men's list and from the women's, so people who share the part
        share the seed.
        """
        shared = part in _SHARED.get(self._relation, ())
        while True:
            seeds = [self._rng.random()] * len(lists) if shared else [self._rng.random() for _ in lists]
            names = [self.drawn(name, Random(seed)) for name, seed in zip(lists, seeds, strict=True)]
            roots = [unaccented(word)[:ROOT] for name in names for word in name.split("-")]
            in_split = part == "middle" or all(_split_of(root) == self._split for root in roots)
            if in_split and (shared or len(set(roots)) == len(roots)):
                return seeds

    @property
    def _has_middle(self) -> bool:
        return "m_middle" in self._pack.lists

    def _mentions(self, people: list[Person], forms: str) -> list[_Mention]:
        """Plans each person's mentions, in different grammatical cases and at least one in full."""
        rng, relation = self._rng, self._relation
        short = {"siblings": ["first"], "first_name": ["last"]}.get(relation, ["last", "first"])
        mentions = []
        for number in range(len(people)):
            whole = "official" if self._has_middle and rng.random() < 0.3 else "full"
            shorter = [*short, "patronymic", "full"] if whole == "official" else short
            others = [whole] if forms == "full" else shorter
            cases: list[str] = []
            for form in (whole, *rng.choices(others, k=_MENTIONS - 1)):
                left = [case for case in self._pack.cases if case not in cases]
                addressed = form in ("first", "patronymic")
                cases.append(rng.choice([case for case in left if addressed or case != _VOCATIVE]))
                # Only the title tells pan Nowak from pani Nowak, or his Aleksandra from hers.
                needed = relation == "twin_names" or (relation, form) == ("couple", "last")
                share = {"last": 0.8, "first": 0.6, "full": 0.3}.get(form, 0)
                mentions.append(_Mention(number, cases[-1], form, needed or rng.random() < share))
        rng.shuffle(mentions)
        if rng.random() < 0.75:  # people are mostly introduced by their whole name
            mentions.sort(key=lambda mention: -len(FORMS[mention.form]))
        return mentions

    def drawn(self, name: str, rng: Random, case: str = "") -> str:
        """Returns the text of a random entry of one of the pack's lists, in a grammatical case."""
        return self._written(rng.choice(self._pack.lists[name]), rng, case)

    def _written(self, entry: Entry, rng: Random, case: str = "") -> str:
        writer = Writer(self._pack, rng, case=case)
        writer.write(entry)
        return writer.text


def _split_of(root: str) -> str:
    """Returns the split to which all names with this root belong."""
    return "dev" if sha256(root.encode()).digest()[0] % _DEV_SHARE == 0 else "test"
