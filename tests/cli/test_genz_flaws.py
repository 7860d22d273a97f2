"""Each Gen-Z flaw against the check that must catch it."""

from support import CommandTest, expander, star, with_managers

FEW_LINES = {"read_share": "50%", "footprint": "16KiB", "requests": 5000}
OVERLOAD = {"load": FEW_LINES, "memory": {"queue_depth": 4}}
RAISE = {"do": "raise", "part": "mem0", "event": "bist-failure", "at": "1us"}
EVENT = {"events": {"raise": RAISE}}
REFUSAL = {"do": "answer", "part": "mem0", "reason": "insufficient-space"}

# The part that has it, what the scenario needs, the check, and words of the first violation.
FLAWS = {
    "ignore-rnr-interval": ("cpu", OVERLOAD, "protocol", "after an RNR NAK that asked for 100ns"),
    "wrong-epoch": ("cpu", OVERLOAD, "protocol", "but its RNR NAK gave it epoch"),
    "rnr-as-success": ("cpu", OVERLOAD, "data", "mem0"),
    "retry-non-transient": (
        "cpu", {"events": {"refuse": REFUSAL}}, "protocol", "again after Reason 0x13"
    ),
    "replay-write": ("cpu", {"load": FEW_LINES}, "data", "mem0"),
    "corrupt-payload": ("mem0", {}, "data", "mem0"),
    "ack-without-write": ("mem0", {"load": FEW_LINES}, "data", "mem0"),
    "wrong-read-reason": ("mem0", {}, "protocol", "mem0 sent a Read Response with Reason 0x07"),
    "alter-address": ("sw", {"load": FEW_LINES}, "data", "mem0"),
    "keep-credit": ("sw", {}, "credits", "sw never returned"),
    "ignore-halt": ("mem0", EVENT, "events", "again after it had acknowledged Halt UERT"),
    "hasty-event": ("mem0", EVENT, "events", "but its UERT is 200ms"),
    "skip-event-id": (
        "mem0",
        {"events": {"raise": {**RAISE, "repeat": 2, "every": "1ms"}}},
        "events",
        "from Event ID 2 to 4",
    ),
    "renumber-event": (
        "mem0",
        {"events": {"raise": RAISE, "lose": {"do": "lose", "part": "fm0", "packets": "event"}}},
        "events",
        "Event ID 2 while Event ID 1 was outstanding",
    ),
    "no-failover": (
        "mem0",
        {"events": {"raise": RAISE, "kill": {"do": "kill", "part": "fm0"}}},
        "events",
        "more than 1 + 32 times",
    ),
}


class Flaws(CommandTest):
    def test_each_trips_its_check_in_a_scenario_that_is_clean_without_it(self):
        for flaw, (part, needs, check, words) in FLAWS.items():
            with self.subTest(flaw):
                scenario = with_managers(star(**needs))
                self.assertEqual(self.simulate(scenario)["checks"]["violation_count"], 0)
                result = self.simulate(scenario, f"--set=components.{part}.flaws={flaw}", status=1)
                first = result["checks"]["violations"][0]
                self.assertEqual(first["check"], check, first)
                self.assertIn(words, first["message"])
                if check != "data":
                    self.assertEqual(first["part"], part)

    def test_a_flaw_of_any_part_stays_in_its_own_fabric(self):
        for scenario, flaw in (star(), "leak-credit"), (expander(), "keep-credit"):
            flawed = f"--set=components.mem0.flaws={flaw}"
            self.refused("run", self.save(scenario), flawed, saying=f"the flaw '{flaw}'")
