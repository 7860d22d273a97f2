"""Every flaw: the rule that it breaks in a capture and how to make one, or why none shows it.

A flaw shows if the packets alone prove that a rule of the protocol is broken.
"""

from typing import NamedTuple

from support import HALVED, MEMORY, event, expander, rack, star, traffic, with_managers


class Comply(NamedTuple):
    """A compliance test gives the stimulus. `provokes` is a rule that this breaks on purpose."""

    rule: str
    test: str
    device: str = "mem"
    provokes: str = ""
    settings: tuple = ()


class Run(NamedTuple):
    """A scenario in which `part` gets the flaw. It shows with one of the first `seeds`."""

    rule: str
    part: str
    scenario: dict
    seeds: int = 1


FEW_LINES = {"read_share": "50%", "footprint": "4KiB", "requests": 1000}
MEMORY_TRAFFIC = expander(FEW_LINES)
GENZ_TRAFFIC = star(FEW_LINES)


def crowd(rule, part):
    """Two cores and two devices on a few lines. The run ends at its own first violation, and only
    with some seeds has the proof crossed a link by then."""
    agent = {"cache": {"size": "256B", "ways": 2}, "random_choices": True}
    host = {"kind": "host", "cores": 2, "media": "ideal", "snoop_filter": {"entries": 4, "ways": 2}}
    load = {"target": "hot", "pattern": "stress", "requests": 400, "outstanding": 4}
    return Run(rule, part, {
        "components": {"cpu": {**host, **agent}, "nic": {"kind": "type1", "count": 2, **agent}},
        "links": {"to-nic": {"ends": ["cpu", "nic"], "reorder": "100ns"}},
        "buffers": {"hot": {"in": "cpu", "size": "512B"}},
        "workloads": {"cores": {**load, "agent": "cpu.core*"}, "nics": {**load, "agent": "nic"}},
    }, seeds=100)


def dma(load, kind="type1", link=(), **top):
    """The device dev, with the workload `load` on the host's memory."""
    return {
        "components": {"cpu": {"kind": "host", "media": "ideal"}, "dev": {"kind": kind}},
        "links": {"slot": {"ends": ["cpu", "dev"], **dict(link)}},
        "workloads": {"load": {"agent": "dev", "target": "cpu", "path": "io", **load}},
        **top,
    }


def genz_events(**events):
    return with_managers(star({"requests": 1}, events=events))


RAISE = {"do": "raise", "part": "mem0", "event": "bist-failure", "at": "2ms"}
ANSWER = {"do": "answer", "part": "mem0"}

