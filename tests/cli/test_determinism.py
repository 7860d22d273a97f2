"""One seed gives one result, whatever else is in the system, and every legal system runs clean."""

import random

from support import CommandTest, expander

MIXED = {"read_share": "60%", "requests": 5000, "offered": "20GB/s"}
NOISY = {"bit_error_rate": 1e-5}


def random_scenario(dice):
    def some(**choices):
        return {key: dice.choice(values) for key, values in choices.items() if dice.random() < 0.5}

    media = ["ideal", "ddr4-3200", "ddr5-4800", "rram", "3dxp", "ssd"]
    cache = [{"size": "1KiB", "ways": 2, "misses": 1}, {"size": "64KiB", "latency": 0}]
    host = some(media=media, tags=[1, 7, 300], latency=[0, "1ps"], cache=cache)
    scenario = {"components": {"cpu": {"kind": "host", **host}}, "links": {}, "workloads": {}}
    targets = [f"mem{i}" for i in range(dice.randint(1, 4))]
    for name in targets:
        device = some(media=media, queue_depth=[1, 5, 64], latency=[0, "1us"], metadata=[False])
        scenario["components"][name] = {"kind": "type3", **device}
        scenario["links"][f"to-{name}"] = {
            "ends": ["cpu", name],
            **some(lanes=[1, 2, 4, 8], rate=["8GT/s", "16GT/s"], sync_header_bypass=[True]),
            **some(multi_header=[False], credits=[1, 3, 20, 4096], retry_buffer=[22, 23, 255]),
            **some(bit_error_rate=[1e-6, 2e-5], port_latency=[0], flight_time=[0, "300ns"]),
        }
    if dice.random() < 0.4:
        scenario["regions"] = {"set": {"devices": targets, **some(granularity=["512B", "16KiB"])}}
        targets = ["set"]
    targets = [*targets, *targets, "cpu", {targets[0]: "30%", "cpu": "rest"}]
    for i in range(dice.randint(1, 3)):
        scenario["workloads"][f"load{i}"] = {
            "agent": "cpu",
            "target": dice.choice(targets),
            "requests": dice.choice([1, 40, 600]),
            "read_share": dice.choice(["0%", "35%", "67%", "100%"]),
            **some(pattern=["sequential", "stride", "zipf", "chase"], cached=[True]),
            **some(footprint=["64B", "12KiB", "1MiB"], outstanding=[1, 9, 2000], start=["3us"]),
            **some(offered=["100MB/s", "1TB/s"], baseline=targets, page_size=["64B", "2MiB"]),
        }
    return scenario


class Determinism(CommandTest):
    def test_the_seed_decides(self):
        scenario = expander(MIXED, NOISY, seed=5)
        digest = self.simulate(scenario)["digest"]
        self.assertEqual(self.simulate({**scenario, "seed": 1}, "--seed", 5)["digest"], digest)
        self.assertNotEqual(
            self.simulate(scenario, "--seed", 6)["workloads"], self.simulate(scenario)["workloads"]
        )

    def test_other_parts_leave_a_workload_alone(self):
        alone = expander(MIXED, NOISY, {"media": "ddr5-4800"})
        others = {
            "components": {"host2": {"kind": "host"}, "mem1": {"kind": "type3"}},
            "links": {"slot1": {"ends": ["host2", "mem1"]}},
            "workloads": {"other": {"agent": "host2", "target": "mem1", **MIXED}},
        }
        before = self.simulate(alone)
        after = self.simulate({key: {**others[key], **alone[key]} for key in alone})
        self.assertEqual(after["workloads"]["load"], before["workloads"]["load"])
        self.assertEqual(after["links"]["slot0"], before["links"]["slot0"])
        self.assertEqual(len({load["reads"] for load in after["workloads"].values()}), 2)

    def test_random_systems_end_clean_with_one_digest_on_bytes_or_not(self):
        for seed in range(60):
            scenario = random_scenario(random.Random(seed))
            with self.subTest(seed=seed, scenario=scenario):
                result = self.simulate(scenario)
                self.assertEqual(self.simulate(scenario, "--bytes")["digest"], result["digest"])
                for name, load in result["workloads"].items():
                    self.check_workload(load, scenario["workloads"][name]["requests"])

    def check_workload(self, load, requests):
        self.assertEqual((load["reads"] + load["writes"], load["errors"]), (requests, 0))
        for kind in "read", "write":
            if latency := load[f"{kind}_latency_ns"]:
                stages = sum(load[f"{kind}_stages_ns"].values())
                self.assertAlmostEqual(stages, latency["mean"], places=4)
                self.assertTrue(latency["p50"] <= latency["p99"] <= latency["max"], latency)
