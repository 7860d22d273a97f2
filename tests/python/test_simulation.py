"""Stepping, loads and stores, callbacks, and the end of a simulation's life."""

import gc
import random
import threading
import weakref
from pathlib import Path

import flitsim
from support import US, PackageTest, expander

DRIVEN = expander(pattern="external", outstanding=4)
ENDLESS = expander(requests=10**11)


class SimulationTest(PackageTest):
    def open(self, *arguments, **keywords):
        sim = flitsim.Simulation(*arguments, **keywords)
        self.addCleanup(sim.close)
        return sim


class Time(SimulationTest):
    def test_steps_and_observing_change_no_result(self):
        seen = []
        sim = self.open(expander(), observe=seen.append)
        sim.run(100_000)
        sim.advance(1)
        self.assertEqual((sim.now_ps, sim.is_over, sim.result()["partial"]), (100_001, False, True))
        self.assertGreater(sim.next_ps, sim.now_ps)
        sim.run()
        self.assertEqual((sim.next_ps, sim.is_over, sim.passed), (None, True, True))
        self.assertEqual(sim.result()["digest"], flitsim.run(expander())["digest"])
        self.assertIn("Bottleneck", sim.report())
        self.assertEqual(sum(it.is_up and it.sent_ps > 0 for it in seen),
                         sim.result()["links"]["slot0"]["up"]["flits"])
        self.assertEqual({(it.link, it.kind, len(it.data), it.size_bytes) for it in seen},
                         {("slot0", flitsim.TrafficKind.CXL_FLIT, 68, 68)})

    def test_links_can_be_chosen(self):
        genz = {"components.a.kind": "genz-requester", "components.b.kind": "genz-memory",
                "links.ab.ends": ["a", "b"]}
        for links, expected in [("ab", {"ab": "GENZ_PACKET"}),
                                (["ab", "slot0"], {"ab": "GENZ_PACKET", "slot0": "CXL_FLIT"})]:
            seen = []
            self.open(expander(), genz, observe=seen.append, links=links)
            self.assertEqual({it.link: it.kind.name for it in seen}, expected)

    def test_events(self):
        retrain = {"do": "retrain", "link": "slot0"}
        sim = self.open(DRIVEN, {"events.again": {**retrain, "at": "demand"}})
        sim.fire("again")
        sim.add_event("later", {**retrain, "at": "100us"})
        self.error_of(flitsim.UsageError, sim.fire, "agian")
        error = self.error_of(flitsim.ScenarioError, sim.add_event, "bad", {**retrain, "link": "x"})
        self.assertRegex(error.location, r"\Aevents\.bad")
        sim.run()
        self.assertEqual(sim.result()["links"]["slot0"]["retrains"], 2)


class Accesses(SimulationTest):
    def setUp(self):
        super().setUp()
        self.sim = self.open(DRIVEN)
        self.memory = self.sim.memory("load")

    def test_any_ranges_read_as_a_bytearray_would(self):
        chance = random.Random(3)
        model = bytearray(chance.randbytes(2**20 + 300))  # more than one call of the library takes
        self.memory.write(7, model)
        for _ in range(100):
            start, data = chance.randrange(1000), chance.randbytes(chance.randrange(200))
            model[start:start + len(data)] = data
            self.memory.write(7 + start, memoryview(data))
        self.assertEqual(self.memory.read(7, len(model)), model)
        self.assertEqual(self.memory.read(7, 0), b"")
        self.assertTrue(self.sim.passed)

    def test_a_range_outside_the_memory_changes_nothing(self):
        self.assertEqual(self.memory.size_bytes, 2**30)
        self.error_of(flitsim.UsageError, self.memory.write, 2**30 - 1, b"ab")
        self.error_of(flitsim.UsageError, self.memory.read, 0, 2**60)
        self.error_of(flitsim.UsageError, self.memory.read, -1, 1)
        self.error_of(flitsim.UsageError, self.memory.submit_read, 60, 8)
        self.error_of(TypeError, self.memory.write, 0, 5)
        self.assertEqual(self.sim.now_ps, 0)

    def test_requests_overlap_until_there_is_no_room(self):
        done = []
        self.memory.submit_write(64, b"abc", done.append)
        self.memory.submit_read(65, 2, done.append)
        self.memory.submit_read(128)
        self.sim.memory("load").submit_read(192)
        self.assertFalse(self.memory.can_accept)
        self.error_of(flitsim.BusyError, self.memory.submit_read, 256, on_done=done.append)
        self.sim.advance(US)
        self.assertEqual([(it.offset, it.is_write, it.data, it.outcome.name) for it in done],
                         [(64, True, None, "DONE"), (65, False, b"bc", "DONE")])
        self.assertTrue(0 == done[0].submitted_ps < 100_000 < done[0].completed_ps < US)

    def test_a_callback_can_follow_a_chain(self):
        def follow(completion):
            visited.append((completion.offset, completion.completed_ps == self.sim.now_ps))
            if completion.data[0] != 0:
                self.memory.submit_read(completion.data[0], 1, follow)

        visited = []
        for offset, data in (0, b"\x80"), (0x80, b"\x40"), (0x40, b"\0"):
            self.memory.write(offset, data)
        self.memory.submit_read(0, 1, follow)
        self.sim.advance(2 * US)
        self.assertEqual(visited, [(0, True), (0x80, True), (0x40, True)])

    def test_poison_fails_an_access_and_the_run_goes_on(self):
        done = []
        self.sim.add_event("bad", {"do": "poison", "part": "mem0", "address": 0})
        self.error_of(flitsim.AccessError, self.memory.read, 0, 8)
        self.memory.submit_read(0, on_done=done.append)
        self.assertEqual(len(self.memory.read(64, 128)), 128)
        self.sim.advance(US)
        self.assertEqual([(it.outcome, it.data) for it in done], [(flitsim.Outcome.POISONED, None)])

    def test_a_callback_can_neither_close_nor_move_time(self):
        for misuse in self.sim.close, self.sim.run, lambda: self.memory.read(0, 1):
            self.memory.submit_read(0, on_done=lambda _: misuse())
            self.error_of(flitsim.UsageError, self.sim.advance, US)
        self.memory.write(0, b"still there")
        self.assertEqual(self.memory.read(0, 5), b"still")


