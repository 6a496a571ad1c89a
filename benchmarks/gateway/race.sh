#!/bin/sh
# Races the tool against uniq on 450,000 traces (850 MB, in TMPDIR), then pipes ten times as many through it.
# usage: race.sh [BUILD_FOLDER]     Needs hyperfine and GNU time.
set -eu

build=${1:-build/release}
tool=$build/examples/cli/stormfold
generate=$build/benchmarks/gateway/bench-gateway
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Folds standard input, prints the peak memory, and fails unless the output accounts for $1 records.
fold_and_count() {
    env time -f "$1 records: peak resident %M KiB" "$tool" >"$scratch/folded.log"
    awk -v offered="$1" '
        /\[DUPLICATE_SUPPRESSED\]/ { sub(/.*\[DUPLICATE_SUPPRESSED\] [^ ]* count=/, ""); counted += $1; next }
        /^\[?20/ { shown++ }
        END { printf "%d shown + %d counted\n", shown, counted; exit shown + counted != offered }' "$scratch/folded.log"
}

"$generate" --write 450000 >"$scratch/storm.log"
LC_ALL=C hyperfine --shell=none --warmup 1 --runs 3 "'$tool' '$scratch/storm.log'" "uniq '$scratch/storm.log'"
fold_and_count 450000 <"$scratch/storm.log"
"$generate" --write 4500000 | fold_and_count 4500000
