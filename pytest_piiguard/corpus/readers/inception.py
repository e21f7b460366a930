"""INCEpTION and WebAnno: a document as UIMA CAS JSON, in today's layout or in the legacy one.

The file is a list of *structures*, each with a type. The one of type Sofa holds the text, and those of one
*layer* are the spans. `fields.spans` names the layer, and `fields.label` the feature that holds the label.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .metadata import language_of
from .records import UNLABELLED, Draft, Fields, LeftOut, checked_mark
from .values import BadRow

_USUAL_FEATURES = ("value", "kind", "label", "type", "category")
# The legacy layout has only short names, so its own layers are those that are none of these.
_BUILT_IN = {
    "Sofa", "DocumentMetaData", "DocumentAnnotation", "TagsetDescription", "CASMetadata", "Sentence", "Token",
    "Paragraph", "Heading", "Div", "Lemma", "Stem", "POS", "MorphologicalFeatures", "Dependency", "Chunk",
    "CoreferenceLink", "SurfaceForm", "PdfChunk", "PdfPage",
}  # fmt: skip
_EMPTY = "with no span, read as free of PII; INCEpTION also exports documents that nobody has read"


class _Structure(NamedTuple):
    type: str
    """Without its package, as in "NamedEntity"."""
    features: dict[str, Any]
    is_span: bool


def recognise(row: Fields) -> bool:
    return "%FEATURE_STRUCTURES" in row or ("_views" in row and "_referenced_fss" in row)


def read(row: Fields) -> Draft:
    structures = list(_current(row) if "%FEATURE_STRUCTURES" in row else _legacy(row))
    texts = [one.features.get("sofaString") for one in structures if one.type == "Sofa"]
    if len(texts) != 1 or not isinstance(texts[0], str):
        raise BadRow('a CAS needs exactly one text, in "sofaString"')
    unit = str(row.inner("%HEADER").get("%OFFSET_ENCODING") or "UTF-16").upper()
    if unit not in ("UTF-16", "UTF-32"):
        raise BadRow('"%OFFSET_ENCODING" must be UTF-16, as INCEpTION writes it, or UTF-32')
    spans = _layer(structures, row)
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
    draft = Draft(texts[0], marks, language=_language(structures), task="", notes=sorted(notes))
    draft.unit = "utf-16" if unit == "UTF-16" else "code-points"
    if not spans:
        draft.notes = [_EMPTY]
    return draft


def _objects(values: Any) -> list[dict[str, Any]]:
    values = list(values.values()) if isinstance(values, dict) else values
    if not isinstance(values, list):
        raise BadRow("the structures of a CAS must be a list or an object")
    return [one for one in values if isinstance(one, dict)]


def _current(row: Fields) -> Iterator[_Structure]:
    for features in _objects(row.get("%FEATURE_STRUCTURES")):
        name = str(features.get("%TYPE"))
        short = name.rpartition(".")[2]
        is_layer = ".ner.type." in name or not name.startswith(("uima.", "de.tudarmstadt.", "org.dkpro."))
        is_span = is_layer and "end" in features and "@Governor" not in features
        yield _Structure("NamedEntity" if ".ner.type." in name else short, features, is_span)


def _legacy(row: Fields) -> Iterator[_Structure]:
    """A structure that another refers to stands apart, and its view has only its number."""
    typed = [(str(one.get("_type")), one) for one in _objects(row.get("_referenced_fss"))]
    for view in _objects(row.get("_views")):
        for name, members in view.items():
            typed += [(name, one) for one in _objects(members)]
    for name, features in typed:
        is_layer = name not in _BUILT_IN and not name.startswith("POS_")
        yield _Structure(name, features, is_layer and "end" in features and "Governor" not in features)


def _layer(structures: list[_Structure], row: Fields) -> list[_Structure]:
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


def _label_feature(spans: list[_Structure], row: Fields) -> str:
    if "label" in row.names:
        return row.names["label"]
    features: set[str] = set()
    for span in spans:
        features.update(name for name, value in span.features.items() if isinstance(value, str))
    features -= {"%TYPE", "_type", "identifier", "comment"}
    candidates = [name for name in _USUAL_FEATURES if name in features][:1] or sorted(features)
    if len(candidates) > 1:
        raise BadRow(
            f"the spans have the features {', '.join(candidates)}; "
            f'say which is the label, as in fields = {{ label = "{candidates[0]}" }}'
        )
    return candidates[0] if candidates else ""


def _language(structures: list[_Structure]) -> str:
    for one in structures:
        if one.type.startswith("Document") and one.features.get("language") != "x-unspecified":
            return language_of(Fields(one.features))
    return ""
