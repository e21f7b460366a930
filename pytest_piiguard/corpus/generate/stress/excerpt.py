"""What transformations work on: a row of pieces. It has no offsets, so none can go wrong."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ....model import NO_TAGS, Tags


class Piece(NamedTuple):
    """A gold value if it has an entity, a hard negative if it has a kind, and else clean text."""

    text: str
    entity: str = ""
    kind: str = ""
    tags: Tags = NO_TAGS

    @property
    def is_clean(self) -> bool:
        return not (self.entity or self.kind)

    def tagged(self, **tags: str) -> "Piece":
        """An empty string removes a tag."""
        return self._replace(tags={name: value for name, value in {**self.tags, **tags}.items() if value})

    def respelt(self, text: str, **tags: str) -> "Piece":
        """Without the tags that describe the old spelling."""
        stale = {"spelling": "", "groups": "", "diacritics": "", "mention": ""}
        return self._replace(text=text).tagged(**(stale | tags))


Pieces = tuple[Piece, ...]


class Excerpt(NamedTuple):
    """One value and what stands around it."""

    before: Pieces
    value: Piece
    after: Pieces

    @property
    def pieces(self) -> Pieces:
        return (*self.before, self.value, *self.after)

    def tagged(self, **tags: str) -> "Excerpt":
        return self._replace(value=self.value.tagged(**tags))

    def touched_by(self, left: str, right: str) -> "Excerpt":
        """With clean text directly before and after the value."""
        return Excerpt((*self.before, Piece(left)), self.value, (Piece(right), *self.after))

    def within(self, head: str, tail: str = "") -> "Excerpt":
        """With clean text before and after all of it."""
        return Excerpt((Piece(head), *self.before), self.value, (*self.after, Piece(tail)))

    def alone(self, context: str) -> "Excerpt":
        """The value without its sentence, and without the tags that tell of the sentence."""
        value = self.value.tagged(context=context, container="", position="", mention="", title="")
        return Excerpt((), value, ())

    def rewritten(self, rewrite: Callable[[str], str], **tags: str) -> "Excerpt":
        """Rewrites each piece. A value or a negative that changes gets the tags."""

        def one(piece: Piece) -> Piece:
            text = rewrite(piece.text)
            return (
                piece._replace(text=text)
                if piece.is_clean or text == piece.text
                else piece.respelt(text, **tags)
            )

        return Excerpt(tuple(map(one, self.before)), one(self.value), tuple(map(one, self.after)))


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces)
