"""What --html records agrees with the result, and the result is as it would be without."""

import collections
import os
import re

from support import (
    HALVED,
    MEMORY,
    ROOT,
    SANITIZED,
    CommandTest,
    event,
    expander,
    handover,
    parse_json,
    rack,
    star,
    traffic,
)

EXAMPLES = sorted(path.stem for path in (ROOT / "examples").glob("*.yaml"))
SHORT = ("--set", "until=12us", "--set", "expect=[]")
LATE = {"genz-discovery", "near-memory", "poison", "power-loss", "switch", "two-sockets", "viral"}
TAG_FIELDS = ("Tag", "CQID", "UQID")


def counted(entry):
    return entry["reads"] + entry["writes"]


def slowest_ns(entry):
    return max(it["max"] for it in (entry["read_latency_ns"], entry["write_latency_ns"]) if it)


def own_steps(sample):
    return [step for step in sample["steps"] if not step.get("is_other")]


def hops(sample):
    return [(step["link"], step["name"]) for step in own_steps(sample) if step["link"]]


class RecordingTest(CommandTest):
    def record(self, *arguments, **options):
        """The result and the recording, as the page has them. Both are checked."""
        self.flitsim("run", *arguments, "--html", "page.html", **options)
        page = (self.folder / "page.html").read_text(encoding="utf-8")
        data = dict(re.findall(r'<script type="application/json" id="(\w+)-data">(.*?)<', page))
        result, recording = parse_json(data["result"]), parse_json(data["extra"])
        self.check_series(result, recording)
        self.check_latencies(result, recording)
        self.check_fills(result, recording)
        for sample in recording["samples"]:
            self.check_sample(sample, recording)
        return result, recording

    def watch(self, scenario, **options):
        return self.record(self.save(scenario), **options)

    def check_series(self, result, recording):
        series = recording["series"]
        widths = [series["bin_ns"]] * series["bins"]
        widths[-1] = series["end_ns"] - sum(widths[:-1])
        self.assertLessEqual(series["bins"], 256)
        for row in series["workloads"]:
            whole = result["groups" if row["is_group"] else "workloads"][row["name"]]
            for key in "reads", "writes", "errors":
                self.assertEqual(len(row[key]), series["bins"])
                self.assertEqual(sum(row[key]), whole[key])
            if counted(whole) == 0:
                continue
            latencies = [(whole[f"{it}s"], whole[f"{it}_latency_ns"]) for it in ("read", "write")]
            moved = sum(rate * width for rate, width in zip(row["gb_per_s"], widths))
            waited = sum(
                (r + w) * (ns or 0) for r, w, ns in zip(row["reads"], row["writes"], row["mean_ns"])
            )
            self.assert_near(moved, whole["gb_per_s"] * whole["run_time_ns"], 0.002)
            self.assert_near(waited, sum(n * it["mean"] for n, it in latencies if n), 0.002)
            self.assert_near(max(ns or 0 for ns in row["max_ns"]), slowest_ns(whole), 0.001)

    def check_latencies(self, result, recording):
        for row in recording["latency"]:
            whole = result["groups" if row["is_group"] else "workloads"][row["name"]]
            for kind in "read", "write":
                shape, figures = row[f"{kind}s"], whole[f"{kind}_latency_ns"]
                self.assertEqual(shape is None, figures is None)
                if shape is None:
                    continue
                self.assertEqual(sum(count for _, _, count in shape["buckets"]), whole[f"{kind}s"])
                low, high, _ = shape["buckets"][-1]
                self.assertTrue(low <= figures["max"] < high)
                tail = dict(shape["tail"])
                for share, key in (0.5, "p50"), (0.99, "p99"), (0.999, "p999"), (1, "max"):
                    self.assertEqual(tail.get(share, figures[key]), figures[key])
            key = "group" if row["is_group"] else "workload"
            slow = [it for it in recording["samples"] if it[key] == row["name"]]
            if counted(whole) > 0 and (row["is_group"] or whole["group"] is None):
                first = next(it for it in slow if it["result"] == "done")
                self.assertEqual(first["why"], "slowest")
                self.assertEqual(first["latency_ns"], slowest_ns(whole))

    def check_fills(self, result, recording):
        for link in recording["links"]:
            for way, fill in (link["fill"] or {}).items():
                sent, fill = result["links"][link["name"]][way], collections.Counter(fill)
                total = sum(fill.values())
                self.assertEqual(total, sent["bytes"] if "bytes" in sent else 64 * sent["flits"])
                if link["kind"] == "genz" or total == 0:
                    continue
                self.assertEqual(fill["replays"], 64 * sent["replayed_flits"])
                self.assertEqual(fill["io_data"] + fill["io_other"], 64 * sent["io_flits"])
                if 0.01 < sent["utilization"] < 1 and "ide" not in sent:
                    self.check_shares(fill, sent)

    def check_shares(self, fill, sent):
        """Software's CXL.io counts over the whole run, so a byte of it may weigh less."""
        idle = fill["empty"] + fill["control"] + fill["replays"] + fill["almps"]
        io = fill["io_data"] + fill["io_other"]
        others = sum(fill.values()) - io
        parts = {"data": (fill["data"], fill["io_data"]), "slot": (others - idle, io)}
        for key, (part, io_part) in parts.items():
            shares = [
                sent["utilization"] * (part + weight * io_part) / (others + weight * io)
                for weight in ((0, 1) if others else (1,))
            ]
            found = sent[f"{key}_utilization"]
            self.assertTrue(min(shares) - 1e-5 <= found <= max(shares) + 1e-5, (found, shares))

    def check_sample(self, sample, recording):
        begin, end = sample["issued_ns"], sample["issued_ns"] + sample["latency_ns"]
        ends = {link["name"]: set(link["ends"]) for link in recording["links"]}
        times = [step["at_ns"] for step in sample["steps"]]
        self.assertEqual(times, sorted(times))
        if sample["result"] == "done":
            self.assertAlmostEqual(sum(sample["stages_ns"].values()), sample["latency_ns"], 3)
        for step in sample["steps"]:
            self.assertTrue(begin <= step["sent_ns"] <= step["at_ns"] <= end + 1e-6, sample)
            self.assertLessEqual({step["from"], step["to"]}, set(sample["lanes"]))
            if step["link"] is not None:
                self.assertEqual({step["from"], step["to"]}, ends[step["link"]])
            if step["protocol"] not in ("CXL.io", "Gen-Z") and "Addr=" in step["text"]:
                self.assertIn(f"Addr={sample['address']}", step["text"])
            if step["tag"] is not None and step["packets"]:
                self.check_tag(step, recording["packets"][step["packets"][0]])

    def check_tag(self, step, packet):
        """The bytes on the wire bear it out."""
        if packet["crc_ok"] and packet["note"] is None:
            tags = [it[1] for it in packet["fields"] if it[0].split(".")[-1] in TAG_FIELDS]
            self.assertIn(step["tag"], tags, step)


