"""Loads and stores through a workload with `pattern: external`."""

import ctypes
import enum
import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Optional

from ._engine import SEND_COMPLETION, Engine
from ._errors import UsageError
from ._library import LINE_BYTES, Buffer, Handle, RawCompletion, bytes_at, c_text, lib, unsigned

# Python sees Ctrl-C only between calls, so a long range takes several.
_PIECE_BYTES = 2**20


class Outcome(enum.Enum):
    DONE = 0
    POISONED = 1
    UNREACHABLE = 2  # nothing claims the address, or the way there has failed
    REFUSED = 3  # the memory would not do it


@dataclass(frozen=True)
class Completion:
    """A submitted request that has come back. Only a read that is DONE has `data`."""

    offset: int
    is_write: bool
    outcome: Outcome
    data: Optional[bytes]
    submitted_ps: int
    completed_ps: int


OnDone = Optional[Callable[[Completion], object]]


def _complete(waiting: dict[int, OnDone], raw: RawCompletion) -> None:
    if (on_done := waiting.pop(raw.tag)) is not None:
        data = bytes_at(raw.data, raw.size_bytes)
        outcome = Outcome(raw.outcome)
        on_done(
            Completion(raw.offset, raw.is_write, outcome, data, raw.submitted_ps, raw.completed_ps)
        )


class Memory:
    """A workload's target, as its agent sees it. Simulation.memory() gives one."""

    def __init__(self, engine: Engine, workload: str) -> None:
        self._engine = engine
        self._handle = Handle()
        self._tags = itertools.count()
        self._waiting: dict[int, OnDone] = {}
        engine.call(lib.flitsim_sim_memory, engine.handle, c_text(workload), self._handle)
        relay = engine.relay(functools.partial(_complete, self._waiting))
        engine.call(lib.flitsim_memory_on_completion, self._handle, SEND_COMPLETION, relay)

    @property
    def size_bytes(self) -> int:
        """Offsets are below this."""
        return int(self._engine.ask(lib.flitsim_memory_size_bytes, self._handle))

    @property
    def can_accept(self) -> bool:
        """Whether a request can be submitted now."""
        return bool(self._engine.ask(lib.flitsim_memory_can_accept, self._handle))

    def read(self, offset: int, size_bytes: int) -> bytes:
        """Loads any range, and moves time until it has arrived. May raise AccessError."""
        pieces = []
        for start, size in self._pieces(offset, size_bytes):
            pieces.append(ctypes.create_string_buffer(size))
            self._engine.call(lib.flitsim_memory_read, self._handle, start, pieces[-1], size)
        return b"".join(pieces)

    def write(self, offset: int, data: Buffer) -> None:
        """Stores any range, and moves time until that is done. May raise AccessError."""
        data = memoryview(data).tobytes()
        for start, size in self._pieces(offset, len(data)):
            piece = data[start - offset:start - offset + size]
            self._engine.call(lib.flitsim_memory_write, self._handle, start, piece, size)

    def submit_read(
        self, offset: int, size_bytes: int = LINE_BYTES, on_done: OnDone = None
    ) -> None:
        """Starts a load within one 64-byte line, or raises BusyError. Time does not move.

        `on_done` is called when it completes, and may submit more.
        """
        size_bytes = unsigned("size_bytes", size_bytes)
        self._submit(on_done, lib.flitsim_memory_submit_read, offset, size_bytes)

    def submit_write(self, offset: int, data: Buffer, on_done: OnDone = None) -> None:
        """As submit_read(), for a store."""
        data = memoryview(data).tobytes()
        self._submit(on_done, lib.flitsim_memory_submit_write, offset, data, len(data))

    def _submit(self, on_done: OnDone, function: Any, offset: int, *rest: object) -> None:
        tag = next(self._tags)
        self._waiting[tag] = on_done
        try:
            self._engine.call(function, self._handle, unsigned("offset", offset), *rest, tag)
        except Exception:
            del self._waiting[tag]
            raise

    def _pieces(self, offset: int, size_bytes: int) -> Iterator[tuple[int, int]]:
        start = unsigned("offset", offset)
        end = start + unsigned("size_bytes", size_bytes)
        if end > self.size_bytes:
            raise UsageError(f"the range ends at {end:#x}, and the memory at {self.size_bytes:#x}")
        while start < end:
            size = min(end - start, _PIECE_BYTES - start % LINE_BYTES)
            yield start, size
            start += size
