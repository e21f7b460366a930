"""Reads the standoff formats, which keep the annotations apart from the text: brat, i2b2 and INCEpTION.

brat has a `.txt` file, and beside it an `.ann` file with lines such as `T1<TAB>PER 5 9<TAB>Nora`.

The i2b2 and n2c2 challenges use XML, which MEDDOCAN and the MAE tool also write:

    <deIdi2b2><TEXT><![CDATA[Call Nora]]></TEXT>
    <TAGS><NAME start="5" end="9" text="Nora" TYPE="PATIENT"/></TAGS></deIdi2b2>

Their layout of 2006 has many `RECORD`s, whose `TEXT` holds its values as `<PHI TYPE="PATIENT">Nora</PHI>`.

INCEpTION and WebAnno export a document as UIMA CAS JSON, in a current or a legacy layout. The file is a list
of *structures*, each with a type and with *features*. The one of type Sofa holds the text, and those of one
type, a *layer*, are the spans. The user's `fields.spans` names the layer, and `fields.label` the feature that
holds the label.
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from ...errors import CorpusError
from .files import BOM, BadRow, lines_of, read_bytes, read_text, read_text_with_bom
from .reading import CorpusReading
from .records import UNLABELLED, Draft, Fields, LabelledRange, LeftOut, checked_mark, language_of

_BRAT_RECORD = re.compile(r"(?:[TREAMN#]\d+\S*|[#*])\t")
# Some corpora put tabs between all fields.
_BRAT_SPAN = re.compile(
    r"T\S+\t(?P<label>\S+)[ \t](?P<ranges>\d+[ \t]\d+(?:;\d+ \d+)*)(?:\t(?P<value>.*))?", re.S
)
_BRAT_NO_SPANS = "with no span, read as free of PII; brat also writes an empty .ann file for an unread text"

_I2B2_NO_OFFSETS = "with a tag that has no offsets, which was left out"

_CAS_LABEL_FEATURES = ("value", "kind", "label", "type", "category")
# The legacy layout has only short names, so its own layers are those that are none of these.
_CAS_BUILT_IN_TYPES = {
    "Sofa", "DocumentMetaData", "DocumentAnnotation", "TagsetDescription", "CASMetadata", "Sentence", "Token",
    "Paragraph", "Heading", "Div", "Lemma", "Stem", "POS", "MorphologicalFeatures", "Dependency", "Chunk",
    "CoreferenceLink", "SurfaceForm", "PdfChunk", "PdfPage",
}  # fmt: skip
_INCEPTION_NO_SPANS = (
    "with no span, read as free of PII; INCEpTION also exports documents that nobody has read"
)


def beside(path: Path, suffix: str) -> Path | None:
    """Returns the file of the same name with this ending, in either letter case, or None if there is none."""
    for ending in (suffix, suffix.upper()):
        if path.with_suffix(ending).exists():
            return path.with_suffix(ending)
    return None


def read_brat(path: Path, reading: CorpusReading) -> None:
    """Adds the document of the .ann file at `path`, and of the .txt file beside it, to the reading."""
    if not (text_path := beside(path, ".txt")):
        raise CorpusError(f"{path}: there is no {path.stem}.txt beside it")
    text = read_text_with_bom(text_path, reading.table.encoding)
    annotations = read_text(path, reading.table.encoding)
    reading.take(path, 1, partial(_brat_draft, text, annotations, path))


def _brat_draft(text: str, annotations: str, path: Path) -> Draft:
    """Makes a draft of a text and its annotations. Only those whose id starts with T are spans."""
    records: dict[int, str] = {}  # by the line on which each starts
    start = 0
    for number, line in lines_of(annotations, path):
        if _BRAT_RECORD.match(line):
            start = number
            records[start] = line
        elif records and records[start].startswith("T"):  # a value that holds a line break
            records[start] += f"\n{line}"
        else:
            raise BadRow("not a line of brat's, which starts with an id such as T1 and a tab", number)
    marks: list[LabelledRange] = []
    for number, record in records.items():
        if record.startswith("T"):
            marks += _brat_marks(record, number)
    # A file is often named after the person it is about, so its name is not the id.
    notes = [] if marks else [_BRAT_NO_SPANS]
    return Draft(text.removeprefix(BOM), marks, unit_known=False, had_bom=text.startswith(BOM), notes=notes)


def _brat_marks(record: str, line: int) -> Iterator[LabelledRange]:
    """Yields a mark for each fragment of a span.

    Each fragment of a discontinuous span is a value, and brat joins their text by spaces.
    """
    if not (match := _BRAT_SPAN.fullmatch(record)):
        raise BadRow("a span is its id, a tab, its label, start and end, a tab and its text", line)
    fragments = match["ranges"].split(";")
    rest = match["value"] or ""
    for index, fragment in enumerate(fragments, 1):
        start, end = fragment.split()
        mark = checked_mark(start, end, match["label"])
        length = len(rest) if index == len(fragments) else mark.end - mark.start
        yield mark._replace(value=rest[:length] or None, line=line)
        rest = rest[length + 1 :]


class _XmlTree(TreeBuilder):
    """Builds the elements of an XML file, and remembers the line of each."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[Element, int] = {}
        self.parser = XMLParser(target=self)

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        """Opens an element, and notes the line that the parser has reached."""
        element: Element = super().start(tag.rpartition("}")[2], attributes)  # without its namespace
        self.lines[element] = self.parser.parser.CurrentLineNumber
        return element