class Examples(RecordingTest):
    def test_every_example_is_recorded_and_keeps_its_digest(self):
        for name in EXAMPLES[::6] if SANITIZED else EXAMPLES:
            with self.subTest(name):
                run = (name,) if name in LATE else (name, *SHORT)
                result, _ = self.record(*run, "--timeline", os.devnull, "--to", "1us")
                self.assertEqual(result["digest"], self.json("run", *run)["digest"])


class Transactions(RecordingTest):
    def assert_one_exchange(self, sample, links):
        """A request over these links, and its answer back, under one tag."""
        self.assertEqual([step["link"] for step in sample["steps"]], links + links[::-1])
        self.assertEqual(len({step["tag"] for step in sample["steps"]}), 1)
        for step, after in zip(sample["steps"], sample["steps"][1:]):
            self.assertEqual(step["to"], after["from"])
            self.assertLessEqual(step["at_ns"], after["sent_ns"])

    def assert_flights(self, sample):
        """The journey, which the parts keep by themselves, has the same times on the links."""
        flights = [step["at_ns"] - step["sent_ns"] for step in sample["steps"]]
        half = len(flights) // 2
        self.assertAlmostEqual(sum(flights[:half]), sample["stages_ns"]["link_down"], 3)
        self.assertAlmostEqual(sum(flights[half:]), sample["stages_ns"]["link_up"], 3)

    def test_hosts_that_use_the_same_few_addresses_are_told_apart(self):
        busy = {"requests": 3000, "outstanding": 64, "read_share": "90%", "footprint": "256B"}
        loads = {f"w{i}": traffic(f"h{i}", f"mem.ld{i}", **busy) for i in range(2)}
        _, recording = self.watch(rack({"mem": HALVED}, loads, hosts=2, cascade=True))
        self.assertGreater(len(recording["samples"]), 16)
        for sample in recording["samples"]:
            i = sample["workload"][1]
            self.assert_one_exchange(sample, [f"up{i}", f"mid{i}", "to-mem"])
            self.assert_flights(sample)
            request = {"load": "MemRd", "store": "MemWr"}[sample["operation"]]
            self.assertEqual(sample["steps"][0]["name"], request)

    def test_a_step_points_at_flits_that_decode_alike(self):
        _, recording = self.watch(expander({"requests": 500, "read_share": "100%"}))
        request, answer = recording["samples"][0]["steps"]
        self.assertEqual((len(request["packets"]), len(answer["packets"])), (1, 2))
        for index in request["packets"] + answer["packets"]:
            packet = recording["packets"][index]
            decoded = self.json("decode", packet["kind"], packet["hex"])
            self.assertEqual(decoded["fields"], {it[0]: it[1] for it in packet["fields"]})

    def test_even_samples_span_the_run(self):
        _, recording = self.watch(expander({"requests": 3000, "warmup": 100}))
        numbers = {sample["number"] for sample in recording["samples"]}
        self.assertLessEqual(set(range(1, 2900, 512)), numbers)

    def test_a_hit_has_no_steps(self):
        _, recording = self.watch(expander({"requests": 999, "cached": True, "footprint": "1KiB"}))
        for sample in recording["samples"]:
            if "link_up" not in sample["stages_ns"]:
                self.assertEqual(sample["steps"], [])
        self.assertEqual(len(recording["samples"][0]["steps"]), 2)
        self.assertEqual(recording["samples"][-1]["steps"], [])

    def test_a_damaged_flit_is_shown_with_its_replay(self):
        spoil = event("corrupt", 0, link="slot0", what="crc", direction="down")
        one_read = {"requests": 1, "read_share": "100%"}
        _, recording = self.watch(expander(one_read, events={"e": spoil}))
        flits = [recording["packets"][i] for i in recording["samples"][0]["steps"][0]["packets"]]
        self.assertEqual([flit["crc_ok"] for flit in flits], [False, True])
        self.assertEqual(sum(recording["series"]["links"][0]["errors"]), 1)

    def test_ide_hides_the_flits_but_not_the_messages(self):
        result, recording = self.watch(expander({"requests": 2000}, {"ide": "containment"}))
        for sample in recording["samples"]:
            self.assert_one_exchange(sample, ["slot0"])
        shown = {(it["note"], len(it["fields"])) for it in recording["packets"]}
        self.assertEqual(shown, {("encrypted by IDE", 0)})
        ide = result["links"]["slot0"]["up"]["ide"]
        macs = 16 * ide["full_epochs"] + 64 * ide["truncated_epochs"]
        self.assertEqual(recording["links"][0]["fill"]["up"]["macs"], macs)

    def test_a_failed_access_is_sampled(self):
        poison = event("poison", 0, part="mem0", address=0)
        load = {"requests": 50, "pattern": "sequential", "read_share": "100%", "start": "1us"}
        _, recording = self.watch(expander(load, events={"e": poison}))
        (failed,) = [it for it in recording["samples"] if it["result"] == "poisoned"]
        self.assertIn("Poison=0x1", failed["steps"][-1]["text"])

    def test_a_coherent_load_has_its_snoop(self):
        _, recording = self.watch(handover())
        samples = {sample["workload"]: sample for sample in recording["samples"]}
        arrows = [(it["from"], it["name"], it["to"]) for it in own_steps(samples["reader"])]
        for arrow in ("cpu.core0", "RdShared", "cpu"), ("cpu", "SnpData", "acc"):
            self.assertIn(arrow, arrows)
        on_link = [name for _, name in hops(samples["reader"])]
        self.assertEqual(on_link, ["SnpData", "RspSFwdM", "D2H Data"])
        self.assertEqual(hops(samples["writer"])[0], ("slot", "RdOwn"))
        (line,) = recording["lines"]
        states = [it["state"] for it in line["steps"] if it["to"] == "acc" and "state" in it]
        self.assertEqual((states[0][:4], states[-1]), ("I ->", "M -> S"))

    def test_dma_is_followed_through_a_switch(self):
        dma = {"requests": 600, "outstanding": 32, "pattern": "sequential", "footprint": "64KiB"}
        scenario = rack({"nic": {"kind": "pcie"}}, {"dma": traffic("nic", "h0", **dma)})
        _, recording = self.watch(scenario)
        for sample in recording["samples"]:
            first = next(step for step in sample["steps"] if step["link"])
            address, size = re.search(r"Addr=(\w+).*, (\d+) bytes", first["text"]).groups()
            self.assertIn(int(sample["address"], 16) - int(address, 16), range(int(size)))
            way = [("to-nic", "MWr"), ("up0", "MWr")]
            if sample["operation"] == "load":
                way = [("to-nic", "MRd"), ("up0", "MRd"), ("up0", "CplD"), ("to-nic", "CplD")]
            self.assertEqual(list(dict.fromkeys(hops(sample))), way)  # a CplD may come in parts

    def test_a_busy_line_leaves_room_for_an_access_s_own_steps(self):
        hot = {"requests": 800, "outstanding": 256, "path": "io"}
        scenario = rack({"nic": {"kind": "type1"}}, {"dma": traffic("nic", "flag", **hot)})
        scenario["workloads"]["poll"] = traffic("h0.core0", "flag", requests=800, outstanding=100)
        for workload in scenario["workloads"].values():
            del workload["footprint"]
        _, recording = self.watch({**scenario, "buffers": {"flag": {"in": "h0", "size": "64B"}}})
        for sample in recording["samples"]:
            if sample["workload"] == "dma":
                self.assertEqual([link for link, _ in hops(sample)][:2], ["to-nic", "up0"])

    def test_mmio_is_found_at_its_bar(self):
        scenario = expander({"requests": 100, "path": "io"}, device={"kind": "type2"})
        _, recording = self.watch(scenario)
        for sample in recording["samples"]:
            request = {"load": "MRd", "store": "MWr"}[sample["operation"]]
            self.assertEqual(hops(sample)[0], ("slot0", request))

    def test_genz_is_followed_over_its_hops(self):
        _, recording = self.watch(star({"footprint": "1KiB", "read_share": "90%"}))
        for sample in recording["samples"]:
            self.assert_one_exchange(sample, ["a", "b"])
            self.assert_flights(sample)
            offset = int(sample["address"], 16) % 1024
            self.assertRegex(sample["steps"][0]["text"], f"Addr={offset:#x}$")

    def test_rnr_naks_are_in_their_samples_and_epochs(self):
        load = {"requests": 300, "read_share": "100%"}
        result, recording = self.watch(star(load, memory={"queue_depth": 8}))
        memory = result["components"]["mem0"]
        (log,) = recording["rnr"]
        self.assertIn("RNR NAK", [step["name"] for step in recording["samples"][0]["steps"]])
        self.assertIn(len(log["epochs"]) - memory["screens"]["epochs"], (0, 1))
        self.assertEqual(sum(sum(epoch["naks"]) for epoch in log["epochs"]), memory["rnr_naks"])
        self.assertEqual(sum(recording["series"]["queues"][0]["rnr_naks"]), memory["rnr_naks"])
        fill = recording["links"][0]["fill"]["down"]  # of Reads, which are all of one size
        self.assertEqual(fill["replays"] * 300, fill["headers"] * memory["rnr_naks"])


