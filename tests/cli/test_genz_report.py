"""What a Gen-Z run reports: as JSON, to `expect` lines, and in the terminal."""

import re

from support import ROOT, CommandTest, expander, star, with_managers
from test_docs import keys_in

UUID = "aaaaaaaa-0000-4000-8000-00000000000a"
UERT_NS = 200e6
RAISE = {"do": "raise", "part": "mem0", "event": "bist-failure", "at": "10us"}
KILL = {"do": "kill", "part": "fm0"}
LOSE_ONE = {"do": "lose", "part": "mem0", "at": "5us"}
FEW_LINES = {"footprint": "4KiB", "read_share": "50%"}

BOTTLENECKS = [
    ("latency", "load", {"load": {"outstanding": 4}}),
    ("offered", "load", {"load": {"offered": "1GB/s"}}),
    ("link", "b", {"link": {"lanes": 4}}),
    ("link", "b", {"link": {"lanes": 4}, "load": {"read_share": "0%"}}),
    ("credits", "b", {"link": {"credits": 4}}),
    ("tags", "cpu", {"requester": {"tags": 8}}),
    ("device-queue", "mem0", {"memory": {"queue_depth": 4}}),
    ("media", "mem0", {"memory": {"media": "3dxp"}}),
    ("media", "mem0", {"memory": {"media": "3dxp", "queue_depth": 64}}),
    ("retries", "b", {"link": {"bit_error_rate": 1e-5}}),
    (
        "timeouts",
        "cpu",
        {"events": {"e": {"do": "lose", "part": "mem0", "packets": "request", "count": 200}}},
    ),
    ("line-order", "cpu", {"load": FEW_LINES}),
    ("timeouts", "cpu", {"load": FEW_LINES, "events": {"e": {**LOSE_ONE, "packets": "write"}}}),
    (
        "not-ready",
        "cpu",
        {
            "events": {"e": {"do": "answer", "part": "mem0", "reason": "0x16", "count": 10000}},
            "requester": {"retransmissions": 100},
        },
    ),
]


def crowd(screens):
    """Near requesters can try again sooner than far ones, and so win without screens."""
    scenario = star({"requests": 200, "outstanding": 2, "footprint": "1MiB"})
    scenario["components"]["cpu"]["count"] = 16
    scenario["components"]["mem0"].update(queue_depth=1, rnr_interval="0ns", screens=screens)
    scenario["links"]["a0"] = {"flight_time": "500ns"}
    return scenario


def troubled():
    """Both fabrics, a P2P link, a vendor class, a foreign component, a cut and a failover."""
    classes = {"vendor_classes": [UUID]}
    scenario = with_managers(star(requester=classes, memory=classes))
    scenario["components"].update(
        host={"kind": "host"},
        exp={"kind": "type3"},
        near={"kind": "genz-memory"},
        odd={"kind": "genz-memory", "z_uuid": UUID},
    )
    scenario["links"].update(
        slot={"ends": ["host", "exp"]},
        direct={"ends": ["cpu", "near"], "opclass": "p2p-core"},
        o={"ends": ["sw", "odd"]},
    )
    scenario["workloads"].update(
        cxl={"agent": "host", "target": "exp", "requests": 100},
        p2p={"agent": "cpu", "target": "near", "requests": 100},
        astray={"agent": "cpu", "target": "odd", "requests": 3},
    )
    scenario["events"] = {"kill": KILL, "cut": {"do": "cut", "link": "b", "at": "2us"}}
    return scenario


class Reporting(CommandTest):
    def report(self, scenario):
        """What the terminal shows, with single spaces. It must fit a terminal."""
        text = self.flitsim("run", self.save(scenario)).stdout
        self.assertLessEqual(max(map(len, text.splitlines())), 100, text)
        self.assertLessEqual(len(text.splitlines()), 90, text)
        return " ".join(text.split())


