import json
import runpy
import threading
from pathlib import Path

import networkx
import pytest

import ringwright

pytestmark = pytest.mark.filterwarnings("ignore:7 pairs have no path")

SHORT = {"iterations": 3000, "seed": 2, "threads": 2}


def first_path_only(network, demands):
    room = [link["capacity"] for link in network["links"]]
    for pair, amount in demands:
        path = network["pairs"][pair]["paths"][0]
        sent = min(amount, *(room[link] for link in path))
        for link in path:
            room[link] -= sent
        yield pair, 0, sent


def test_plain_demands_are_replayed_as_by_hand(diamond):
    # The pinned 5 take as much from each of two full links, and the optimum sends them the other way.
    verdict = ringwright.replay(diamond, {("a", "d"): 5, ("a", "b"): 10, ("b", "d"): 10}, threshold=5)
    assert (verdict.valid, verdict.optimal_flow, verdict.heuristic_flow, verdict.gap) == (True, 25, 15, 10)
    verdict = ringwright.replay(diamond, {("a", "d"): 50}, max_demand=20)
    assert not verdict and verdict.violations and verdict.gap is None


def test_a_challenge_is_proven(command):
    command("traffic generate --example --pairs 8 --out challenge.json")
    with pytest.warns(ringwright.RingwrightWarning, match="those arguments are ignored"):
        worst = ringwright.attack("challenge.json", prove=True, time="1h", paths=1)
    assert worst.proven and worst.upper_bound == worst.gap == command("traffic attack challenge.json --prove")["gap"]


def test_an_attack_replays_and_a_wrong_claim_does_not(diamond):
    worst = ringwright.attack(diamond, heuristic="pinning", threshold=5, paths=2, **SHORT)
    assert (worst.gap, worst.demands["a", "d"]) == (10, 5)
    for traffic in [worst, worst.save("worst.json")[0]]:
        assert ringwright.replay(diamond, traffic).gap == 10
    Path("wrong.json").write_text(json.dumps({**worst.to_dict(), "gap": 11}))
    assert "the claimed gap is 11" in ringwright.replay(diamond, "wrong.json").violations[0]


def test_the_files_are_the_commands(command):
    graph = networkx.petersen_graph()
    networkx.set_edge_attributes(graph, 100, "capacity")
    Path("network.json").write_text(json.dumps(networkx.node_link_data(graph, edges="links")))
    flags = "--heuristic pop --failures 1 --max-demand 50% --iterations 3000 --seed 2 --threads 2"
    theirs = command(f"traffic attack network.json {flags} --out theirs.json")
    for network in [graph, "network.json"]:
        worst = ringwright.attack(network, heuristic="pop", failures=1, max_demand="50%", **SHORT)
        assert worst.to_dict() == theirs and worst.gap == theirs["gap"] > 0
        assert worst.to_html() == Path("theirs.html").read_text()


def test_a_graph_keeps_its_own_nodes_and_attributes():
    graph = networkx.grid_2d_graph(2, 3)
    networkx.set_edge_attributes(graph, 10, "Mbps")
    for row, column in graph:
        graph.nodes[row, column].update(lon=column, lat=row, id="not this", shape=object())
    worst = ringwright.attack(graph, capacity="Mbps", threshold=2, **SHORT)
    assert worst.gap > 0 and all(source in graph and target in graph for source, target in worst.demands)
    assert ringwright.replay(graph, worst.demands, capacity="Mbps", threshold=2).gap == pytest.approx(worst.gap)
    links = worst.__geo_interface__["features"]
    assert len(links) == 14 and links[0]["geometry"]["coordinates"][0] == list(links[0]["properties"]["source"][::-1])
    assert max(link["properties"]["optimal_load"] for link in links) == pytest.approx(10)


def test_parallel_links_add_up_and_undirected_ones_run_both_ways():
    graph = networkx.MultiGraph([(0, 1, {"capacity": 3}), (1, 0, {"capacity": 4})])
    assert ringwright.replay(graph, {(0, 1): 100, (1, 0): 100}).optimal_flow == 14


def test_traffic_stays_near_what_was_measured(diamond):
    measured = {("a", "d"): 5.5, ("a", "b"): 10, ("b", "d"): 10}
    worst = ringwright.attack(diamond, threshold=5, measured=measured, within="10%", **SHORT)
    assert worst.gap == pytest.approx(10) and worst.demands == pytest.approx(measured, rel=0.1001)


def test_a_function_is_attacked_on_the_calling_thread(diamond):
    threads = set()

    def heuristic(network, demands):
        threads.add(threading.current_thread())
        assert {link["source"] for link in network["links"]} == set("abc")
        return first_path_only(network, demands)

    worst = ringwright.attack(diamond, heuristic=heuristic, **SHORT)
    assert worst.gap >= 10 and threads == {threading.current_thread()}
    for _ in range(2):
        worst.save("worst.json")
    verdict = ringwright.replay(diamond, "worst.json", heuristic=heuristic)
    assert (verdict.gap, verdict.unchecked) == (worst.gap, [])
    assert "`heuristic=...`" in ringwright.replay(diamond, "worst.json").unchecked[0]


def test_a_programs_function_finds_what_the_program_does(command, diamond):
    Path("network.json").write_text(json.dumps(networkx.node_link_data(diamond, edges="links")))
    Path("program").write_text("#!/bin/sh\nexec python3 examples/shortest_first.py\n")
    Path("program").chmod(0o755)
    theirs = command("traffic attack network.json --heuristic-command ./program --iterations 3000 --seed 2 --threads 2")
    route = runpy.run_path("examples/shortest_first.py")["route"]
    assert ringwright.attack(diamond, heuristic=route, **SHORT).to_dict()["demands"] == theirs["demands"]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda demands: [(pair, 0, 2 * amount) for pair, amount in demands], "infeasible routing"),
        (lambda demands: [(99, 0, 1)], "the pairs are 0 to 4"),
        (lambda demands: [(0, 0, float("nan"))], "must return a list of"),
        (lambda demands: 7, "must return a list of"),
        (lambda demands: {"flows": []}, "must return a list of"),
    ],
)
def test_a_wrong_answer_is_an_error(diamond, answer, message):
    with pytest.raises(ringwright.HeuristicError, match=message):
        ringwright.attack(diamond, heuristic=lambda network, demands: answer(demands), time=30)


def test_a_functions_own_exception_passes_through(diamond):
    with pytest.raises(ZeroDivisionError):
        ringwright.attack(diamond, heuristic=lambda network, demands: 1 / 0 if demands else [], time=30)
