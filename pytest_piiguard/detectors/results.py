"""Reads what other people's code returns as predictions. No message quotes it: it may hold values."""

from collections.abc import Mapping

from ..errors import DetectorError
from ..model import Prediction
from .base import Setup
from .policy import NO_POLICY, GuardPolicy
from .replies import unwrapped
from .spans import read_spans


class Results:
    """Reads the results of one detector, which are all spans or all redacted texts."""

    def __init__(self, redacts: bool | None = None) -> None:
        self._redacts = redacts
        self._replies = self._unrelated = 0

    def read(self, text: str, result: object, policy: GuardPolicy = NO_POLICY) -> list[Prediction]:
        result = unwrapped(result)
        policy.screen(result, text)
        if policy.lets_through(result):
            return []
        if not isinstance(result, str):
            predictions = read_spans(text, result)
            self._settle(redacts=False)
            return predictions
        from ..redaction import recover

        self._settle(redacts=True)
        recovered = recover(text, result, last_four=bool(policy.last_four))
        self._replies += 1
        self._unrelated += recovered is None
        return recovered or []

    def setup(self, versions: Mapping[str, str], language: str) -> Setup:
        """Its counts are of the calls since it was last asked, which are those of one run."""
        replies, unrelated, self._replies, self._unrelated = self._replies, self._unrelated, 0, 0
        note = (
            f"{language}: {unrelated} of {replies} redacted texts are empty or have next "
            "to nothing in common with the original, so their values count as leaks"
        )
        return Setup(versions, (note,) if unrelated else (), labelled=not self._redacts)

    def _settle(self, redacts: bool) -> None:
        if self._redacts not in (None, redacts):
            now, before = ("a string", "spans") if redacts else ("spans", "a string")
            raise DetectorError(
                f"it returned {now}, and {before} before; a redactor returns the text even if it hid nothing"
            )
        self._redacts = redacts
