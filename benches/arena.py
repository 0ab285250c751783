"""The figures of docs/arena.md."""

import random
from statistics import median

from harness import Bench, main, ringwright, row, table

TRIALS = 100


def overhead(bench: Bench) -> None:
    def milliseconds(sandbox: str) -> float:
        plan, agent = bench.fresh() / "plan.toml", 'agents.idle.command = ["true"]'
        plan.write_text(f'task = "fibre"\ntime = 10\ntrials = {TRIALS}\nsandbox = {sandbox}\n{agent}\n[generate]\n')
        return 1000 * ringwright("bench", "run", plan, "--out", bench.fresh()).seconds / TRIALS

    table("A whole trial of a contestant that ends at once", "Unconfined", "Confined")
    runs = [[milliseconds(sandbox) for sandbox in ["false", "true"]] for _ in bench.seeds]
    row(f"Median of {len(runs)} studies", *(f"{median(side):.0f} ms" for side in zip(*runs, strict=True)))


def program(bench: Bench) -> None:
    """The time that a hidden input adds to a study. Its answer is missing, so no checker's time is in it."""

    def seconds(inputs: int) -> float:
        plan = bench.fresh() / "plan.toml"
        agent = 'agents.idle.command = ["cp", "/bin/true", "output/solve"]'
        hidden = f"program = {{ time = 10, generate = {{ count = {inputs}, towers = 3, hubs = 1 }} }}"
        plan.write_text(f'task = "fibre"\ntime = 10\n{agent}\n{hidden}\n')
        return ringwright("bench", "run", plan, "--out", bench.fresh()).seconds

    table("A run of a program that ends at once", "Confined")
    runs = [1000 * (seconds(TRIALS + 1) - seconds(1)) / TRIALS for _ in bench.seeds]
    row(f"Median of {len(runs)} studies", f"{median(runs):.0f} ms")


def report(bench: Bench) -> None:
    table("A report on a table, with its JSON", "Time", "Memory")
    for trials in [500, 50_000]:
        scores, dice = bench.fresh() / "scores.csv", random.Random(1)
        with scores.open("w") as file:
            file.write("agent,condition,trial,score\n")
            for cell in (f"a{agent},c{condition}" for agent in range(4) for condition in range(5)):
                file.writelines(f"{cell},{trial},{dice.randrange(32_000, 40_000)}\n" for trial in range(trials))
        run = ringwright("bench", "report", scores, "--out", bench.fresh())
        row(f"{len(run.result['trials']):,} trials", f"{run.seconds:.2f} s", f"{run.megabytes:.0f} MB")


if __name__ == "__main__":
    main(overhead, program, report)
