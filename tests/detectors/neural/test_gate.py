"""Through `pytest --piiguard=opf:DIR`."""

import os

from .reference import stock_spans
from .support import SHORT_TEXTS, long_text

# Where an older release is laid over huggingface_hub 2, the newer one's pytest plugin cannot be imported.
FLAGS = ("--piiguard-device=cpu", "-p", "no:huggingface_hub")


def test_the_gate_sees_the_stock_spans_and_names_a_changed_setting(project, tiny):
    texts = [*SHORT_TEXTS, long_text(120)]
    spans = [stock_spans(tiny, text) for text in texts]
    rows = [
        {"id": f"t{number}", "language": "en", "text": text}
        | {"spans": [{"start": start, "end": end, "entity": label} for start, end, label in found]}
        for number, (text, found) in enumerate(zip(texts, spans, strict=True))
    ]
    for row in rows:  # a gold value must hold a letter or digit
        row["spans"] = [
            one for one in row["spans"] if any(map(str.isalnum, row["text"][one["start"] : one["end"]]))
        ]
    project.corpus(rows)
    project.config("[tool.piiguard.detectors.opf]\nbatch_tokens = 100")
    detector = f"opf:{os.path.relpath(tiny, project.path)}"

    cells = project.report(*FLAGS, "--snapshot-update", detector=detector)["cells"]
    gold = sum(len(row["spans"]) for row in rows)
    assert gold > 100
    assert [sum(cell[key] for cell in cells) for key in ("gold", "exact", "typed")] == [gold] * 3
    assert sum(cell["predicted"] for cell in cells) == sum(map(len, spans))

    project.config('[tool.piiguard.detectors.opf]\ndtype = "bfloat16"\nbiases = { background_stay = 5 }')
    result = project.run(*FLAGS, detector=detector)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*opf*cpu*", "*newly leak*", "*dtype float32 -> bfloat16*"])
