"""flitsim verify on scripts that take CXL.io. What they may see follows from PCIe's ordering."""

import random
import re

from support import CommandTest
from test_litmus import every, litmus

WRITER = "store x 1; store y 1"
READER = "load y; fence; load x"
IO = {"path": "io"}
RELAXED = {**IO, "relaxed_ordering": True}
FLAW = "write-passes-write"


def scenario_of(*parts, **keys):
    """Each part is an agent, its script and its keys. All devices are Type 2 unless told."""
    scripts = [script for _, script, _ in parts]
    agents = [agent for agent, _, _ in parts]
    scenario = litmus(*scripts, agents=agents, **{"kind": "type2", **keys})
    for workload, (_, _, own_keys) in zip(scenario["workloads"].values(), parts):
        workload.update(own_keys)
    return scenario


class Ordering(CommandTest):
    def verdict(self, scenario, *arguments, **options):
        return self.json("verify", self.save(scenario), *arguments, **options)

    def outcomes(self, *parts, **keys):
        result = self.verdict(scenario_of(*parts, **keys))
        self.assertTrue(result["ok"] and result["complete"])
        return [tuple(outcome) for outcome in result["outcomes"]]

    def test_a_write_does_not_pass_a_write_unless_it_is_relaxed(self):
        for writer, reader, reader_keys, keys in [
            ("dev0", "cpu", {}, {"kind": "pcie"}),
            ("dev0", "dev1", {}, {"kind": "type1"}),
            ("dev0", "dev1", IO, {}),
            ("cpu", "dev0", {}, {"home": "dev0"}),
        ]:
            with self.subTest(writer=writer, reader=reader):
                watcher = (reader, READER, reader_keys)
                in_order = self.outcomes((writer, WRITER, IO), watcher, **keys)
                self.assertEqual(in_order, every(2, but=(1, 0)))
                relaxed = self.outcomes((writer, WRITER, RELAXED), watcher, **keys)
                self.assertEqual(relaxed, every(2))

    def test_a_fence_does_not_push_posted_writes_but_a_read_does(self):
        reader = ("cpu", READER, {})
        fenced = ("dev0", "store x 1; fence; store y 1", RELAXED)
        self.assertEqual(self.outcomes(fenced, reader), every(2))
        flushed = ("dev0", "store x 1; load x+64; fence; store y 1", RELAXED)
        seen = [outcome[1:] for outcome in self.outcomes(flushed, reader)]
        self.assertEqual(seen, every(2, but=(1, 0)))

    def test_a_read_pushes_earlier_writes_so_there_is_no_store_buffering(self):
        for keys in IO, RELAXED:
            scripts = ("dev0", "store x 1; load y", keys), ("dev1", "store y 1; load x", keys)
            self.assertEqual(self.outcomes(*scripts), every(2, but=(0, 0)))

    def test_a_completion_does_not_pass_a_write_unless_it_is_relaxed(self):
        # The flag passes the data, but the answer that tells of it must share the data's link.
        for writer, reader in ("cpu", "dev0"), ("dev0", "cpu"):
            parts = (writer, WRITER, RELAXED), (reader, READER, IO)
            self.assertEqual(self.outcomes(*parts, home="dev0"), every(2, but=(1, 0)))
            parts = (writer, WRITER, RELAXED), (reader, READER, RELAXED)
            self.assertEqual(self.outcomes(*parts, home="dev0"), every(2))

    def test_a_write_passes_a_read_unless_it_is_ordered(self):
        core = ("cpu", "load y; fence; store x 1", {})
        self.assertEqual(self.outcomes(("dev0", "load x; store y 1", IO), core), every(2))
        ordered = ("dev0", "load x; store y 1", {**IO, "ordered": True})
        self.assertEqual(self.outcomes(ordered, core), every(2, but=(1, 1)))

    def test_a_read_passes_a_read_unless_loads_are_ordered(self):
        writer = ("cpu", "store x 1; fence; store y 1", {})
        for path in IO, {}:
            self.assertEqual(self.outcomes(writer, ("dev0", "load y; load x", path)), every(2))
            ordered = ("dev0", "load y; load x", {**path, "ordered": True, "ordered_loads": True})
            self.assertEqual(self.outcomes(writer, ordered), every(2, but=(1, 0)))

    def test_steps_on_one_line_keep_their_order(self):
        script = "load x; store x 1; store x 2; load x; add x 1; load x"
        outcomes = self.outcomes(("dev0", script, {**RELAXED, "outstanding": 8}))
        self.assertEqual(outcomes, [(0, 2, 2, 3)])

    def test_atomics_exclude_each_other_on_all_paths(self):
        parts = ("dev0", "add x 1", IO), ("cpu", "add x 1", IO), ("cpu.core1", "add x 1", {})
        outcomes = self.outcomes(*parts, home="dev0")
        self.assertEqual({tuple(sorted(outcome)) for outcome in outcomes}, {(0, 1, 2)})
        self.assertEqual(len(outcomes), 6)

    def test_a_round_trip_with_polling_ends(self):
        nic = ("dev0", "store x 1; wait y 1; load y+64", IO)
        core = ("cpu", "wait x 1; store y+64 7; fence; store y 1", {})
        self.assertEqual(self.outcomes(nic, core), [(7,)])

    def test_a_poll_that_nothing_answers_is_found(self):
        violation = self.verdict(scenario_of(("dev0", "wait x 1", IO)), status=1)["violation"]
        self.assertEqual(violation["invariant"], "liveness")

    def test_the_flaw_is_found_with_the_pass_that_it_takes(self):
        self.assertEqual(self.json("verify", "litmus-dma")["outcomes"], [[42]])
        for way in ("--flaw", FLAW), ("--set", f"components.nic.flaws={FLAW}"):
            result = self.json("verify", "litmus-dma", *way, status=1)
            self.assertEqual(result["violation"]["invariant"], "expected-value")
            self.assertIn(
                "cpu.io takes MWr flag from nic, which passes MWr data;",
                result["violation"]["steps"][2],
            )
            self.assertIn(f"CXL.io on 1 link, the flaw {FLAW}.", result["system"])

    def test_the_flaw_shows_in_a_timed_run_too(self):
        self.json("run", "litmus-dma")
        result = self.json("run", "litmus-dma", "--set", f"components.nic.flaws={FLAW}", status=1)
        [violation] = result["checks"]["violations"]
        self.assertEqual(violation["check"], "script")
        self.assertIn("reader expects 42 but gets 0", violation["message"])

    def test_a_flaw_is_only_in_what_its_part_sends(self):
        self.json("verify", "litmus-dma", "--set", f"components.cpu.flaws={FLAW}")

    def test_the_flaw_needs_a_scenario(self):
        self.refused("verify", "--flaw", FLAW, saying="name a scenario, such as litmus-dma")


