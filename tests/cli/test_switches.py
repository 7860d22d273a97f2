"""All that works on a host's own link, through switches; and what a switch adds to it."""

import os
import re
import shutil
import subprocess
import unittest
from itertools import product

from support import HALVED, MEMORY, CommandTest, errors_of, event, keeper, rack, script, traffic
from test_coherence import FLAWS as COHERENCE_FLAWS
from test_faults import FLAWS as MEMORY_FLAWS
from test_faults import MIXED

TINY = {"cache": {"size": "256B", "ways": 2}, "random_choices": True}
NIC = {"kind": "type1", **TINY}
GPU = {"kind": "type2", "media": "ideal", "capacity": "256MiB", **TINY}
LATE = {"start": "2ms", "requests": 40}


def done(workload):
    return workload["reads"] + workload["writes"]


def stress(home, requests=1500):
    """Two sockets, a Type 2 device behind one switch and a Type 1 device behind two."""
    host = {"kind": "host", "media": "ideal", "snoop_filter": {"entries": 4, "ways": 2}, **TINY}
    pairs = "cpu1 a", "a gpu", "a mem", "cpu0 b", "b c", "c nic", "c far"
    link = {"reorder": "100ns", "bit_error_rate": 1e-6}
    load = {"target": "hot", "pattern": "stress", "requests": requests, "outstanding": 4}
    return {
        "components": {
            **{name: dict(host) for name in ("cpu0", "cpu1")},
            **{name: {"kind": "switch", "buffers": 2} for name in "abc"},
            **{"gpu": dict(GPU), "nic": dict(NIC), "mem": MEMORY, "far": HALVED},
        },
        "links": {
            "sockets": {"ends": ["cpu0", "cpu1"]},
            **{pair.replace(" ", "-"): {"ends": pair.split(), **link} for pair in pairs},
        },
        "buffers": {"hot": {"in": home, "size": "512B"}},
        "workloads": {f"on-{it}": {"agent": it, **load} for it in ("cpu0", "cpu1", "gpu", "nic")},
    }


class Coherence(CommandTest):
    def test_stress_ends_clean_with_one_digest_on_bytes_or_not(self):
        for home in "cpu0", "gpu", "mem", "far.ld1":
            with self.subTest(home):
                result = self.simulate(stress(home))
                self.assertEqual(self.simulate(stress(home), "--bytes")["digest"], result["digest"])
                self.assertEqual(errors_of(result), {})
                self.assertGreater(result["checks"]["reads_checked"], 1500)
                self.assertGreater(result["components"]["nic"]["cache"]["snoops"], 100)

    def test_message_passing_holds_at_every_offset_in_time(self):
        writer, reader = [], []
        for i in range(1, 41):
            writer += [f"store x {i}", "fence", f"store y {i}", f"wait z {i}"]
            reader += [f"wait y {i}", f"load x expect {i}", "fence", f"delay {7 * i}ns"]
            reader += [f"store z {i}"]
        for device in NIC, GPU, {"kind": "pcie"}:
            for agents in ("dev", "h0"), ("h0", "dev"):
                loads = {
                    f"on-{agent}": {"agent": agent, "script": steps, "outstanding": 4}
                    for agent, steps in zip(agents, (writer, reader))
                }
                buffers = {name: {"in": home} for name, home in zip("xyz", ("mem", "h0", "h0"))}
                link = {"reorder": "200ns"}
                devices = {"dev": device, "mem": MEMORY}
                result = self.simulate(rack(devices, loads, up=link, down=link, buffers=buffers))
                self.assertEqual(sum(it["writes"] for it in result["workloads"].values()), 120)

    def test_verify_finds_the_outcomes_of_a_litmus_test(self):
        loads = {
            "writer": {"agent": "nic", "script": ["store x 1", "store y 1"]},
            "reader": {"agent": "h0", "script": ["load y", "load x"]},
        }
        scenario = rack({"nic": NIC}, loads, buffers={name: {"in": "h0"} for name in "xy"})
        outcomes = self.json("verify", self.save(scenario))["outcomes"]
        self.assertEqual(outcomes, [[0, 0], [0, 1], [1, 1]])

    def test_no_message_outlives_the_link_of_its_device(self):
        """They take longer on the host's link than it takes to bring the device back."""
        load = {"target": "hot", "pattern": "stress", "outstanding": 4, "duration": "2ms"}
        loads = {f"on-{agent}": {"agent": agent, **load} for agent in ("h0", "dev")}
        often = {"link": "to-dev", "repeat": 10, "every": "170us"}
        events = {"cut": event("cut", 99000, **often), "restore": event("restore", 99001, **often)}
        for device, home in (NIC, "h0"), (GPU, "dev"):
            buffers = {"hot": {"in": home, "size": "512B"}}
            scenario = rack({"dev": device}, loads, events, up={"reorder": "90us"}, buffers=buffers)
            self.assertIn("on-dev", errors_of(self.simulate(scenario)))

    def test_a_root_port_has_one_caching_device(self):
        scenario = rack({"nic": NIC, "gpu": GPU}, {})
        self.refused("run", self.save(scenario), saying="CXL.cache for only one")


