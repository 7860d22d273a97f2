"""The bottleneck, the expectations and the report in the terminal."""

from support import CommandTest, expander, parse_json

DDR5 = {"media": "ddr5-4800"}
HOT = {"pattern": "zipf", "read_share": "50%"}

# Each scenario is built to have one limit: its kind, its part, and the keys that make it so.
BOTTLENECKS = [
    ("link", "slot0", {}),
    ("link", "slot0", {"load": {"read_share": "0%"}}),
    ("link", "slot0", {"link": {"bit_error_rate": 1e-7}}),
    ("link", "slot0", {"host": {"tags": 200}}),
    ("link", "slot0", {"load": {"offered": "55GB/s", "outstanding": 1024}}),
    ("retries", "slot0", {"link": {"bit_error_rate": 1e-5}}),
    ("retries", "slot0", {"link": {"bit_error_rate": 1e-5}, "load": {"outstanding": 16}}),
    ("credits", "slot0", {"link": {"credits": 8}}),
    ("credits", "slot0", {"link": {"credits": 48}}),
    ("credits", "slot0", {"link": {"credits": 8, "bit_error_rate": 1e-7}, "device": DDR5}),
    ("retry-buffer", "slot0", {"link": {"retry_buffer": 40}}),
    ("retry-buffer", "slot0", {"link": {"flight_time": "200ns"}, "load": {"outstanding": 1024}}),
    ("device-queue", "mem0", {"device": {"queue_depth": 64}}),
    ("device-queue", "mem0", {"device": {"queue_depth": 8}, "load": {"outstanding": 1024}}),
    ("media", "mem0", {"device": {"media": "ddr4-3200"}}),
    ("media", "mem0", {"device": {"media": "rram"}, "load": {"offered": "30GB/s"}}),
    ("media", "cpu", {"load": {"target": "cpu"}}),
    ("tags", "cpu", {"host": {"tags": 64}, "device": DDR5}),
    ("line-order", "cpu", {"load": HOT, "device": DDR5}),
    ("cache-misses", "cpu", {"load": {"cached": True}}),
    ("latency", "load", {"load": {"outstanding": 64}, "device": DDR5}),
    ("latency", "load", {"load": {"outstanding": 16, "offered": "40GB/s"}}),
    ("latency", "load", {"load": {"outstanding": 16}, "link": {"bit_error_rate": 1e-7}}),
    ("offered", "load", {"load": {"offered": "48GB/s"}}),
    ("offered", "load", {"load": {"offered": "20GB/s", "requests": 300}, "device": DDR5}),
]


class Bottleneck(CommandTest):
    def test_of_patterns(self):
        for kind, part, keys in BOTTLENECKS:
            with self.subTest(keys):
                load = {"requests": 30000, "outstanding": 256, **keys.get("load", {})}
                found = self.load(**{**keys, "load": load})["bottleneck"]
                self.assertEqual((found["kind"], found["part"]), (kind, part), found)

    def test_of_traces(self):
        for kind, line in (
            ("trace", lambda i: f"{64 * i:#x} READ {100 * i}"),
            ("link", lambda i: f"{64 * i:#x} READ {i}"),
            ("core", lambda i: f"20000 {64 * i}"),
            ("latency", lambda i: f"300 {64 * i}"),
        ):
            with self.subTest(kind):
                self.write("trace", "\n".join(map(line, range(1, 20000))))
                load = self.load({"trace": "trace", "outstanding": 512})
                self.assertEqual(load["bottleneck"]["kind"], kind, load["bottleneck"])