def random_part(rng, agent, value):
    steps = [
        rng.choice([f"load {line}", f"load {line}", f"store {line} {value}", f"add {line} 4"])
        for line in rng.choices("xy", k=3)
    ]
    steps.insert(rng.randrange(3), rng.choice(["fence", f"delay {rng.randrange(1, 300)}ns"]))
    keys = rng.choice([{}, IO, IO, RELAXED, {**IO, "ordered": True}])
    return agent, steps, {**keys, "outstanding": 3}


class TimedRuns(CommandTest):
    def returned(self, parts, home, seed):
        """Each load and atomic expects what it cannot get, and so tells what it got."""
        marks = iter(range(1000, 2000))
        marked = [
            (agent, [f"{step} expect {next(marks)}" if re.match("load|add", step) else step
                     for step in steps], keys)
            for agent, steps, keys in parts
        ]
        scenario = scenario_of(*marked, home=home)
        scenario["links"]["slot"]["reorder"] = "300ns"
        violations = self.simulate(scenario, "--seed", seed, status=1)["checks"]["violations"]
        found = [re.search(r"expects (\d+) but gets (\d+)", each["message"]) for each in violations]
        return [value for _, value in sorted((int(match[1]), int(match[2])) for match in found)]

    def test_each_outcome_of_a_run_is_one_that_verify_lists(self):
        rng = random.Random(1)
        for _ in range(15):
            parts = [random_part(rng, "dev0", 1), random_part(rng, rng.choice(["cpu", "dev1"]), 2)]
            home = "dev0" if parts[1][0] == "cpu" else "cpu"
            listed = self.json("verify", self.save(scenario_of(*parts, home=home)))["outcomes"]
            for seed in range(4):
                self.assertIn(self.returned(parts, home, seed), listed, parts)
