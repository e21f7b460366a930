"""Makes documents from a language pack.

Each document has its own random stream, seeded by the seed, the language, its topic and its number in that
topic. So a new topic, or a larger size, adds documents and changes none.
"""

from hashlib import sha256
from random import Random

from ...model import Document
from .cast import cast_document
from .pack_parts import Pack
from .writer import Writer

DEFAULT_SEED = 1
_DEV_SHARE = 5  # one document in five
_REDRAWS = 20


def generate(pack: Pack, seed: int = DEFAULT_SEED, size: int | None = None) -> list[Document]:
    """Both splits, sorted by id. `size` defaults to the sum of the topics' `documents`."""
    documents: list[Document] = []
    for topic, count in _shares(pack, size).items():
        texts: set[str] = set()
        for number in range(count):
            digest = sha256(f"{seed}/{pack.language}/{topic}/{number}".encode()).hexdigest()
            rng = Random(digest)
            for _ in range(_REDRAWS):
                document = _document(pack, topic, digest, rng)
                if document.text not in texts:
                    break
            texts.add(document.text)
            documents.append(document)
    return sorted(documents, key=lambda document: document.id)


def _shares(pack: Pack, size: int | None) -> dict[str, int]:
    """Divides `size` among the topics by the largest remainder."""
    weights = {name: topic.documents for name, topic in sorted(pack.topics.items())}
    if size is None:
        return weights
    total = sum(weights.values())
    shares = {name: size * weight // total for name, weight in weights.items()}
    by_remainder = sorted(weights, key=lambda name: size * weights[name] % total, reverse=True)
    for name in by_remainder[: size - sum(shares.values())]:
        shares[name] += 1
    return shares


def _document(pack: Pack, topic_name: str, digest: str, rng: Random) -> Document:
    topic = pack.topics[topic_name]
    entry, body = rng.choice(topic.sentences), None
    tags = {"split": "dev" if int(digest[-8:], 16) % _DEV_SHARE == 0 else "test"}
    if topic.frames:
        frame = pack.frames[rng.choice(topic.frames)]
        tags.update(frame.tags)
        entry, body = frame.entry, entry
    if pack.people:
        writer = cast_document(pack, pack.people, rng, entry, body)
    else:
        writer = Writer(pack, rng)
        writer.write(entry, body)
    return writer.document(f"{pack.language}-{digest[:10]}", tags)
