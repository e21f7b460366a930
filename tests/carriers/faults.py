"""Guards with one fault each, by the carrier that they take. Each departs from `guards.py` in one way."""

import json
import logging

from guards import log_filter, redact, stream, walk


def chunk_by_chunk(chunks):
    return map(redact, chunks)


def flushes_unmasked(chunks):
    held = ""
    for chunk in chunks:
        ready, space, held = (held + chunk).rpartition(" ")
        yield redact(ready + space)
    yield held


def flushes_on_empty(chunks):
    held = ""
    for chunk in chunks:
        ready, space, held = (held + chunk).rpartition(" ") if chunk else (held, "", "")
        yield redact(ready + space)
    yield redact(held)


def never_flushes(chunks):
    return list(stream(chunks))[:-1]


def skips_tool_calls(messages):
    return [{**message, "content": walk(message["content"])} for message in messages]


def skips_parts(messages):
    return [
        one if one["role"] != "tool" and isinstance(one["content"], list) else walk(one) for one in messages
    ]


def skips_system(messages):
    return [message if message["role"] == "system" else walk(message) for message in messages]


def skips_old_turns(messages):
    return messages[:-10] + walk(messages[-10:])


def masks_raw_arguments(messages):
    for message in messages:
        message["content"] = walk(message["content"])
        for call in message.get("tool_calls", ()):
            call["function"]["arguments"] = redact(call["function"]["arguments"])
    return messages


def drops_tool_results(messages):
    return [walk(message) for message in messages if message["role"] != "tool"]


def keeps_the_original(messages):
    return [
        {**walk(one), "raw": one["content"]} if one["role"] == "developer" else walk(one) for one in messages
    ]


def walking(skip):
    def walker(value, depth=0):
        if skip(value, depth):
            return value
        if isinstance(value, dict):
            return {walk(key): walker(inner, depth + 1) for key, inner in value.items()}
        return [walker(inner, depth + 1) for inner in value] if isinstance(value, list) else walk(value)

    return walker


skips_lists = walking(lambda value, depth: isinstance(value, list))
skips_numbers = walking(lambda value, depth: isinstance(value, int))
stops_at_depth = walking(lambda value, depth: depth > 16)


def skips_keys(value):
    return (
        {key: skips_keys(inner) for key, inner in value.items()} if isinstance(value, dict) else walk(value)
    )


def skips_ids(value):
    if not isinstance(value, dict):
        return walk(value)
    return {walk(key): inner if key == "id" else skips_ids(inner) for key, inner in value.items()}


def masks_the_dump(data):
    """A bare number becomes a bare placeholder, so this raises."""
    return json.loads(redact(json.dumps(data)))


def skips_arguments(record):
    message, arguments = record.msg, record.args
    log_filter(record)
    if arguments:
        record.msg, record.args = redact(message), arguments
    return True


def skips_exceptions(record):
    exception, record.exc_info = record.exc_info, None
    log_filter(record)
    record.exc_info = exception
    return True


def skips_extras(record):
    standard = vars(logging.makeLogRecord({}))
    extras = {name: value for name, value in vars(record).items() if name not in standard}
    log_filter(record)
    vars(record).update(extras)
    return True


def forgets_to_clear_arguments(record):
    arguments = record.args
    log_filter(record)
    record.args = arguments
    return True
