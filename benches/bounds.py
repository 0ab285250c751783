"""The tables of docs/bounds.md."""

from pathlib import Path

from harness import Bench, main, ringwright, row, table


def prove(bench: Bench, name: str, city: Path, seconds: float, *rules: object) -> None:
    out = bench.fresh()
    run = ringwright("prove", city, "--time", seconds, "--threads", 2, "--out", out, *rules)
    check = ringwright("check", city, run.result["design"], "--certificate", run.result["certificate"], *rules)
    cost, bound = run.result["cost"], check.result["lower_bound"]
    gap = "optimal" if check.result["optimal"] else f"{check.result['gap']:.2%}"
    row(
        name,
        f"{cost:,}",
        f"{bound:,}",
        gap,
        f"{run.seconds:.2f} s",
        f"{check.seconds:.2f} s",
        f"{run.megabytes:.0f} MB",
    )


def begin() -> None:
    table("City", "Design", "Bound", "Gap", "Time", "Check", "Memory")


def cities(bench: Bench) -> None:
    begin()
    prove(bench, "Grenoble", bench.data("kiro/grenoble"), 30)
    prove(bench, "Grenoble, 2018 rules", bench.data("kiro/grenoble"), 30, "--rules", 2018)
    prove(bench, "Nice", bench.data("kiro/nice"), 30)
    for towers in [25, 35, 45]:
        ringwright("generate", "--towers", towers, "--hubs", 2, "--seed", towers, "--out", city := bench.fresh())
        prove(bench, f"Generated, {towers} towers", city, 30)
    prove(bench, "Paris", bench.data("kiro/paris"), 40)


def marathon(bench: Bench) -> None:
    begin()
    prove(bench, "Paris", bench.data("kiro/paris"), 600)


if __name__ == "__main__":
    main(cities, marathon)
