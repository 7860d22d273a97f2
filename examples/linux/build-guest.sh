#!/bin/bash
# Usage: build-guest.sh FOLDER [SERIES...]
#
# Builds a guest for `flitsim serve` from Debian's binary packages: a kernel, an initramfs and the
# script `boot` in FOLDER/SERIES, for each series of Linux (default 6.12). It needs no root and
# installs nothing. What it downloads is kept in FOLDER/cache; remove that to get newer packages.
set -euo pipefail

# In the order of loading. Which of them are built in, or not written yet, depends on the series.
modules=(libnvdimm nd_btt nd_pmem device_dax dax_cxl cxl_acpi cxl_pci cxl_mem cxl_pmem)

fail() {
    echo "build-guest.sh: error: $1" >&2
    exit 1
}

check_machine() {
    command -v apt-get >/dev/null ||
        fail "the guest is made of Debian's packages, and there is no apt-get; use Debian 12"
    [[ $(dpkg --print-architecture) == amd64 ]] ||
        fail "the guest is for x86-64, and this is $(dpkg --print-architecture); build it on x86-64"
    command -v "${CC:-cc}" >/dev/null || fail "there is no C compiler; install gcc and libc6-dev"
}

dependencies() {
    { apt-cache depends --important "$@" 2>/dev/null || true; } | sed -n 's/^ *Depends: //p'
}

kernel_package() {
    dependencies "linux-image-$1-amd64" linux-image-amd64 | grep -m 1 -F "linux-image-$1." ||
        fail "apt knows no Debian kernel $1; Debian 12 has 6.1 and 6.12, after 'apt-get update'"
}

# download FOLDER PACKAGE...
download() {
    local log
    rm -rf "$1"
    mkdir -p "$1"
    log=$(cd "$1" && apt-get -qq download "${@:2}" 2>&1) ||
        fail "cannot download $2; 'apt-get update' may help. apt-get said: $log"
}

# Each of these two renames its folder last, so that one that is there is whole.

fetch_programs() {
    local part=$1.part libraries package
    echo "Fetching busybox and cxl" >&2
    mapfile -t libraries < <(dependencies ndctl | grep '^lib')
    mapfile -t libraries < <(dependencies --recurse "${libraries[@]}" |
        sort -u - <(printf '%s\n' "${libraries[@]}"))
    download "$part" ndctl busybox-static "${libraries[@]}"
    for package in "$part"/*.deb; do
        dpkg-deb --extract "$package" "$part"
    done
    rm "$part"/*.deb
    mv "$part" "$1"
}

fetch_kernel() {
    local part=$1.part package
    package=$(kernel_package "$2")
    echo "Fetching $package" >&2
    download "$part" "$package"
    dpkg-deb --fsys-tarfile "$part"/*.deb | tar -x -C "$part" --transform 's,.*/,,' --wildcards \
        '*/vmlinuz-*' '*/drivers/cxl/*.ko*' '*/drivers/dax/*.ko*' '*/drivers/nvdimm/*.ko*'
    rm "$part"/*.deb
    mv "$part" "$1"
}

# The one file of that name among the programs, wherever this release of Debian has it.
unpacked() {
    find "$programs" -name "$1" -type f -path "*${2:-bin}/*" -print -quit
}

# With the libraries that it loads.
add_program() {
    local loader search library
    loader=$(unpacked ld-linux-x86-64.so.2 x86_64-linux-gnu)
    search=$programs/lib/x86_64-linux-gnu:$programs/usr/lib/x86_64-linux-gnu
    cp "$(unpacked "$1")" "$root/bin"
    cp "$loader" "$root/lib64"
    "$loader" --inhibit-cache --library-path "$search" --list "$root/bin/$1" |
        sed -n 's/^\t\(lib[^ ]*\) => .*/\1/p' | while read -r library; do
        cp "$(find "$programs" -name "$library" -print -quit)" "$root/lib"
    done
}

# Unpacked here, where that is many times faster than in an emulator.
add_modules() {
    local name
    for name in "${modules[@]}"; do
        if [[ -f $1/$name.ko.xz ]]; then
            "$busybox" unxz <"$1/$name.ko.xz" >"$root/modules/$name.ko"
        elif [[ -f $1/$name.ko ]]; then
            cp "$1/$name.ko" "$root/modules"
        else
            continue
        fi
        echo "$name" >>"$root/modules/order"
    done
}

# build KERNEL_FOLDER GUEST_FOLDER. A guest that has its `boot` is whole.
build() {
    root=$2/root
    rm -rf "$root"
    mkdir -p "$root"/{bin,dev,lib,lib64,modules,proc,sys,tmp}
    cp "$busybox" "$root/bin"
    add_program cxl
    add_program ndctl
    add_modules "$1"
    install -m 755 "$here/init.sh" "$root/init"
    install -m 755 "$here/ram-region.sh" "$root/bin/ram-region"
    "${CC:-cc}" -O2 -static -s -o "$root/bin/dax" "$here/dax.c"
    rm -f "$2/boot"
    (cd "$root" && find . | "$busybox" cpio -o -H newc -R 0:0) >"$2/initramfs"
    rm -r "$root"
    cp "$1"/vmlinuz-* "$2/vmlinuz"
    install -m 755 "$here/boot.sh" "$2/boot"
}

[[ $# -gt 0 && $1 != -* ]] || fail "usage: build-guest.sh FOLDER [SERIES...]"
check_machine
here=$(dirname "$(realpath "$0")")
folder=$(realpath -m "$1")
programs=$folder/cache/programs
shift

for series in "${@:-6.12}"; do
    kernel=$folder/cache/linux-$series
    [[ -d $kernel ]] || fetch_kernel "$kernel" "$series"
    [[ -d $programs ]] || fetch_programs "$programs"
    busybox=$(unpacked busybox)
    build "$kernel" "$folder/$series"
done
