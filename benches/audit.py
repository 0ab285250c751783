"""The table on audits in docs/performance.md."""

from harness import Bench, main, measure, ringwright, row, table


def audits(bench: Bench) -> None:
    table("Cables", "Fixes", "Worst dig", "With the fixes", "Mean minutes", "With the fixes", "Wall time", "Memory")
    for sites, streets, limit in [
        ("buildings.csv", "streets.geojson", 5),
        ("buildings.csv", "streets.geojson", "none"),
        ("helsinki.csv", "helsinki-streets.geojson", "none"),
    ]:
        inputs, built = [bench.data(f"geo/{sites}"), "--streets", bench.data(f"geo/{streets}")], bench.fresh()
        # A design that misses its limit is still a network to judge.
        measure("design", *inputs, "--max-outage", limit, "--time", 20, "--threads", 2, "--out", built, is_kept=False)
        for fixes in (0, 10):
            cables = next(built.glob("*.geojson"))
            run = ringwright("audit", *inputs, "--cables", cables, "--fixes", fixes, "--out", bench.fresh())
            now = {"worst_dig": run.result["worst_dig"], "mean_minutes": run.result["downtime"]["mean_minutes"]}
            fixed = run.result["fixes"][-1] if run.result["fixes"] else dict.fromkeys(now, "")
            figures = [own[key] for key in now for own in (now, fixed)]
            row(f"{sites}, limit {limit}", fixes, *figures, f"{run.seconds:.2f} s", f"{run.megabytes:.0f} MB")


if __name__ == "__main__":
    main(audits)