class OverTime(RecordingTest):
    def test_load_and_depth_agree_with_the_result(self):
        result, recording = self.watch(expander({"requests": 20000, "outstanding": 100}))
        series, load = recording["series"], result["workloads"]["load"]
        for way in "down", "up":
            mean = sum(series["links"][0][way]) / series["bins"]
            self.assert_near(mean, result["links"]["slot0"][way]["utilization"], 0.02)
        self.assertEqual(series["workloads"][0]["in_flight"][10], 100)
        stages = load["read_stages_ns"]
        in_device = sum(stages[it] for it in ("device_wait", "media_wait", "media", "device"))
        little = in_device * counted(load) / load["run_time_ns"]
        self.assert_near(sum(series["queues"][0]["depth"]) / series["bins"], little, 0.1)

    def test_crc_errors_of_flits_and_of_tlps_add_up(self):
        result, recording = self.record("mixed-protocols", *SHORT,
                                        "--set", "links.slot.bit_error_rate=1e-5")
        ways = [result["links"]["slot"][way] for way in ("down", "up")]
        counts = [sum(it["crc_errors"] for it in ways), sum(it["io"]["crc_errors"] for it in ways)]
        self.assertNotIn(0, counts)
        self.assertEqual(sum(recording["series"]["links"][0]["errors"]), sum(counts))

    def test_events_and_their_effects_are_marked(self):
        events = {"blip": event("retrain", 1000, link="slot0", repeat=2, every="5us")}
        _, recording = self.watch(expander({"requests": 9000}, events=events))
        marks = [(it["kind"], it["where"], it["text"]) for it in recording["marks"]]
        once = [
            ("event", "slot0", "retrain slot0 (event blip)"),
            ("link", "slot0", "slot0 enters Recovery"),
            ("link", "slot0", "slot0 enters L0"),
        ]
        self.assertEqual(marks, 2 * once)
        self.assertEqual([it["at_ns"] for it in recording["marks"][::3]], [1000, 6000])

    def test_a_violation_is_marked(self):
        scenario = expander({"requests": 500}, device={"flaws": ["leak-credit"]})
        result, recording = self.watch(scenario, status=1)
        (violation, *_), (mark, *_) = result["checks"]["violations"], recording["marks"]
        self.assertEqual(mark["at_ns"], violation["time_ns"])
        self.assertEqual(mark["text"], violation["message"])

    def test_late_events_do_not_squeeze_the_workloads(self):
        late = {"late": {"do": "retrain", "at": "1s", "link": "slot0"}}
        result, recording = self.watch(expander({"requests": 2000}, events=late))
        run_time_ns = result["workloads"]["load"]["run_time_ns"]
        self.assertLess(recording["series"]["end_ns"], 2 * run_time_ns)


