"""`python -m benchmarks.corners [group] ...`, with `--list` for the groups.

Each job is timed once, in CPU seconds less those of compiling, after one call on the small input.
Each group has a process of its own. Commands run in it, so their times leave out the start-up.
``equisel reproduce`` takes no input, and is left out.
"""

import sys

from benchmarks.corners import exchange, large, listed, populations
from benchmarks.corners.timing import columns_of
from benchmarks.harness import alone, print_table

_PARTS = listed, large, populations, exchange
GROUPS = {group.__name__: (group, *rest) for part in _PARTS for group, rest in part.GROUPS.items()}


def main(names: list[str]) -> None:
    if not set(names) <= set(GROUPS):
        print_table(["group", "jobs"], [[name, title] for name, (_, title, _) in GROUPS.items()])
        return
    for name in names or GROUPS:
        group, title, sizes = GROUPS[name]
        columns, peak = alone(columns_of, group, sizes)
        print(f"{title}, in CPU seconds. Peak memory: {peak:.1f} GB\n")
        labels = ("small", "large", "ten times large")
        header = [f"{label}: {size:,}" for label, size in zip(labels, sizes, strict=True)]
        rows = [[job, *(column.get(job, "") for column in columns)] for job in columns[0]]
        print_table(["job", *header], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
