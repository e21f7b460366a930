"""Text with the differences that hide nothing taken out."""

import re
import unicodedata

from ..corpus.generate.spelling import fold

_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
_MASKS = "•●○◦∙×✱✳█▇■▪▓▒░"


class _Folded(dict[int, str]):
    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFKD", fold(chr(code))).casefold()
        self[code] = "".join(map(self._part, parts))
        return self[code]

    @staticmethod
    def _part(one: str) -> str:
        if one.isascii():
            return one
        if one in _MASKS:
            return "*"
        if "\u0300" <= one <= "\u036f":
            return ""
        return str(unicodedata.digit(one, one)) if unicodedata.category(one)[0] in "LMN" else " "


_FOLDED = _Folded()


def folded(text: str) -> str:
    """Lower case, no diacritics, ASCII digits and ASCII punctuation; a masking symbol becomes "*"."""
    return _NOT_ASCII.sub(lambda match: match[0].translate(_FOLDED), text).lower()


def skeleton(folded_text: str) -> str:
    """Only the letters, marks and digits."""
    return folded_text.encode().translate(None, _PUNCTUATION).decode()


def bare(text: str) -> str:
    return skeleton(folded(text))
