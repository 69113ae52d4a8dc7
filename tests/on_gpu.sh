#!/usr/bin/env bash
# Runs every test that needs a GPU: on_gpu.sh [FOLDER]. FOLDER holds the built programs; without it
# they are taken from beside the cagtp on PATH, so they can be copied to a host without the build.
set -uo pipefail
bin=$(realpath "${1:-$(dirname "$(command -v cagtp)")}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

if ! "$bin/cagtp" run round-trip --device cuda:0 --mode queue --repeats 1 >/dev/null; then
  exit 1
fi

passed=0 failed=0 skipped=0
count() { sed -n "s/^\[  $1 *\] \([0-9]*\) test.*/\1/p" "$work/output" | grep . || echo 0; }

# A GoogleTest program counts by its tests, and any other as one.
check() {
  local began=$SECONDS status=0 own
  timeout 600 "$@" >"$work/output" 2>&1 || status=$?
  own=$(count PASSED)
  grep -q '^\[==========\]' "$work/output" || own=$((status == 0))
  ((passed += own, skipped += $(count SKIPPED)))
  if ((status != 0)); then
    ((failed += $(grep -c '^\[  FAILED  \].* ms)$' "$work/output" | sed 's/^0$/1/')))
    tail -n 60 "$work/output"
  fi
  printf '%4d s  %4d passed  %s\n' $((SECONDS - began)) "$own" "${1##*/}"
}

# CI holds the names of the tests that it skips against this pattern.
for program in "$bin"/test_*; do
  [[ $program == */test_ui_* ]] || check "$program" --gtest_brief=1 --gtest_filter='*cuda*:*Gpu*'
done
for program in "$bin"/example_*; do
  check "$program"
done
for program in "$bin"/test_ui_{faults,live}; do
  [[ ! -x $program ]] || QT_QPA_PLATFORM=offscreen check "$program"
done

printf '\n%d passed, %d failed, %d skipped\n' "$passed" "$failed" "$skipped"
((failed == 0))
