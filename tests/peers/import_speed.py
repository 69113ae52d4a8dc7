"""Times the import of Chrome JSON against Perfetto's trace processor, less each one's start-up.

python3 import_speed.py CAGTP PROCESSOR TRACE...

PROCESSOR is called as `PROCESSOR TRACE SQL`. Times are medians of CPU time, in seconds.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile

REPEATS = 3


def cpu_seconds(command):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    times = []
    for _ in range(REPEATS):
        before = used()
        subprocess.run(command, check=True, capture_output=True)
        times.append(used() - before)
    return statistics.median(times)


def main(cagtp, processor, *traces):
    def both(trace):
        return (
            cpu_seconds([cagtp, "stats", trace, "--json"]),
            cpu_seconds([processor, trace, "select cast(count(*) as text) from slice"]),
        )

    with tempfile.NamedTemporaryFile("w", suffix=".json") as tiny:
        json.dump({"traceEvents": [{"ph": "X", "name": "a", "ts": 1, "dur": 1}]}, tiny)
        tiny.flush()
        our_start, their_start = both(tiny.name)
    for trace in traces:
        ours, theirs = both(trace)
        ours, theirs = ours - our_start, theirs - their_start
        figures = {"trace": trace, "cagtp": ours, "perfetto": theirs, "ratio": theirs / ours}
        print(json.dumps(figures))


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
