"""Scripts, buffers and sharing patterns on whole systems."""

from support import CommandTest


def system(**workloads):
    return {
        "components": {
            "cpu": {"kind": "host", "cores": 3},
            "nic": {"kind": "type1"},
            "gpu": {"kind": "type2"},
        },
        "links": {"n": {"ends": ["cpu", "nic"]}, "g": {"ends": ["cpu", "gpu"]}},
        "buffers": {"near": {"in": "cpu", "size": "256B"}, "far": {"in": "gpu", "size": "8KiB"}},
        "workloads": workloads,
    }


class Sharing(CommandTest):
    def results(self, **workloads):
        return self.simulate(system(**workloads))["workloads"]

    def test_atomics_give_the_old_value(self):
        script = [
            "store near 10",
            "add near -3 expect 10",
            "cas near 8 1 expect 7",
            "cas near 7 20 expect 7",
            "min near 15 expect 20",
            "max near 12 expect 15",
            "swap near 1 expect 15",
            "flush near",
            "load near expect 1 via RdCurr",
            "record far+8 5",
            "record far+8 3",
            "load far+8 size 24 expect 0x5_0000000000000008_0000000000000002",
        ]
        result = self.results(w={"agent": "nic", "script": script})["w"]
        self.assertEqual((result["reads"], result["writes"], result["atomics"]), (2, 9, 8))

    def test_a_contended_counter_is_exact(self):
        check = ["wait far 2000", "delay 1ms", "load far expect 2000"]
        self.results(
            cores={"agent": "cpu.core*", "target": "far", "pattern": "counter", "requests": 500},
            nic={"agent": "nic", "script": [{"repeat 500": ["add far 1"]}]},
            check={"agent": "gpu", "script": check},
        )

    def test_a_missed_value_names_its_step(self):
        scenario = system(w={"agent": "cpu", "script": ["store near 4", "load near expect 5"]})
        [violation] = self.simulate(scenario, status=1)["checks"]["violations"]
        self.assertEqual(violation["check"], "script")
        self.assertIn("scenario.yaml:1: at 'load near expect 5'", violation["message"])

    def test_waiting_for_each_other_ends_with_a_report(self):
        scenario = system(
            a={"agent": "cpu", "script": ["wait near 1", "store far 1"]},
            b={"agent": "nic", "script": ["wait far 1", "store near 1"]},
        )
        scenario["components"]["cpu"]["cache"] = {"latency": 0}
        self.assertEqual(len(self.simulate(scenario, status=1)["checks"]["violations"]), 2)

    def test_a_script_keeps_its_duration_and_offered_load(self):
        load = {"agent": "nic", "duration": "100us", "offered": "80MB/s", "arrivals": "even"}
        result = self.results(w={**load, "script": [{"repeat 1e18": ["load near"]}]})["w"]
        self.assert_near(result["reads"], 1000, 0.01)

    def test_a_scripts_own_pages_are_whole(self):
        odd = {"page_size": "64B", "footprint": "64B", "requests": 99, "read_share": "50%"}
        self.results(
            odd={"agent": "cpu", "target": "gpu", **odd},
            w={"agent": "gpu", "target": "gpu", "script": ["flip 0 device", "load 0 expect 0"]},
        )

    def test_plain_patterns_share_a_buffer(self):
        load = {"agent": "cpu.core*", "target": "near", "read_share": "50%", "requests": 2000}
        result = self.simulate(system(w=load))
        self.assertEqual(result["checks"]["reads_checked"], result["groups"]["w"]["reads"])

    def test_handoffs_move_every_line(self):
        results = self.results(
            producer={"agent": "nic", "target": "near", "pattern": "producer", "rounds": 10},
            consumer={"agent": "cpu.core*", "target": "near", "pattern": "consumer"},
            host={"agent": "cpu", "target": "far", "pattern": "offload-host", "rounds": 5},
            device={"agent": "gpu", "target": "far", "pattern": "offload"},
        )
        self.assertEqual(results["producer"]["writes"], 10 * (2 + 1))
        self.assertEqual(results["consumer2"]["atomics"], 10)
        self.assertEqual(results["device"]["writes"], 5 * (64 + 1))

    def test_ownership_prefetch_pipelines_ordered_writes(self):
        load = dict(agent="nic", target="cpu", read_share="0%", requests=2000, ordered=True)
        with_it = self.results(w=load)["w"]["gb_per_s"]
        without = self.results(w={**load, "ownership_prefetch": False})["w"]["gb_per_s"]
        self.assertGreater(with_it, 5 * without)

    def test_an_uncached_device_never_hits(self):
        load = dict(agent="nic", target="cpu", footprint="64B", outstanding=1, requests=99)
        self.assertLess(self.results(w=load)["w"]["read_latency_ns"]["p50"], 11)
        uncached = self.results(w={**load, "cached": False})["w"]
        self.assertGreater(uncached["read_latency_ns"]["p50"], 150)
