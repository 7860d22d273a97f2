"""Training, sleep and events on CXL and PCIe links, from a scenario to its result."""

from support import CommandTest, expander

LOAD = {"duration": "20us", "outstanding": 256, "read_share": "100%"}
IDLE_READS = {"requests": 20, "offered": "6.4MB/s", "arrivals": "even", "read_share": "100%"}


def with_event(load=(), link=(), **event):
    return expander({**LOAD, **dict(load)}, link, events={"e": {"link": "slot0", **event}})


def slot(device, host=(), **top):
    return {
        "components": {"cpu": {"kind": "host", **dict(host)}, "dev": device},
        "links": {"slot0": {"ends": ["cpu", "dev"], "sync_header_bypass": True}},
        "workloads": {"load": {"agent": "cpu", "target": "cpu", "requests": 1}},
        **top,
    }


class Shares(CommandTest):
    def test_a_reset_after_the_workload_does_not_fill_the_link(self):
        def slots(**events):
            result = self.simulate(expander({"requests": 4}, events=events))
            return result["links"]["slot0"]["down"]["slot_utilization"]

        reset = {"do": "reset", "part": "mem0", "at": "10us"}
        self.assertAlmostEqual(slots(late=reset), slots(), delta=0.01)


class Training(CommandTest):
    def test_one_slot_takes_any_device(self):
        for device, host, expected in [
            ({"kind": "pcie"}, {}, ("pcie", None, None, False)),
            ({"kind": "type1"}, {}, ("cxl", "2.0", "io-cache", True)),
            ({"kind": "type2"}, {}, ("cxl", "2.0", "io-cache-mem", True)),
            ({"kind": "type3", "version": "1.1"}, {}, ("cxl", "1.1", "io-mem", True)),
            ({"kind": "type1"}, {"version": "1.1"}, ("cxl", "1.1", "io-cache", True)),
            ({"kind": "type1"}, {"protocols": ["io", "mem"]}, ("cxl", "2.0", "io", True)),
            ({"kind": "type1"}, {"protocols": []}, ("pcie", None, None, False)),
        ]:
            with self.subTest(device=device, host=host):
                link = self.simulate(slot(device, host))["links"]["slot0"]
                keys = "mode", "version", "protocols", "sync_header_bypass"
                self.assertEqual(tuple(link[key] for key in keys), expected)
                self.assertEqual(link["state"], "l0")

    def test_memory_behind_a_link_without_cxl_mem_is_refused(self):
        buffer = {"buffers": {"b": {"in": "mem0"}}}
        region = {"regions": {"set": {"devices": ["mem0"]}}}
        without = {"protocols": ["io"]}
        for scenario, culprit in [
            (expander(host={"protocols": []}), "cpu"),
            (expander(device=without), "mem0"),
            (expander({"agent": "mem0"}, device={"kind": "type2", **without}), "mem0"),
            (expander({"target": "cpu", "baseline": "mem0"}, device=without), "mem0"),
            (expander({"target": {"cpu": "50%", "mem0": "rest"}}, device=without), "mem0"),
            (expander({"target": "b"}, device=without, **buffer), "mem0"),
            (expander({"target": "set"}, device={"count": 2, **without}, **region), "mem00"),
        ]:
            with self.subTest(scenario):
                remedy = f"list io and mem in the 'protocols' of '{culprit}'"
                self.refused("run", self.save(scenario), saying=remedy)

    def test_mmio_without_cxl_cache_is_refused(self):
        scenario = expander({"path": "io"}, device={"kind": "type2", "protocols": ["io", "mem"]})
        self.refused("run", self.save(scenario), saying="MMIO to 'mem0' needs CXL.cache")

    def test_results_do_not_depend_on_how_long_the_boot_took(self):
        def digest(time):
            load = {"requests": 3000, "outstanding": 64}
            scenario = expander(load, {"train_time": time}, {"media": "ddr5-4800"})
            return self.simulate(scenario)["digest"]

        self.assertEqual(digest("7us"), digest("12345.678ns"))

    def test_a_retimer_adds_10_ns_to_a_read(self):
        def latency(retimers):
            result = self.simulate(expander(IDLE_READS, {"retimers": retimers}))
            return result["workloads"]["load"]["read_latency_ns"]["mean"]

        self.assertAlmostEqual(latency(2) - latency(0), 20, delta=1.1)


class Sleep(CommandTest):
    def test_each_read_after_a_pause_pays_for_leaving_l1(self):
        awake = self.simulate(expander(IDLE_READS))
        asleep = self.simulate(expander(IDLE_READS, {"l1_after": "1us", "retrain_time": "3us"}))
        link = asleep["links"]["slot0"]
        before, after = (r["workloads"]["load"]["read_latency_ns"]["mean"] for r in (awake, asleep))
        self.assertAlmostEqual(after - before, 3000 + 170, delta=50)
        self.assertEqual((link["l1_entries"], link["retrains"], link["state"]), (20, 0, "l1"))
        # Of each 10 us, it spends 3 in Recovery, 1 idle and about 0.5 on the read.
        self.assertAlmostEqual(link["l1_time_ns"] / 19, 5500, delta=200)
        self.assertEqual(awake["links"]["slot0"]["l1_time_ns"], 0)


