"""Each kind of reset, at random moments under load; and what each keeps."""

import random

from support import SANITIZED, CommandTest

MOMENTS = 100 if SANITIZED else 1000  # of each kind, shared out among the devices

PARTS = {
    "components": {
        "cpu": {"kind": "host", "cores": 2, "media": "ideal", "cache": "16KiB"},
        "mem": {"kind": "type3", "media": "ideal", "capacity": "512MiB"},
        "way": {"kind": "type3", "media": "ideal", "capacity": "256MiB", "count": 2},
        "nic": {"kind": "type1", "cache": "8KiB", "dtlb": 4},
        "gpu": {"kind": "type2", "media": "ideal", "capacity": "256MiB", "cache": "8KiB"},
        "ssd": {"kind": "pcie"},
    },
    "links": {f"to-{name}": {"ends": ["cpu", name]} for name in "mem way nic gpu ssd".split()},
    "regions": {"pair": {"devices": ["way"]}},
    "buffers": {"near": {"in": "mem", "size": "512B"}, "own": {"in": "gpu", "size": "512B"}},
}


def load(agent, target, **keys):
    common = {"footprint": "32KiB", "read_share": "50%", "outstanding": 6}
    return {"agent": agent, "target": target, **common, **keys}


def stress(agent, target):
    return {"agent": agent, "target": target, "pattern": "stress", "outstanding": 2}


# Each workload, and the devices whose resets it runs under.
LOADS = {
    "plain": (load("cpu", "mem"), "mem"),
    "cached": (load("cpu", "pair", cached=True), "way1"),
    "dma": (load("ssd", "pair", pattern="sequential"), "ssd way1"),
    "mem-dma": (load("mem", "cpu", relaxed_ordering=False), "mem"),
    "mmio": (load("cpu", "gpu", path="io"), "gpu"),
    "virtual": (load("nic", {"mem": "50%", "gpu": "rest"}, ats=True, io_only="30%"), "nic mem gpu"),
    "gpu-cache": (load("gpu", {"cpu": "50%", "gpu": "rest"}), "gpu"),
    "near-core": (stress("cpu.core0", "near"), "mem"),
    "near-nic": (stress("nic", "near"), "nic mem"),
    "own-core": (stress("cpu.core1", "own"), "gpu"),
    "own-gpu": (stress("gpu", "own"), "gpu"),
}
DEVICES = "mem way1 nic gpu ssd".split()


def reset(part, kind, at_ns, **keys):
    when = {"at": f"{at_ns}ns", "duration": "1us"}
    return {"do": "reset", "part": part, "kind": kind, **when, **keys}