class Life(SimulationTest):
    def test_a_callbacks_exception_comes_out_and_the_run_can_go_on(self):
        def observe(_):
            if raising:
                raise raising.pop()

        raising = [ZeroDivisionError()]
        self.error_of(ZeroDivisionError, flitsim.Simulation, expander(), observe=observe)
        for exception in ZeroDivisionError, SystemExit, StopIteration:
            sim = self.open(expander(), observe=observe)
            raising.append(exception())
            self.error_of(exception, sim.run, 100_000)
            sim.run()
            self.assertEqual(sim.result()["digest"], flitsim.run(expander())["digest"])

    def test_all_is_refused_after_close(self):
        with flitsim.Simulation(DRIVEN) as sim:
            memory = sim.memory("load")
            memory.submit_read(0, on_done=self.fail)
        sim.close()
        for use in (sim.run, sim.result, lambda: sim.now_ps, lambda: sim.fire("a"),
                    lambda: memory.read(0, 1), lambda: memory.submit_read(0),
                    lambda: memory.can_accept):
            self.assertIn("closed", self.error_of(flitsim.UsageError, use).message)

    def test_a_memory_keeps_its_simulation_and_its_callbacks(self):
        seen = []
        memory = flitsim.Simulation(DRIVEN, observe=lambda it: seen.append(it)).memory("load")
        gc.collect()
        seen.clear()
        memory.write(0, b"a")
        self.assertEqual(memory.read(0, 1), b"a")
        self.assertTrue(seen)

    def test_a_forgotten_simulation_is_freed_even_in_a_cycle(self):
        def forget():
            sim = flitsim.Simulation(DRIVEN, pcap="a.pcapng", observe=lambda it: it or sim)
            sim.memory("load").submit_read(0, on_done=lambda _: sim)
            return weakref.ref(sim)

        forgotten = forget()
        gc.collect()
        self.assertIsNone(forgotten())
        self.assertEqual(list(Path().iterdir()), [])

    def test_another_thread_can_close_a_running_simulation(self):
        sim = self.open(ENDLESS)
        closer = threading.Timer(0.02, sim.close)
        closer.start()
        self.error_of(flitsim.UsageError, sim.run)
        closer.join()

    def test_python_can_exit_with_a_simulation_open(self):
        self.script(f"import flitsim; sim = flitsim.Simulation({DRIVEN}, pcap='a.pcapng')")
        self.assertEqual(list(Path().iterdir()), [])

    def test_ctrl_c_ends_each_long_call(self):
        printed = self.script(f"""
import flitsim, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
watched = flitsim.Simulation({ENDLESS}, observe=id)
for job in [lambda: flitsim.run({ENDLESS}),
            lambda: flitsim.sweep({ENDLESS}, {{"seed": range(100)}}),
            lambda: flitsim.Simulation({DRIVEN}).memory("load").read(0, 2**30),
            *[watched.run] * 10]:
    try:
        threading.Timer(0.03, signal.raise_signal, [signal.SIGINT]).start()  # not in this thread
        job()
    except KeyboardInterrupt:
        print(end="^C")
print(watched.result()["partial"])""")
        self.assertEqual(printed, "^C" * 13 + "True\n")
