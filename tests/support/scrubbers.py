"""A scrubber that works by name, as the source of a user's module."""

BY_NAME = """
HIDDEN = {names!r}
def detect(data):
    if isinstance(data, dict):
        return {{key: "***" if {test} else detect(one) for key, one in data.items()}}
    return [detect(one) for one in data] if isinstance(data, {lists}) else data
"""


def hides(project, *names, test="str(key).lower() in HIDDEN", lists="list | tuple"):
    """Makes the project's detector one that takes a dict, and replaces what stands under these keys."""
    project.detector(BY_NAME.format(names=names, test=test, lists=lists))


def everything_written(project, *results, but=()):
    """Joins what the runs printed and every file of the project, except those that are named."""
    files = [one for one in project.path.rglob("*") if one.is_file() and one.name not in but]
    texts = [f"{one.name}\n{one.read_text(encoding='utf-8', errors='replace')}" for one in files]
    return "\n".join([*texts, *(one.stdout.str() + one.stderr.str() for one in results)]).casefold()
