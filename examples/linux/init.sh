#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process: it loads the drivers, gives a shell, and powers off when that ends.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mount -t tracefs trace /sys/kernel/tracing

# Before the drivers, which read the devices' logs as they start. Linux 6.1 has no such events.
if [ -d /sys/kernel/tracing/events/cxl ]; then
    echo 1 >/sys/kernel/tracing/events/cxl/enable
fi

while read -r module; do
    insmod "/modules/$module.ko"
done </modules/order

cat <<EOF

Linux $(uname -r) on flitsim. Some things to try:

  cxl list -M -u                                     the memory devices
  ram-region mem0 mem1                               interleave their volatile halves
  echo hello | dax write /dev/dax0.0 0x1100          store, across the simulated links
  dax read /dev/dax0.0 0x1100 6                      load
  cxl create-region -m -d decoder0.0 mem0 mem1       interleave their persistent halves
  echo media-error >/dev/ttyS3                       fire that event of the scenario
  cat /sys/kernel/tracing/trace                      see what the device has reported
  exit                                               power off, and get the report

EOF
PS1='guest# ' setsid cttyhack sh
poweroff -f
