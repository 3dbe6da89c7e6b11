"""Write the made-up samples for hidden Markov models and recommenders.

Run from the project's root: python -m scripts.make_series_samples
"""

import numpy as np

from algorithms.core.table import Column, Table
from workbench.files.export.writing import write_table
from workbench.files.samples import FOLDER


def draw(random, start, transitions, emissions, length):
    """The states and the symbols of one sequence."""
    states = [random.choice(len(start), p=start)]
    while len(states) < length:
        states.append(random.choice(len(start), p=transitions[states[-1]]))
    return states, [random.choice(len(emissions[0]), p=emissions[state]) for state in states]


def nominal(name, codes, *labels):
    return Column(name, np.ravel(codes), "nominal", labels)


def activities(random):
    transitions, emissions = [[0.8, 0.2], [0.15, 0.85]], [[0.05, 0.35, 0.6], [0.7, 0.25, 0.05]]
    weeks = np.array([draw(random, [0.4, 0.6], transitions, emissions, 7) for _ in range(52)])
    return [
        Column("week", np.repeat(np.arange(1, 53), 7)),
        nominal("activity", weeks[:, 1], "walk", "shop", "clean"),
        nominal("weather", weeks[:, 0], "rainy", "sunny"),
    ]


def loaded_die(random):
    """The casino of Durbin, Eddy, Krogh and Mitchison, Biological Sequence Analysis."""
    transitions, emissions = [[0.95, 0.05], [0.1, 0.9]], [[1 / 6] * 6, [0.1] * 5 + [0.5]]
    dice, rolls = draw(random, [1.0, 0.0], transitions, emissions, 1500)
    return [nominal("roll", rolls, *"123456"), nominal("die", dice, "fair", "loaded")]


def sequences(random):
    """Every gesture passes through the same three heights, so only their order tells it."""
    routes = {"raise": [0, 1, 2], "lower": [2, 1, 0], "wave": [0, 2, 1]}
    rows = []
    for number, gesture in enumerate(random.permutation(np.arange(60) % 3), 1):
        heights = np.repeat(list(routes.values())[gesture], random.integers(3, 8, 3))
        rows += [(number, 40 + 30 * height + random.normal(0, 13), gesture) for height in heights]
    numbers, heights, gestures = np.array(rows).T
    return [
        Column("sequence", numbers),
        Column("height", heights.round(1)),
        nominal("gesture", gestures, *routes),
    ]


def film_ratings(random):
    """Viewers lean towards adventure or romance, and some are more generous than others."""
    films = ["Rockets", "Robots", "Aliens", "Pirates", "Wedding", "Letters", "Paris", "Waltz"]
    adventure = np.array([1.0, 0.9, 1.0, 0.6, -1.0, -0.9, -0.6, -1.0])
    leaning = np.resize([1, -1], 14) * random.uniform(0.8, 1.7, 14)
    grid = 3.1 + np.outer(leaning, adventure) + random.normal(0, 0.35, (14, 8))
    grid += random.normal(0, 0.4, (14, 1)) + random.normal(0, 0.3, 8)
    grid = grid.round().clip(1, 5)
    for row in grid:
        row[random.choice(8, 2, replace=False)] = np.nan
    viewers = nominal("viewer", np.arange(14), *"ABCDEFGHIJKLMN")
    return [viewers, *(Column(film, grid[:, place]) for place, film in enumerate(films))]


def main():
    for make in (activities, loaded_die, sequences, film_ratings):
        name = make.__name__.replace("_", "-")
        write_table(Table.of(make(np.random.default_rng(1))), FOLDER / f"{name}.arff")


if __name__ == "__main__":
    main()