class Parts(Reporting):
    def test_a_link_counts_the_packets_since_time_zero(self):
        link = self.simulate(star())["links"]["b"]
        down, up = link["down"], link["up"]
        self.assertEqual((link["mode"], down["from"], up["from"]), ("genz", "sw", "mem0"))
        # A Read has 6 words, and its response 4 and the line.
        self.assertEqual((down["packets"], down["bytes"]), (2000, 2000 * 24))
        self.assertEqual((up["packets"], up["bytes"]), (2000, 2000 * 80))
        self.assert_near(up["data_utilization"] / up["utilization"], 64 / 80, 1e-4)

    def test_utilization_is_of_the_time_in_which_the_link_had_work(self):
        scenario = star({"outstanding": 512, "requests": 20000}, {"lanes": 4})
        scenario["events"] = {"late": {**RAISE, "at": "1s"}}
        result = self.simulate(scenario)
        raw_gb_per_s = 4 * 32 / 8 * 128 / 130
        share = result["workloads"]["load"]["gb_per_s"] / raw_gb_per_s
        self.assert_near(result["links"]["b"]["up"]["data_utilization"], share, 0.01)

    def test_reasons_are_counted_by_name_and_by_class_at_both_ends(self):
        result = self.simulate(star({"read_share": "0%"}, memory={"read_only": True}))
        parts, genz = result["components"], result["genz"]
        for reasons in (
            parts["mem0"]["reasons_sent"],
            parts["cpu"]["reasons_received"],
            genz["reasons_sent"],
            genz["reasons_received"],
        ):
            self.assertEqual(reasons["by_name"]["invalid-access-permission"], 2000)
            self.assertEqual(reasons["by_class"]["non-transient-error"], 2000)
            self.assertEqual(reasons["by_name"]["rnr-epoch-0"], 0)
            self.assertEqual(sum(reasons["by_name"].values()), sum(reasons["by_class"].values()))
        self.assertEqual(len(genz["reasons_sent"]["by_name"]), 0x2B)

    def test_a_reason_without_a_name_goes_by_its_code(self):
        answer = {"do": "answer", "part": "mem0", "reason": "0x3f", "count": 2}
        scenario = star(events={"answer": answer})
        self.assertEqual(self.simulate(scenario)["genz"]["reasons_sent"]["by_name"]["0x3f"], 2)
        self.assertIn("Failed requests: 2 by the Reason 0x3f.", self.report(scenario))

    def test_starvation_is_told_in_so_many_words(self):
        fair, unfair = (self.simulate(crowd(screens))["genz"] for screens in (True, False))
        self.assertEqual(fair["starved"], 0)
        self.assertGreater(unfair["starved"], 0)
        self.assertNotIn("Starvation", self.report(crowd(True)))
        self.assertIn("Starvation at mem0, whose screens are off", self.report(crowd(False)))

    def test_the_bottleneck(self):
        for kind, part, keys in BOTTLENECKS:
            with self.subTest(keys):
                load = {"requests": 10000, "outstanding": 256, **keys.get("load", {})}
                result = self.simulate(star(**{**keys, "load": load}))
                found = result["workloads"]["load"]["bottleneck"]
                self.assertEqual((found["kind"], found["part"]), (kind, part), found)

    def test_a_cxl_result_has_no_genz_section(self):
        self.assertNotIn("genz", self.simulate(expander({"requests": 1})))


class Fabric(Reporting):
    def test_it_is_shown_as_discovered(self):
        scenario = star(memory={"cid": [0x2A, 0x2B], "subnet": 3, "uuid": UUID})
        scenario["components"]["far"] = {"kind": "genz-switch", "subnet": 3}
        scenario["links"].update(b={"ends": ["far", "mem0"]}, trunk={"ends": ["sw", "far"]})
        genz = self.simulate(scenario)["genz"]
        mem0 = genz["fabric"]["mem0"]
        self.assertEqual([genz[key] for key in ("discovered", "subnets", "links")], [4, 2, 3])
        self.assertEqual((mem0["gcid"], mem0["sid"], mem0["cids"]), ("0003:02a", 3, [0x2A, 0x2B]))
        self.assertEqual(mem0["z_uuid"], "4813ea5f-074e-4be2-a355-a354145c9927")
        self.assertEqual(mem0["ports"]["port0"], dict(peer="far", peer_port="port0", in_use=True))
        routes = genz["routes"]
        self.assertEqual(routes["cpu"]["mem0"]["path"], ["cpu.port0", "sw.port1", "far.port0"])
        self.assertEqual(routes["mem0"]["cpu"]["path"], ["mem0.port0", "far.port1", "sw.port0"])
        self.assertIn(f"mem0 memory 0003:02a +1 far {UUID}", self.report(scenario))

    def test_a_route_follows_a_cut_and_ends_with_the_last_link(self):
        scenario = with_managers(star(events={}))
        routes = []
        for link in "bc":
            routes.append(self.simulate(scenario)["genz"]["routes"]["cpu"]["mem0"])
            scenario["events"][link] = {"do": "cut", "link": link, "at": "1ms"}
        self.assertEqual([route["path"][1] for route in routes], ["sw.port1", "sw.port4"])
        genz = self.simulate(scenario)["genz"]
        self.assertEqual((genz["routes"]["cpu"]["mem0"]["hops"], genz["unreachable"]), (0, 1))
        self.assertIn("No longer reachable: mem0.", self.report(scenario))

    def test_trouble_is_told_beside_cxls_figures(self):
        text = self.report(troubled())
        for words in (
            "slot x16 32 GT/s",
            "DOWN",
            "Not discovered: odd (wrong-z-uuid).",
            "fm0 (fabric, dead), fm1 (secondary, took over",
            f"Labels of {UUID}: 0x18 in cpu (slot 1), 0x18 in mem0 (slot 1).",
            "3 never sent",
            "Bottleneck of cxl",
        ):
            self.assertIn(words, text)

    def test_after_a_takeover_the_secondarys_findings_count(self):
        self.assertEqual(self.simulate(troubled())["genz"]["fabric"]["mem0"]["manager"], "fm1")

    def test_a_large_fabric_fits_a_screen_and_its_result_grows_in_step(self):
        sizes = []
        for count in 60, 240:
            scenario = star({"requests": 4, "footprint": "1MiB"})
            scenario["components"]["cpu"]["count"] = count
            sizes.append(len(str(self.simulate(scenario))))
        self.assertLess(sizes[1], 4.1 * sizes[0])
        text = self.report(scenario)
        self.assertIn("cpu (240) requester 0000:001..", text)
        self.assertIn("(and 235 more;", text)