SHOWN = {
    # The physical layer and the ARB/MUX
    "dirty-null": Comply("null-contents", "phy.null-flits"),
    "trust-first-id": Comply("almp-recovery", "phy.id-mismatch"),
    "ignore-unexpected-id": Comply("almp-recovery", "phy.id-unexpected"),
    "speaks-first": Comply("almp-handshake", "arbmux.reset-to-active"),
    "report-retrain": Comply("almp-status", "arbmux.retrain-sync"),
    "deepest-l1": Comply("almp-status", "arbmux.l1-substates"),
    "forget-l1": Comply("almp-status", "arbmux.l1-exit"),
    "lose-snapshot": Comply("almp-status", "arbmux.missed-retrain", provokes="almp-handshake"),
    "trust-first-almp": Comply("almp-recovery", "arbmux.almp-error"),
    "ignore-stray-request": Comply(
        "almp-recovery", "arbmux.repeated-request", provokes="almp-handshake"
    ),
    "ignore-stray-status": Comply(
        "almp-recovery", "arbmux.stray-status", provokes="almp-handshake"
    ),
    "early-l1": Run(
        "almp-sleep",
        "mem0",
        expander({"offered": "100MB/s", "requests": 200}, {"l1_after": "200ns"}),
    ),
    # CXL.io
    "almp-in-pcie": Comply("io-framing", "arbmux.bypass", "nic"),
    "no-idle-after-tlp": Run("io-flit-end", "dev", dma({"read_share": "0%", "requests": 16})),
    "wait-for-l1": Comply("io-silence", "arbmux.sleep-refused"),
    "hang": Comply("io-unanswered", "registers.device-present"),
    "need-resetprep": Comply("io-unanswered", "reset.unannounced"),
    "ignore-resetprep": Comply("io-pm-response", "reset.warm"),
    "ignore-turn-off": Comply("io-pm-response", "reset.sleep"),
    "no-l2": Comply("io-pm-response", "arbmux.l2-entry"),
    "wrong-gpf-phase": Comply("io-pm-response", "reset.gpf"),
    "need-gpf-phase-1": Comply("io-pm-response", "reset.gpf-phase-2-alone"),
    "stay-awake": Comply("io-pm-silence", "reset.gpf"),
    "stale-dtlb": Run(
        "io-ats-stale",
        "dev",
        dma(
            {"ats": True, "footprint": "16KiB", "requests": 500, "outstanding": 4},
            events={"move": event("remap", 5000, workload="load")},
        ),
    ),
    "ignore-io-only": Comply("io-ats-io-only", "transaction.ats-io-only", "cache"),
    # The link layer of CXL.cache and CXL.mem
    "short-crc": Comply("flit-crc", "ras.mem-crc"),
    "four-frames": Comply("retry-frames", "link.retry-reinit"),
    "endless-retry": Comply("retry-count", "link.retry-reinit"),
    "endless-reinit": Comply("retry-count", "link.retry-abort"),
    "no-replay": Comply("retry-ack", "link.replay"),
    "ignore-credits": Comply("credit-overrun", "link.credit-limit"),
    "leak-credit": Run("credit-leak", "mem0", MEMORY_TRAFFIC),
    # CXL.mem
    "snoop-type3": Run("mem-request", "cpu", MEMORY_TRAFFIC),
    "wrong-tag": Run("mem-tag", "mem0", MEMORY_TRAFFIC),
    "drop-response": Run("mem-unanswered", "mem0", MEMORY_TRAFFIC),
    "abandon-requests": Run(
        "mem-unanswered",
        "sw",
        rack(
            {"mem": MEMORY},
            {"load": traffic("h0", "mem", read_share="100%", requests=100)},
            {"pull": event("unbind", 1000, part="mem", warning=False)},
        ),
    ),
    "corrupt-data": Run("mem-data", "mem0", MEMORY_TRAFFIC),
    "drop-write": Run("mem-data", "mem0", MEMORY_TRAFFIC),
    "all-ones": Run("mem-data", "mem0", MEMORY_TRAFFIC),
    "ignore-byte-enables": Comply("mem-data", "transaction.mem-partial-writes"),
    "late-write": Comply("mem-data", "transaction.mem-1b"),
    "share-ld0": Run(
        "mem-tag",
        "sw",
        rack(
            {"mem": HALVED},
            {f"load{i}": traffic(f"h{i}", f"mem.ld{i}", requests=200) for i in range(2)},
            hosts=2,
        ),
    ),
    "drop-poison": Comply("mem-poison", "ras.poison-kept"),
    # Coherence
    "ignore-snoop": crowd("cache-unanswered", "nic"),
    "wrong-answer": Comply("cache-response", "transaction.clean-evictions", "cache"),
    "snoop-passes-go": crowd("coherence-answer", "nic"),
    "drop-dirty-evict": crowd("coherence-answer", "nic"),
    "keep-invalidated": Comply(
        "coherence-answer",
        "transaction.upgrades",
        "cache",
        settings=("--set=components.cpu.snoop_filter=none",),
    ),
    "silent-upgrade": Comply("coherence-answer", "transaction.upgrades", "cache"),
    "snoop-drops-dirty": Comply("coherence-answer", "transaction.both-protocols", "cache"),
    "no-bogus": Comply("coherence-bogus", "transaction.dirty-evictions", "cache"),
    "grant-without-snoop": crowd("coherence-owner", "cpu"),
    "forget-sharer": crowd("coherence-owner", "cpu"),
    "no-back-invalidate": crowd("coherence-owner", "cpu"),
    # Gen-Z
    "replay-write": Run("genz-tag", "cpu", GENZ_TRAFFIC),
    "hide-refusal": Comply("genz-response", "genz.negative-ack", "store"),
    "wrong-read-reason": Run("genz-reason", "mem0", GENZ_TRAFFIC),
    "retry-non-transient": Run(
        "genz-retry",
        "cpu",
        star(
            {"requests": 1},
            events={
                "busy": {**ANSWER, "reason": "rnr-epoch-0"},
                "full": {**ANSWER, "reason": "insufficient-space", "at": "300ns"},
            },
        ),
    ),
    "ignore-rnr-interval": Comply("genz-rnr-interval", "genz.rnr-retry", "node"),
    "wrong-epoch": Comply("genz-rnr-epoch", "genz.rnr-retry", "node"),
    "corrupt-payload": Run("genz-data", "mem0", GENZ_TRAFFIC),
    "ack-without-write": Run("genz-data", "mem0", GENZ_TRAFFIC),
    "alter-address": Run("genz-data", "sw", GENZ_TRAFFIC),
    "ignore-halt": Comply("genz-event-halt", "genz.event-halt", "store"),
    "halt-all-events": Run(
        "genz-event-halt", "mem0", genz_events(twice={**RAISE, "repeat": 2, "every": "2ms"})
    ),
    "hasty-event": Comply("genz-event-repeat", "genz.event-repeats", "store"),
    "no-failover": Comply("genz-event-repeat", "genz.event-failover", "store"),
    "skip-event-id": Comply("genz-event-id", "genz.event-ids", "store"),
    "renumber-event": Run(
        "genz-event-id",
        "mem0",
        genz_events(once=RAISE, lost={"do": "lose", "part": "fm0", "packets": "event"}),
    ),
}

