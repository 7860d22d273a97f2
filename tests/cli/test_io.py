"""DMA, MMIO, address translation, errors and near-memory operations, as a user runs them."""

import random

from support import CommandTest

EXAMPLES = "mixed-protocols pgas producer-consumer sparse-access ats near-memory poison viral"
FLAWS = {"stale-dtlb": "data", "ignore-io-only": "translation"}


def system(device, workloads, link=(), host=(), **top):
    return {
        "components": {"cpu": {"kind": "host", "media": "ideal", **dict(host)}, "dev": device},
        "links": {"slot": {"ends": ["cpu", "dev"], **dict(link)}},
        "workloads": workloads,
        **top,
    }


def dma(**keys):
    return {"agent": "dev", "target": "cpu", "path": "io", **keys}


class Examples(CommandTest):
    def test_each_meets_its_expectations_on_one_screen(self):
        for name in EXAMPLES.split():
            with self.subTest(name):
                report = self.flitsim("run", name).stdout
                self.assertRegex(report, r"\nExpectations: (\d+) of \1 met")
                self.assertLessEqual(len(report.splitlines()), 60, report)
                self.assertLessEqual(max(map(len, report.splitlines())), 100, report)


class Bandwidth(CommandTest):
    def test_large_dma_comes_within_2_percent_of_its_framing(self):
        """A TLP has 4 bytes of STP, a header of 12 below 4 GiB, and 4 of LCRC. 128b/130b takes 2
        bits in 130, and CXL.io's flits carry 64 bytes in 68."""
        for kind, lanes, payload, share in [
            ("pcie", 16, 256, "0%"),
            ("pcie", 16, 256, "100%"),
            ("pcie", 4, 128, "100%"),
            ("pcie", 8, 1024, "0%"),
            ("type1", 16, 256, "0%"),
            ("type1", 16, 512, "100%"),
            ("type3", 8, 128, "0%"),
        ]:
            with self.subTest(kind=kind, lanes=lanes, payload=payload, share=share):
                size = {"max_payload": f"{payload}B"}
                copy = dma(pattern="sequential", read_share=share, outstanding=1024, warmup=4096)
                scenario = system(
                    {"kind": kind, **size}, {"copy": {**copy, "requests": 40960}},
                    link={"lanes": lanes}, host=size,
                )
                wire = lanes * 32 / 8 * 128 / 130 * (1 if kind == "pcie" else 64 / 68)
                self.assert_near(
                    self.simulate(scenario)["workloads"]["copy"]["gb_per_s"],
                    wire * payload / (payload + 20),
                    0.02,
                )

    def test_protocols_share_a_full_link_by_their_weights(self):
        for io, cachemem in (1, 1), (1, 3), (5, 2):
            workloads = {
                "dma": dma(pattern="sequential", read_share="0%", outstanding=1024),
                "mem": {"agent": "cpu", "target": "dev", "outstanding": 1024},
            }
            link = {"io_weight": io, "cachemem_weight": cachemem}
            scenario = system({"kind": "type3", "media": "ideal"}, workloads, link, until="100us")
            up = self.simulate(scenario)["links"]["slot"]["up"]
            self.assert_near(up["io_flits"] / up["cachemem_flits"], io / cachemem, 0.02)


def slow(latency):
    return {"media": {"preset": "ideal", "read_latency": latency}}


class Transactions(CommandTest):
    def test_a_write_passes_a_read_that_lacks_credit(self):
        load = dma(read_share="50%", requests=500)
        scenario = system({"kind": "pcie"}, {"w": load}, link={"credits": 2})
        self.assertGreater(self.simulate(scenario)["links"]["slot"]["up"]["io"]["passes"], 100)

    def test_a_late_completion_is_not_taken_for_that_of_a_later_read(self):
        load = dma(read_share="50%", footprint="64KiB", requests=8000)
        result = self.simulate(system({"kind": "pcie"}, {"w": load}, host=slow("600ms")))
        self.assertEqual(result["workloads"]["w"]["reads"], 0)
        self.assertEqual(result["workloads"]["w"]["bottleneck"]["kind"], "timeouts")
        self.assertIn("completion-timeout", result["components"]["dev"]["ras"]["logged"])

    def test_nor_is_one_from_before_a_function_level_reset(self):
        fill = dma(target="table", pattern="sequential", read_share="0%", requests=4096)
        workloads = {
            "fill": {**fill, "relaxed_ordering": True},
            "read": dma(target="table", start="1ms", duration="1ms", outstanding=768),
        }
        reset = {"do": "reset", "part": "dev", "kind": "function", "warning": False}
        scenario = system(
            {"kind": "pcie"}, workloads, host=slow("200us"),
            buffers={"table": {"in": "cpu", "size": "256KiB"}},
            events={"reset": {**reset, "at": "1020us", "duration": "1us"}},
        )
        self.assertGreater(self.simulate(scenario)["workloads"]["read"]["reads"], 500)

    def test_bottlenecks(self):
        one_channel = {"media": {"preset": "ddr4-3200", "channels": 1}}
        for kind, keys, host in (
            ("media", {"read_share": "0%", "outstanding": 1024}, one_channel),
            ("media", {"outstanding": 1024}, one_channel),
            ("credits", {"outstanding": 768}, slow("200us")),
            ("read-order", {"read_share": "50%", "relaxed_ordering": False}, {}),
        ):
            scenario = system({"kind": "pcie"}, {"w": dma(requests=8000, **keys)}, host=host)
            found = self.simulate(scenario)["workloads"]["w"]["bottleneck"]
            self.assertEqual(found["kind"], kind, found)


