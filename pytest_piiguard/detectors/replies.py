"""Takes the spans, or the redacted text, out of what a library or a vendor's service wraps them in."""

from collections.abc import Mapping
from typing import Any

from ..errors import DetectorError
from .spans import field


def unwrapped(result: Any) -> Any:
    """`unwrapped({"Entities": []})` is `[]`. What has no known wrapping stays as it is.

    A wrapping that tells of a failure is an error, since its list of spans is empty then too.
    """
    if isinstance(result, str):
        return result
    if _is_llm_guards(result):
        return result[0]
    if type(result) is list:  # Azure's client answers for a list of documents
        is_one_document = len(result) == 1 and isinstance(field(result[0], "is_error"), bool)
        return unwrapped(result[0]) if is_one_document else result
    if field(result, "is_error") or field(result, "error") or field(result, "errors"):
        raise DetectorError("its result holds an error, which is not shown as it may quote the text")
    if field(result, "findings_truncated", "findingsTruncated"):
        raise DetectorError("Google cut the list of findings short; raise max_findings_per_request")
    # spaCy and Stanza, AWS, Azure and many others, Google.
    if (spans := field(result, "ents", "Entities", "entities", "findings")) is not None:
        return spans
    if (inner := _inner_reply(result)) is not None:
        return unwrapped(inner)
    if isinstance(field(result, "items"), list) and isinstance(text := field(result, "text"), str):
        return text  # Presidio's anonymizer, whose items have offsets in the new text
    if isinstance(text := field(field(result, "item"), "value"), str):
        return text  # Google's deidentify_content
    return result


def _is_llm_guards(result: object) -> bool:
    """The text, whether it was valid, and a risk: of one scanner, or in a dict for each of several."""
    match result:
        case tuple((str(), bool() | dict(), float() | int() | dict())):
            return True
    return False


def _inner_reply(reply: object) -> object:
    """The next layer of Azure's or Google's reply."""
    if isinstance(documents := field(reply, "documents"), list) and len(documents) == 1:
        return documents[0]
    if isinstance(results := field(reply, "results"), Mapping):
        return results
    result = field(reply, "result")
    if result == {}:  # Google's JSON leaves out an empty list
        return []
    return (
        result if field(result, "findings", "findings_truncated", "findingsTruncated") is not None else None
    )
