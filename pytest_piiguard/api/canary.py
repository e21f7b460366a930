"""Makes canaries: values that a test plants in an application, and then looks for in what comes out."""

from random import Random
from typing import TYPE_CHECKING, TypeVar

from ..config.settings import Config
from ..leaks.canary import Canary, CanaryError, leak_message
from .faker import PiiFaker

if TYPE_CHECKING:
    from ..leaks.scanner import Scanner

Watched = TypeVar("Watched", bound=str | int)


class PiiCanary:
    """Makes distinctive values to plant in an application, and looks for them in its output.

    >>> canary = PiiCanary(seed=1)
    >>> pesel = canary("PESEL")
    >>> canary.assert_absent("saved customer ***********")
    >>> canary.assert_absent(f"saved customer {pesel}")
    Traceback (most recent call last):
    AssertionError: the PESEL canary '...' leaked...
    """

    def __init__(
        self,
        seed: int | str = 0,
        *,
        allow_last_four: bool = False,
        allow_hashes: bool = False,
        config: Config | None = None,
    ) -> None:
        self._faker = PiiFaker(config=config)
        self._seed, self.allow_last_four, self.allow_hashes = seed, allow_last_four, allow_hashes
        self._streams: dict[str, Random] = {}
        self._canaries: list[Canary] = []

    def __call__(self, entity: str, language: str | None = None, *, case: str = "", **tags: str) -> str:
        """Returns a new valid value, and watches it from now on. It takes the arguments of `pii_faker`."""
        from ..leaks.planting import Planter

        pack = self._faker.packs.choose(entity, language, case, tags)
        seed = f"canary/{self._seed}/{entity}/{pack.language}"
        canary = Planter(pack, entity, case, tags, self._streams.setdefault(seed, Random(seed))).canary()
        self._canaries.append(canary)
        return canary.value

    def watch(self, value: Watched) -> Watched:
        """Watches a value that the test already has, and gives it back. A failure shows only its shape.

        >>> canary = PiiCanary()
        >>> card = canary.watch("4111 1111 1111 1111")
        >>> canary.assert_absent({"card": 4111111111111111})
        Traceback (most recent call last):
        AssertionError: the watched value of the shape '9999 9999 9999 9999' leaked...
        """
        from ..leaks.watched import watched_canary

        __tracebackhide__ = True
        self._canaries.append(watched_canary(value))
        return value

    @property
    def values(self) -> list[str]:
        return [canary.value for canary in self._canaries]

    def scanner(self) -> "Scanner":
        """Returns a scanner for the watched values. Having none is an error, since every check would pass."""
        from ..leaks.scanner import Scanner

        if not self._canaries:
            raise CanaryError("no canary was planted, so nothing can be found; call pii_canary(ENTITY) first")
        return Scanner(self._canaries, allow_last_four=self.allow_last_four, allow_hashes=self.allow_hashes)

    def assert_absent(self, target: object) -> None:
        """Fails if a planted value is in text, bytes, an object, a file or a folder."""
        from ..leaks.objects import refuse_mistyped_paths, texts_in
        from ..leaks.scanner import leaks_in
        from ..text.printing import printable_lines

        __tracebackhide__ = True
        if leaks := list(leaks_in(texts_in(target, type(target).__name__), self.scanner())):
            raise AssertionError(printable_lines(leak_message(leaks)))
        refuse_mistyped_paths(target)