class Mmio(CommandTest):
    def test_both_ways_see_the_same_data_across_flips(self):
        """The three take turns by a counter, and each checks what the one before has written."""
        agents = {
            "mmio": {"agent": "cpu", "path": "io"},
            "core": {"agent": "cpu.core1"},
            "dev": {"agent": "dev"},
        }
        scripts = {name: [] for name in agents}
        rng = random.Random(1)
        for turn in range(120):
            name = rng.choice(list(agents))
            steps = [f"wait turn {turn}", f"load data+8 expect {turn}", f"store data+8 {turn + 1}"]
            if name == "dev":
                steps.insert(rng.randrange(1, 4), f"flip data {rng.choice(['device', 'host'])}")
            scripts[name] += steps + [f"store turn {turn + 1}"]
        workloads = {name: {**keys, "script": scripts[name]} for name, keys in agents.items()}
        buffers = {"data": {"in": "dev"}, "turn": {"in": "dev"}}
        scenario = system({"kind": "type2"}, workloads, host={"cores": 2}, buffers=buffers)
        result = self.simulate(scenario)
        self.assertGreater(result["components"]["dev"]["flips_to_device"], 5)
        self.assertGreater(result["components"]["dev"]["flips_to_host"], 5)
        self.assertGreater(result["links"]["slot"]["down"]["io"]["posted"], 40)

    def test_atomics_of_two_devices_and_a_core_add_up(self):
        add = {"script": [{"repeat 200": ["add sum 1", "add sum+8 3 size 4"]}], "outstanding": 8}
        check = ["delay 1ms", "load sum expect 600", "cas sum+8 1800 5 size 4 expect 1800"]
        scenario = system(
            {"kind": "pcie", "count": 2},
            {
                "dma": {"agent": "dev", **add},
                "core": {"agent": "cpu", **add},
                "check": {"agent": "dev0", "script": check + ["swap sum+8 0 expect 5"]},
            },
            buffers={"sum": {"in": "cpu"}},
        )
        self.assertEqual(self.simulate(scenario)["workloads"]["check"]["atomics"], 2)


class Translation(CommandTest):
    def moving(self, seed=1, link=(), device=(), **keys):
        load = {"agent": "dev", "target": "cpu", "ats": True, "footprint": "32KiB", **keys}
        remap = {"do": "remap", "workload": "load", "repeat": 300, "every": "700ns"}
        return system(
            {"kind": "type1", "cache": "8KiB", **dict(device)},
            {"load": {"read_share": "50%", "duration": "200us", "outstanding": 16, **load}},
            link, events={"remap": remap}, seed=seed,
        )

    def test_pages_move_safely_under_any_load(self):
        for seed in range(12):
            rng = random.Random(seed)
            keys = rng.choice(
                [
                    {"io_only": "40%"},
                    {"io_only": "40%", "cached": False, "pattern": "sequential"},
                    {"path": "io", "pattern": "sequential", "relaxed_ordering": False},
                    {"path": "io", "ordered": True},
                    {"write_request": "WOWrInv", "page_size": "8KiB"},
                    {"ordered": True, "ordered_loads": True},
                ]
            )
            link = {"credits": rng.choice([1, 4, 256]), "reorder": rng.choice(["0", "300ns"])}
            device = {"dtlb": rng.choice([1, 4, 64])}
            with self.subTest(seed=seed, keys=keys, link=link):
                result = self.simulate(self.moving(seed, link, device, **keys))
                self.assertGreater(result["components"]["dev"]["dtlb"]["remaps"], 10)
                self.assertEqual(result["workloads"]["load"]["errors"], 0)
                self.assertGreater(result["checks"]["reads_checked"], 20)

    def test_a_write_that_a_viral_device_dropped_is_no_violation_where_its_page_goes(self):
        scenario = self.moving(path="io", target={"cpu": "50%", "pmem": "rest"})
        scenario["components"]["pmem"] = {"kind": "type3", "media": "ideal", "persistent": "64GiB"}
        scenario["links"]["to-pmem"] = {"ends": ["cpu", "pmem"]}
        scenario["events"]["viral"] = {"do": "viral", "part": "cpu", "at": "50us"}
        ras = self.simulate(scenario)["components"]["pmem"]["ras"]
        self.assertGreater(ras["dropped_writes"], 100)

    def test_each_flaw_is_caught(self):
        for flaw, check in FLAWS.items():
            result = self.simulate(self.moving(device={"flaws": flaw}, io_only="40%"), status=1)
            self.assertEqual(result["checks"]["violations"][0]["check"], check)

    def test_a_miss_takes_a_round_trip_and_a_page_walk(self):
        def wait_ns(walk):
            chase = dma(ats=True, pattern="chase", requests=200)
            result = self.simulate(system({"kind": "pcie"}, {"w": chase}, host={"page_walk": walk}))
            return result["workloads"]["w"]["read_stages_ns"]["translation_wait"]

        self.assertAlmostEqual(wait_ns("500ns") - wait_ns("100ns"), 400, delta=3)


