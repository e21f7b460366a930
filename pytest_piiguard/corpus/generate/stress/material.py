"""Turns one language's documents into the material from which stress documents are made.

Steps work on a row of pieces. It has no offsets, so none can go wrong. `sentences_of` cuts a document into
sentences of pieces, and `excerpts_of` cuts a sentence into excerpts. No cut goes through a value or a
negative.

`Material` gathers what the documents offer: values in their sentences, clean sentences, words and
punctuation. A step chooses among those through a `Draw`, which uses hashes in place of a random stream.
"""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from ....model import NO_TAGS, Document, Negative, Span, Tags
from ....text.characters import is_letter, is_mark, is_punctuation, is_unspaced
from ....text.folding import words_in

STOPS = ".!?。！？।؟"
_REACH = 100
"""An excerpt keeps at most this many characters on each side of its value."""

# On a text whose values are blanked with NULs. A stop before a value may end a title or a cue, such as
# "Tel.", and so may a colon before a line break, so neither is a place to cut.
_BREAK = re.compile(
    rf"(?<![:：\s])\s*\n\s*|(?<=\0[{STOPS}])\s+|(?<=[.!?])\s+(?=[^\0\s])|(?<=[{STOPS[3:]}])\s*(?=[^\0\s])"
)

T = TypeVar("T")

LONGEST_WORD = 12
_LONGEST_SENTENCE = 200
_OWN_MARKS = 8
# Tags whose meaning is known, so that a transformation can keep them true. Others are dropped.
_KEPT_TAGS = (
    "case", "context", "diacritics", "form", "group", "letter_case", "name_kind", "network", "spelling",
    "variant",
)  # fmt: skip


class TextPiece(NamedTuple):
    """Holds a gold value if it has an entity, a hard negative if it has a kind, and else clean text."""

    text: str
    entity: str = ""
    kind: str = ""
    tags: Tags = NO_TAGS

    @property
    def is_clean(self) -> bool:
        """Tells whether this is neither a value nor a hard negative."""
        return not (self.entity or self.kind)

    def tagged(self, **tags: str) -> "TextPiece":
        """Returns a copy with these tags added. An empty string removes a tag."""
        return self._replace(tags={name: value for name, value in {**self.tags, **tags}.items() if value})

    def respelt(self, text: str, **tags: str) -> "TextPiece":
        """Returns a copy with another text and these tags, and without the tags of the old spelling."""
        stale = {"spelling": "", "groups": "", "diacritics": "", "mention": ""}
        return self._replace(text=text).tagged(**(stale | tags))


Pieces = tuple[TextPiece, ...]


class ValueExcerpt(NamedTuple):
    """Holds one value and what stands around it."""

    before: Pieces
    value: TextPiece
    after: Pieces

    @property
    def pieces(self) -> Pieces:
        """Gives all of its pieces, in order."""
        return (*self.before, self.value, *self.after)

    def tagged(self, **tags: str) -> "ValueExcerpt":
        """Returns a copy whose value has these tags added."""
        return self._replace(value=self.value.tagged(**tags))

    def touched_by(self, left: str, right: str) -> "ValueExcerpt":
        """Returns a copy with clean text directly before and after the value."""
        return ValueExcerpt((*self.before, TextPiece(left)), self.value, (TextPiece(right), *self.after))

    def within(self, head: str, tail: str = "") -> "ValueExcerpt":
        """Returns a copy with clean text before and after all of it."""
        return ValueExcerpt((TextPiece(head), *self.before), self.value, (*self.after, TextPiece(tail)))

    def alone(self, context: str) -> "ValueExcerpt":
        """Returns the value without its sentence, and without the tags that tell of the sentence."""
        value = self.value.tagged(context=context, container="", position="", mention="", title="")
        return ValueExcerpt((), value, ())

    def rewritten(self, rewrite: Callable[[str], str], **tags: str) -> "ValueExcerpt":
        """Returns a copy with each piece rewritten. A value or a negative that changes gets the tags."""

        def one(piece: TextPiece) -> TextPiece:
            text = rewrite(piece.text)
            return (
                piece._replace(text=text)
                if piece.is_clean or text == piece.text
                else piece.respelt(text, **tags)
            )

        return ValueExcerpt(tuple(map(one, self.before)), one(self.value), tuple(map(one, self.after)))


