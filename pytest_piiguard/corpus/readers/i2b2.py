"""The XML of the i2b2 and n2c2 challenges, which MEDDOCAN and the MAE tool also write.

    <deIdi2b2><TEXT><![CDATA[Call Nora]]></TEXT>
    <TAGS><NAME start="5" end="9" text="Nora" TYPE="PATIENT"/></TAGS></deIdi2b2>

The layout of 2006 has many `RECORD`s, whose `TEXT` holds its values as `<PHI TYPE="PATIENT">Nora</PHI>`.
"""

from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from ...errors import CorpusError
from .files import BOM, read_bytes, read_text
from .reading import Reading
from .records import UNLABELLED, Draft, Fields, LeftOut, Mark, checked_mark
from .values import BadRow

_NO_OFFSETS = "with a tag that has no offsets, which was left out"


class _Tree(TreeBuilder):
    """Builds the elements, and remembers the line of each."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[Element, int] = {}
        self.parser = XMLParser(target=self)

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        element: Element = super().start(tag.rpartition("}")[2], attributes)  # without its namespace
        self.lines[element] = self.parser.parser.CurrentLineNumber
        return element


def read_i2b2(path: Path, reading: Reading) -> None:
    """An XML file declares its own encoding, unless the corpus table does."""
    encoding = reading.table.encoding
    tree = _Tree()
    try:
        tree.parser.feed((read_text(path, encoding) if encoding else read_bytes(path)).lstrip())
        tree.parser.close()
    except ParseError as error:
        line, _ = error.position
        raise CorpusError(f"{path}:{line}: not valid XML: {ErrorString(error.code)}") from None
    except DefusedXmlException:
        raise CorpusError(f"{path}: declares XML entities, which are not expanded; write them out") from None
    records = [element for element in tree.lines if _children(element, "TEXT")]
    if not records:
        raise CorpusError(
            f"{path}:1: not XML in the i2b2 layout, which has <TEXT> and <TAGS>; "
            "from INCEpTION, export UIMA CAS JSON and not XMI"
        )
    for record in records:
        reading.take(path, tree.lines[record], partial(_draft, record, tree.lines))


def _children(element: Element, name: str) -> list[Element]:
    return [child for child in element if child.tag.upper() == name]


def _draft(record: Element, lines: dict[Element, int]) -> Draft:
    body, *more = _children(record, "TEXT")
    if more:
        raise BadRow("a document has more than one <TEXT>", lines[more[0]])
    text, marks = _with_inline_tags(body)
    lists = _children(record, "TAGS")
    if not (lists or marks or record.tag.upper() == "RECORD"):
        raise LeftOut(f"{UNLABELLED}, having no <TAGS>")
    notes = set()
    for tags in lists:
        for tag in tags:
            try:
                found = _marks(tag)
            except BadRow as error:
                raise BadRow(str(error), lines[tag]) from None
            marks += [mark._replace(line=lines[tag]) for mark in found]
            if not found:
                notes.add(_NO_OFFSETS)
    return Draft(text.removeprefix(BOM), marks, had_bom=text.startswith(BOM), notes=list(notes))


def _with_inline_tags(body: Element) -> tuple[str, list[Mark]]:
    text, marks = body.text or "", []
    for tag in body:
        value = "".join(tag.itertext())
        if value:
            marks.append(Mark(len(text), len(text) + len(value), _label_of(tag), value))
        text += value + (tag.tail or "")
    return text, marks


def _label_of(tag: Element) -> str:
    return str(Fields(tag.attrib).get("type") or "").strip() or tag.tag


def _marks(tag: Element) -> list[Mark]:
    """Empty for a relation or a tag on the whole document. MAE writes ranges as spans="5~9,12~16"."""
    fields = Fields(tag.attrib)
    if fields.has("start", "end"):
        ranges = [f"{fields.get('start')}~{fields.get('end')}"]
    else:
        ranges = fields.get("spans").split(",") if "spans" in fields else []
    marks = []
    for one in ranges:
        start, _, end = one.partition("~")
        if one != "-1~-1":
            value = fields.get("text") if len(ranges) == 1 else None
            marks.append(checked_mark(start, end, _label_of(tag), value, "TYPE"))
    return marks
