"""Hard negatives that differ from a valid identifier in their check digit."""

import re
from random import Random

from ...errors import CorpusError
from ...model import Tags
from ...text.folding import compact
from .pack_parts import Pack
from .writer import Writer, schemes_of

WRONG_CHECK_DIGIT = "wrong_check_digit"
"""The kind of those that a pack brings itself. Their tag `of` names the entity that they resemble."""

_DRAWS = 100
_LAST_DIGIT = re.compile(r"[0-9](?=\D*$)")


def with_wrong_check_digit(pack: Pack, entity: str, tags: Tags, rng: Random) -> str:
    """Unless the pack has such a form: a valid value whose last digit is changed, so that its check fails."""
    writer, ready = Writer(pack, rng), f"!{WRONG_CHECK_DIGIT}"
    if ready in pack.forms and (forms := pack.forms_with(ready, {**tags, "of": entity})):
        return writer.value(writer.pick(forms)).text
    checks = [scheme.passes for scheme in schemes_of(pack, entity) if scheme.passes]

    def passes(text: str) -> bool:
        return compact(text).isascii() and any(check(compact(text)) for check in checks)

    for _ in range(_DRAWS):
        valid = writer.value(writer.pick(pack.forms_with(entity, tags))).text
        spoilt = _LAST_DIGIT.sub(str(rng.randrange(10)), valid)
        if passes(valid) and not passes(spoilt):
            return spoilt
    raise CorpusError(f"{entity} has no check digit{' in that form' if tags else ''} to get wrong")
