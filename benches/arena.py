"""The figures of docs/arena.md."""

import random

from harness import Bench, main, ringwright

TRIALS = 200


def overhead(bench: Bench) -> None:
    plan = bench.fresh() / "plan.toml"
    plan.write_text(f'task = "fibre"\ntime = 10\ntrials = {TRIALS}\n[generate]\n[agents.idle]\ncommand = ["true"]\n')
    run = ringwright("bench", "run", plan, "--out", bench.fresh())
    print(f"A trial of a contestant that ends at once: {1000 * run.seconds / TRIALS:.0f} ms")


def report(bench: Bench) -> None:
    scores, dice = bench.fresh() / "scores.csv", random.Random(1)
    cells = [(agent, condition) for agent in range(4) for condition in range(5)]
    rows = [f"a{a},c{c},{trial},{dice.randrange(32_000, 40_000)}\n" for a, c in cells for trial in range(1, 501)]
    scores.write_text("agent,condition,trial,score\n" + "".join(rows))
    print(
        f"A report on {len(rows):,} trials: {ringwright('bench', 'report', scores, '--out', bench.fresh()).seconds:.2f} s"
    )


if __name__ == "__main__":
    main(overhead, report)