class Events(Reporting):
    def test_a_life_tells_how_often_by_which_path_to_whom_and_how_it_ended(self):
        scenario = with_managers(star(events={"kill": KILL, "raise": RAISE}))
        scenario["expect"] = [
            "genz.events.lives.0.managers.fm0.sent == 33",
            "genz.events.lives.0.managers.fm1.event_id == genz.events.lives.0.event_id",
            "genz.events.by_cause.bist-failure.by_fate.halted == 1",
            "genz.events.by_cause.removal.raised == 0",
            "genz.undiscovered == 0",
            'genz.fabric.fm0.gcid == "0000:001"',
        ]
        [life] = self.simulate(scenario)["genz"]["events"]["lives"]
        first = life["managers"]["fm0"]
        self.assertEqual((life["component"], life["level"], life["code"]), ("mem0", "critical", 42))
        self.assertEqual((life["raised_ns"], life["sent"], life["fate"]), (10000, 34, "halted"))
        self.assertEqual((sorted(first["by_port"].values()), first["port_changes"]), ([16, 17], 32))
        self.assertEqual(life["least_gap_ns"], UERT_NS)
        self.assertEqual(life["transmissions"][33]["time_ns"], 10000 + 33 * UERT_NS)
        self.assertRegex(self.report(scenario), r"33 to fm0 by port\d/port\d 1 to fm1 .* halted")

    def test_a_storm_is_counted_in_full_but_listed_in_part(self):
        scenario = star(events={"raise": {**RAISE, "repeat": 300, "every": "100us"}})
        events = self.simulate(scenario)["genz"]["events"]
        self.assertEqual((events["by_fate"]["halted"], len(events["lives"])), (300, 256))
        self.assertIn("Events: 300 raised and 300 packets sent; 300 halted.", self.report(scenario))

    def test_those_of_the_boot_are_kept_apart(self):
        events = self.simulate(star(events={"raise": {**RAISE, "at": "boot"}}))["genz"]["events"]
        self.assertEqual([life["cause"] for life in events["boot_lives"]], ["bist-failure"])
        self.assertEqual(events["lives"], [])


class Manual(CommandTest):
    def test_every_field_is_described(self):
        result = self.simulate(troubled())
        genz = result["genz"]
        names = {UUID, *genz["reason_classes"], *genz["reasons_sent"]["by_class"]}
        names |= genz["events"]["by_cause"].keys()
        for key in "workloads", "links", "components":
            names |= result[key].keys()
        titles = "results", "ras", "pooling", "genz-results"
        pages = [(ROOT / "docs" / f"{title}.md").read_text() for title in titles]
        described = set(re.findall(r"`([\w-]+)`", "".join(pages)))
        fields = {key for key in keys_in(result) if not re.fullmatch(r"port\d+", key)}
        self.assertLessEqual({"port_changes", "binding", "why", "took_over"}, fields)
        self.assertEqual(fields - described - names, set())