def read_i2b2(path: Path, reading: CorpusReading) -> None:
    """Adds each element of an XML file that has a <TEXT> to the reading.

    An XML file declares its own encoding, unless the corpus table does.
    """
    encoding = reading.table.encoding
    tree = _XmlTree()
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
        reading.take(path, tree.lines[record], partial(_i2b2_draft, record, tree.lines))


def _children(element: Element, name: str) -> list[Element]:
    return [child for child in element if child.tag.upper() == name]


def _i2b2_draft(record: Element, lines: dict[Element, int]) -> Draft:
    """Makes a draft of one record, with the tags inside its <TEXT> and those under its <TAGS>."""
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
                found = _i2b2_marks(tag)
            except BadRow as error:
                raise BadRow(str(error), lines[tag]) from None
            marks += [mark._replace(line=lines[tag]) for mark in found]
            if not found:
                notes.add(_I2B2_NO_OFFSETS)
    return Draft(text.removeprefix(BOM), marks, had_bom=text.startswith(BOM), notes=list(notes))


def _with_inline_tags(body: Element) -> tuple[str, list[LabelledRange]]:
    """Returns the text of a <TEXT> element, and a mark for each tag that stands inside it."""
    text, marks = body.text or "", []
    for tag in body:
        value = "".join(tag.itertext())
        if value:
            marks.append(LabelledRange(len(text), len(text) + len(value), _label_of(tag), value))
        text += value + (tag.tail or "")
    return text, marks


def _label_of(tag: Element) -> str:
    """Returns the label of an XML tag, which is its TYPE or else its name."""
    return str(Fields(tag.attrib).get("type") or "").strip() or tag.tag


def _i2b2_marks(tag: Element) -> list[LabelledRange]:
    """Returns the marks of one tag under <TAGS>. A relation or a tag on the whole document has none.

    MAE writes ranges as spans="5~9,12~16".
    """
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


class _CasStructure(NamedTuple):
    """Holds one structure of a CAS, from either layout."""

    type: str
    """This is the name of its type without the package, as in "NamedEntity"."""
    features: dict[str, Any]
    is_span: bool


def is_inception(row: Fields) -> bool:
    """Tells whether a row is a UIMA CAS, in either layout."""
    return "%FEATURE_STRUCTURES" in row or ("_views" in row and "_referenced_fss" in row)