class Io(CommandTest):
    def test_devices_share_a_root_port_for_dma_and_translation(self):
        devices = {"a": {"kind": "pcie", "max_payload": "128B"}, "b": {"kind": "pcie"}, "c": NIC}
        keys = {"ats": True, "footprint": "32KiB", "outstanding": 8, "requests": 1000}
        loads = {f"on-{name}": traffic(name, "mem", **keys) for name in devices}
        events = {
            f"remap-{name}": event("remap", 5000, workload=name, repeat=3, every="15us")
            for name in loads
        }
        for cascade in False, True:
            result = self.simulate(rack({**devices, "mem": MEMORY}, loads, events, 1, cascade))
            for name in devices:
                self.assertEqual(done(result["workloads"][f"on-{name}"]), 1000)
                self.assertGreater(result["components"][name]["dtlb"]["invalidations"], 0)

    def test_mmio_and_cxl_mem_reach_one_type_2_memory(self):
        loads = {
            "mmio": {"agent": "h0", "path": "io", "script": ["store x 5", "wait y 6"]},
            "mem": {"agent": "h0", "script": ["wait x 5", "store y 6"]},
        }
        buffers = {name: {"in": "gpu"} for name in "xy"}
        result = self.simulate(rack({"gpu": GPU}, loads, buffers=buffers))
        self.assertEqual([it["writes"] for it in result["workloads"].values()], [1, 1])

    def test_dma_that_waits_for_a_lost_device_does_not_keep_the_news_back(self):
        """The writes wait for the memory, or for snoops of the cache."""
        dma = traffic("dev", "x", path="io", read_share="0%", outstanding=512, requests=2000)
        loads = {"dma": dma, "holder": traffic("nic", "x", outstanding=8, duration="20us")}
        devices = {"dev": {"kind": "pcie"}, "nic": {"kind": "type1"}, "mem": MEMORY}
        for link, cascade in product(("to-mem", "to-nic"), (False, True)):
            events = {"cut": event("cut", 3000, link=link)}
            scenario = rack(devices, loads, events, 1, cascade, buffers={"x": {"in": "mem"}})
            result = self.simulate(scenario)
            self.assertIn("holder", errors_of(result))
            self.assertEqual(done(result["workloads"]["dma"]), 2000)

    def test_no_completion_outlives_the_link_of_its_device(self):
        slow = {**MEMORY, "media": {"preset": "ideal", "read_latency": "100us"}}
        span = {"read_share": "90%", "start": "40us", "duration": "100us"}
        loads = {
            "slow": {"agent": "dev", "target": "mem", "requests": 100, "outstanding": 100},
            "fast": traffic("dev", "h0", footprint="64KiB", outstanding=256, **span),
        }
        events = {"reset": event("reset", 5000, part="dev", warning=False, duration="1us")}
        for cascade in False, True:
            scenario = rack({"dev": {"kind": "pcie"}, "mem": slow}, loads, events, 1, cascade)
            result = self.simulate(scenario)
            self.assertEqual(result["events"]["reset"]["done"], 1)
            self.assertEqual(errors_of(result), {"slow": 100})
            self.assertGreater(result["workloads"]["fast"]["reads"], 100)

    def test_no_page_moves_while_its_device_is_out_of_reach(self):
        keys = {"ats": True, "footprint": "16KiB"}
        loads = {"user": traffic("dev", "h0", duration="300us", offered="50MB/s", **keys)}
        events = {
            "cut": event("cut", 50000, link="to-dev"),
            "remap": event("remap", 51000, workload="user"),
            "restore": event("restore", 52000, link="to-dev"),
        }
        user = self.simulate(rack({"dev": {"kind": "pcie"}}, loads, events))["workloads"]["user"]
        self.assertGreater(done(user), 150)


