"""Puts a streamed reply together again, whatever its vendor calls the fields."""

import re
from collections import defaultdict

# "content": "851" in JSON, content='851' in a repr, 0:"851". It looks ahead, as a value may hold more fields.
_FIELD = re.compile(r"""\b(\w++)["']?[:=] ?(?=b?(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'))""")
_INDEX = re.compile(r"""index["']?[:=] ?(\d+)""")
_PLAIN_EVENT = re.compile(r"data:(?<![^\n]data:) ?+(?!\{\")([^\r\n]*)")


def joined_fields(text: str) -> str:
    """One line for each field name, with all its values in order."""
    fields: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    fields["data",] = _PLAIN_EVENT.findall(text)
    for line in text.split("\n"):
        if '"' not in line and "'" not in line:
            continue
        # Several choices or tool calls may take turns in one stream, each with its own index.
        indexes = _INDEX.findall(line)[:2]
        for name, double_quoted, single_quoted in _FIELD.findall(line):
            fields[name,].append(double_quoted or single_quoted)
            if indexes:
                fields[name, *indexes].append(double_quoted or single_quoted)
    lines = ["".join(values) for values in fields.values() if len(set(values)) > 1]
    return "\n".join(dict.fromkeys(lines))