def read_inception(row: Fields) -> Draft:
    """Makes a draft of a CAS, with the spans of one layer."""
    structures = list(_current_structures(row) if "%FEATURE_STRUCTURES" in row else _legacy_structures(row))
    texts = [one.features.get("sofaString") for one in structures if one.type == "Sofa"]
    if len(texts) != 1 or not isinstance(texts[0], str):
        raise BadRow('a CAS needs exactly one text, in "sofaString"')
    unit = str(row.inner("%HEADER").get("%OFFSET_ENCODING") or "UTF-16").upper()
    if unit not in ("UTF-16", "UTF-32"):
        raise BadRow('"%OFFSET_ENCODING" must be UTF-16, as INCEpTION writes it, or UTF-32')
    spans = _spans_of_layer(structures, row)
    feature = _label_feature(spans, row)
    marks, notes = [], set()
    for span in spans:
        label = span.features.get(feature)
        if not label:
            notes.add("with a span that has no label, and took the name of its layer")
        mark = checked_mark(span.features.get("begin", 0), span.features.get("end"), label or span.type)
        if mark.start == mark.end:
            notes.add("with a span of no width, which was left out")
        else:
            marks.append(mark)
    # Each annotator has a file of their own, so files with the same text are one document.
    draft = Draft(texts[0], marks, language=_cas_language(structures), task="", notes=sorted(notes))
    draft.unit = "utf-16" if unit == "UTF-16" else "code-points"
    if not spans:
        draft.notes = [_INCEPTION_NO_SPANS]
    return draft


def _cas_objects(values: Any) -> list[dict[str, Any]]:
    """Returns the objects in a list, or among the values of an object."""
    values = list(values.values()) if isinstance(values, dict) else values
    if not isinstance(values, list):
        raise BadRow("the structures of a CAS must be a list or an object")
    return [one for one in values if isinstance(one, dict)]


def _current_structures(row: Fields) -> Iterator[_CasStructure]:
    """Yields the structures of a CAS in the current layout."""
    for features in _cas_objects(row.get("%FEATURE_STRUCTURES")):
        name = str(features.get("%TYPE"))
        short = name.rpartition(".")[2]
        is_layer = ".ner.type." in name or not name.startswith(("uima.", "de.tudarmstadt.", "org.dkpro."))
        is_span = is_layer and "end" in features and "@Governor" not in features
        yield _CasStructure("NamedEntity" if ".ner.type." in name else short, features, is_span)


def _legacy_structures(row: Fields) -> Iterator[_CasStructure]:
    """Yields the structures of a CAS in the legacy layout.

    A structure that another refers to stands apart there, and its view has only its number.
    """
    typed = [(str(one.get("_type")), one) for one in _cas_objects(row.get("_referenced_fss"))]
    for view in _cas_objects(row.get("_views")):
        for name, members in view.items():
            typed += [(name, one) for one in _cas_objects(members)]
    for name, features in typed:
        is_layer = name not in _CAS_BUILT_IN_TYPES and not name.startswith("POS_")
        yield _CasStructure(name, features, is_layer and "end" in features and "Governor" not in features)


def _spans_of_layer(structures: list[_CasStructure], row: Fields) -> list[_CasStructure]:
    """Returns the spans of the layer that the user names, or else of the only layer that has any."""
    spans = [one for one in structures if one.is_span]
    layers = sorted({span.type for span in spans})
    if chosen := row.names.get("spans", "").rpartition(".")[2]:
        declared = [name.rpartition(".")[2] for name in row.get("%TYPES") or ()]
        if chosen not in (*layers, *declared):
            raise LeftOut(f"{UNLABELLED} in the layer {chosen!r}")
        return [span for span in spans if span.type == chosen]
    if len(layers) > 1:
        raise BadRow(
            f"the layers {', '.join(layers)} all hold spans; "
            f'say which is meant, as in fields = {{ spans = "{layers[0]}" }}'
        )
    return spans


def _label_feature(spans: list[_CasStructure], row: Fields) -> str:
    """Names the feature that holds the label: the user's choice, a usual one, or the only one."""
    if "label" in row.names:
        return row.names["label"]
    features: set[str] = set()
    for span in spans:
        features.update(name for name, value in span.features.items() if isinstance(value, str))
    features -= {"%TYPE", "_type", "identifier", "comment"}
    candidates = [name for name in _CAS_LABEL_FEATURES if name in features][:1] or sorted(features)
    if len(candidates) > 1:
        raise BadRow(
            f"the spans have the features {', '.join(candidates)}; "
            f'say which is the label, as in fields = {{ label = "{candidates[0]}" }}'
        )
    return candidates[0] if candidates else ""


def _cas_language(structures: list[_CasStructure]) -> str:
    """Returns the language that the document's metadata gives, or "" if it gives none."""
    for one in structures:
        if one.type.startswith("Document") and one.features.get("language") != "x-unspecified":
            return language_of(Fields(one.features))
    return ""