def neighbours(events, cascade=False, **keys):
    """h0 has a device, a logical device and a cache; h1 has the other logical device."""
    targets = {"whole": ("h0", "mem"), "ld": ("h0", "mld.ld0"), "cache": ("nic", "h0")}
    loads = {"other": traffic("h1", "mld.ld1", duration="100us", offered="100MB/s")}
    for name, (agent, target) in targets.items():
        loads[name] = traffic(agent, target, duration="20us")
        loads[f"late-{name}"] = traffic(agent, target, **LATE)
    return rack({"mem": MEMORY, "mld": HALVED, "nic": NIC}, loads, events, 2, cascade, **keys)


class Faults(CommandTest):
    def assert_hurts(self, scenario, names):
        """Only those workloads have errors, and all is well again later."""
        result = self.simulate(scenario)
        self.assertEqual(set(errors_of(result)), set(names.split()))
        for name in "whole", "ld", "cache":
            self.assertEqual(done(result["workloads"][f"late-{name}"]), 40)
        return result

    def test_a_reset_touches_only_its_device(self):
        kinds = [(kind, True) for kind in ("function", "cxl", "hot", "warm", "cold")]
        kinds += [(kind, False) for kind in ("hot", "warm", "cold")]
        parts = {"mem": "whole", "mld.ld0": "ld", "nic": "cache"}
        for (part, user), (kind, warning) in product(parts.items(), kinds):
            with self.subTest(part, kind=kind, warning=warning):
                reset = event("reset", 5000, part=part, kind=kind, warning=warning, duration="1us")
                scenario = neighbours({"reset": reset}, cascade=kind == "warm")
                result = self.assert_hurts(scenario, "" if warning else user)
                self.assertEqual(result["events"]["reset"]["done"], 1)
                self.assertEqual(result["links"]["to-mld"]["downs"], 0)

    def test_only_a_cold_reset_empties_a_logical_device(self):
        for kind, found in ("hot", 7), ("warm", 7), ("cold", 0):
            loads = {"struck": keeper("h0", "mld.ld0", found), "other": keeper("h1", "mld.ld1", 7)}
            events = {"reset": event("reset", 5000, part="mld.ld0", kind=kind)}
            result = self.simulate(rack({"mld": HALVED}, loads, events, 2))
            self.assertEqual([it["reads"] for it in result["workloads"].values()], [1, 1])

    def test_nothing_sleeps_behind_a_switch(self):
        events = {"nap": event("reset", 0, part="mem", kind="sleep")}
        self.refused("run", self.save(neighbours(events)), saying="switch")

    def test_a_cut_hurts_what_is_beyond_it_until_it_is_restored(self):
        for link, names in {
            "up0": "whole ld cache",
            "mid0": "whole ld cache",
            "up1": "other",
            "mid1": "other",
            "to-mem": "whole",
            "to-mld": "ld other",
            "to-nic": "cache",
        }.items():
            with self.subTest(link):
                events = {"cut": event("cut", 5000, link=link)}
                events["restore"] = event("restore", 9000, link=link)
                self.assert_hurts(neighbours(events, cascade=True), names)

    def test_each_hop_recovers_by_itself(self):
        for link in "up0", "mid0", "to-mld":
            with self.subTest(link):
                events = {
                    "narrow": event("degrade", 3000, link=link, lanes=2),
                    "retrain": event("retrain", 9000, link=link),
                }
                scenario = neighbours(events, cascade=True)
                scenario["links"][link]["bit_error_rate"] = 5e-5
                for name, it in self.assert_hurts(scenario, "")["links"].items():
                    found = it["lanes"], it["up"]["crc_errors"] > 0, it["retrains"] > 0
                    self.assertEqual(found, (2, True, True) if name == link else (16, False, False))

    def test_ide_protects_the_hop_that_has_it(self):
        for link, mode in product(("up0", "to-mem"), ("containment", "skid")):
            with self.subTest(link, mode=mode):
                scenario = neighbours({"rekey": event("rekey", 3000, link=link)})
                scenario["links"][link]["ide"] = mode
                self.assert_hurts(scenario, "")
                if mode == "containment":
                    scenario["events"]["attack"] = event("corrupt", 9000, link=link, what="alter")
                    hurt = errors_of(self.simulate(scenario))
                    self.assertEqual(("whole" in hurt, "ld" in hurt), (True, link == "up0"))
                    self.assertNotIn("other", hurt)

    def test_poison_reaches_only_the_host_of_its_logical_device(self):
        steps = "delay 1us", "load 0", "load 64"
        loads = {f"w{i}": script(f"h{i}", f"mld.ld{i}", *steps) for i in (0, 1)}
        events = {"poison": event("poison", 0, part="mld.ld1", address=64)}
        result = self.simulate(rack({"mld": HALVED}, loads, events, 2, cascade=True))
        self.assertEqual([it["poisoned"] for it in result["workloads"].values()], [0, 1])
        parts = result["components"]["mld"]
        self.assertEqual([parts[ld]["ras"]["interrupts"] for ld in ("ld0", "ld1")], [0, 1])

    def test_viral_fills_one_hierarchy_until_its_link_goes_down(self):
        for part, cascade in product(("h0", "mem", "mld.ld0", "nic"), (False, True)):
            with self.subTest(part, cascade=cascade):
                events = {"viral": event("viral", 5000, part=part)}
                result = self.simulate(neighbours(events, cascade))
                parts = {**result["components"], **result["components"]["mld"]}
                viral = [parts[name]["ras"]["viral"] for name in ("mem", "ld0", "nic", "ld1")]
                self.assertEqual(viral, [True, True, True, False])
                self.assertNotIn("other", errors_of(result))

                events["outage"] = event("power-loss", 50000, part="h0", budget="1us")
                result = self.simulate(neighbours(events, cascade))
                self.assertLessEqual(set(errors_of(result)), {"whole", "ld", "cache"})
                self.assertFalse(result["components"]["mld"]["ld0"]["ras"]["viral"])


