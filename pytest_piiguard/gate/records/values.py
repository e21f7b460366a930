"""Keeps what a guard made of each value of one field, in a few bytes a value."""

from array import array

from ...model import Answer
from ...text.characters import shape_of

UNCHANGED = Answer()
_MOST_SHARED = 100_000


class FieldValues:
    """Holds the values of one field in their order, as parallel lists.

    Values of one shape that are masked alike share their shape and their answer. A failure shows only shapes,
    so it loses nothing by that.
    """

    def __init__(self, name: str, keeps_texts: bool, are_ours: bool = False) -> None:
        self.name, self.keeps_texts = name, keeps_texts
        """If it keeps texts, they may be shown, and each has its own answer."""
        self.are_ours = are_ours
        """They are made-up values in the user's layout, and not the user's own."""
        self.shapes: list[str] = []
        self.texts = [] if keeps_texts else self.shapes
        self.answers: list[Answer] = []
        self.records = array("L")
        """This has the number of each value's record."""
        self._shared_shapes: dict[str, str] = {}
        self._shared_answers: dict[object, Answer] = {}

    def add(self, record: int, text: str, answer: Answer) -> None:
        shape = shape_of(text)
        shape = self._shared_shapes.get(shape, shape)
        if len(self._shared_shapes) < _MOST_SHARED:
            self._shared_shapes[shape] = shape
        if self.keeps_texts:
            self.texts.append(text)
        elif answer is not UNCHANGED:
            answer = self._shared_answers.setdefault(
                (shape, *answer.predictions, *[one.how for one in answer.copies]), answer
            )
        self.shapes.append(shape)
        self.answers.append(answer)
        self.records.append(record)
