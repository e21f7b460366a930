"""Waits for what the user's `async` code returns."""

import inspect
import weakref
from collections.abc import AsyncIterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import asyncio


class Awaiter:
    """`Awaiter()(detect(text))` gives the result, async or not. It keeps one loop: clients bind to it."""

    def __call__(self, result: Any) -> Any:
        if not (inspect.isawaitable(result) or isinstance(result, AsyncIterable)):
            return result
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:  # called from an async test, and a thread runs one loop at a time
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(self._runner.run, _settled(result)).result()
        return self._runner.run(_settled(result))

    @cached_property
    def _runner(self) -> "asyncio.Runner":
        import asyncio

        # With a factory, the loop does not become the thread's own, which the user's tests may be using.
        runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        weakref.finalize(self, runner.get_loop().close)
        return runner


async def _settled(result: Any) -> Any:
    if inspect.isawaitable(result):
        result = await result
    return [one async for one in result] if isinstance(result, AsyncIterable) else result
