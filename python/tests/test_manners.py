"""Threads, signals, callbacks and errors."""

import json
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
import warnings
from pathlib import Path

import networkx
import numpy as np
import pytest

import ringwright
from ringwright import Instance, UsageError, _native
from ringwright._options import Searching, Settings

# `.ci/run` gives the whole suite a time limit, which a search that is not stopped runs into.
ENDLESS = "1h"


def large():
    return Instance.from_points(np.random.default_rng(0).integers(0, 10**5, (600, 2)), [0, 1])


def ring():
    graph = networkx.circulant_graph(12, [1, 3])
    networkx.set_edge_attributes(graph, 100, "capacity")
    return graph


def interrupt(*_):
    os.kill(os.getpid(), signal.SIGINT)


def test_other_threads_run_during_a_search_and_can_stop_it():
    reports, results = [], []
    search = threading.Thread(
        target=lambda: results.append(ringwright.design(large(), time=ENDLESS, progress=reports.append))
    )
    search.start()
    while len(reports) < 5:
        time.sleep(0.01)
    reports[-1].stop()
    search.join()
    costs = [report.cost for report in reports]
    assert costs == sorted(costs, reverse=True) and results[0].cost <= costs[-1] and 0 < reports[-1].done < 1


@pytest.mark.parametrize("search", [ringwright.design, ringwright.prove])
def test_ctrl_c_leaves_the_best_design(search):
    city, costs = large(), []

    def watch(now):
        costs.append(now.cost)
        if len(costs) == 1:
            threading.Timer(0.12, interrupt).start()

    with pytest.raises(KeyboardInterrupt) as caught:
        search(city, time=ENDLESS, out="out", progress=watch)
    best = caught.value.result
    assert best.cost <= costs[-1] and ringwright.check(city, "out/points.txt").cost == best.cost


def test_ctrl_c_leaves_the_worst_traffic():
    with pytest.raises(ringwright.Interrupted) as caught:
        ringwright.attack(ring(), time=ENDLESS, progress=lambda now: now.gap > 0 and interrupt())
    assert ringwright.replay(ring(), caught.value.result).gap == caught.value.result.gap > 0


def test_ctrl_c_reaches_a_heuristic_that_hangs():
    gaps = [0]

    def carry_nothing(network, demands):
        if gaps[-1] > 0:
            threading.Timer(0.05, interrupt).start()
            time.sleep(3600)
        return []

    with pytest.raises(ringwright.Interrupted) as caught:
        ringwright.attack(ring(), heuristic=carry_nothing, time=ENDLESS, progress=lambda now: gaps.append(now.gap))
    assert caught.value.result.gap >= gaps[-1] > 0


def test_an_exception_in_a_callback_ends_the_search():
    with pytest.raises(ZeroDivisionError):
        ringwright.design(large(), time=ENDLESS, progress=lambda now: 1 / 0)