class UnderLoad(CommandTest):
    def run_resets(self, resets, devices, until_ns):
        """Runs the devices' loads through the resets, and then each once more on fresh memory."""
        workloads = {}
        for name, (keys, users) in LOADS.items():
            if set(users.split()) & set(devices):
                workloads[name] = {**keys, "duration": f"{until_ns}ns"}
                if keys.get("pattern") != "stress":
                    after = {"start": f"{until_ns + 1000000}ns", "requests": 200}
                    workloads[f"then-{name}"] = {**keys, **after}
        events = {f"reset{i}": event for i, event in enumerate(resets)}
        if "virtual" in workloads:
            often = {"repeat": until_ns // 7000 + 1, "every": "7us"}
            events["move"] = {"do": "remap", "workload": "virtual", **often}
        result = self.simulate({**PARTS, "workloads": workloads, "events": events})
        self.assertEqual([event["done"] for event in result["events"].values()], [1] * len(resets))
        for name, workload in result["workloads"].items():
            self.assertGreater(workload["reads"], 0, name)
            if name.startswith("then-"):
                self.assertEqual(workload["reads"] + workload["writes"], 200, name)
        return result

    def strike(self, kind, warning):
        """Each reset comes at a random time after the last is over. Returns the failed accesses."""
        devices = DEVICES[:-1] if kind == "cxl" else DEVICES
        errors = 0
        for device in devices:
            rng = random.Random(f"{kind} {warning} {device}")
            trial = self.run_resets([reset(device, kind, 3000, warning=warning)], [device], 4000)
            resets, at_ns = [], 0
            for _ in range(MOMENTS // len(devices)):
                at_ns += rng.randrange(4000)
                clear = {"clear": rng.random() < 0.5} if kind == "cxl" else {}
                resets.append(reset(device, kind, at_ns, warning=warning, **clear))
                at_ns += int(trial["events"]["reset0"]["time_ns"]) + 4000
            result = self.run_resets(resets, [device], at_ns)
            self.assertGreater(result["checks"]["reads_checked"], 10 * len(resets), device)
            errors += sum(workload["errors"] for workload in result["workloads"].values())
        return errors

    def test_with_a_warning_no_access_fails(self):
        for kind in "hot warm cold function cxl sleep".split():
            with self.subTest(kind):
                self.assertEqual(self.strike(kind, True), 0)

    def test_without_one_accesses_fail_but_none_is_wrong(self):
        for kind in "hot warm cold function".split():
            with self.subTest(kind):
                self.assertGreater(self.strike(kind, False), MOMENTS)

    def test_resets_of_all_kinds_overlap(self):
        rng = random.Random(1)
        resets = []
        for _ in range(40):
            kind = rng.choice("hot warm cold function cxl sleep".split())
            warning = kind in ("cxl", "sleep") or rng.random() < 0.5
            part = rng.choice(DEVICES[:-1] if kind == "cxl" else DEVICES)
            resets.append(reset(part, kind, rng.randrange(400000), warning=warning))
        self.run_resets(resets, DEVICES, 500000)


class SlowMedia(CommandTest):
    def test_a_reset_waits_a_minute_for_a_page_to_move_at_no_cost(self):
        media = {"preset": "ideal", "read_latency": "1s"}
        pages = {"ats": True, "page_size": "128KiB", "footprint": "256KiB"}
        result = self.simulate(
            {
                "components": {"cpu": {"kind": "host", "media": media}, "ssd": {"kind": "pcie"}},
                "links": {"slot": {"ends": ["cpu", "ssd"]}},
                "workloads": {"w": load("ssd", "cpu", read_share="0%", requests=50, **pages)},
                "events": {
                    "move": {"do": "remap", "workload": "w", "at": "10us"},
                    "reset": reset("ssd", "hot", 20000),
                },
            }
        )
        self.assertGreater(result["events"]["reset"]["time_ns"], 60e9)
        self.assertLess(result["speed"]["cpu_s"], 5)


class WhatSurvives(CommandTest):
    def check_memories(self, kind, volatile_value, **keys):
        """A core stores 7 in three memories, and loads it after they have been reset."""
        values = {"dram": volatile_value, "gpu": volatile_value, "pmem": 7}
        script = [f"store in-{name} 7" for name in values] + ["delay 1ms"]
        script += [f"load in-{name} expect {value}" for name, value in values.items()]
        result = self.simulate(
            {
                "components": {
                    "cpu": {"kind": "host"},
                    "dram": {"kind": "type3"},
                    "gpu": {"kind": "type2"},
                    "pmem": {"kind": "type3", "media": "3dxp"},
                },
                "links": {f"to-{name}": {"ends": ["cpu", name]} for name in values},
                "buffers": {f"in-{name}": {"in": name} for name in values},
                "workloads": {"w": {"agent": "cpu", "script": script}},
                "events": {name: reset(name, kind, 10000, **keys) for name in values},
            }
        )
        self.assertEqual(result["workloads"]["w"]["reads"], 3)

    def test_volatile_memory_goes_only_with_the_power_or_when_cleared(self):
        for kind in "hot warm function cxl sleep".split():
            self.check_memories(kind, 7)
        self.check_memories("cold", 0)
        self.check_memories("cxl", 0, clear=True)

    def test_viral_ends_with_the_link_and_its_sticky_bit_with_the_power(self):
        expected = {
            "function": (True, True),
            "cxl": (True, True),
            "hot": (False, True),
            "warm": (False, True),
            "sleep": (False, True),
            "cold": (False, False),
        }
        for kind, (viral, was_viral) in expected.items():
            result = self.simulate(
                {
                    "components": {"cpu": {"kind": "host"}, "mem": {"kind": "type3"}},
                    "links": {"slot": {"ends": ["cpu", "mem"]}},
                    "events": {"v": {"do": "viral", "part": "mem"}, "r": reset("mem", kind, 9000)},
                }
            )
            ras = result["components"]["mem"]["ras"]
            self.assertEqual((ras["viral"], ras["was_viral"]), (viral, was_viral), kind)
            self.assertEqual(result["links"]["slot"]["downs"], not viral, kind)
            self.assertEqual(result["links"]["slot"]["state"], "l0", kind)

    def test_a_dirty_line_outlasts_a_reset_only_with_a_warning(self):
        for warning in True, False:
            result = self.simulate(
                {
                    "components": {"cpu": {"kind": "host"}, "nic": {"kind": "type1"}},
                    "links": {"slot": {"ends": ["cpu", "nic"]}},
                    "buffers": {"word": {"in": "cpu"}},
                    "workloads": {
                        "nic": {"agent": "nic", "script": ["store word 7"]},
                        "core": {"agent": "cpu", "script": ["load word"], "start": "1ms"},
                    },
                    "events": {"reset": reset("nic", "hot", 5000, warning=warning)},
                }
            )
            self.assertEqual(result["workloads"]["core"]["poisoned"], not warning)
