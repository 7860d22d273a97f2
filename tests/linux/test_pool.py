"""Two guests in one simulation, each on its own logical device of a pooled one."""

from guest import EXAMPLES, MIB, LinuxTest, needs_guest

POOLED, SPARE = 0x2001, 0x2002
SIZES = {"host0": 256 * MIB, "host1": 512 * MIB}
SECRETS = {"host0": b"first secret....", "host1": b"another secret.."}
LAST_DECODERS = "/sys/bus/cxl/devices/endpoint*/decoder*.3"  # a device is ready once it has its own


@needs_guest("6.12")
class Pool(LinuxTest):
    def test_neither_sees_the_others_data(self):
        self.guests = dict(zip(SIZES, self.serve(EXAMPLES / "pool.yaml", list(SIZES), "6.12")))
        self.use_logical_devices()
        self.pass_the_spare_on()
        result = self.power_off(*self.guests.values())

        for host, ld, words in ("host0", "ld0", 2), ("host1", "ld1", 4):
            self.assertEqual(result["components"]["mem"][ld]["host"], host)
            self.assertEqual(result["components"]["mem"][ld]["writes"], words)
            self.assertEqual(result["workloads"][host]["writes"], words + 2)

    def leave_secret(self, host, device, offset):
        guest = self.guests[host]
        self.assertEqual(guest.load(device, offset, 16), bytes(16))
        guest.run(f"printf '{SECRETS[host].decode()}' | dax write {device} {offset}")
        self.assertEqual(guest.load(device, offset, 16), SECRETS[host])

    def use_logical_devices(self):
        """At the same addresses in both; and in the larger, where the smaller ends."""
        for host, guest in self.guests.items():
            listed = [(it["serial"], it["ram_size"]) for it in guest.json("cxl list -M")]
            self.assertEqual(listed, [(POOLED, SIZES[host])])
            self.assertEqual(guest.run("ram-region mem0"), "/dev/dax0.0\n")
            for offset in range(0, SIZES[host], 256 * MIB):
                self.leave_secret(host, "/dev/dax0.0", offset)
        for host, guest in self.guests.items():
            self.assertEqual(guest.load("/dev/dax0.0", 0, 16), SECRETS[host])

    def pass_the_spare_on(self):
        for host, guest in self.guests.items():
            guest.run(f"echo to-{host} >/dev/ttyS3")
            guest.wait_until(f"[ $(ls -d {LAST_DECODERS} | wc -l) = 2 ]")
            self.assertEqual(guest.memdevs()[SPARE]["memdev"], "mem1")
            self.assertEqual(guest.run("ram-region mem1"), "/dev/dax1.0\n")
            self.leave_secret(host, "/dev/dax1.0", 0)
        self.assertEqual(list(self.guests["host0"].memdevs()), [POOLED])
