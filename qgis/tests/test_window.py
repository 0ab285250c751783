"""What happens in QGIS's window: results are loaded, a cancel keeps the best design, and the toolbar revises."""

import gc
from pathlib import Path

import pytest
from driving import (
    Log,
    algorithm,
    blocks,
    command,
    design,
    dug,
    new_context,
    rows,
    run,
    scenario_of,
    scratch,
    share_dug,
    sites,
    streets,
    table,
    wait_for,
)
from qgis.core import QgsApplication, QgsPointXY, QgsProcessingAlgRunnerTask
from qgis.gui import QgsMapCanvas, QgsMapMouseEvent, QgsMessageBar
from qgis.PyQt.QtCore import QEvent, QEventLoop, QPoint, Qt
from qgis.PyQt.QtWidgets import QAction, QInputDialog, QMainWindow

from ringwright_qgis import results, toolbar
from ringwright_qgis.algorithms import parameters


class Window(QMainWindow):
    """As much of QGIS's interface as the toolbar uses."""

    def __init__(self):
        super().__init__()
        self.canvas, self.bar, self.active = QgsMapCanvas(self), QgsMessageBar(self), None

    def mapCanvas(self):
        return self.canvas

    def messageBar(self):
        return self.bar

    def mainWindow(self):
        return self

    def pluginMenu(self):
        return self.menuBar()

    def activeLayer(self):
        return self.active

    def setActiveLayer(self, layer):
        self.active = layer

    def actionPan(self):
        return QAction(self)

    def said(self):
        return " ".join(item.text() for item in self.bar.items())

    def choose(self, label):
        """Clicks an entry of the menu, and waits for any revision."""
        next(action for action in self.toolbar.menu.actions() if action.text() == label).trigger()
        self.wait()

    def wait(self):
        while self.toolbar.is_revising:
            QgsApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


@pytest.fixture
def window(plugin, monkeypatch):
    # The toolbar has no field for the time.
    monkeypatch.setattr(parameters, "SECONDS", 0.5)
    window = Window()
    window.toolbar = toolbar.Toolbar(window)
    plugin.provider.saved.connect(window.toolbar.show_result)
    yield window
    plugin.provider.saved.disconnect()
    window.toolbar.remove()
    # Widgets must not be collected later, by some task's thread.
    window.toolbar = None
    del window
    gc.collect()


def shown(project):
    """The layers of the one result that is switched on."""
    (group,) = (group for group in results.groups(project) if group.isVisible())
    return {node.layer().customProperty(results.TABLE): node.layer() for node in group.findLayers()}


def file_of(layer):
    return Path(layer.source().partition("|")[0])


def test_a_design_is_loaded_as_a_styled_group_and_a_second_run_replaces_it(window, project, tmp_path):
    design(tmp_path / "plan")
    made = design(tmp_path / "plan")
    assert [group.name() for group in results.groups(project)] == ["town (plan)"]
    layers = shown(project)
    assert [name for name in layers if name != "crossings"] == ["digs", "sites", "cables", "ducts"]
    assert all(layer.renderer().type() != "singleSymbol" for layer in layers.values())
    assert layers["sites"].featureCount() == 153
    assert (layers["cables"].name(), layers["cables"].labelsEnabled()) == ("cables (plan)", True)
    assert f"{made.COST:,} USD" in window.said()
    design(tmp_path / "unseen", LOAD=False)
    assert len(results.groups(project)) == 1


def test_a_design_over_the_limit_is_loaded_and_marked(window, project, tmp_path):
    """One street between two hubs protects a tower only if its loop may end at the other."""
    places = [("Point (3 47)", "A", "hub"), ("Point (3.01 47)", "T", ""), ("Point (3.02 47)", "B", "hub")]
    made = design(
        tmp_path / "plan",
        SITES=scratch("Point?crs=EPSG:4326&field=id:string&field=type:string", places, "valley"),
        STREETS=scratch("LineString?crs=EPSG:4326", [("LineString (3 47, 3.01 47, 3.02 47)",)]),
        MAX_OUTAGE="0",
        SAME_HUB=True,
    )
    assert not made.VALID
    assert "the outage limit is 0" in made.log.errors[0]
    assert [group.name() for group in results.groups(project)] == ["valley (plan), NOT VALID"]