class Bottlenecks(CommandTest):
    def bottleneck(self, scenario):
        return self.simulate(scenario)["workloads"]["load"]["bottleneck"]

    def test_recovery_is_blamed_for_retrains_and_for_sleep(self):
        dma = {"agent": "mem0", "target": "cpu", "requests": 300}
        for scenario, words in [
            (with_event(do="retrain", repeat=8, every="2500ns"), "to retrain"),
            (expander(dma, {"bit_error_rate": 1e-3}, {"protocols": []}), "to retrain"),
            (expander({"requests": 20}, {"l1_after": "1ns"}), "to leave L1"),
        ]:
            with self.subTest(scenario):
                self.assertRegex(str(self.bottleneck(scenario)), f"recovery.*slot0.*{words}")

    def test_recovery_is_not_blamed_by_a_workload_that_was_over(self):
        scenario = with_event({"outstanding": 1}, do="retrain", at="1ms", repeat=50, every="3us")
        self.assertEqual(self.bottleneck(scenario)["kind"], "latency")


class Events(CommandTest):
    def test_every_flit_time_is_counted_once(self):
        result = self.simulate(expander(LOAD))
        for way in "down", "up":
            counts = result["links"]["slot0"][way]
            kinds = sum(counts[f"{kind}_flits"] for kind in ("cachemem", "io", "almp", "null"))
            self.assertAlmostEqual(kinds, result["sim_time_ns"] / 1.0791 * 374 / 375, delta=2)

    def test_half_the_lanes_or_half_the_rate_give_half_the_bandwidth(self):
        full = self.simulate(expander(LOAD))["workloads"]["load"]["gb_per_s"]
        for change, width in ({"lanes": 8}, (8, 32)), ({"rate": "16GT/s"}, (16, 16)):
            result = self.simulate(with_event({"start": "5us"}, do="degrade", **change))
            link = result["links"]["slot0"]
            self.assertEqual((link["lanes"], link["gt_per_s"], link["retrains"]), (*width, 1))
            self.assertAlmostEqual(result["workloads"]["load"]["gb_per_s"] / full, 0.5, delta=0.01)
            self.assertGreater(link["up"]["slot_utilization"], 0.97)

    def test_errors_are_repaired_alike_on_bytes_and_without(self):
        for event, field, retrains in [
            ({"do": "corrupt", "what": "crc"}, "crc_errors", 0),
            ({"do": "corrupt", "what": "id-byte"}, "protocol_id_errors", 0),
            ({"do": "corrupt", "what": "id"}, "protocol_id_errors", 3),
            ({"do": "retrain"}, "retries", 3),
        ]:
            with self.subTest(event):
                scenario = with_event(at="3us", repeat=3, every="5us", **event)
                result = self.simulate(scenario)
                link = result["links"]["slot0"]
                self.assertEqual((link["down"][field], link["retrains"]), (3, retrains))
                self.assertEqual(result["workloads"]["load"]["errors"], 0)
                self.assertEqual(self.simulate(scenario, "--bytes")["digest"], result["digest"])

    def test_a_cut_ends_accesses_in_errors_and_a_restored_link_trains_again(self):
        scenario = with_event(at="10us", do="cut")
        result = self.simulate(scenario)
        link = result["links"]["slot0"]
        self.assertEqual((link["state"], link["downs"], link["failed"]), ("down", 1, False))
        self.assertGreaterEqual(result["workloads"]["load"]["errors"], 256)
        scenario["events"]["back"] = {"at": "30us", "do": "restore", "link": "slot0"}
        self.assertEqual(self.simulate(scenario)["links"]["slot0"]["state"], "l0")

    def test_mmio_reaches_a_device_whose_slot_was_empty_at_boot(self):
        events = {
            "out": {"at": "boot", "do": "cut", "link": "slot0"},
            "in": {"at": "1us", "do": "restore", "link": "slot0"},
        }
        load = {"path": "io", "start": "100us", "requests": 200, "footprint": "4KiB"}
        result = self.load({**load, "read_share": "50%"}, device={"kind": "type2"}, events=events)
        self.assertEqual((result["reads"] + result["writes"], result["errors"]), (200, 0))

    def test_the_report_counts_the_replays_of_tlps_as_retries(self):
        event = {"do": "corrupt", "link": "slot0", "what": "lcrc", "direction": "up"}
        scenario = slot({"kind": "pcie"}, events={"e": {**event, "repeat": 3, "every": "2us"}})
        scenario["workloads"] = {"dma": {"agent": "dev", "target": "cpu", "duration": "10us"}}
        link = self.simulate(scenario)["links"]["slot0"]
        self.assertEqual([link[way]["io"]["retries"] for way in ("down", "up")], [0, 3])
        self.assertRegex(self.flitsim("run", self.save(scenario)).stdout, r"\nslot0 .* 3 +3 +PCIe")

    def test_events_that_cannot_happen_are_refused(self):
        for device, event, words in [
            ({"kind": "pcie"}, {"do": "corrupt", "what": "id"}, "trains to PCIe"),
            ({"kind": "type1", "protocols": ["io"]}, {"do": "corrupt", "what": "crc"}, "no CRC"),
            ({"kind": "pcie"}, {"do": "degrade", "lanes": 8}, "use at most 4"),
            ({"kind": "pcie"}, {"do": "degrade", "rate": "32GT/s"}, "use at most 16"),
            ({"kind": "host"}, {"do": "cut"}, "is a socket link"),
        ]:
            with self.subTest(event):
                scenario = slot(device, events={"e": {"link": "slot0", **event}})
                keys = {} if device["kind"] == "host" else {"lanes": 4, "rate": "16GT/s"}
                scenario["links"]["slot0"] = {"ends": ["cpu", "dev"], **keys}
                self.refused("run", self.save(scenario), saying=words)
