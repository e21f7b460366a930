"""Keeps what a detector prints, logs or warns about a private text away from pytest's captures."""

import logging
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout


@contextmanager
def silenced() -> Iterator[None]:
    with ExitStack() as stack:
        nowhere = stack.enter_context(open(os.devnull, "w", errors="replace"))
        _flush()
        for descriptor in (1, 2):  # for native code, and for streams that were bound earlier
            saved = os.dup(descriptor)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, descriptor)
            os.dup2(nowhere.fileno(), descriptor)
        stack.callback(_flush)
        # pytest's captures are streams of their own, and a logger such as loguru's keeps the one it met.
        for stream in (sys.stdout, sys.stderr):
            for layer in (stream, getattr(stream, "buffer", None)):
                if hasattr(layer, "__dict__"):
                    stack.enter_context(_replaced(layer, "write", len))
        # pytest would report these later, with their messages.
        stack.enter_context(_replaced(threading, "excepthook", lambda arguments: None))
        stack.enter_context(_replaced(sys, "unraisablehook", lambda arguments: None))
        stack.enter_context(redirect_stdout(nowhere))
        stack.enter_context(redirect_stderr(nowhere))
        stack.enter_context(warnings.catch_warnings(record=True))
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable(sys.maxsize)
        yield


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    own = vars(owner)
    former = {name: own[name]} if name in own else {}
    own[name] = value
    try:
        yield
    finally:
        del own[name]
        own.update(former)


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        if stream:
            stream.flush()