UNSEEN = {
    "A register, a log, an interrupt or a command's result is wrong, in legal packets.": """
        no-self-check stuck-counter flr-upsets-test fatal-go-err strict-init-param
        unlogged-id-errors use-bad-id wrong-dvsec-vendor capability-loop unlisted-aer
        wrong-dvsec-length wrong-dvsec-revision not-io-capable wrong-range-count
        reserved-granularity reserved-cache-unit reserved-media-type not-2-0-capable
        wrong-locator-bar reserved-gpf-scale wrong-port-dvsec-length reserved-port-gpf-scale
        denies-mld wrong-class-code wrong-membar wrong-cachemem-version wrong-ras-version
        reserved-decoder-count unlisted-mailbox ignore-config-lock ignore-decoder-lock
        commit-anything refuse-empty-decoder short-discovery no-cdat-checksum lose-sticky-bits
        keep-control late-range-info ignore-gpf-error no-aer unlogged-flow-control unlogged-poison
        empty-poison-list no-poison-record any-passphrase phantom-vppb mute-slots hide-bindings
        cut-tunnel accept-old-device ide-unlogged ide-one-code reversed-uuid wrong-culprit
    """,
    "The traffic is legal, and wrong only by what a register or a command has asked for.": """
        skip-last-step wide-byte-mask no-bogus-writes one-test-protocol wrong-write-opcode
        wrong-read-opcode ignore-test-stop ignore-test-lock no-cache-flushed trust-every-device
        starve-io echo-l1-substate ignore-reset-mask flr-clears-memory ignore-memory-clear
        hasty-cxl-reset ignore-aer-mask ignore-aer-severity ignore-injection mute-viral late-viral
        flr-ends-viral skip-sanitize never-lock stale-decoders ignore-interleave misroute-errors
        skip-ld-reset reset-all-lds ignore-bus-reset ignore-slot-power forget-metadata
        wrong-rnr-interval jump-screens report-unselected short-cid ignore-dsid obey-any-manager
        ide-wrong-epoch ide-no-idles
    """,
    "It lies in training, ordered sets or sync headers, which no capture holds.": """
        miss-hot-reset no-eds keep-sync-headers late-skp no-control-skp no-eios early-exit hide-32gt
        renegotiate slow-cxl refuse-cxl-1-1 hot-add-as-1-1
    """,
    "It looks like an error of the wire or the media, or like a Recovery or a reset.": """
        half-id strict-id false-poison reset-all-hosts
    """,
    "The part goes wrong within, and each link is as it could be if it did not.": """
        hollow-answers drop-io-poison write-while-viral answer-alone
        write-passes-write ide-no-containment rnr-as-success trust-any-responder
    """,
    "A port is too quick, and a capture tells when a flit arrived but not when it left.": """
        skip-status-exchange few-nulls-sent few-nulls-heard
    """,
    "Only a cached line's data is wrong, as a store that crosses no link could explain.": """
        stale-upgrade lose-snooped-data request-passes-forward ignore-host-view serve-stale-memory
    """,
    "It takes IDE's keys to see it.": """
        ide-lose-key ide-leak
    """,
    "Gen-Z's credits travel in link-local packets, which no capture holds.": """
        keep-credit
    """,
}
