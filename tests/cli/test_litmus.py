"""flitsim verify on scenarios of scripts. The shapes and their outcomes are the classic ones."""

from itertools import permutations, product

from support import CommandTest


def litmus(*scripts, agents=None, kind="type1", home="cpu", **keys):
    """Workloads w0, w1... on dev0, dev1..., with two steps in flight, and buffers x and y."""
    agents = agents or [f"dev{i}" for i in range(len(scripts))]
    return {
        "components": {
            "cpu": {"kind": "host", "cores": 2},
            "dev": {"kind": kind, "count": len(scripts)},
        },
        "links": {"slot": {"ends": ["cpu", "dev"]}},
        "buffers": {name: {"in": home, "size": "512B"} for name in "xy"},
        "workloads": {
            f"w{i}": {"agent": agent, "outstanding": 2, "script": script, **keys}
            for i, (agent, script) in enumerate(zip(agents, map(steps_of, scripts)))
        },
    }


def steps_of(script):
    return script.split("; ") if isinstance(script, str) else script


def every(count, but=None):
    return [values for values in product((0, 1), repeat=count) if values != but]


WRITER = "store x 1; fence; store y 1"
READER = "load y; fence; load x"


class Litmus(CommandTest):
    def verdict(self, scenario, *arguments, **options):
        return self.json("verify", self.save(scenario), *arguments, **options)

    def outcomes(self, *scripts, **keys):
        result = self.verdict(litmus(*scripts, **keys))
        self.assertTrue(result["ok"] and result["complete"])
        return [tuple(outcome) for outcome in result["outcomes"]]

    def test_message_passing_needs_both_fences(self):
        self.assertEqual(self.outcomes(WRITER, READER), every(2, but=(1, 0)))
        self.assertEqual(self.outcomes("store x 1; store y 1", READER), every(2))
        self.assertEqual(self.outcomes(WRITER, "load y; load x"), every(2))
        self.assertEqual(self.outcomes(WRITER, "load y; delay 1ms; load x"), every(2))

    def test_other_ways_to_pass_a_message(self):
        plain = "store x 1; store y 1"
        for scripts, keys in [
            ((plain, "load y; load x"), {"outstanding": 1}),
            ((plain, READER), {"ordered": True}),
            ((WRITER, READER), {"cached": False}),
            ((WRITER, READER), {"write_request": "WOWrInv"}),
            ((WRITER, READER), {"agents": ["cpu", "dev1"]}),
            ((WRITER, READER), {"agents": ["dev0", "dev0"]}),
            ((WRITER, READER), {"agents": ["cpu", "cpu.core1"], "kind": "type2", "home": "dev0"}),
            (("store x 1; flush-cache; store y 1", READER), {}),
            (("prefetch y; store x 1; flush x; fence; store y 1; evict y", READER), {}),
        ]:
            with self.subTest(scripts=scripts, keys=keys):
                self.assertEqual(self.outcomes(*scripts, **keys), every(2, but=(1, 0)))

    def test_a_wait_holds_back_later_steps(self):
        self.assertEqual(self.outcomes(WRITER, "load x; wait y 1; load x"), [(0, 1), (1, 1)])

    def test_bias_flips_keep_a_page_coherent(self):
        device = "flip x device; add x 1; flip x host"
        keys = {"agents": ["dev0", "cpu"], "kind": "type2", "home": "dev0"}
        self.assertEqual(self.outcomes(device, "add x 1", **keys), [(0, 1), (1, 0)])

    def test_store_buffering(self):
        self.assertEqual(self.outcomes("store x 1; load y", "store y 1; load x"), every(2))
        fenced = self.outcomes("store x 1; fence; load y", "store y 1; fence; load x")
        self.assertEqual(fenced, every(2, but=(0, 0)))

    def test_independent_readers_agree_on_the_order_of_writes(self):
        outcomes = self.outcomes("store x 1", "store y 1", "load x; fence; load y", READER)
        self.assertEqual(outcomes, every(4, but=(1, 0, 1, 0)))

    def test_reads_of_one_line_never_go_back(self):
        outcomes = self.outcomes("store x 1; store x 2", "load x; load x")
        self.assertEqual(outcomes, [(a, b) for a in range(3) for b in range(a, 3)])

    def test_atomic_increments_are_never_lost(self):
        self.assertEqual(self.outcomes(*["add x 1"] * 3), list(permutations(range(3))))
        twice = [{"repeat 2": ["add x 1"]}]
        in_order = [p for p in permutations(range(4)) if p[0] < p[1] and p[2] < p[3]]
        self.assertEqual(self.outcomes(twice, twice), in_order)

    def test_stores_to_parts_of_a_line_merge(self):
        outcomes = self.outcomes("store x 1", "store x+8 2; load x size 16")
        self.assertEqual(outcomes, [("0x020000000000000000",), ("0x020000000000000001",)])

    def test_an_expectation_that_can_fail_has_a_counterexample(self):
        scenario = litmus("store x 1; store y 1", "wait y 1; load x expect 1")
        result = self.verdict(scenario, "--jobs", 1, status=1)
        self.assertEqual(result["violation"]["invariant"], "expected-value")
        self.assertEqual(
            result["violation"]["detail"], "at 'load x expect 1', w1 expects 1 but gets 0"
        )
        self.assertEqual(result["observed"], [{"workload": "w1", "step": "load x expect 1"}])
        self.assertEqual(result["outcomes"], [[0], [1]])
        again = self.verdict(scenario, "--jobs", 4, status=1)
        self.assertEqual({**again, "speed": None}, {**result, "speed": None})

    def test_a_wait_that_can_miss_its_value_never_finishes(self):
        violation = self.verdict(litmus("store x 1; store x 2", "wait x 1"), status=1)["violation"]
        self.assertEqual(violation["invariant"], "liveness")
        self.assertIn("w1 has yet to finish 'wait x 1'", violation["detail"])

    def test_flaws_come_from_the_command_or_the_scenario(self):
        scenario = litmus("store x 1; evict x; store y 1", READER)
        for arguments in (
            ("--flaw", "drop-dirty-evict"),
            ("--set", "components.dev0.flaws=drop-dirty-evict"),
        ):
            result = self.verdict(scenario, *arguments, status=1)
            self.assertEqual(result["violation"]["invariant"], "data-value")
            self.assertIsNone(result["outcomes"])

    def test_the_example_has_no_stale_outcome(self):
        outcomes = self.json("verify", "litmus-message-passing")["outcomes"]
        self.assertEqual(outcomes, [[0, 0], [0, 42], [1, 42]])

    def test_limits_are_located(self):
        many_values = [f"add x {1 << i}" for i in range(9)]
        for scenario, saying in [
            (litmus([f"load x+{64 * i}" for i in range(6)]), "'load x+320' uses one line too many"),
            (litmus([{"repeat 65": ["load x"]}]), "one operation too many"),
            (litmus(["load x", {"repeat 1e15": ["delay 1ns"]}]), "more than 1024 steps"),
            (litmus(*["load x"] * 9), "one workload too many"),
            (litmus(*zip(many_values, many_values[4:], many_values[1:]), agents=["dev0"] * 5),
             "different values"),
            ({"components": {"cpu": {"kind": "genz-requester"}}}, "is a Gen-Z component"),
        ]:
            with self.subTest(saying):
                error = self.refused("verify", self.save(scenario), saying=saying)
                self.assertRegex(error, r"scenario\.yaml:1:\d+: ")
        self.refused("verify", "expander", saying="has no script")
        self.refused("verify", self.save(litmus("fence")), saying="nothing to verify")
