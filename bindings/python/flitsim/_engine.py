"""Owns a simulation of the library, and makes each call into it safe."""

import threading
import types
import weakref
from collections.abc import Callable, Generator
from typing import Any

from ._errors import Error, UsageError
from ._library import CompletionFn, Handle, TrafficFn, call, lib

Relay = Generator[None, Any, None]

# ctypes drops an exception that leaves a callback. A function cannot catch them all: Ctrl-C raises
# one on its first line, before any `try`. A generator can wait inside its `try`, so the library's
# callback is the method `send`, and its context the generator.
SEND_TRAFFIC = TrafficFn(types.GeneratorType.send)
SEND_COMPLETION = CompletionFn(types.GeneratorType.send)


def _relay(deliver: Callable[[Any], object], raised: list[BaseException]) -> Relay:
    while True:
        try:
            while True:
                pointer = yield
                if not raised:
                    deliver(pointer.contents)
        except GeneratorExit:
            return
        except BaseException as exception:
            # Less this frame: unittest clears those of a traceback, which would end the generator.
            frames = exception.__traceback__
            raised.append(exception.with_traceback(frames and frames.tb_next))


def _free(lock: threading.RLock, handle: Handle) -> None:
    with lock:
        address, handle.value = handle.value, None
        lib.flitsim_sim_free(address)


class Engine:
    """One thread at a time is in the library, and none after the simulation is freed."""

    def __init__(self, locate: Callable[[str], str]) -> None:
        self.handle = Handle()
        self._locate = locate
        self._lock = threading.RLock()
        self._in_library = False
        self._relays: list[Relay] = []  # the library only borrows them
        self._raised: list[BaseException] = []
        self._finalizer = weakref.finalize(self, _free, self._lock, self.handle)

    def relay(self, deliver: Callable[[Any], object]) -> Relay:
        """The context with which SEND_TRAFFIC or SEND_COMPLETION calls `deliver`."""
        relay = _relay(deliver, self._raised)
        next(relay)
        self._relays.append(relay)
        return relay

    def boot(self, setup: Handle) -> None:
        self._call(lib.flitsim_sim_new, setup, self.handle)

    def call(self, function: Any, *arguments: object) -> None:
        """Calls a function that can fail. A callback's exception comes out here."""
        with self._lock:
            self._require_open()
            self._call(function, *arguments)

    def ask(self, function: Any, handle: Handle) -> Any:
        """Calls a function that cannot fail."""
        with self._lock:
            self._require_open()
            return function(handle)

    def fetch(self, function: Any, out: Any) -> Any:
        """The value that a function of the simulation stores in `out`."""
        with self._lock:
            self.call(function, self.handle, out)
            return out.value

    def close(self) -> None:
        with self._lock:
            if self._in_library:
                raise UsageError("a callback cannot close its simulation; raise an exception")
            self._finalizer()
            self._relays.clear()

    def _require_open(self) -> None:
        if not self.handle:
            raise UsageError("the simulation is closed")

    def _call(self, function: Any, *arguments: object) -> None:
        in_callback = self._in_library
        try:
            self._in_library = True
            call(function, *arguments)
        except Error as error:
            error.location = self._locate(error.location)
            raise
        finally:
            self._in_library = in_callback
            if self._raised and not in_callback:
                raise self._raised.pop()