class Flaws(CommandTest):
    def test_those_of_memory_are_caught_and_blamed_on_the_device(self):
        for flaw, device in product(
            "corrupt-data drop-write false-poison drop-response wrong-tag leak-credit".split(),
            ("mem", "mem.ld1"),
        ):
            with self.subTest(flaw, device=device):
                keys = {**(MEMORY if device == "mem" else HALVED), "flaws": [flaw]}
                load = {"agent": "h0", "target": device, **MIXED, "requests": 10000}
                result = self.simulate(rack({"mem": keys}, {"load": load}), status=1)
                first = result["checks"]["violations"][0]
                self.assertEqual(first["check"], MEMORY_FLAWS[flaw][2], first)
                self.assertIn("mem", first["message"])

    def test_those_of_coherence_are_caught(self):
        for flaw, (part, checks) in COHERENCE_FLAWS.items():
            with self.subTest(flaw):
                scenario = stress("gpu", requests=30000)
                scenario["components"][part]["flaws"] = [flaw]
                first = self.simulate(scenario, status=1)["checks"]["violations"][0]
                self.assertIn(first["check"], checks.split("|"), first)


class Congestion(CommandTest):
    def victim(self, flooders, outstanding=1024, cascade=False):
        """Writes by h0 to a fast device, while others flood a slow one."""
        slow = {**HALVED, "media": {"preset": "ideal", "write_latency": "2us"}, "queue_depth": 16}
        span = {"read_share": "0%", "duration": "40us", "footprint": "1MiB"}
        loads = {"victim": traffic("h0", "fast", warmup="10us", **span)}
        for i, host in enumerate(flooders):
            loads[f"flood{i}"] = traffic(host, f"slow.ld{i}", outstanding=outstanding, **span)
        result = self.simulate(rack({"fast": MEMORY, "slow": slow}, loads, (), 2, cascade))
        return result["workloads"]["victim"]

    def victim_ns(self, *arguments, **keys):
        return self.victim(*arguments, **keys)["write_latency_ns"]["mean"]

    def test_the_report_names_the_exit_that_blocks(self):
        for cascade in False, True:
            found = self.victim(["h0"], cascade=cascade)["bottleneck"]
            self.assertEqual((found["kind"], found["part"]), ("head-of-line", "to-slow"))

    def test_the_report_of_many_links_shows_the_busy_and_the_broken(self):
        load = {"load": traffic("h0", "mem8", requests=100, start="1us")}
        events = {"cut": event("cut", 0, link="to-mem7")}
        scenario = rack({"mem": {**MEMORY, "count": 9}}, load, events)
        report = self.flitsim("run", self.save(scenario)).stdout
        self.assertRegex(report, r"\nto-mem7 .* DOWN\nto-mem8 .*\n\(and 4 more")

    def test_a_full_exit_blocks_the_link_behind_it_and_no_other(self):
        for cascade in False, True:
            alone_ns = self.victim_ns([], cascade=cascade)
            self.assert_near(self.victim_ns(["h0"], 200, cascade), alone_ns, 0.05)
            self.assert_near(self.victim_ns(["h1"], cascade=cascade), alone_ns, 0.05)
            self.assertGreater(self.victim_ns(["h0"], cascade=cascade), 20 * alone_ns)

    def test_another_host_can_fill_the_exit_that_then_blocks_a_modest_one(self):
        self.assertGreater(self.victim_ns(["h0", "h1"], 200), 5 * self.victim_ns(["h0"], 200))

    def test_the_hosts_that_wait_for_an_exit_take_turns(self):
        writes = {"read_share": "0%", "footprint": "1MiB", "duration": "30us", "warmup": "10us"}
        loads = {
            f"w{i}": traffic(f"h{i}", f"mem.ld{i}", outstanding=count, **writes)
            for i, count in enumerate((1024, 600))
        }
        result = self.simulate(rack({"mem": HALVED}, loads, hosts=2, down={"lanes": 8}))
        self.assert_near(*(it["gb_per_s"] for it in result["workloads"].values()), 0.06)