def test_the_interpreter_can_exit_during_a_search():
    script = """if True:
        import threading, ringwright
        going = threading.Event()
        search = lambda: ringwright.prove(ringwright.Instance.example(), time="1h", progress=lambda now: going.set())
        threading.Thread(target=search, daemon=True).start()
        going.wait()"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_command_saves_on_ctrl_c_and_runs_itself_in_the_arena(command):
    command("generate --towers 600 --out city")
    words = [sys.executable, "-m", "ringwright", "design", "city", "--time", ENDLESS, "--json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stderr.readline().startswith(b"best ")
        process.send_signal(signal.SIGINT)
        total = json.loads(process.communicate()[0])["total"]
    assert process.returncode == 0 and command("check city ringwright-out/city.txt")["cost"] == total
    agent = '["{ringwright}", "design", "input/city", "--out", "output", "--iterations", "10"]'
    Path("plan.toml").write_text(
        f'task = "fibre"\ninputs = ["city"]\ntime = "1m"\ntrials = 1\nagents.us.command = {agent}'
    )
    assert command("bench run plan.toml --out study")["cells"][0]["invalid"] == 0
    assert "cargo install" in command("bench export plan.toml", status=2)["error"]


PAIR = [[0, 1], [1, 0]]
POINT = {"type": "Point", "coordinates": [0, 0]}


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: ringwright.design("absent.csv"), FileNotFoundError, "cannot read absent.csv"),
        (lambda: ringwright.design(7), TypeError, "must be a path"),
        (lambda: ringwright.design(PAIR), UsageError, "`hubs` must be given"),
        (lambda: ringwright.design(PAIR, hubs=[2]), UsageError, r"`hubs` must be .* below 2, not \[2\]"),
        (lambda: ringwright.design(PAIR, hubs=[True, False]), UsageError, "`hubs` must be a list of site numbers"),
        (lambda: ringwright.design(ring()), TypeError, "give it as `streets`"),
        (lambda: ringwright.design([POINT], streets=ring()), ringwright.InputError, "nodes with x and y"),
        (lambda: ringwright.design(PAIR, hubs=[0], time=-1), UsageError, "`time` cannot be -1"),
        (lambda: ringwright.design(PAIR, hubs=[0], time=1, iterations=1), UsageError, "not both"),
        (
            lambda: ringwright.design(PAIR, hubs=[0], threads=0),
            UsageError,
            "`threads` cannot be 0: write a whole number from 1",
        ),
        (lambda: ringwright.design(PAIR, hubs=[0], gap=1), UsageError, "`gap` cannot be 1: write a percentage"),
        (
            lambda: ringwright.design(PAIR, hubs=[0], max_loop="x"),
            UsageError,
            "`max_loop` cannot be 'x': write a whole",
        ),
        (lambda: ringwright.design(PAIR, hubs=[0], max_loop=[3]), TypeError, "`max_loop` cannot be"),
        (lambda: ringwright.design(PAIR, hubs=[0], max_lop=3), TypeError, "did you mean 'max_loop'"),
        (lambda: ringwright.design(PAIR, hubs=[0], max_loop=0), ringwright.NoDesignError, "`max_loop`"),
        (lambda: ringwright.design(PAIR, hubs=[0], on_loop=[0]), UsageError, "`on_loop` names '0'"),
        (lambda: ringwright.design(PAIR, hubs=[0], start="b 0\n"), ringwright.InvalidStartError, "from `start`"),
        (lambda: ringwright.design(Instance.example(), streets="x"), UsageError, "`streets` needs a sites file"),
        (lambda: ringwright.design(Instance.example(), max_outage=1), UsageError, "needs streets"),
        (lambda: ringwright.design([POINT]), ringwright.InputError, "^`sites`: .*`hubs"),
        (lambda: ringwright.design([POINT], hubs=0, max_outage=1), UsageError, "add `streets=...`"),
        (lambda: ringwright.design({**POINT, "coordinates": [np.nan, 0]}), ringwright.InputError, "not finite"),
        (lambda: Instance.from_matrix([[0, 1]], [0]), UsageError, r"shape \(n, n\)"),
        (lambda: Instance.from_matrix([[0, 1], [1]], [0]), UsageError, "differ in length"),
        (lambda: Instance.from_matrix([[0, np.nan], [1, 0]], [0]), UsageError, "from 0 to 1 is NaN"),
        (lambda: Instance.from_matrix([[0, 1], [-1, 0]], [0]), UsageError, "from 1 to 0 is -1"),
        (lambda: Instance.from_matrix([[0, 2**31], [1, 0]], [0]), UsageError, "smaller `scale`"),
        (lambda: Instance.from_matrix(np.ma.masked_equal(PAIR, 1), [0]), UsageError, "is NaN"),
        (lambda: Instance.from_matrix(np.broadcast_to(1, (10**5, 10**5)), [0]), UsageError, "limit of 10000"),
        (lambda: ringwright.attack(networkx.path_graph(3)), ringwright.InputError, "^`network`.*`capacity=...`"),
        (lambda: ringwright.attack(networkx.Graph([(1, "1")])), ringwright.InputError, "spelt alike"),
        (lambda: ringwright.attack(ring(), heuristic="best"), UsageError, "one of 'pinning'"),
        (lambda: ringwright.attack(ring(), paths=0), UsageError, "`paths` must be from 1 to 64"),
        (lambda: ringwright.replay(ring(), {(0, 99): 1}), UsageError, "'99', which is no node"),
    ],
)
def test_an_error_is_typed_and_names_the_argument(call, kind, message):
    with pytest.raises(kind, match=message) as caught:
        call()
    assert not re.search(r"--\w|\w::\w|/tmp", str(caught.value))
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_fault_in_a_file_has_its_path_and_line():
    Path("sites.csv").write_text("id,type,lon,lat\na,hub,0,0\nb,tower,x,0\n")
    with pytest.raises(ringwright.InputError) as caught:
        ringwright.design("sites.csv")
    assert (caught.value.path, caught.value.line) == (Path("sites.csv"), 3)


def test_the_types_declare_every_key_of_a_scenario():
    assert Searching.__annotations__.keys() - {"demands"} == set(_native.argument_names())


ODD = [0, 1, -1, 2**63, 2**64 - 1, 10**30, 1e308, 1e-320, np.nan, np.inf, True, "", "\0", "\ud800", b"x", [], [[]], {}]


def test_no_value_of_any_argument_is_more_than_an_error(town):
    """Each argument that the types declare is also one that the library takes."""
    fibre = [*Searching.__annotations__.keys() - {"time", "iterations", "threads", "out"}, "progress"]
    traffic = [*Settings.__annotations__, "heuristic", "seed", "target", "sweep", "vary", "prove"]
    calls = [(ringwright.design, PAIR, name, {"hubs": [0]}) for name in ("demands", "scale", "hubs", "ports")]
    calls += [(ringwright.design, town, name, {"streets": "streets.geojson", "max_outage": 5}) for name in fibre]
    calls += [(ringwright.attack, networkx.cycle_graph(4), name, {"capacity": 10}) for name in traffic]
    for search, source, name, others in calls:
        for value in ODD:
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore", ringwright.RingwrightWarning)
                    search(source, iterations=1, threads=1, **{**others, name: value})
            except (ringwright.Error, TypeError) as error:
                assert not isinstance(error, ringwright.InternalError), (name, value)
                assert "unexpected keyword" not in str(error) or (source, name) == (town, "demands")