def text_of(pieces: Iterable[TextPiece]) -> str:
    """Returns the text that the pieces make together."""
    return "".join(piece.text for piece in pieces)


def join_lines(lines: Sequence[Pieces]) -> Pieces:
    """Joins lines of pieces into one row, with a line break between them."""
    return tuple(piece for line in lines for piece in (TextPiece("\n"), *line))[1:]


def sentences_of(document: Document) -> Iterator[Pieces]:
    """Yields the sentences of a document, each as pieces.

    It leaves out a sentence in which labels overlap, since pieces cannot. Only the first sentence of a line
    keeps `context=cue`, because a later one may lean on the one before it.
    """
    text = document.text
    marks: list[Span | Negative] = [*document.spans, *document.negatives]
    marks.sort(key=lambda mark: (mark.start, mark.end))
    blanked = list(text)
    for start, end, _, _ in marks:
        blanked[start:end] = "\0" * (end - start)
    cuts = [
        cut.span()
        for cut in _BREAK.finditer("".join(blanked))
        if "\n" in cut[0] or not text[cut.end() : cut.end() + 1].islower()
    ]
    marks.reverse()
    for (_, start), (end, _) in pairwise([(0, 0), *cuts, (len(text), 0)]):
        inside = []
        while marks and marks[-1].start < end:
            inside.append(marks.pop())
        if start < end and all(first.end <= second.start for first, second in pairwise(inside)):
            pieces = (piece for piece in _pieces(text, start, end, inside) if piece.text)
            yield tuple(pieces if start == 0 or text[start - 1] == "\n" else map(_without_cue, pieces))


def excerpts_of(sentence: Pieces) -> Iterator[ValueExcerpt]:
    """Yields an excerpt for each value of a sentence, with as much of the sentence as is within reach."""
    for index, value in enumerate(sentence):
        if value.entity:
            left, right = sentence[max(index - _REACH, 0) : index], sentence[index + 1 : index + 1 + _REACH]
            before, after = _nearest(reversed(left), -1)[::-1], _nearest(right, 1)
            if len(before) + len(after) + 1 == len(sentence) and (before, after) == (left, right):
                yield ValueExcerpt(before, value, after)
            else:  # what was cut off may have held a cue
                yield ValueExcerpt(
                    tuple(map(_without_cue, before)), _without_cue(value), tuple(map(_without_cue, after))
                )


def has_suffix(excerpt: ValueExcerpt) -> bool:
    """Tells whether an ending is attached to the value, as in "Ann's", so that nothing can be put between."""
    letter = text_of(excerpt.after)[:2].lstrip("-'’\u200c")[:1]
    return bool(letter) and is_letter(letter) and not is_unspaced(letter)


def _pieces(text: str, start: int, end: int, marks: Iterable[Span | Negative]) -> Iterator[TextPiece]:
    """Cuts the text from `start` to `end` into pieces, at the edges of the marks."""
    for mark in marks:
        yield TextPiece(text[start : mark.start])
        label = (mark.entity, "") if isinstance(mark, Span) else ("", mark.kind)
        yield TextPiece(text[mark.start : mark.end], *label, mark.tags)
        start = mark.end
    yield TextPiece(text[start:end])


def _nearest(outward: Iterable[TextPiece], direction: int) -> Pieces:
    """Returns the pieces within reach on one side of a value.

    Only clean text is cut, at a space if it has one. The pieces are given and returned nearest first.
    `direction` is -1 before the value, and 1 after it.
    """
    kept, room = [], _REACH
    for piece in outward:
        if len(piece.text) > room:
            if piece.is_clean:
                near = piece.text[::direction][:room]
                kept.append(TextPiece((near.rpartition(" ")[0] or near)[::direction]))
            break
        kept.append(piece)
        room -= len(piece.text)
    return tuple(kept)


def _without_cue(piece: TextPiece) -> TextPiece:
    return piece.tagged(context="") if piece.tags.get("context") == "cue" else piece


def digest(key: str) -> bytes:
    """Returns the sha256 of a key. It stands in for chance wherever a choice must be repeatable."""
    return sha256(key.encode(errors="backslashreplace")).digest()


