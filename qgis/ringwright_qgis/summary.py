"""The command's JSON in a few lines. The page has the rest."""

from __future__ import annotations

from typing import Any


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _exposure(figures: dict[str, Any]) -> str:
    towers = counted(figures["worst_dig"], "tower")
    return f"The worst dig disconnects {towers}, and the worst loss of a hub {figures['worst_hub_loss']}."


def _bound(design: dict[str, Any]) -> str:
    if design.get("value_bound") is not None:
        return f"No design within the budget serves a value above {design['value_bound']:,.15g}."
    counting = ", with the value that it leaves out" if design.get("cost_with_value_lost") is not None else ""
    return f"No design can cost less than {design['lower_bound']:,}{counting}."


def of_design(design: dict[str, Any]) -> list[str]:
    """For a design that was made or checked."""
    if design.get("cost") is None:
        return []
    figures = design.get("quantities") or {}
    cables = f"{counted(design['loops'], 'loop')} and {counted(design['chains'], 'chain')}"
    if "build_cost" in figures:
        money = f"{design['cost']:,} {figures['currency']}".rstrip()
        examples = " at example prices" if figures["example_prices"] else ""
        lines = [f"{cables} cost {money}{examples}.", _exposure(figures)]
    else:
        lines = [f"{cables} cost {design['cost']:,}. This is the least cable, with no protection; that needs streets."]
    if "revision" in design:
        revision = design["revision"]
        lines.append(f"The revision changes {', '.join(revision['loops_changed']) or 'nothing'}.")
        lists = {"dropped": "Dropped", "added": "Added", "moved": "Moved to another loop"}
        lines += [f"{label}: {', '.join(revision[key])}" for key, label in lists.items() if revision[key]]
    if design.get("unserved"):
        lines.append(f"Unserved: {', '.join(design['unserved'])}")
    if design.get("hubs_opened"):
        lines.append(f"New hubs: {', '.join(design['hubs_opened'])}")
    if design.get("gap") is not None:
        lines.append(_bound(design))
    return lines


def of_audit(audit: dict[str, Any]) -> list[str]:
    downtime = audit["downtime"]
    examples = ", by example rates" if downtime["is_example"] else ""
    lines = [
        f"The lines serve {audit['towers_served']} of {counted(audit['towers'], 'tower')}.",
        _exposure(audit),
        f"Downtime is {downtime['mean_minutes']} minutes a year on average{examples}.",
    ]
    for fix in audit["fixes"]:
        stretch = f"{fix['metres']:,.0f} m for {fix['cost']:,.0f} {audit['currency']}".rstrip()
        lines.append(f"Fix {fix['rank']}: {stretch} save {fix['minutes_saved']:,.1f} minutes a year.")
    return lines


def left_out_of_audit(audit: dict[str, Any]) -> list[str]:
    lines = []
    if audit["unreached_sites"]:
        ids = ", ".join(site["id"] for site in audit["unreached_sites"])
        lines.append(f"Left out of the figures, since no line joins them to a hub: {ids}")
    if audit["unjoined_lines"]:
        lines.append(f"No way leads to a hub from {counted(len(audit['unjoined_lines']), 'line')}; see the page.")
    return lines


def of_comparison(comparison: dict[str, Any]) -> list[str]:
    lines = []
    if comparison["difference"].get("cost") is not None:
        costs = [comparison[side]["cost"] for side in ("a", "b", "difference")]
        lines.append("A costs {:,.0f} and B {:,.0f}: {:+,.0f}.".format(*costs))
    for change in comparison["changes"]:
        lines.append(change["what"] + (f": {change['cost']:+,.0f}" if change["cost"] else ""))
    return [*lines, *comparison["notes"]]
