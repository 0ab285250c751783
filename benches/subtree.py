"""The baseline for a budget: keep a part of the full design's trench. It is exact, by a knapsack over the tree."""

import math
from collections import Counter, defaultdict
from itertools import pairwise
from typing import Any

Place = tuple[float, float]


def length(a: Place, b: Place) -> float:
    return math.hypot((a[0] - b[0]) * math.cos(math.radians(a[1])), a[1] - b[1])


def combined(left: list[float], right: list[float]) -> list[float]:
    costs = [math.inf] * (len(left) + len(right) - 1)
    for count, cost in enumerate(left):
        for more, added in enumerate(right):
            costs[count + more] = min(costs[count + more], cost + added)
    return costs


def cheapest_subtrees(features: list[dict[str, Any]], full_cost: float) -> list[float]:
    """For each number of towers, the least that a part of the trench costs which joins them to hubs, at one price."""
    neighbours: dict[Place, set[Place]] = defaultdict(set)
    towers: Counter[Place] = Counter()
    hubs: list[Place] = []
    for feature in features:
        points = feature["geometry"]["coordinates"]
        if feature["geometry"]["type"] != "Point":
            for a, b in pairwise(map(tuple, points)):
                neighbours[a].add(b)
                neighbours[b].add(a)
        elif feature["properties"]["type"] == "hub":
            hubs.append(tuple(points))
        else:
            towers[tuple(points)] += 1
    price = full_cost / sum(length(a, b) for a, near in neighbours.items() for b in near if a < b)

    order, parents = list(hubs), dict(zip(hubs, hubs, strict=True))
    for place in order:
        children = sorted(neighbours[place] - parents.keys())
        parents |= dict.fromkeys(children, place)
        order += children
    costs = {place: [0.0] * (towers[place] + 1) for place in order}
    for place in reversed(order[len(hubs) :]):
        edge = price * length(place, parents[place])
        costs[parents[place]] = combined(costs[parents[place]], [0.0] + [cost + edge for cost in costs[place][1:]])
    total = [0.0]
    for hub in hubs:
        total = combined(total, costs[hub])
    assert len(total) == towers.total() + 1, "a tower is not on the trench"
    return total