class Errors(CommandTest):
    def ras(self, kind, severity, **device):
        error = {"do": "error", "part": "dev", "severity": severity, "repeat": 3, "every": "50us"}
        result = self.simulate(system({"kind": kind, **device}, {}, events={"error": error}))
        return result["components"]["dev"]["ras"]

    def test_the_driver_hears_each_error_and_reads_its_log(self):
        for kind, corrected in (
            ("pcie", "corrected-internal"),
            ("type1", "cxl-cache-corrected"),
            ("type2", "cxl-mem-corrected"),
            ("type3", "cxl-mem-corrected"),
        ):
            for version in [{}] if kind == "pcie" else [{"version": "1.1"}, {"version": "2.0"}]:
                with self.subTest(kind=kind, **version):
                    ras = self.ras(kind, "correctable", **version)
                    self.assertEqual((ras["correctable"], ras["logged"][-1]), (3, corrected))
                    self.assertFalse(ras["viral"])
                    ras = self.ras(kind, "fatal", **version)
                    self.assertEqual((ras["fatal"], ras["viral"]), (3, kind != "pcie"))

    def test_a_cxl_device_logs_its_errors_on_any_link(self):
        for protocols in [], ["io"]:
            for severity in "correctable", "fatal":
                ras = self.ras("type2", severity, protocols=protocols)
                self.assertEqual(ras[severity], 3, protocols)

    def test_only_an_error_of_the_media_has_an_address(self):
        for kind, severity in ("type2", "correctable"), ("type3", "fatal"):
            error = {"do": "error", "part": "dev", "severity": severity, "address": 64}
            scenario = system({"kind": kind}, {}, events={"error": error})
            self.refused("run", self.save(scenario), saying="only an error in the media")

    def test_data_from_a_viral_device_is_poison_but_that_of_its_neighbour_is_not(self):
        reads = {"agent": "cpu", "target": "dev", "requests": 100, "start": "10us"}
        events = {"bad": {"do": "viral", "part": "dev0"}}
        result = self.simulate(system({"kind": "type3", "count": 2}, {"w": reads}, events=events))
        self.assertEqual([w["poisoned"] for w in result["workloads"].values()], [100, 0])
        self.assertTrue(result["components"]["dev1"]["ras"]["viral"])

    def test_poison_finds_its_line_in_any_memory(self):
        for home, device in (
            ("cpu", {"kind": "pcie"}),
            ("dev", {"kind": "type2"}),
            ("set", {"kind": "type3", "count": 3}),
        ):
            script = [f"load page+{at}" for at in (0x500, 0x540, 0x57F - 7, 0x580)]
            scenario = system(
                device,
                {"w": {"agent": "cpu", "script": script, "start": "1us"}},
                regions={"set": {"devices": ["dev"]}} if home == "set" else {},
                buffers={"first": {"in": home}, "page": {"in": home}},
                events={"bad": {"do": "poison", "part": "page", "address": "0x555"}},
            )
            workload = self.simulate(scenario)["workloads"]["w"]
            self.assertEqual((workload["reads"], workload["poisoned"]), (2, 2), home)

    def test_mmio_and_dma_fail_while_a_link_is_cut_and_then_work_again(self):
        load = {"read_share": "50%", "footprint": "16KiB", "outstanding": 4, "duration": "100us"}
        workloads = {"dma": dma(**load), "mmio": {**dma(**load), "agent": "cpu", "target": "dev"}}
        workloads |= {f"then-{name}": {**w, "start": "200us"} for name, w in workloads.items()}
        events = {"cut": {"do": "cut", "link": "slot", "at": "9us"}}
        events["mend"] = {"do": "restore", "link": "slot", "at": "10us"}
        result = self.simulate(system({"kind": "type2"}, workloads, events=events))
        for name, workload in result["workloads"].items():
            self.assertEqual(workload["errors"] == 0, name.startswith("then-"), name)
        self.assertIn("surprise-down", result["components"]["dev"]["ras"]["logged"])


