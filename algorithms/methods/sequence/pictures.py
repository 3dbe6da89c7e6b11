"""Pictures of a hidden Markov model: the sequence, the state diagram and the tables."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column
from algorithms.core.text import Label, Text
from algorithms.methods.sequence.observations import Observations, Observer
from algorithms.methods.sequence.parameters import Parameters, emission_headings
from algorithms.report.blocks import Grid
from algorithms.report.chart import Arrows, Axis, Bars, Chart, Guide, Labels, Layer, Line, Points

DRAWN_STATES = 12
CHAINED_LABELS = 50
_FAINTEST_ARROW = 0.005
_ARROWS = 10
_NODE = 0.3


def sequence_chart(
    title: Label,
    observer: Observer,
    data: Observations,
    shown: slice,
    column: int,
    states: Ints,
    names: Sequence[Label],
) -> Chart:
    """One observed column along the `shown` places, each coloured by its entry in `states`."""
    drawn = observer.columns[column]
    x = np.arange(shown.start, shown.stop) + 1.0
    if drawn.labelled:
        place = observer.nominal.index(drawn)
        symbols = data.symbols[shown, place]
        y = np.where(symbols >= 0, symbols - observer.offsets[place], np.nan)
    else:
        place = observer.numeric.index(drawn)
        y = data.numbers[shown, place] * observer.spread[place] + observer.shift[place]
    breaks = np.flatnonzero(data.first[shown][1:]) + 1
    layers: list[Layer] = [Guide("x", x[at] - 0.5) for at in breaks if len(breaks) <= 12]
    if not drawn.labelled or len(x) <= 120:
        across, up = np.insert(x, breaks, np.nan), np.insert(y, breaks, np.nan)
        layers.append(Line(across, up, -1, thin=True))
    layers.append(
        Points(x, y, data.ids[shown], states, names, style="dot" if len(x) <= 120 else "small")
    )
    return Chart(title, _step_axis(shown), Axis.of(drawn), layers)


def posterior_chart(shares: Floats, shown: slice, caption: Label | None = None) -> Chart:
    x = np.arange(shown.start, shown.stop) + 1.0
    return Chart(
        Text("Probability of each state, given the whole sequence"),
        _step_axis(shown),
        Axis(Text("Probability"), limits=(0.0, 1.0)),
        [Bars(x, shares.T, width=1.0)],
        caption,
        height=0.8,
    )


def likelihood_chart(history: Floats, caption: Label | None = None) -> Chart:
    return Chart(
        Text("Log-likelihood after each iteration"),
        Axis(Text("Iteration"), whole=True),
        Axis(Text("Log-likelihood")),
        [Line(np.arange(len(history), dtype=float), history, None, markers=len(history) <= 40)],
        caption,
    )


def table_grids(model: Parameters, observer: Observer) -> tuple[Grid, Grid]:
    """The start and transition tables as one, and the emission table."""
    moves = np.vstack([model.start, model.transitions])
    emissions = model.emission_table(observer)
    shade = model.changed(means=model.means * 0, deviations=model.means * 0).emission_table(
        observer
    )
    return (
        Grid(
            Text("Transitions, from row to column"),
            model.names,
            _tidy(moves),
            [Text("Start"), *model.names],
            shade=moves,
        ),
        Grid(
            Text("Emissions"),
            emission_headings(observer),
            np.where(shade > 0, _tidy(shade), emissions),
            model.names,
            shade=shade,
        ),
    )


def state_diagram(title: Label, names: Sequence[Label], transitions: Floats) -> Chart:
    """States on a ring, with an arrow for each move; a thicker arrow is a likelier one."""
    count = min(len(names), DRAWN_STATES)
    angles = np.pi - 2 * np.pi * np.arange(count) / count
    outward = np.exp(1j * angles)
    nodes = outward * (0.0 if count == 1 else 0.9 if count < 4 else 0.6 + 0.18 * count)
    ranked = np.sort(transitions[:count, :count], axis=None)[::-1]
    crowd = ranked[max(_ARROWS, 2 * count) :][:1]
    faintest = float(np.max(np.floor(crowd * 100 + 1) / 100, initial=_FAINTEST_ARROW))
    layers: list[Layer] = []
    spots, words, origins = [], [], []
    for i, j in zip(*np.nonzero(transitions[:count, :count] >= faintest), strict=True):
        curve = _loop(nodes[i], outward[i]) if i == j else _arc(nodes[i], nodes[j])
        thin = bool(transitions[i, j] < 0.25)
        tail, tip = curve[-4:-3], curve[-1:]
        layers.append(Line(curve.real, curve.imag, int(i), thin=thin))
        layers.append(Arrows(tail.real, tail.imag, tip.real, tip.imag, int(i)))
        spots.append(curve[len(curve) // 2 if i == j or count < 4 else len(curve) // 3])
        words.append(f"{transitions[i, j]:.2f}")
        origins.append(i)
    ring = _NODE * np.exp(1j * np.linspace(0, 2 * np.pi, 50))
    layers += [Line((node + ring).real, (node + ring).imag, k) for k, node in enumerate(nodes)]
    places = np.array(spots, np.complex128)
    layers.append(Labels(nodes.real, nodes.imag, names[:count]))
    layers.append(Labels(places.real, places.imag, words, True, np.array(origins, np.int64)))
    caption = None
    if ((transitions > 1e-6) & (transitions < faintest)).any():
        caption = Text("Moves with a probability below {least} are not drawn.", least=faintest)
    if count < len(names):
        caption = Text("Only the first {count} states are drawn.", count=count)
    return Chart(title, Axis(hidden=True), Axis(hidden=True), layers, caption, square=True)


def markov_chain(column: Column, codes: Ints, first: np.ndarray) -> tuple[list[str], Floats]:
    """The commonest labels of a column, and how often each directly follows each."""
    frequency = np.bincount(codes[codes >= 0], minlength=len(column.labels))
    count = min(np.count_nonzero(frequency), CHAINED_LABELS)
    kept = np.sort(np.argsort(-frequency, kind="stable")[:count])
    places = np.full(len(column.labels) + 1, -1)
    places[kept] = np.arange(len(kept))
    before, after = places[codes[:-1]], places[codes[1:]]
    pairs = ~first[1:] & (before >= 0) & (after >= 0)
    counts = np.bincount(before[pairs] * len(kept) + after[pairs], minlength=len(kept) ** 2)
    return [column.labels[code] for code in kept], counts.reshape(len(kept), -1).astype(float)


def _step_axis(shown: slice) -> Axis:
    return Axis(Text("Time step"), limits=(shown.start + 0.5, shown.stop + 0.5), whole=True)


def _tidy(probabilities: Floats) -> Floats:
    """Without the traces that the prior leaves, which would show as 1e-12."""
    return np.round(probabilities, 4)


def _arc(origin: complex, goal: complex) -> np.ndarray:
    """A curve bowed to its left, so that the arrow back takes another way."""
    along = np.linspace(0, 1, 80)
    curve = origin + (goal - origin) * (along + 0.55j * along * (1 - along))
    return curve.compress((abs(curve - origin) > _NODE) & (abs(curve - goal) > _NODE))


def _loop(node: complex, outward: complex) -> np.ndarray:
    curve: np.ndarray = node + outward * _NODE * (
        1.35 - 0.75 * np.exp(1j * np.linspace(0, 2 * np.pi, 50))
    )
    return curve.compress(abs(curve - node) > _NODE)
