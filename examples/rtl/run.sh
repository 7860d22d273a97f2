#!/bin/bash
# Usage: run.sh [PLUSARG...]
#
# Builds the SystemVerilog files of this folder with Verilator, in ./build-rtl, and runs them on
# scenario.yaml. The manual's rtl.md lists the plusargs. VERILATOR_FLAGS adds to Verilator's own.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd -P)
objects=$PWD/build-rtl

fail() {
    echo "run.sh: error: $1" >&2
    exit 3
}

command -v verilator >/dev/null || fail "it needs Verilator 5: apt-get install verilator g++ make"

if [[ -f $here/../../bindings/systemverilog/flitsim.f ]]; then
    root=$(cd "$here/../.." && pwd)
    svdir=$root/bindings/systemverilog
    includedir=$root/include
    libdir=$(realpath -m "${FLITSIM_BUILD:-$root/build}")
    [[ -v FLITSIM_BUILD || -f $libdir/libflitsim.so ]] || make -C "$root" >&2
else
    # An installed copy lies in PREFIX/share/flitsim/examples/rtl, and prefers that PREFIX.
    for folder in "$here"/../../../../{lib*,lib/*}/pkgconfig; do
        [[ ! -f $folder/flitsim.pc ]] || export PKG_CONFIG_PATH=$folder:${PKG_CONFIG_PATH:-}
    done
    pkg-config --exists flitsim || fail "pkg-config does not find flitsim; set PKG_CONFIG_PATH"
    svdir=$(pkg-config --variable=svdir flitsim)
    includedir=$(pkg-config --variable=includedir flitsim)
    libdir=$(pkg-config --variable=libdir flitsim)
fi

read -ra flags <<<"${VERILATOR_FLAGS:-}"
mkdir -p "$objects"
verilator --binary --assert -j 0 --Mdir "$objects" --top-module testbench "${flags[@]}" \
    -F "$svdir/flitsim.f" "$svdir/flitsim_dpi.c" "$here"/*.sv \
    -CFLAGS "-I$includedir" -LDFLAGS "-L$libdir -Wl,-rpath,$libdir -lflitsim" \
    >"$objects/build.log" || fail "the build failed; see above, and $objects/build.log"

# Of two plusargs with one name, the first counts.
exec "$objects/Vtestbench" "$@" "+flitsim_scenario=$here/scenario.yaml"
