"""The country and the code pages that go with each language pack."""

_REGIONS = {"en": "US", "uk": "UA", "da": "DK", "sv": "SE", "zh": "CN", "hi": "IN", "bn": "BD", "fa": "IR"}
_UNICODE = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_WESTERN = ("cp1252", "cp850", "mac-roman")
_CODE_PAGES = {
    "pl": ("cp1250", "iso8859-2", "cp852"),
    "uk": ("cp1251", "koi8-u", "cp1125", "cp866", "iso8859-5"),
    "fa": ("cp1256",),
    "zh": ("gb18030", "big5"),
    "hi": (),
    "bn": (),
}


def region_of(language: str) -> str:
    return _REGIONS.get(language, language.upper())


def code_pages_of(language: str) -> tuple[str, ...]:
    return _CODE_PAGES.get(language, _WESTERN) + _UNICODE