class Expect(CommandTest):
    def judge(self, lines, status):
        scenario = expander({"requests": 100}, expect=list(lines))
        scenario["workloads"]["more"] = {"agent": "cpu", "target": "cpu", "requests": 200}
        return self.simulate(scenario, status=status)["expectations"]

    def test_lines_that_hold(self):
        lines = [
            *(f"workloads.load.reads {rest}" for rest in ("< 101", "<= 100", "== 1e2", "!= 7")),
            *(f"workloads.load.reads{rest}" for rest in (">=100", ">-1", "> 99.5")),
            "workloads.load.reads < workloads.more.reads",
            "workloads.*.reads >= 100",
            "workloads.*.read_latency_ns.p50 <= workloads.*.read_latency_ns.max",
            "links.*.mode == cxl",
            "links.slot0.mode != 'pcie'",
            "partial == false",
            "checks.violations == 0",
        ]
        judged = self.judge(lines, status=0)
        self.assertEqual([(it["expect"], it["met"]) for it in judged], [(it, True) for it in lines])

    def test_lines_that_miss_say_why(self):
        lines = {
            "workloads.load.reads > 100": "workloads.load.reads is 100",
            "workloads.load.reads < 100": "is 100",
            "workloads.load.reads != 100": "is 100",
            "workloads.*.reads == 100": "workloads.more.reads is 200",
            "workloads.load.reads == workloads.more.reads": "is 100, against 200",
            "workloads.load.raeds > 0": "did you mean 'reads'?",
            "workloads.load.reads > workloads.moor.reads": "there is no 'moor'",
            "workloads.load.reads != wokloads.more.reads": "no number or path",
            "workloads.load.write_latency_ns.p99 != 1": "write_latency_ns is null",
            "workloads.load.read_latency_ns > 1": "name one of its members",
            "groups.*.reads > 0": "matches nothing",
            "links.slot0.mode < pcie": "is cxl",
            "checks.violations.0.check == data": "null",
        }
        for judged, detail in zip(self.judge(lines, status=1), lines.values()):
            self.assertFalse(judged["met"], judged)
            self.assertIn(detail, judged["detail"])


class Terminal(CommandTest):
    def report(self, scenario, *arguments, status=0, rows=50):
        text = self.flitsim("run", self.save(scenario), *arguments, status=status).stdout
        self.assertLessEqual(max(map(len, text.splitlines())), 100, text)
        self.assertLessEqual(len(text.splitlines()), rows, text)
        return text

    def test_it_agrees_with_the_json(self):
        scenario = expander({"read_share": "50%", "requests": 4000, "baseline": "cpu"})
        text = self.report(scenario, "--json", "out", rows=30)
        result = parse_json((self.folder / "out").read_text())
        load = result["workloads"]["load"]
        self.assertRegex(text, rf"\nload .* {load['gb_per_s']:.1f}  reads +{load['reads']:,} ")
        self.assertRegex(text, r"\nhost +65.0  #+ +65.0 +65.0\n")
        self.assertIn(f"{load['slowdown']:.2f} times as long on mem0 as on cpu.", text)
        self.assertIn(f"Bottleneck: {load['bottleneck']['summary']}.", text)
        self.assertIn(result["digest"], text)

    def test_a_large_group_is_one_row(self):
        scenario = expander({"requests": 10}, device={"count": 40})
        text = self.report(scenario, rows=30)
        self.assertRegex(text, r"\nload \(40\) .* reads +400 ")
        self.assertIn("Bottleneck of load0: ", text)
        self.assertIn("(and 34 more", text)

    def test_many_slow_workloads_with_long_names(self):
        scenario = expander(device={"media": "ssd"})
        load = {"agent": "cpu", "target": "mem0", "requests": 1500, "read_share": "50%"}
        scenario["workloads"] = {f"{'long-' * 12}{i}": load for i in range(9)}
        self.assertIn("(and 3 more", self.report(scenario))

    def test_failures_stand_out(self):
        scenario = expander({"requests": 99}, {"bit_error_rate": 0.1}, expect=["seed == 2"])
        text = self.report(scenario, status=1)
        for part in "errors +99", r"slot0 .* FAILED", "Checks: FAILED", "seed == 2, but seed is 1":
            self.assertRegex(text, part)

    def test_retries_without_errors_are_explained(self):
        events = {"e": {"at": "1us", "do": "retrain", "link": "slot0"}}
        scenario = expander({"requests": 999}, events=events)
        self.assertRegex(self.report(scenario), r"\nslot0 .* 0 +[2-4] +retrained\n")
        self.assertNotIn("retrained", self.report(expander({"requests": 999})))

    def test_an_event_that_nobody_fires_is_not_done(self):
        events = {"e": {"at": "demand", "do": "reset", "part": "mem0"}}
        text = self.report(expander({"requests": 9}, events=events))
        self.assertIn("Event e: reset of mem0, not done.", text)

    def test_no_workload_and_no_sample(self):
        self.assertIn("0 loads checked", self.report({"components": {"cpu": {"kind": "host"}}}))
        self.assertIn("0 loads checked", self.report(expander(until="1ns")))

    def test_one_load_is_singular(self):
        self.assertIn("Checks: 1 load checked", self.report(expander({"requests": 1})))
