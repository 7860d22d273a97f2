#!/bin/bash
# Records hash-join.lackey.xz again: every fetch, load and store of hash_join.c, from its first
# instruction to its last. The addresses depend on the compiler and the C library.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
sh "$here/../../scripts/packages.sh" build record

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Static, and with no environment, so that the trace shows the program and not the loader.
cc -O2 -static -o hash_join "$here/hash_join.c"
env -i "$(command -v valgrind)" --tool=lackey --trace-mem=yes --log-file=log ./hash_join

# Valgrind's own lines hold process ids.
grep -v '^==' log | xz --lzma2=preset=9e,dict=8MiB,pb=0 >trace.xz
mv trace.xz "$here/hash-join.lackey.xz"
