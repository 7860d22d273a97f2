"""Linux 6.12 on the demo's scenario. A boot is dear, so one test goes through everything."""

import re
import struct

import captures
from guest import EXAMPLES, MIB, LinuxTest, needs_guest

DEVICES = {"left": 0x1001, "right": 0x1002}  # in the order of their positions
GRANULE = 256
LABEL_AT = 0x10000  # clear of a namespace's own
BAD_LINE = ("right", 0x840)  # of the event media-error

# Words that are all different, and the command that prints them in the guest.
PATTERN = b"".join(b"v%06d\n" % word for word in range(1024))
PRINT_PATTERN = "printf 'v%06d\\n' $(seq 0 1023)"


def place_of(offset, granule=GRANULE):
    """The device, and the offset in its share, of an offset in a region of two ways."""
    stripe, rest = divmod(offset, 2 * granule)
    return list(DEVICES)[rest // granule], stripe * granule + rest % granule


def sections_of(image):
    """By type, as docs/images.md has them."""
    sections, at = {}, 32
    while at < len(image) - 8:
        kind, _, size = struct.unpack_from("<IIQ", image, at)
        sections[kind] = image[at + 16:at + 16 + size]
        at += 16 + size
    return sections


@needs_guest("6.12")
class Switch(LinuxTest):
    def test_from_the_boot_to_the_report(self):
        images = [f"--set=components.{name}.image={self.folder / name}.img" for name in DEVICES]
        (self.guest,) = self.serve(
            EXAMPLES / "demo.yaml", ["cpu"], "6.12", "--pcap", "run.pcapng", *images
        )
        self.assertRegex(self.guest.run("uname -r"), r"^6\.12\.")
        self.list_the_devices()
        self.write_labels()
        self.use_volatile_region()
        self.spoil_a_line()
        self.use_persistent_region()
        result = self.power_off(self.guest)

        self.assertEqual(result["components"]["right"]["poisoned_reads"], 64 // 8)
        self.find_volatile_data_in_capture()
        self.find_persistent_data_in_images()
        self.flitsim("check", "run.pcapng")

    def list_the_devices(self):
        memdevs = self.guest.memdevs()
        self.assertEqual(
            {serial: (it["ram_size"], it["pmem_size"]) for serial, it in memdevs.items()},
            {serial: (256 * MIB, 256 * MIB) for serial in DEVICES.values()},
        )
        self.names = {name: memdevs[serial]["memdev"] for name, serial in DEVICES.items()}
        self.targets = " ".join(self.names.values())

    def write_labels(self):
        """`cxl` writes none while the kernel holds them."""
        self.guest.run("rmmod cxl_pmem")
        for name, memdev in self.names.items():
            self.guest.run(f"echo label of the {name} >/tmp/{name}")
            self.guest.run(f"cxl write-labels {memdev} -i /tmp/{name} -O {LABEL_AT}")
        self.guest.run("insmod /modules/cxl_pmem.ko")
        for name, memdev in self.names.items():
            label = self.guest.run(f"cxl read-labels {memdev} -O {LABEL_AT} -s 64 2>/dev/null")
            self.assertEqual(label, f"label of the {name}\n".ljust(64, "\0"))

    def use_volatile_region(self):
        self.assertEqual(self.guest.run(f"ram-region {self.targets}"), "/dev/dax0.0\n")
        self.guest.run(f"{PRINT_PATTERN} | dax write /dev/dax0.0 0")
        self.assertEqual(self.guest.load("/dev/dax0.0", 0, len(PATTERN)), PATTERN)
        self.assertIn("beyond the end", self.guest.run(f"! dax read /dev/dax0.0 {512 * MIB} 1"))

    def spoil_a_line(self):
        """The error has a device's address, so the hole that it leaves shows where data lies."""
        trace = "/sys/kernel/tracing/trace"
        self.assertNotIn("cxl_", self.guest.run(f"cat {trace}"))
        self.guest.run("echo media-error >/dev/ttyS3")
        record = self.guest.wait_until(f"grep cxl_general_media {trace}")
        self.assertRegex(record, rf"serial={DEVICES['right']} log=Failure .* dpa=840 .*UNCORRECT")

        (hole,) = (at for at in range(0, len(PATTERN), 64) if place_of(at) == BAD_LINE)
        self.assertEqual(self.guest.load("/dev/dax0.0", 0, len(PATTERN)),
                         PATTERN[:hole] + b"\xff" * 64 + PATTERN[hole + 64:])
        base = int(self.guest.run("cat /sys/bus/cxl/devices/region0/resource"), 16)
        self.assertIn(f"hpa={base + hole:x}", record)

    def use_persistent_region(self):
        region = self.guest.json(f"cxl create-region -m -d decoder0.0 -g 1024 {self.targets}")
        self.assertEqual(
            (region["size"], region["interleave_ways"], region["decode_state"]),
            (512 * MIB, 2, "commit"),
        )
        disk = self.guest.json("ndctl create-namespace --mode raw")["blockdev"]
        self.guest.run(f"{PRINT_PATTERN} | tr v p | dd of=/dev/{disk} bs=4096 conv=fsync")

    def find_volatile_data_in_capture(self):
        packets = captures.read((self.folder / "run.pcapng").read_bytes()).packets
        for name in DEVICES:
            flits = b"".join(it.data for it in packets if it.interface == f"to-{name} down")
            words = range(0, len(PATTERN), 8)
            self.assertEqual(re.findall(rb"v\d{6}\n", flits),
                             [PATTERN[at:at + 8] for at in words if place_of(at)[0] == name])

    def find_persistent_data_in_images(self):
        for name in DEVICES:
            sections = sections_of((self.folder / f"{name}.img").read_bytes())
            lines = dict(struct.iter_unpack("<Q64s", sections[1]))
            expected = {
                place_of(at, 1024)[1]: PATTERN[at:at + 64].replace(b"v", b"p")
                for at in range(0, len(PATTERN), 64) if place_of(at, 1024)[0] == name
            }
            self.assertEqual({head & ~63: line for head, line in lines.items()}, expected)
            self.assertIn(f"label of the {name}".encode(), sections[2][LABEL_AT:])
