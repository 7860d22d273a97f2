"""--timeline writes what Perfetto's reader of the Trace Event Format wants, and tells the truth."""

import collections
import os

from support import (
    MEMORY,
    SANITIZED,
    CommandTest,
    event,
    expander,
    handover,
    parse_json,
    rack,
    script,
    star,
    traffic,
)

Slice = collections.namedtuple("Slice", "process track name begin end category args")


def ns(microseconds):
    return round(1000 * microseconds)


class Trace:
    """Reads it as Perfetto does: in the order of time, with threads known by their number alone."""

    def __init__(self, test, text):
        events = parse_json(text)["traceEvents"]
        names = {"process_name": {}, "thread_name": {}, "process_sort_index": {}}
        for it in events:
            if it["ph"] == "M":
                test.assertNotIn(it.get("tid", it["pid"]), names[it["name"]])
                names[it["name"]][it.get("tid", it["pid"])] = (it["pid"], it["args"].get("name"))
        self.slices, self.instants = [], []
        self.flows = {}
        self.counters = collections.defaultdict(list)
        free = {}
        for it in sorted((it for it in events if it["ph"] != "M"), key=lambda it: it["ts"]):
            process, at = names["process_name"][it["pid"]][1].split()[0], ns(it["ts"])
            if it["ph"] == "C":
                ((unit, value),) = it["args"].items()
                self.counters[process, f"{it['name']} {unit}"].append((at, value))
            elif it["ph"] == "i":
                self.instants.append((at, it["name"]))
            else:
                owner, track = names["thread_name"][it["tid"]]
                end = at + ns(it["dur"])
                test.assertEqual((it["ph"], owner), ("X", it["pid"]))
                test.assertTrue(free.get(it["tid"], -1) < at <= end, it)
                free[it["tid"]] = end
                piece = Slice(process, track, it["name"], at, end, it["cat"], it.get("args"))
                self.slices.append(piece)
                if "bind_id" in it:
                    test.assertEqual(it.get("flow_in", False), it["bind_id"] in self.flows, it)
                    self.flows.setdefault(it["bind_id"], []).append(piece)
        self.requests = [it for it in self.slices if it.category == "request"]

    def ways(self):
        """The different ways that requests took."""
        return {tuple(f"{it.process}: {it.name}" for it in flow) for flow in self.flows.values()}


