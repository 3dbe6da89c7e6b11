"""The perceptron (Rosenblatt 1958) and Adaline (Widrow and Hoff 1960).

With a typed rate they follow chapter 2 of Raschka and Mirjalili's *Python Machine Learning* to the
digit. Departures: more than two classes get one neuron each, against the rest; and an automatic
rate is derived from the table and, for the row-by-row rules, falls from epoch to epoch.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
from pydantic import FiniteFloat

from algorithms.compute.encoding import Encoder
from algorithms.compute.linear.design import Design
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.incremental import Incremental
from algorithms.contract.models import Predictor
from algorithms.contract.steps import Step, Steps, aside, stages
from algorithms.core.record import Floats, Ints, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.linear.neurons import replay
from algorithms.methods.linear.neurons.model import Neurons
from algorithms.methods.linear.neurons.rules import Epoch, Rule, Training
from algorithms.plots.scatter import telling_pair

_BOOK = "Raschka and Mirjalili, Python Machine Learning, 3rd edition, chapter 2"
_LARGEST_START = 1e6

SCALING, LEARNING = stages({N_("Scaling the columns"): 1, N_("Learning"): 19})


def _epochs_setting(default: int) -> int:
    help = N_("An epoch is one pass over all the training rows.")
    return setting(default, N_("Epochs"), help=help, ge=1, le=100_000)


class Neuron(Incremental):
    rule: ClassVar[Rule]
    textbook: ClassVar[tuple[tuple[str, Any], ...]] = (("standardize", False), ("start", (0.0,)))

    rate: float | None = setting(
        None,
        N_("Learning rate"),
        help=N_(
            "How far each error moves the weights. An automatic rate suits the table, and lets "
            "the weights settle. A typed rate stays constant, as in the textbook."
        ),
        gt=0.0,
        le=1e6,
    )
    epochs: int = _epochs_setting(20)
    standardize: bool = setting(
        True,
        N_("Standardise the inputs"),
        help=N_("Inputs on one scale let one rate suit every weight."),
    )
    start: tuple[FiniteFloat, ...] = setting(
        (),
        N_("Starting weights"),
        help=N_(
            "The bias, then a weight for each input, such as -1, 0.5, 0.5. One number, such as 0, "
            "is given to them all. Left empty, they are small random numbers."
        ),
    )
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[Neurons]:
        table = learnable_rows(table)
        scaling = Encoder.fitting(table, "standard" if self.standardize else "none")
        encoder = (yield from aside(scaling)).uncentred()
        classes = np.flatnonzero(np.bincount(table.y.codes))
        if len(classes) == 2 and classes[0] == table.positive:
            classes = classes[::-1].copy()  # the second of two is the one that is +1
        random = np.random.RandomState(self.seed % 2**32)  # the textbook's generator
        count = 1 if len(classes) == 2 else len(classes)
        weights = random.normal(0.0, 0.01, (count, encoder.width + 1))
        if self.start:
            weights[:] = self._typed_start(encoder)
        shown = _shown_weights(table, encoder)
        model = Neurons(
            rule=self.rule,
            encoder=encoder,
            target=table.with_columns([table.y]).schema(),
            classes=classes,
            weights=weights,
            shown=shown,
            path=weights[:1, shown],
            history=np.zeros(0),
        )
        return (yield from self._train(model, table, random))

    def resume(self, model: Predictor, table: Table) -> Steps[Neurons]:
        assert isinstance(model, Neurons)
        table = learnable_rows(table)
        done = len(model.history)
        model = model.knowing(np.unique(table.y.codes)).changed(resumed=(*model.resumed, done))
        return (
            yield from self._train(model, table, np.random.RandomState([self.seed % 2**32, done]))
        )

    def _train(self, model: Neurons, table: Table, random: np.random.RandomState) -> Steps[Neurons]:
        design = Design.whole(model.encoder)
        x = yield from SCALING.run(design.building(table))
        training = Training(self.rule, x, table.y.codes, table.weights.copy(), model.positives)
        limit = np.inf if self.rate else (yield from aside(training.rate_limit()))
        progress = replay.Progress(model, table, training)
        yield SCALING.step(partial(replay.explain_start, progress, bool(self.start)))

        weights, order = model.weights, np.arange(table.rows) if self._shuffles() else None
        history, path, overflowed = model.history.tolist(), list(model.path), False
        for number, turn in enumerate(LEARNING.split(self.epochs)):
            rate = self.rate or self._automatic_rate(limit, len(history))
            if order is not None:
                order = random.permutation(order)
                yield Step()
            epoch: Epoch = yield from turn.run(training.epoch(weights, rate, order))
            weights, overflowed = epoch.after, epoch.overflowed
            if np.isfinite(epoch.cost):
                history.append(epoch.cost)
                path.append(weights[0, model.shown])
                now = replace(progress, history=history, path=path, epochs=len(history))
                explain = partial(replay.explain_epoch, now, epoch)
                yield turn.step(explain, partial(replay.inside_epoch, now, epoch))
            if overflowed:
                break
            if self.rule == "perceptron" and epoch.cost == 0:
                history += [0.0] * (self.epochs - number - 1)  # nothing can change any more
                break

        notices = list(model.encoder.notices)
        costs = history[len(model.history) :]
        diverged = False
        if overflowed or training.soars(costs):
            limit = yield from aside(training.rate_limit())
            if diverged := overflowed or rate > limit:
                notices.append(_divergence(rate, limit))
        return model.changed(
            weights=weights,
            history=np.array(history, np.float64),
            path=np.array(path),
            rate=self.rate or self._automatic_rate(limit, 0),
            diverged=diverged,
            sharpness=_sharpness(design, weights, table),
            notices=tuple(notices),
        )

    def _typed_start(self, encoder: Encoder) -> Floats:
        if len(self.start) not in (1, encoder.width + 1):
            raise Problem(
                "Give one starting weight for all, or {count}: the bias, then one for each of "
                "{names}.",
                count=encoder.width + 1,
                names=encoder.names,
            )
        if max(map(abs, self.start)) > _LARGEST_START:
            raise Problem("A starting weight must lie within ±{limit}.", limit=_LARGEST_START)
        return np.array(self.start, np.float64)

    def _automatic_rate(self, limit: float, epochs_done: int) -> float:
        """`limit` is the rate above which Adaline may diverge on this table."""
        raise NotImplementedError

    def _shuffles(self) -> bool:
        return False


class Perceptron(Neuron):
    kind = "perceptron"
    rule = "perceptron"
    title = N_("Perceptron")
    about = N_(
        "A single neuron that looks at one row at a time and moves its line whenever it is wrong. "
        "It finds a separating line if there is one."
    )
    suits = N_("Two classes that a line can part, and a first look at how a neuron learns.")
    source = f"Rosenblatt (1958); {_BOOK}"
    order = 30
    textbook = (*Neuron.textbook, ("shuffle", False), ("rate", 0.1))

    shuffle: bool | None = setting(
        None,
        N_("Shuffle the rows"),
        help=N_("Automatic shuffles unless you type a rate; the textbook keeps the file's order."),
    )

    def _shuffles(self) -> bool:
        return self.rate is None if self.shuffle is None else self.shuffle

    def _automatic_rate(self, limit: float, epochs_done: int) -> float:
        # Where no line separates the classes, only a falling rate lets the line come to rest.
        return _rounded(0.1 * max(0.7**epochs_done, 1e-6))


class AdalineBatch(Neuron):
    kind = "adaline-gd"
    rule = "batch"
    title = N_("Adaline (batch descent)")
    about = N_(
        "A linear neuron that adds up its errors over all rows, then takes one step down the "
        "slope of the squared error."
    )
    suits = N_("Watching gradient descent, and what a learning rate does to it.")
    source = f"Widrow and Hoff (1960); {_BOOK}"
    order = 31

    epochs: int = _epochs_setting(50)

    def _automatic_rate(self, limit: float, epochs_done: int) -> float:
        return _rounded(limit / 2)


class AdalineStochastic(Neuron):
    kind = "adaline-sgd"
    rule = "stochastic"
    title = N_("Adaline (stochastic descent)")
    about = N_(
        "A linear neuron that takes a small step after every row, so it learns quickly and can "
        "go on learning as more rows arrive."
    )
    suits = N_("Very many rows, or rows that arrive a file at a time.")
    source = f"Widrow and Hoff (1960); {_BOOK}"
    order = 32
    textbook = (*Neuron.textbook, ("shuffle", False))

    shuffle: bool = setting(True, N_("Shuffle the rows"))

    def _shuffles(self) -> bool:
        return self.shuffle

    def _automatic_rate(self, limit: float, epochs_done: int) -> float:
        return _rounded(limit / 4 / (1 + epochs_done))


def _shown_weights(table: Table, encoder: Encoder) -> Ints:
    """Two places in a bias-first weight vector: those of the inputs that best part the classes."""
    if encoder.width < 2:
        return np.array([0, encoder.width])
    if len(encoder.columns) == 1:
        return np.array([1, 2])
    widths = [len(column.labels) if column.labelled else 1 for column in encoder.columns]
    varying = table.with_columns([*(table[column.name] for column in encoder.columns), table.y])
    return np.cumsum([1, *widths])[list(telling_pair(varying))]


def _sharpness(design: Design, weights: Floats, table: Table) -> float:
    """The factor that brings typical net inputs to about 2, for shading and ranking."""
    nets = design.matrix(table.take(spread_sample(table.rows, 1000))).net_inputs(weights)
    return 2 / max(float(np.abs(nets / nets.size).sum()), 1e-300)


def _rounded(rate: float) -> float:
    """Two digits, so that a hand calculation can use the very same rate."""
    if not rate > 0:
        raise Problem("The inputs are too large to learn from as they are. Standardise them.")
    return float(f"{rate:.2g}")


def _divergence(rate: float, limit: float) -> Text:
    if not 0 < limit < rate:
        return Text("The inputs are too large to learn from as they are. Standardise them.")
    return Text(
        "Training diverged: at the rate {rate} each step overshoots the minimum by more than the "
        "last, so the cost grows. Use a rate below {limit:.2g}, or an automatic one with "
        "standardised inputs.",
        rate=rate,
        limit=limit,
    )
