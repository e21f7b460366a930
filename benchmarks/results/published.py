"""The two studies' figures, under our names for their detectors; docs/measurements/results.md cites both."""


def _rows(columns, **rows):
    return {
        (detector.replace("_", "-"), column): figure
        for detector, figures in rows.items()
        for column, figure in zip(columns, figures.split(), strict=True)
        if figure != "-"
    }


POLISH_ENTITIES = ("PERSON", "PESEL", "NIP", "REGON", "ID_CARD", "PASSPORT", "BANK_ACCOUNT", "EMAIL", "PHONE")
POLISH_RECALL = _rows(
    POLISH_ENTITIES,
    regex="0.00 1.00 0.83 1.00 1.00 1.00 1.00 1.00 1.00",
    presidio_en="0.70 0.00 0.04 0.04 0.00 0.05 0.56 1.00 0.35",
    presidio="1.00 1.00 0.00 0.01 0.00 0.00 0.57 1.00 0.98",
    pii_presidio="0.00 1.00 0.61 1.00 0.52 1.00 0.56 1.00 0.86",
    presidio_checksums="1.00 1.00 0.73 0.74 1.00 0.65 1.00 1.00 0.98",
    gliner="0.68 0.82 0.48 0.85 0.85 0.79 0.76 0.97 0.74",
)
POLISH_SUMMARY = _rows(
    ("Identifier F1", "Person F1", "Negatives masked as an identifier", "ms per 1,000 characters"),
    regex="0.861 0 33.9% 0.3",
    presidio_en="0.218 0.286 2.1% 66",
    presidio="0.450 0.903 1.7% 90",
    pii_presidio="0.863 0 2.2% 84",
    presidio_checksums="0.926 0.903 0.0% 83",
    gliner="0.695 0.443 52.5% 348",
)
CASES = ("nom", "gen", "dat", "acc", "ins", "loc", "voc")
NAMES = _rows(
    (*CASES, "folded"),
    presidio_en="0.80 - 0.58 - - - - -",
    presidio="1.00 1.00 1.00 1.00 1.00 0.99 1.00 0.99",
    gliner="- - - - 0.31 0.53 - -",
)
CUES = _rows(("NIP", "REGON", "PASSPORT"), presidio_checksums="0.89/0.43 1.00/0.35 1.00/0.00")
REAL_SLICE = _rows(
    ("NIP", "REGON"),
    regex="11/13 12/13",
    presidio="0/13 0/13",
    pii_presidio="8/13 12/13",
    presidio_checksums="11/13 12/13",
)

# The evaluation paper: exact-match F1.
KIJI = _rows(
    ("en", "fr", "de", "es", "nl", "da"),
    opf="0.596 0.620 0.601 0.645 0.608 0.534",
    presidio="0.430 0.414 0.367 0.366 - -",
    presidio_en="0.430 - - - - -",
    gliner="0.349 - - - - -",
)
SCRIPTS = _rows(
    ("Latin", "Devanagari", "Bengali", "CJK", "Arabic", "Cyrillic"), opf="0.212 0.268 0.198 0.138 0.038 0.027"
)
DOMAINS = _rows(
    ("support", "finance", "medical", "legal"),
    opf="0.596 0.554 0.464 0.453",
    presidio="0.430 0.388 0.273 0.285",
    presidio_en="0.430 0.388 0.273 0.285",
    gliner="0.349 0.502 0.498 0.502",
    xlm_r="- 0.152 0.111 0.156",
)
GROUPS = ("PERSON", "EMAIL", "PHONE", "PLACE", "IDENTIFIER", "DATE")
ENTITIES = _rows(GROUPS, opf="0.398 0.782 0.758 0.491 0.586 0.547")
MULTICONER = _rows(
    ("multiconer-en", "multiconer-hi", "multiconer-bn", "multiconer-fa"),
    opf="0.397 0.268 0.198 0.038",
    presidio_en="0.497 - - -",
    gliner="0.754 - - -",
    xlm_r="0.546 - - -",
)
