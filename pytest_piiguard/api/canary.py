"""Values that a test plants in an application and then looks for."""

from random import Random
from typing import TYPE_CHECKING

from ..leaks.canary import Canary, CanaryError, leak_message
from ..model import language_code
from .faker import PiiFaker

if TYPE_CHECKING:
    from ..leaks.scanner import Scanner


class PiiCanary:
    """Makes valid, distinctive values and remembers them. The same seed gives the same values."""

    def __init__(self, seed: int | str = 0, *, allow_last_four: bool = False) -> None:
        self._seed, self.allow_last_four = seed, allow_last_four
        self._streams: dict[tuple[str, str], Random] = {}
        self._canaries: list[Canary] = []

    def __call__(self, entity: str, language: str | None = None, *, case: str = "", **tags: str) -> str:
        """Takes the same arguments as `pii_faker`."""
        from ..corpus.generate.packs import shipped_languages, shipped_pack
        from ..leaks.planting import Planter

        PiiFaker()(entity, language, case=case, **tags)  # for its errors
        packs = map(
            shipped_pack, [language_code(language)] if language else ["en", "pl", *shipped_languages()]
        )
        pack = next(pack for pack in packs if entity in pack.entities)
        stream = Random(f"canary/{self._seed}/{entity}/{pack.language}")
        planter = Planter(pack, entity, case, tags, self._streams.setdefault((entity, pack.language), stream))
        self._canaries.append(planter.canary())
        return self._canaries[-1].value

    @property
    def values(self) -> list[str]:
        return [canary.value for canary in self._canaries]

    def scanner(self) -> "Scanner":
        from ..leaks.scanner import Scanner

        if not self._canaries:
            raise CanaryError("no canary was planted, so nothing can be found; call pii_canary(ENTITY) first")
        return Scanner(self._canaries, allow_last_four=self.allow_last_four)

    def assert_absent(self, target: object) -> None:
        """Fails if a planted value is in text, bytes, an object, a file or a folder."""
        from ..leaks.findings import leaks_in
        from ..leaks.objects import texts_in
        from ..leaks.paths import refuse_mistyped_paths
        from ..text.printing import printable_lines

        __tracebackhide__ = True
        if leaks := list(leaks_in(texts_in(target, type(target).__name__), self.scanner())):
            raise AssertionError(printable_lines(leak_message(leaks)))
        refuse_mistyped_paths(target)
