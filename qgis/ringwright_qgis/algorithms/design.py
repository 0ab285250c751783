"""ringwright:design"""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingOutputDefinition,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterFolderDestination,
)

from . import parameters, search
from .base import Algorithm
from .parameters import advanced, keys
from .run import Run


class Design(Algorithm):
    """Joins every tower to a hub by loops and short chains along the streets, at the least build cost.

    Hubs are the sites whose type is hub, exchange, pop or the like. Name another field or value, or give the hubs as a
    layer, if yours are marked otherwise.

    No dig may cut off more towers than the limit, which is 5 if it is blank. Without streets, the result is the least
    cable in straight lines, with no protection. Without a price book, the prices are only examples.

    Cancel keeps the best design so far. Choose a folder to keep the result: it also gets the workbook, the page and a
    copy of the inputs, so it can be checked and revised later.
    """

    title = "Design a network"

    def inputs(self) -> list[QgsProcessingParameterDefinition]:
        return [
            *parameters.sites_and_streets(),
            *keys("PRICES", "MAX_OUTAGE"),
            parameters.seconds(),
            *advanced(
                *keys("DUCTS", "AVOID", "LOCK", "SEPARATION", "SAME_HUB", "SURVIVE_HUB_LOSS", "MAX_REACH"),
                *keys("DEMAND_COLUMN", "BUDGET", "VALUE_COLUMN", "HUB_COST_COLUMN", "MAX_NEW_HUBS", "ROLLOUT"),
                parameters.name(),
                parameters.options(),
                parameters.load(),
            ),
            QgsProcessingParameterFolderDestination("OUTPUT", "Folder for the design"),
        ]

    def outputs(self) -> list[QgsProcessingOutputDefinition]:
        return search.outputs()

    def perform(self, run: Run) -> dict[str, Any]:
        folder, name = run.destination("OUTPUT"), run.name()
        inputs = run.inputs_beside(folder, name)
        return search.search(run, {**run.scenario(inputs), "name": name}, inputs, folder)