@unittest.skipUnless(shutil.which("lspci") or os.environ.get("CI"), "pciutils is not installed")
class RealLspci(CommandTest):
    def lspci(self, *options, host="h0"):
        devices = {"nic": {"kind": "pcie"}, "mld": HALVED, "late": MEMORY}
        loads = {"a": traffic("h0", "mld.ld0"), "b": traffic("h1", "mld.ld1")}
        events = {"add": event("bind", 1000, part="late", to="h0")}
        scenario = self.save(rack(devices, loads, events, 2, cascade=True, down={"lanes": 8}))
        dump = self.write("dump", self.flitsim("lspci", scenario, "--host", host).stdout)
        command = ["lspci", "-F", dump, *options]
        printed = subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True)
        self.assertNotRegex(printed, r"<chain|<unreadable>|<\?>")
        return " ".join(printed.split())

    def test_each_host_sees_its_own_tree(self):
        self.assertEqual(
            self.lspci("-t"),
            "-[0000:00]---00.0-[01-07]----00.0-[02-07]----00.0-[03-07]----00.0-[04-07]--"
            "+-00.0-[05]----00.0 +-01.0-[06]----00.0 \\-02.0-[07]--",
        )
        self.assertEqual(
            self.lspci("-t", host="h1"),
            "-[0000:00]---00.0-[01-05]----00.0-[02-05]----00.0-[03-05]----00.0-[04-05]----"
            "00.0-[05]----00.0",
        )

    def test_ports_slots_and_logical_devices(self):
        for address, parts in {
            "03:00.0": ["Upstream Port", "ID=0003", "FBSta: Cache+ IO+ Mem+", "ViralEnable+"],
            "04:00.0": ["Downstream Port (Slot+)", "DLActive+", "FBSta: Cache- IO- Mem-"],
            "04:01.0": [
                "SltCap: AttnBtn+ PwrCtrl+ MRL- AttnInd- PwrInd- HotPlug+ Surprise+ Slot #1",
                "Enable: AttnBtn+ PwrFlt- MRL- PresDet+ CmdCplt- HPIrq+ LinkChg+",
                "CmdCplt- PresDet+ Interlock- Changed: MRL- PresDet- LinkState-",
                "LnkSta: Speed 32GT/s, Width x8",
                "GPF Phase 1 Timeout: 1000ms",
            ],
            "04:02.0": ["DLActive-", "CmdCplt- PresDet- Interlock-"],
            "06:00.0": ["CXLCtl: Cache- IO+ Mem+", "Range1: 0000001000000000-000000101fffffff"],
        }.items():
            printed = self.lspci("-nvvv", "-s", address)
            for part in parts:
                self.assertIn(part, printed, address)

    def test_each_window_holds_the_registers_below_it(self):
        def window(address):
            printed = self.lspci("-nvv", "-s", address)
            found = re.search(r"Prefetchable memory behind bridge: (\w+)-(\w+)", printed)
            return range(int(found[1], 16), int(found[2], 16))

        device = self.lspci("-nvv", "-s", "06:00.0")
        bar = int(re.search(r"Region 0: Memory at (\w+)", device)[1], 16)
        for bridge in "00:00.0", "01:00.0", "02:00.0", "03:00.0", "04:01.0":
            self.assertIn(bar, window(bridge))
        self.assertNotIn(bar, window("04:00.0"))