def test_an_audit_is_loaded_with_styles(window, project, first, tmp_path):
    found = run("audit", SITES=sites(), CABLES=table(first, "cables"), FIXES=0, OUTPUT=str(tmp_path))
    drawn = {}
    for name, layer in shown(project).items():
        rules = layer.renderer().rootRule().children()
        drawn[name] = [feature for rule in rules for feature in layer.getFeatures(rule.filterExpression())]
    assert len(drawn["cables"]) == shown(project)["cables"].featureCount()
    assert len(drawn["sites"]) == 153
    assert {dig["towers_cut"] for dig in drawn["digs"]} == {found.WORST_DIG}


def test_cancelling_keeps_and_loads_the_best_design(window, project, tmp_path):
    log, context = Log(), new_context()
    given = {"SITES": sites(), "STREETS": streets(), "TIME": 3600, "OPTIONS": "--threads 1", "OUTPUT": str(tmp_path)}
    task = QgsProcessingAlgRunnerTask(algorithm("design"), given, context, log)
    shares = []
    log.progressChanged.connect(shares.append)
    log.pushConsoleInfo = lambda line: line.startswith("best ") and log.cancel()
    QgsApplication.taskManager().addTask(task)
    wait_for(task.executed)
    assert "Stopped early. The best design so far is kept." in log.lines
    assert command("check", file_of(shown(project)["cables"]))["valid"]
    assert (tmp_path / "town.html").exists()
    assert all(0 < share < 100 for share in shares)


def test_a_review_goes_on_from_the_design_that_is_shown(window, project, first, monkeypatch):
    window.toolbar.show_result(results.Result(first, first.with_suffix(".html"), []))
    window.active = blocks()
    street = next(dug(first, window.active))
    window.active.select(street.id())
    window.choose("Do Not Dig Selected Streets")

    window.active = shown(project)["sites"]
    cables = shown(project)["cables"].getFeatures("kind = 'loop'")
    largest = max(cables, key=lambda cable: cable["towers_served"])["loop"]
    tower = next(window.active.getFeatures(f"served_by = 'chain' AND loop <> {largest}"))
    window.active.select(tower.id())
    monkeypatch.setattr(QInputDialog, "getItem", lambda *given, **_: (f"L{largest}", f"L{largest}" in given[3]))
    window.choose("Put Selected Towers on a Loop…")
    latest = file_of(shown(project)["cables"])
    assert latest.parent.name == "first-rev2"
    assert window.active is shown(project)["sites"]
    assert rows(latest, "sites", "id")[tower["id"]]["loop"] == largest
    assert share_dug(latest, street) == 0

    monkeypatch.setattr(toolbar, "choose_words", lambda _, words: words[:1])
    window.choose("Take Back…")
    keys = scenario_of(file_of(shown(project)["cables"]))
    assert ("forbid" in keys, keys["put"]) == (False, [f"{tower['id']}=L{largest}"])


def test_two_clicks_and_a_price_make_a_crossing(window, project, first, monkeypatch):
    layer = table(first, "cables")
    window.canvas.setDestinationCrs(layer.crs())
    window.choose("Draw a Crossing…")
    monkeypatch.setattr(QInputDialog, "getDouble", lambda *_: (500.0, True))
    for place in [QgsPointXY(2.96112, 46.97467), QgsPointXY(2.96224, 46.97685)]:
        click = QgsMapMouseEvent(window.canvas, QEvent.Type.MouseButtonRelease, QPoint(), Qt.MouseButton.LeftButton)
        click.snapPoint = lambda place=place: place
        window.canvas.mapTool().canvasReleaseEvent(click)
    window.wait()
    assert scenario_of(file_of(shown(project)["cables"]))["crossing"] == ["2.96112,46.97467 2.96224,46.97685:500"]


def test_the_toolbar_says_what_is_missing(window, first):
    window.choose("Freeze Selected Cables")
    assert "Click the layer of the cables" in window.said()
    window.active = sites()
    window.choose("Keep Selected Towers Apart")
    assert "No towers are selected in the layer town" in window.said()
    window.active.selectByExpression("id = 'tower-7'")
    window.choose("Keep Selected Towers Apart")
    assert "No design is shown" in window.said()
    table(first, "cables")
    window.choose("Keep Selected Towers Apart")
    assert "Select two or more towers" in window.said()
