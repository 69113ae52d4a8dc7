#!/usr/bin/env bash
# Qt Test exits with 0 after a skip. This runs PROGRAM FUNCTION, and exits with 77 if nothing failed
# but the function, or a row of its data, was skipped.
output=$("$@" 2>&1)
status=$?
printf '%s\n' "$output"
if ((status == 0)) && grep -q '^SKIP   : ' <<<"$output"; then
  exit 77
fi
exit $((status == 0 ? 0 : 1))