class Limits(RecordingTest):
    def test_a_large_pool_stays_small(self):
        if SANITIZED:
            self.skipTest("it is slow, and has no code of its own")
        settings = (
            "components.cpu.count=64",
            "components.mem.count=64",
            "workloads.load.requests=1000",
        )
        arguments = [word for setting in settings for word in ("--set", setting)]
        _, recording = self.record(ROOT / "bench" / "pool.yaml", *arguments)
        self.assertLess((self.folder / "page.html").stat().st_size, 4e6)
        self.assertEqual(len(recording["parts"]), 129)
        self.assertEqual({len(sample["steps"]) for sample in recording["samples"]}, {4})

    def test_what_is_left_out_is_counted(self):
        devices = {f"m{i}": MEMORY for i in range(70)}
        loads = {f"w{i}x": traffic(f"h{i % 3}", f"m{i}", requests=20) for i in range(70)}
        often = {"e": event("retrain", 0, link="to-m69", repeat=200, every="5us")}
        _, recording = self.watch(rack(devices, loads, often, hosts=3))
        self.assertEqual(len(recording["latency"]) + recording["omitted"]["latency"], 70)
        self.assertEqual(len(recording["series"]["queues"]), 64)
        self.assertEqual(len(recording["marks"]) + recording["omitted"]["marks"], 3 * 200)
        self.assertEqual(len(recording["samples"]), 160)

    def test_the_scenario_is_kept_however_it_was_saved(self):
        text = "# Gr\u00fc\u00dfe \u20ac \U0001f600\ncomponents: {cpu: {kind: host}}\n"
        for encoding in "utf-8", "utf-8-sig", "utf-16":
            saved = text.encode(encoding)
            _, recording = self.record("-", "--seed", 7, "--set", "until=1us", stdin=saved)
            source = recording["source"]
            self.assertEqual((source["text"], source["seed"]), (text, 7))
            self.assertEqual(source["settings"], ["until=1us"])
