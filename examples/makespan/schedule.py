"""Answers each line of jobs with the time at which the last of three machines ends."""

import json
import sys


def longest_first(jobs: list[int]) -> int:
    loads = [0, 0, 0]
    for job in sorted(jobs, reverse=True):
        loads[loads.index(min(loads))] += job
    return max(loads)


def best(jobs: list[int]) -> int:
    reached = {(0, 0)}
    for job in jobs:
        reached |= {(a + job, b) for a, b in reached} | {(a, b + job) for a, b in reached}
    total = sum(jobs)
    return min(max(a, b, total - a - b) for a, b in reached)


schedule = best if sys.argv[1] == "best" else longest_first
for line in sys.stdin:
    print(schedule(json.loads(line)["jobs"]), flush=True)
