#!/bin/busybox sh
# shellcheck shell=dash
# Usage: ram-region MEMDEV...
#
# Interleaves the volatile partitions of some devices, in that order and in granules of 256 bytes,
# and prints the name of the region's dax device. Each gives as much as all have and the window holds.
# It does by sysfs what `cxl create-region -t ram` does in later versions than Debian 12's.
set -eu
cd /sys/bus/cxl/devices

fail() {
    echo "ram-region: error: $1" >&2
    exit 1
}

# A device's decoders go by rising addresses, and its volatile partition is the lower.
first_decoder() {
    for endpoint in endpoint*; do
        if [ "$(basename "$(readlink "$endpoint/uport")")" = "$1" ]; then
            echo "decoder${endpoint#endpoint}.0"
            return
        fi
    done
    fail "there is no $1; 'cxl list -M' shows the devices"
}

[ $# -gt 0 ] || fail "usage: ram-region MEMDEV..."
decoders=
for memdev; do
    decoder=$(first_decoder "$memdev")
    [ $(($(cat "$decoder/dpa_size"))) -eq 0 ] ||
        fail "$memdev is in a region already; make the volatile region first"
    decoders="$decoders $decoder"
done
[ -e decoder0.0/create_ram_region ] || fail "this kernel makes no volatile regions; use Linux 6.12"

# Linux finds no room for a region that is larger than its own address.
start=$(($(cat decoder0.0/start)))
room=$(($(cat decoder0.0/size)))
unit=$((256 << 20))
share=$(((room < start ? room : start) / $# / unit * unit))
for memdev; do
    size=$(($(cat "$memdev/ram/size")))
    [ "$size" -gt 0 ] || fail "$memdev has no volatile memory"
    share=$((size < share ? size : share))
done

undo() {
    echo "$region" >decoder0.0/delete_region
    for decoder in $decoders; do
        echo 0 >"$decoder/dpa_size"
    done
    fail "Linux refuses it; the window may be full, or the devices out of the order of the switches"
}

region=$(cat decoder0.0/create_ram_region)
echo "$region" >decoder0.0/create_ram_region
trap undo EXIT
echo 256 >"$region/interleave_granularity"
echo $# >"$region/interleave_ways"
echo $((share * $#)) >"$region/size"
position=0
for decoder in $decoders; do
    echo ram >"$decoder/mode"
    echo "$share" >"$decoder/dpa_size"
    echo "$decoder" >"$region/target$position"
    position=$((position + 1))
done
echo 1 >"$region/commit"
echo "$region" >../drivers/cxl_region/bind
trap - EXIT

# Linux would rather add it to its own memory.
dax=$(basename "$region"/dax_region*/dax[0-9]*)
echo "$dax" >/sys/bus/dax/drivers/device_dax/new_id
echo "/dev/$dax"