class Timeline(CommandTest):
    def trace(self, scenario, *arguments, **options):
        result = self.simulate(scenario, "--timeline", "t.json", *arguments, **options)
        return result, Trace(self, (self.folder / "t.json").read_text(encoding="utf-8"))

    def test_a_flow_follows_each_request_through_a_switch(self):
        load = traffic("h0", "mem", requests=500, outstanding=64, read_share="100%")
        result, trace = self.trace(rack({"mem": MEMORY}, {"load": load}))
        way = (
            *("h0: load", "h0: issue load", "up0: MemRd", "sw: relay MemRd", "to-mem: MemRd"),
            *("mem: serve MemRd", "to-mem: MemData", "sw: relay MemData", "up0: MemData"),
            "h0: take MemData",
        )
        self.assertEqual((trace.ways(), len(trace.flows)), ({way}, 500))
        self.assertEqual({(it.name, it.track) for it in trace.slices if it.category == "CXL.mem"},
                         {("MemRd", "down"), ("MemData", "up")})
        for whole, *parts in trace.flows.values():
            edges = [whole.begin] + [it.end for it in parts]
            self.assertEqual(([it.begin for it in parts], edges[-1]), (edges[:-1], whole.end))
        mean = sum(it.end - it.begin for it in trace.requests) / 500
        self.assert_near(mean, result["workloads"]["load"]["read_latency_ns"]["mean"], 0.001)

    def test_a_coherent_request_has_its_snoop(self):
        _, trace = self.trace(handover())
        names = [it.name for it in trace.flows[2]]
        self.assertEqual(names[1:5], ["issue load", "serve RdShared", "SnpData", "serve SnpData"])
        self.assertIn({"state": "M -> S"}, [it.args for it in trace.slices if it.process == "acc"])

    def test_dma_and_genz_have_flows(self):
        dma = traffic("nic", "h0", requests=200, outstanding=16, footprint="1MiB")
        for scenario, category in (
            (rack({"nic": {"kind": "pcie"}}, {"dma": dma}), "CXL.io"),
            (star({"requests": 200}, memory={"queue_depth": 8}), "Gen-Z"),
        ):
            _, trace = self.trace(scenario)
            self.assertEqual(len(trace.flows), 200)
            for flow in trace.flows.values():
                self.assertGreaterEqual([it.category for it in flow].count(category), 2)

    def test_counters_add_up_and_end_at_zero(self):
        result, trace = self.trace(expander({"requests": 3000, "outstanding": 50, "start": "1ms"}))

        def area(*key):
            points = trace.counters[key]
            self.assertEqual(points[-1][1], 0)
            return sum(value * (end - at) for (at, value), (end, _) in zip(points, points[1:]))

        busy_ns = result["links"]["slot0"]["up"]["flits"] * 68 * 8 * 130 / 128 / (16 * 32)
        self.assert_near(area("cpu", "load MB/s") / 1000, 3000 * 64, 0.001)
        self.assert_near(area("slot0", "up % busy") / 100, busy_ns, 0.02)
        self.assertEqual(max(value for _, value in trace.counters["cpu", "load in flight"]), 50)

    def test_events_and_violations_are_instants(self):
        wrong = script("cpu", "mem0", "delay 3us", "load 0 expect 1")
        scenario = {**expander(), "workloads": {"load": wrong}}
        scenario["events"] = {"blip": event("retrain", 1000, link="slot0")}
        path = self.save(scenario).rename(self.folder / 'a "b\\.yaml')
        result = self.json("run", path, "--timeline", "t.json", status=1)
        trace = Trace(self, (self.folder / "t.json").read_text(encoding="utf-8"))
        self.assertEqual(trace.instants[0], (1000, "retrain slot0 (event blip)"))
        self.assertEqual(trace.instants[-1][1], result["checks"]["violations"][0]["message"])

    def test_it_is_narrowed_by_link_and_time(self):
        loads = {f"to-{it}": traffic("h0", it, requests=40) for it in "ab"}
        events = {"blip": event("retrain", 100, link="to-b")}
        scenario = rack({"a": MEMORY, "b": MEMORY}, loads, events)
        _, whole = self.trace(scenario)
        _, part = self.trace(scenario, "--link", "to-a", "--from", "2us", "--to", "4us")
        wanted = [
            it for it in whole.requests if it.track == "to-a" and it.end >= 2000 and it.begin < 4000
        ]
        self.assertGreater(len(wanted), 5)
        self.assertEqual(part.requests, wanted)
        self.assertEqual(part.instants, [])
        self.assertEqual({name for name, unit in part.counters if "busy" in unit}, {"to-a"})
        times = [at for points in part.counters.values() for at, _ in points]
        self.assertTrue(2000 <= min(times) and max(times) <= 4000)

    def test_it_goes_to_standard_output(self):
        done = self.flitsim("run", self.save(expander({"requests": 3})), "--timeline", "-")
        self.assertEqual((len(Trace(self, done.stdout).requests), done.stderr), (3, ""))

    def test_a_long_one_is_cut_and_says_so(self):
        if SANITIZED:
            self.skipTest("it is slow")
        long = self.save(expander({"requests": 150000}))
        warning = self.flitsim("run", long, "--timeline", "t.json").stderr
        self.assertRegex(warning, r"warning: the timeline is full with 100 MB, and ends at .* us")
        with open(self.folder / "t.json", "rb") as file:
            self.assertAlmostEqual(file.seek(-200, os.SEEK_END), 100e6, delta=1e4)
            self.assertRegex(file.read(), rb'"the timeline is full, and ends here".*\n]}\n$')
