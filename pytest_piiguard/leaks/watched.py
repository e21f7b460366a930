"""Makes a canary of a value that a test already has. Its entity is not known, so its shape must do."""

from ..text.folding import bare
from ..visibility.search import SHORTEST_VALUE, weight
from .canary import Canary, CanaryError, Spelling
from .code_pages import UNICODE

_SHORTEST_PART = 8  # "admin" or "Brown" alone may stand in any log

_SHORTEST_TOKEN = 20

_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp1256", "gb18030", *UNICODE)


def watched_canary(value: object) -> Canary:
    """Makes a private canary of a value that a test already has.

    The entity is not known, so the shape of the value decides which parts of it count as a leak. A value that
    is short enough to be found by chance is refused.
    """
    __tracebackhide__ = True
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise CanaryError(f"watch() takes a string or a whole number, not {type(value).__name__}")
    text = str(value)
    characters = bare(text)
    if weight(characters) < SHORTEST_VALUE:
        raise CanaryError("this value is too short to watch: it would be found by chance")
    is_address = "@" in text or "://" in text
    is_number = 2 * sum(map(str.isdigit, characters)) > len(characters) and not is_address
    is_token = len(text) >= _SHORTEST_TOKEN and " " not in text and not is_address
    # Most of a number or a key gives it away. Most of anything else may be a domain or a first name.
    spellings = [Spelling(text, in_part=is_number or is_token)]
    for how, part in _revealing_parts(text).items():
        if weight(bare(part)) >= _SHORTEST_PART:
            spellings.append(Spelling(part, how, in_part=False))
    return Canary("", text, tuple(spellings), is_number or is_token, _CODE_PAGES, private=True)


def _revealing_parts(text: str) -> dict[str, str]:
    """Returns the parts of an email address or a name that give it away alone, by their descriptions."""
    if "@" in text:
        local = text.rpartition("@")[0]
        return {} if local.isalpha() else {"the part before the @": local}  # not "support" or "accounts"
    words = text.split()
    is_name = len(words) > 1 and bare(text).isalpha()
    return {"its last word alone": words[-1]} if is_name else {}