class HashRing(Generic[T]):
    """Chooses among named members by consistent hashing.

    The members stand in a circle in the order of their names' hashes, and a key chooses the one that follows
    its own hash. So a new member changes only those draws that now fall on it.
    """

    def __init__(self, members: Mapping[str, T]) -> None:
        placed = {digest(name): member for name, member in members.items()}
        self._places = sorted(placed)
        self.members = [placed[place] for place in self._places]

    def walk(self, key: str) -> Iterator[T]:
        """Yields every member once, starting with the one that the key chooses."""
        first, size = bisect(self._places, digest(key)), len(self.members)
        return (self.members[(first + step) % size] for step in range(size))

    def pick(self, key: str) -> T | None:
        """Returns the member that the key chooses, or None if there are no members."""
        return next(self.walk(key), None)


class Material:
    """Holds what one language's documents offer: excerpts, clean sentences, words and punctuation."""

    def __init__(self, documents: Sequence[Document], withheld: Collection[str] = ()) -> None:
        """Gathers the material. No sentence that holds one of the `withheld` values is used."""
        self._withheld = withheld
        excerpts: defaultdict[str, dict[str, ValueExcerpt]] = defaultdict(dict)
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
        self.excerpts = {entity: HashRing(_without_suffixes(excerpts[entity])) for entity in sorted(excerpts)}
        """These are the excerpts of each entity."""
        self.sentences = HashRing(
            {one: one for one in sentences if 10 < len(one) < _LONGEST_SENTENCE and one[-1] in STOPS}
        )
        # A word that is written with a capital may be a name that nobody labelled.
        self.vocabulary = HashRing(
            {word: word for text in clean for word in words_in(text) if _is_common(word)}
        )
        self.words = {length: self._words_of(length) for length in range(1, LONGEST_WORD + 1)}
        """These are the clean words of each length, counted in code points."""
        marks = Counter(one for text in clean for one in text if not one.isascii() and is_punctuation(one))
        self.marks = sorted(marks, key=lambda mark: (-marks[mark], mark))[:_OWN_MARKS]
        """These are the commonest punctuation marks outside ASCII."""

    def may_use(self, pieces: Pieces) -> bool:
        """Tells whether the pieces hold none of the withheld values."""
        return not any(piece.entity and piece.text in self._withheld for piece in pieces)

    def _words_of(self, length: int) -> HashRing[str]:
        """Returns the words of one length. In a script without spaces, longer ones are cut to that length."""
        words = (word[:length] if is_unspaced(word[0]) else word for word in self.vocabulary.members)
        return HashRing({word: word for word in words if len(word) == length})


class Draw(NamedTuple):
    """Serves a step as its source of chance. The same key always gives the same answers."""

    material: Material
    key: str

    def word(self, length: int) -> str | None:
        """Returns a clean word of this length, or None if the language has none."""
        return self.material.words[length].pick(self.key)

    def other_value(self, entity: str, unlike: str) -> TextPiece | None:
        """Returns a value of the entity whose text is not `unlike`, or None if there is none."""
        ring = self.material.excerpts.get(entity)
        values = (excerpt.alone("").value for excerpt in ring.walk(f"{self.key}/other")) if ring else ()
        return next((value for value in values if value.text != unlike), None)

    def number(self, below: int) -> int:
        """Returns a number that is at least 0 and less than `below`."""
        return int.from_bytes(digest(self.key)) % below


Step = Callable[[ValueExcerpt, Draw], ValueExcerpt | None]
"""A step transforms an excerpt. It gives None where it does not apply."""

Recipe = Sequence[Step]
"""A recipe is a list of steps, which are applied in order."""


def apply_recipe(recipe: Recipe, excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
    """Returns the excerpt after all of a recipe's steps, or None if one of them does not apply."""
    for step in recipe:
        if (changed := step(excerpt, draw)) is None:
            return None
        excerpt = changed
    return excerpt


def _with_known_tags(piece: TextPiece) -> TextPiece:
    return piece._replace(tags={name: piece.tags[name] for name in _KEPT_TAGS if name in piece.tags})


def _without_suffixes(excerpts: dict[str, ValueExcerpt]) -> dict[str, ValueExcerpt]:
    """Returns the excerpts whose value has no ending attached, or all of them if there are no such."""
    return {name: excerpt for name, excerpt in excerpts.items() if not has_suffix(excerpt)} or excerpts


def _is_common(word: str) -> bool:
    """Tells whether a word has no capital, keeps its length in upper case, and does not start with a mark."""
    return word == word.lower() and len(word.upper()) == len(word) and not is_mark(word[0])
