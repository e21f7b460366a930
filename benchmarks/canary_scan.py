"""Counts false alarms on generated logs that hold no canary: python benchmarks/canary_scan.py

The logs are full of what could be mistaken for one: other people's values, timestamps, ids, masks and base64.
"""

import json
from base64 import b64encode
from datetime import datetime, timedelta
from html import escape
from random import Random
from urllib.parse import quote
from uuid import UUID

from pytest_piiguard import PiiCanary, PiiFaker
from pytest_piiguard.corpus.generate.packs import shipped_pack

MEGABYTES = (1, 10, 100)
ENTITIES = shipped_pack("pl").entities


def planted(seed: int) -> PiiCanary:
    canary = PiiCanary(seed)
    for entity in ENTITIES:
        canary(entity, "pl")
    return canary


def logs(size: int, seed: int = 0) -> str:
    rng, fake = Random(seed), PiiFaker(seed)
    others = [fake(entity, "pl") for entity in ENTITIES for _ in range(100)]
    kinds = [
        lambda: f"GET /orders/{rng.randrange(10**9)}?page={rng.randrange(50)} 200 {rng.random():.6f}",
        lambda: f"request {UUID(int=rng.getrandbits(128))} trace={rng.getrandbits(128):032x}",
        lambda: (
            f"peer {'.'.join(str(rng.randrange(256)) for _ in range(4))}:{rng.randrange(65536)} connected"
        ),
        lambda: json.dumps({"event": "zażółć", "order": rng.randrange(10**11), "value": rng.choice(others)}),
        lambda: f"POST /search?q={quote(rng.choice(others))} took {rng.randrange(10**5)} us",
        lambda: f"rendered <td>{escape(repr(rng.choice(others)))}</td>",
        lambda: f"session={b64encode(rng.randbytes(48)).decode()} password=******** retrying...",
        lambda: f"przesyłka {rng.randrange(10**24)} na kwotę {rng.randrange(10**4)},{rng.randrange(100)} zł",
        lambda: "queue depths " + " ".join(str(rng.randrange(1000)) for _ in range(8)),
        lambda: f"klient: {rng.choice(others)}",
    ]
    lines, now = [], datetime(2025, 3, 14)
    while size > 0:
        now += timedelta(microseconds=rng.randrange(200_000))
        lines.append(
            f"{now} {rng.choice(['INFO', 'DEBUG'])} [{rng.randrange(30000)}] {rng.choice(kinds)()}\n"
        )
        size -= len(lines[-1].encode())
    return "".join(lines)


def disguised(size: int, seed: int = 0) -> str:
    """The same lines, each streamed, coloured, in hex or in a code page."""
    rng, lines = Random(seed), []
    for line in logs(size // 5, seed).splitlines():
        pieces = [line[start : start + 3] for start in range(0, len(line), 3)]
        forms = [
            "".join(f"data: {json.dumps({'delta': {'content': piece}})}\n\n" for piece in pieces),
            "".join(f"\x1b[36m{piece}\x1b[0m" for piece in pieces),
            line.encode().hex(),
            line.encode("cp1250", "replace").decode(errors="surrogateescape"),
        ]
        lines.append(rng.choice(forms))
    return "\n".join(lines)[:size]


if __name__ == "__main__":
    print("| text | MB | canaries | false alarms |\n|---|---|---|---|")
    for make, megabytes in [*((logs, size) for size in MEGABYTES), (disguised, 10)]:
        text, canary = make(megabytes * 10**6), planted(0)
        found = canary.scanner().find(text)
        print(f"| {make.__name__} | {megabytes} | {len(canary.values)} | {len(found)} |")
        for one, form in found.items():
            print(f"  {one.entity} {one.value}: {form}")
