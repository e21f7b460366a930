"""The `patterns` file: the regular expressions of a detector whose own cannot be read."""

import re
from pathlib import Path

from ...corpus.readers.files import lines_of, read_text
from ...errors import ConfigError
from ...probes.dialects import flags_of
from ...probes.patterns import Regex

_LINE = re.compile(r"(?:(?P<name>[\w.-]+) += +)?(?:/(?P<literal>.+)/(?P<flags>[adgimsuvxy]*)|(?P<bare>.+))")


def read_pattern_file(path: Path) -> list[Regex]:
    r"""One on each line, as `\d{6}` or `BADGE = /[a-z]{2}\d{6}/i`. After `# ` comes a remark."""
    patterns = []
    for number, line in lines_of(read_text(path), path):
        parts = _LINE.fullmatch(line.strip())
        if parts and parts[0].split()[0] != "#":
            name = parts["name"] or f"{path.name}:{number}"
            patterns.append(Regex(name, parts["literal"] or parts["bare"], flags_of(parts["flags"] or "")))
    if not patterns:
        raise ConfigError(f"{path}: holds no patterns; write one regular expression on each line")
    return patterns
