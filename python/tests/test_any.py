"""Attacks on any heuristic, and one traffic heuristic against another."""

from typing import Any

import pytest

import ringwright

JOBS = {"better": "lower", "lists": {"jobs": {"length": [1, 6], "whole": [1, 3]}}}


def in_order(jobs: list[int]) -> float:
    loads = [0, 0]
    for job in jobs:
        loads[loads.index(min(loads))] += job
    return max(loads)


def best_split(jobs: list[int]) -> float:
    sums = {0}
    for job in jobs:
        sums |= {known + job for known in sums}
    return min(max(part, sum(jobs) - part) for part in sums)


def test_two_functions_meet_grahams_bound_on_the_smallest_input() -> None:
    worst = ringwright.attack_space({**JOBS, "gap": "ratio"}, in_order, best_split, iterations=3000, threads=1)
    assert (worst.gap, worst.heuristic, worst.reference, worst.input) == (1.5, 3, 2, {"jobs": [1, 1, 2]})
    assert "in_order" in worst.to_html()


def test_a_wrong_answer_comes_with_its_input() -> None:
    def wrong(jobs: list[int]) -> Any:
        return "soon"

    with pytest.raises(ringwright.HeuristicError, match=r"wrong must return a finite number(.|\n)*jobs"):
        ringwright.attack_space(JOBS, wrong, best_split, iterations=10)
    with pytest.raises(ringwright.InputError, match="list jobs: it needs a length"):
        ringwright.attack_space({"better": "lower", "lists": {"jobs": {"whole": [1, 3]}}}, in_order, best_split)


def test_functions_take_the_place_of_the_built_in_heuristics() -> None:
    alone = ringwright.attack_packing(
        dimensions=1, bins=2, balls=5, heuristic=lambda balls: range(len(balls)), iterations=500
    )
    assert (alone.heuristic, alone.reference, alone.proven) == (5, 2, True)
    fifo = ringwright.attack_scheduling(
        packets=2, max_rank=3, queues=1, heuristic=lambda ranks, **_: range(len(ranks)), iterations=300
    )
    assert (fifo.gap, fifo.input) == (3, [3, 0])


def test_one_routing_function_against_another() -> None:
    def idle(network: Any, demands: Any) -> Any:
        return []

    def half(network: Any, demands: Any) -> Any:
        return [(pair, 0, min(amount, 5)) for pair, amount in demands]

    line = {"directed": False, "nodes": [{"id": 0}, {"id": 1}], "links": [{"source": 0, "target": 1, "capacity": 10}]}
    assert ringwright.attack(line, heuristic=idle, against=half, iterations=3000).gap == 10
    assert ringwright.attack(line, heuristic=idle, against="pinning", iterations=3000).gap == 20
