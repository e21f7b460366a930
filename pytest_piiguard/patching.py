"""Changes an object of someone else's for a while, such as a logging handler or a stream."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager


@contextmanager
def patched(owner: object, values: Mapping[str, object]) -> Iterator[None]:
    """Sets attributes on an object for the length of a `with` block, and then puts back what was there."""
    own = vars(owner)
    former = {name: own[name] for name in values if name in own}
    own.update(values)
    try:
        yield
    finally:
        for name in values:
            del own[name]
        own.update(former)
