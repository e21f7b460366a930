"""How Polish and Ukrainian names decline, as endings alone. There is no name here."""

from collections.abc import Mapping
from typing import NamedTuple

ALL_CASES = "nom gen dat acc ins loc voc"


class Paradigm(NamedTuple):
    name: str
    genders: str
    endings: Mapping[str, str]
    """The cases of each ending. "cie>t" is the ending of a form whose stem ends in t."""


class Grammar(NamedTuple):
    paradigms: tuple[Paradigm, ...]
    alternations: tuple[tuple[str, str], ...]
    """How a stem that has no ending changes when it gets one, as a pattern and its replacement."""
    softness: str
    """What is dropped from the end of a stem, because only some endings spell it."""
    vowels: str
    feminine: str
    """A woman's name with another last letter does not decline."""
    titles: Mapping[str, tuple[str, str]]
    """The gender and the cases that each shows."""
    has_patronymics: bool = False


_PL_SOFTENED = (
    "ie",
    "rze>r",
    "cie>t",
    "ście>st",
    "dzie>d",
    "ździe>zd",
    "le>ł",
    "śle>sł",
    "śnie>sn",
    "źnie>zn",
)

POLISH = Grammar(
    paradigms=(
        Paradigm(
            "consonant",
            "m",
            {"": "nom voc", "a": "gen acc", "owi": "dat", "em": "ins", "u": "loc voc", "cze>c": "voc"}
            | dict.fromkeys(_PL_SOFTENED, "loc voc")
            | {"o": "nom voc", "o>on": "nom voc"},
        ),
        Paradigm(
            "a",
            "mf",
            {"a": "nom voc", "y": "gen dat loc", "i": "gen dat loc", "ę": "acc", "ą": "ins"}
            | {"o": "nom voc", "u": "voc"}
            | dict.fromkeys((*_PL_SOFTENED, "ce>k", "dze>g", "sze>ch"), "dat loc"),
        ),
        Paradigm(
            "adjective",
            "m",
            {"y": "nom voc", "i": "nom voc", "e": "nom voc", "ego": "gen acc", "emu": "dat"}
            | dict.fromkeys(("ym", "im", "em"), "ins loc"),
        ),
        Paradigm("adjective", "f", {"a": "nom voc", "ej": "gen dat loc", "ą": "acc ins"}),
    ),
    alternations=(
        (r"i?e(?=[cklnr]$)", ""),  # the fleeting e
        (r"cie(?=[ln]$)", "t"),
        (r"dzie(?=[ln]$)", "d"),
        (r"(?<=r)ze(?=[cl]$)", ""),
        (r"io(?=l$)", ""),
        (r"a(?=[bzd]$)", "e"),  # ą to ę
    ),
    softness=r"(?<=.)i$|(?<=[aeou])j$",
    vowels="aąeęiouyé",
    feminine="a",
    titles={
        "pan": ("m", "nom"),
        "pana": ("m", "gen acc"),
        "panu": ("m", "dat loc"),
        "panem": ("m", "ins"),
        "pani": ("f", "nom gen dat loc voc"),
        "panią": ("f", "acc ins"),
        # "Panie" also addresses several women, but then no single name follows.
        "panie": ("m", "voc"),
    },
)

UKRAINIAN = Grammar(
    paradigms=(
        Paradigm(
            "consonant",
            "m",
            dict.fromkeys(("", "ь", "й", "о"), "nom voc")
            | dict.fromkeys(("а", "я"), "gen acc")
            | dict.fromkeys(("ові", "еві", "єві"), "dat loc")
            | dict.fromkeys(("у", "ю"), "dat loc voc")
            | dict.fromkeys(("ом", "ем", "єм", "им"), "ins")
            | {"і": "loc", "ї": "loc", "е": "voc", "же>г": "voc", "че>к": "voc"},
        ),
        Paradigm(
            "a",
            "mf",
            dict.fromkeys(("а", "я"), "nom voc")
            | {"и": "gen", "і": "gen dat loc", "ї": "gen dat loc", "у": "acc", "ю": "acc voc"}
            | dict.fromkeys(("ці>к", "зі>г", "сі>х"), "dat loc")
            | dict.fromkeys(("ою", "ею", "єю"), "ins")
            | dict.fromkeys(("о", "е", "є"), "voc"),
        ),
        Paradigm(
            "adjective",
            "m",
            {
                "ий": "nom voc",
                "ій": "nom voc",
                "ого": "gen acc",
                "ому": "dat loc",
                "им": "ins",
                "ім": "ins loc",
            },
        ),
        Paradigm(
            "adjective",
            "f",
            {
                "а": "nom voc",
                "я": "nom voc",
                "ої": "gen",
                "ій": "dat loc",
                "у": "acc",
                "ю": "acc",
                "ою": "ins",
            },
        ),
    ),
    alternations=(
        (r"(?<=л)е(?=ц$)", "ь"),
        (r"[ео](?=[цкл]$)", ""),  # the fleeting vowel
        (r"є(?=ц$)", "й"),
        (r"і(?=[^аеиіоу]$)", "о"),
        (r"[ії](?=[^аеиіоу]$)", "е"),
        (r"ї(?=в$)", "є"),
    ),
    softness=r"ь$",
    vowels="аеєиіїоуюя",
    feminine="ая",
    titles={
        "пан": ("m", "nom"),
        "пана": ("m", "gen acc"),
        "пану": ("m", "dat loc"),
        "панові": ("m", "dat loc"),
        "паном": ("m", "ins"),
        "пане": ("m", "voc"),
        "пані": ("f", ALL_CASES),
    },
    has_patronymics=True,
)

GRAMMARS = {"pl": POLISH, "uk": UKRAINIAN}
