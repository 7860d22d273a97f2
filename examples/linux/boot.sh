#!/bin/sh
# Boots the guest in this folder; further arguments go to QEMU. CONSOLE takes any value of -serial.
# Without no_timer_check, Linux gives up on its timer when the emulator is kept waiting.
# As an AMD processor, which is the default, it complains that it has no performance counters.
guest=$(dirname "$0")
exec qemu-system-x86_64 -nic none -nodefaults -display none -no-reboot \
    -cpu qemu64,vendor=GenuineIntel \
    -serial "${CONSOLE:-stdio}" -kernel "$guest/vmlinuz" -initrd "$guest/initramfs" \
    -append 'console=ttyS0 quiet panic=-1 no_timer_check mitigations=off' "$@"
