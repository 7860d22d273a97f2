#!/bin/bash
# Usage: lint.sh format | lint.sh check BUILD_DIR JOBS
#
# Formats the code, or runs every static check on it. One that fails does not stop the others.
set -euo pipefail
cd "$(dirname "$0")/.."

folders=(include src bindings tests bench examples scripts .ci)
mapfile -t units < <(find "${folders[@]}" -name '*.c' -o -name '*.cpp' | sort)
mapfile -t headers < <(find "${folders[@]}" -name '*.h' | sort)
mapfile -t python < <(find "${folders[@]}" -name '*.py' | sort)
mapfile -t typed_python < <(printf '%s\n' "${python[@]}" | grep -v '^tests/')
mapfile -t shell < <(find "${folders[@]}" -name '*.sh' -o -path .ci/run | sort)

if [[ $1 == format ]]; then
    exec clang-format -i "${units[@]}" "${headers[@]}"
fi

build=$2
jobs=$3
failed=()

check() {
    echo "lint: $1"
    "${@:2}" || failed+=("$1")
}

# clang-tidy counts aloud the warnings that it hid in system headers.
tidy() {
    printf '%s\0' "${units[@]}" | xargs -0 -n 1 -P "$jobs" clang-tidy --quiet -p "$build" 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}

# Debian's ESLint finds its modules only under Debian's Node.js, unless it is told where they are.
lint_scripts() {
    NODE_PATH=${NODE_PATH:-/usr/share/nodejs} eslint --format unix src/report/page
}

# The test benches use only some bits of what they receive.
lint_rtl() {
    local lint=(verilator --lint-only -Wall --timing --assert -F bindings/systemverilog/flitsim.f)

    "${lint[@]}" --top-module testbench examples/rtl/*.sv &&
        "${lint[@]}" --top-module flitsim_flit_bridge &&
        "${lint[@]}" -Wno-UNUSEDSIGNAL -Wno-BLKSEQ -Wno-MULTITOP tests/rtl/{checks_pkg,*_device}.sv
}

check layers python3 scripts/check_layers.py src
check clang-format clang-format --dry-run --Werror "${units[@]}" "${headers[@]}"
check shellcheck shellcheck "${shell[@]}"
check verilator lint_rtl
check luacheck luacheck --quiet --no-color src
check flake8 flake8 "${python[@]}"
check mypy mypy --strict --no-error-summary --cache-dir "$build/mypy" "${typed_python[@]}"
check eslint lint_scripts
check tsc tsc --project src/report/page
check clang-tidy tidy

if ((${#failed[@]} > 0)); then
    echo "lint failed: ${failed[*]}" >&2
    exit 1
fi