class Trust(CommandTest):
    def test_a_host_serves_only_what_it_trusts_a_device_with_even_after_a_reset(self):
        load = {"agent": "dev", "requests": 100, "read_share": "50%", "start": "1ms"}
        workloads = {"own": {**load, "target": "dev"}, "host": {**load, "target": "cpu"}}
        workloads["dma"] = dma(requests=100, start="1ms")
        expected = {"full": [0, 0, 0], "own-memory": [0, 100, 0], "none": [100, 100, 0]}
        for trust, errors in expected.items():
            for events in {}, {"reset": {"do": "reset", "part": "dev"}}:
                scenario = system({"kind": "type2", "trust": trust}, workloads, events=events)
                found = self.simulate(scenario)["workloads"].values()
                self.assertEqual([workload["errors"] for workload in found], errors, trust)


class NearMemory(CommandTest):
    def summing(self, events=(), **device):
        stores = [f"store table+{8 * i} {i}" for i in range(0, 512, 3)]
        return system(
            {"kind": "type3", **device},
            {"fill": {"agent": "cpu", "script": stores}},
            buffers={"other": {"in": "dev"}, "table": {"in": "dev"}},
            events={
                "sum": {"do": "compute", "operation": "sum", "buffer": "table", "at": "100us"},
                **dict(events),
            },
        )

    def test_the_device_sees_what_was_dirty_in_a_cache(self):
        result = self.simulate(self.summing())
        self.assertEqual(result["events"]["sum"]["value"], sum(range(0, 512, 3)))
        self.assertEqual(result["components"]["dev"]["ras"]["interrupts"], 1)

    def test_a_copy_of_a_line_whose_write_was_dropped_is_no_violation(self):
        script = ["store a 1 size 64", "delay 20us", "store a 2 size 64", "delay 1ms", "load b"]
        copy = {"do": "compute", "operation": "copy", "buffer": "a", "to": "b", "at": "400us"}
        scenario = system(
            {"kind": "type3", "media": "3dxp"},
            {"w": {"agent": "cpu", "cached": False, "script": script}},
            buffers={"a": {"in": "dev"}, "b": {"in": "dev"}},
            events={
                "viral": {"do": "viral", "part": "cpu", "at": "10us"},
                "reset": {"do": "reset", "part": "dev", "at": "40us"},
                "copy": copy,
            },
        )
        self.assertEqual(self.simulate(scenario)["components"]["dev"]["ras"]["dropped_writes"], 1)

    def test_a_wrong_sum_is_a_violation(self):
        result = self.simulate(self.summing(flaws="drop-write"), status=1)
        self.assertIn("wrong result from dev", result["checks"]["violations"][0]["message"])

    def test_poison_is_counted_and_left_out(self):
        poison = {"do": "poison", "part": "other", "address": 64}
        fill = {"do": "compute", "operation": "fill", "buffer": "other", "value": -1}
        events = {"fill": fill, "bad": {**poison, "at": "50us"}}
        events["sum"] = {"do": "compute", "operation": "sum", "buffer": "other", "at": "100us"}
        found = self.simulate(self.summing(events))["events"]["sum"]
        self.assertEqual((found["value"], found["poisoned_lines"]), (2**64 - 504, 1))

    def test_a_reset_ends_a_fill_and_the_checks_follow_what_it_wrote(self):
        scenario = system(
            {"kind": "type3"},
            {"read": {"agent": "cpu", "target": "table", "start": "1ms", "requests": 2000}},
            buffers={"table": {"in": "dev", "size": "2MiB"}},
            events={
                "fill": {"do": "compute", "operation": "fill", "buffer": "table", "value": 9},
                "reset": {"do": "reset", "part": "dev", "warning": False, "at": "15us"},
            },
        )
        result = self.simulate(scenario)
        self.assertEqual([result["events"][name]["done"] for name in ("fill", "reset")], [0, 1])
        self.assertEqual(result["checks"]["reads_checked"], 2000)
