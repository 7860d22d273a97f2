"""A simulation that the caller steps."""

import ctypes
import enum
import functools
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Optional, Union

from . import _library
from ._document import Document
from ._engine import SEND_TRAFFIC, Engine
from ._errors import ScenarioError, UsageError
from ._library import END, AnyPath, Handle, RawTraffic, bytes_at, c_text, call, lib, unsigned
from ._memory import Memory
from ._setup import Scenario, Source

Result = dict[str, Any]


class TrafficKind(enum.Enum):
    CXL_FLIT = 0  # 68 bytes: the protocol ID, the flit and its CRC
    PCIE_STREAM = 1  # 64 bytes of the stream of a link in PCIe mode
    GENZ_PACKET = 2


@dataclass(frozen=True)
class Traffic:
    """What has crossed a link. Both times are 0 during the boot.

    Up is from the link's second end to its first. A point-to-point Gen-Z packet has no `data`.
    """

    link: str
    is_up: bool
    kind: TrafficKind
    data: Optional[bytes]
    size_bytes: int
    sent_ps: int
    arrived_ps: int


def _show(observe: Callable[[Traffic], object], raw: RawTraffic) -> None:
    link, kind = raw.link.decode(), TrafficKind(raw.kind)
    data = bytes_at(raw.bytes, raw.size_bytes)
    observe(Traffic(link, raw.is_up, kind, data, raw.size_bytes, raw.sent_ps, raw.arrived_ps))


class Simulation:
    """A booted system at time zero. Use it in a `with` statement, or close() it.

    The arguments are those of run(). `observe` is called with each flit or packet that arrives,
    from power-on, on all links or on those that `links` names.

    An exception from a callback, like Ctrl-C, comes out of the call that was moving time. The run
    can go on afterwards, but the callbacks that were due in between are lost.
    """

    def __init__(
        self,
        scenario: Scenario,
        overrides: Optional[Mapping[str, object]] = None,
        *,
        seed: Optional[int] = None,
        trace: Optional[AnyPath] = None,
        html: Optional[AnyPath] = None,
        pcap: Optional[AnyPath] = None,
        timeline: Optional[AnyPath] = None,
        observe: Optional[Callable[[Traffic], object]] = None,
        links: Union[None, str, Iterable[str]] = None,
    ) -> None:
        if links is not None and observe is None:
            raise UsageError("links narrows only what observe is shown; give observe too")
        self._source = Source(scenario, overrides or {})
        outputs = {
            _library.OUTPUT_HTML: html,
            _library.OUTPUT_PCAP: pcap,
            _library.OUTPUT_TIMELINE: timeline,
        }
        self._engine = Engine(self._source.locate)
        self._memories: dict[str, Memory] = {}
        setup = Handle()
        try:
            self._source.make_setup(setup)
            if seed is not None:
                call(lib.flitsim_setup_set_seed, setup, unsigned("seed", seed))
            if trace is not None:
                call(lib.flitsim_setup_set_trace, setup, c_text(trace))
            for output, path in outputs.items():
                if path is not None:
                    call(lib.flitsim_setup_set_output, setup, output, c_text(path))
            if observe is not None:
                relay = self._engine.relay(functools.partial(_show, observe))
                call(lib.flitsim_setup_observe, setup, _names(links), SEND_TRAFFIC, relay)
            self._engine.boot(setup)
        except BaseException:
            self.close()
            raise
        finally:
            lib.flitsim_setup_free(setup)

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Frees the simulation. If its run has not ended, no output or image is written."""
        self._engine.close()

    @property
    def now_ps(self) -> int:
        """The present time, in picoseconds from the end of the boot."""
        return int(self._engine.ask(lib.flitsim_sim_now_ps, self._engine.handle))

    @property
    def next_ps(self) -> Optional[int]:
        """When something next happens; None if nothing will unless the caller acts."""
        time_ps = self._engine.ask(lib.flitsim_sim_next_ps, self._engine.handle)
        return None if time_ps == END else int(time_ps)

    @property
    def is_over(self) -> bool:
        """Whether the run has ended, be it with an error."""
        return bool(self._engine.ask(lib.flitsim_sim_is_over, self._engine.handle))

    @property
    def passed(self) -> bool:
        """Whether no check has failed and, once the run is over, all of `expect` is met."""
        return bool(self._engine.fetch(lib.flitsim_sim_passed, ctypes.c_bool()))

    def step(self, until_ps: Optional[int] = None) -> bool:
        """Does a few milliseconds' work of run(), and says whether more is left."""
        reached = ctypes.c_bool()
        until_ps = END if until_ps is None else unsigned("until_ps", until_ps)
        self._engine.call(lib.flitsim_sim_step, self._engine.handle, until_ps, reached)
        return not reached.value

    def run(self, until_ps: Optional[int] = None) -> None:
        """Runs all that is due by that time; without one, to the end of the run."""
        while self.step(until_ps):
            pass

    def advance(self, span_ps: int) -> None:
        """Runs for that long from now."""
        self.run(self.now_ps + unsigned("span_ps", span_ps))

    def fire(self, name: str) -> None:
        """Does an entry of the scenario's `events` now."""
        self._engine.call(lib.flitsim_sim_fire_event, self._engine.handle, c_text(name))

    def add_event(self, name: str, event: Mapping[str, object]) -> None:
        """Adds an entry to `events`. Without "at", it is done now."""
        path = f"events.{name}"
        text = Document(event, path).text(" ")
        try:
            self._engine.call(lib.flitsim_sim_add_event, self._engine.handle, c_text(name), text)
        except ScenarioError as error:
            error.location = path
            raise

    def memory(self, workload: str) -> Memory:
        """The way to load and store through a workload with `pattern: external`."""
        if workload not in self._memories:
            self._memories[workload] = Memory(self._engine, workload)
        return self._memories[workload]

    def result(self) -> Result:
        """The result so far, as `flitsim run --json` writes it."""
        return dict(json.loads(self._text(lib.flitsim_sim_result_json)))

    def report(self) -> str:
        """The result so far, as `flitsim run` prints it."""
        return self._text(lib.flitsim_sim_result_text)

    def _text(self, function: Any) -> str:
        return self._source.name_keys(self._engine.fetch(function, ctypes.c_char_p()).decode())


def _names(links: Union[None, str, Iterable[str]]) -> Optional[bytes]:
    return None if links is None else c_text(links if isinstance(links, str) else ",".join(links))
