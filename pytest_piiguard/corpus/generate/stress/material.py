"""What one language's documents offer: values in their sentences, clean sentences, words and punctuation."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Generic, NamedTuple, TypeVar

from ....model import Document
from ....text.characters import is_mark, is_punctuation, is_unspaced
from ....text.words import words_in
from .cutting import STOPS, excerpts_of, has_suffix, sentences_of
from .excerpt import Excerpt, Piece, Pieces, text_of

T = TypeVar("T")

LONGEST_WORD = 12
_LONGEST_SENTENCE = 200
_OWN_MARKS = 8
# Tags whose meaning is known, so that a transformation can keep them true. Others are dropped.
_KEPT_TAGS = (
    "case", "context", "diacritics", "form", "group", "letter_case", "name_kind", "network", "spelling",
    "variant",
)  # fmt: skip


def digest(key: str) -> bytes:
    return sha256(key.encode(errors="backslashreplace")).digest()


class Ring(Generic[T]):
    """Consistent hashing: a new member changes only those draws that now fall on it."""

    def __init__(self, members: Mapping[str, T]) -> None:
        placed = {digest(name): member for name, member in members.items()}
        self._places = sorted(placed)
        self.members = [placed[place] for place in self._places]

    def walk(self, key: str) -> Iterator[T]:
        first, size = bisect(self._places, digest(key)), len(self.members)
        return (self.members[(first + step) % size] for step in range(size))

    def pick(self, key: str) -> T | None:
        return next(self.walk(key), None)


class Material:
    def __init__(self, documents: Sequence[Document], withheld: Collection[str] = ()) -> None:
        """No sentence that holds one of the `withheld` values is used."""
        self._withheld = withheld
        excerpts: defaultdict[str, dict[str, Excerpt]] = defaultdict(dict)
        clean: set[str] = set()
        sentences: set[str] = set()
        for document in documents:
            for number, sentence in enumerate(sentences_of(document)):
                clean.update(piece.text for piece in sentence if piece.is_clean)
                if all(piece.is_clean for piece in sentence):
                    sentences.add(text_of(sentence).strip())
                elif self.may_use(sentence):
                    for place, excerpt in enumerate(excerpts_of(tuple(map(_with_known_tags, sentence)))):
                        excerpts[excerpt.value.entity][f"{document.id}/{number}/{place}"] = excerpt
        self.excerpts = {entity: Ring(_free_standing(excerpts[entity])) for entity in sorted(excerpts)}
        """By entity."""
        self.sentences = Ring(
            {one: one for one in sentences if 10 < len(one) < _LONGEST_SENTENCE and one[-1] in STOPS}
        )
        # A word that is written with a capital may be a name that nobody labelled.
        self.vocabulary = Ring({word: word for text in clean for word in words_in(text) if _is_common(word)})
        self.words = {length: self._words_of(length) for length in range(1, LONGEST_WORD + 1)}
        """By length, in code points."""
        marks = Counter(one for text in clean for one in text if not one.isascii() and is_punctuation(one))
        self.marks = sorted(marks, key=lambda mark: (-marks[mark], mark))[:_OWN_MARKS]
        """The commonest punctuation outside ASCII."""

    def may_use(self, pieces: Pieces) -> bool:
        return not any(piece.entity and piece.text in self._withheld for piece in pieces)

    def _words_of(self, length: int) -> Ring[str]:
        words = (word[:length] if is_unspaced(word[0]) else word for word in self.vocabulary.members)
        return Ring({word: word for word in words if len(word) == length})


class Draw(NamedTuple):
    """A transformation's source of chance. The same key always gives the same answers."""

    material: Material
    key: str

    def word(self, length: int) -> str | None:
        return self.material.words[length].pick(self.key)

    def other_value(self, entity: str, unlike: str) -> Piece | None:
        ring = self.material.excerpts.get(entity)
        values = (excerpt.alone("").value for excerpt in ring.walk(f"{self.key}/other")) if ring else ()
        return next((value for value in values if value.text != unlike), None)

    def number(self, below: int) -> int:
        return int.from_bytes(digest(self.key)) % below


Step = Callable[[Excerpt, Draw], Excerpt | None]
"""A transformation. It gives None where it does not apply."""

Recipe = Sequence[Step]


def apply(recipe: Recipe, excerpt: Excerpt, draw: Draw) -> Excerpt | None:
    for step in recipe:
        if (changed := step(excerpt, draw)) is None:
            return None
        excerpt = changed
    return excerpt


def joined(lines: Sequence[Pieces]) -> Pieces:
    return tuple(piece for line in lines for piece in (Piece("\n"), *line))[1:]


def _with_known_tags(piece: Piece) -> Piece:
    return piece._replace(tags={name: piece.tags[name] for name in _KEPT_TAGS if name in piece.tags})


def _free_standing(excerpts: dict[str, Excerpt]) -> dict[str, Excerpt]:
    return {name: excerpt for name, excerpt in excerpts.items() if not has_suffix(excerpt)} or excerpts


def _is_common(word: str) -> bool:
    return word == word.lower() and len(word.upper()) == len(word) and not is_mark(word[0])
