"""The distances between groups, as a heat map in which alike groups are neighbors."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ise_graph.report.plots.figures import INK, drawing, notes_of, one_line, require_table
from ise_graph.runtime.about import About

_MOST_NUMBERED = 12  # groups, whose cells have room for their distances


def plot_distances(table: pd.DataFrame, *, ax: Axes | None = None) -> Figure:
    """``distances``' table as a heat map. Dark is alike."""
    require_table(table, ["a", "b", "distance"], "ise.distances or graph.distances")
    present = dict.fromkeys([*table["a"], *table["b"]])
    groups = [group for group in About.of(table).groups or present if group in present]
    rows, columns = (pd.Index(groups).get_indexer(pd.Index(table[side])) for side in "ab")
    cells = np.full((len(groups), len(groups)), np.nan)
    cells[rows, columns] = cells[columns, rows] = table["distance"]
    labels, inches = [one_line(group) for group in groups], min(4.5 + 0.25 * len(groups), 20)
    with drawing(ax, (inches + 1, inches), [*labels, *notes_of(table)]) as drawn:
        axes = drawn.axes
        image = axes.imshow(cells, cmap="YlGnBu_r")
        axes.set_xticks(
            range(len(groups)), labels, rotation=45, ha="right", rotation_mode="anchor", color=INK
        )
        axes.set_yticks(range(len(groups)), labels, color=INK)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        for row, column in np.argwhere(np.isfinite(cells)) if len(groups) <= _MOST_NUMBERED else ():
            color = "white" if cells[row, column] < np.mean(image.get_clim()) else INK
            axes.text(
                column, row, f"{cells[row, column]:z.3f}", ha="center", va="center", size=8, color=color
            )
        drawn.figure.colorbar(image, ax=axes, shrink=0.7, label="Difference in the use of shared words")
        drawn.caption("Dark pairs speak alike.", About.of(table).scale, *notes_of(table))
    return drawn.figure
