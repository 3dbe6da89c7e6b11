"""A multilayer perceptron of sigmoid units (Rumelhart, Hinton and Williams 1986).

It follows WEKA's MultilayerPerceptron to the digit: the rows are shuffled once, and weights move
after each row, with momentum. Departure: on a large table the automatic sizes are smaller.
"""

from __future__ import annotations

import re
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from pydantic import field_validator

from algorithms.compute import pool
from algorithms.compute.distances import encoded
from algorithms.compute.pacing import taken
from algorithms.compute.random_numbers import Shuffler
from algorithms.contract import weka
from algorithms.contract.methods import Learner
from algorithms.contract.steps import Step, Steps, aside, stages
from algorithms.core.record import Floats, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Remark, Text
from algorithms.evaluation.baseline import constant_guess, learnable_rows
from algorithms.methods.neural import replay
from algorithms.methods.neural.model import NetworkModel
from algorithms.methods.neural.network import (
    Network,
    as_numbers,
    input_count,
    midrange_encoder,
    random_layers,
)

MAX_WEIGHTS = 1_000_000
MAX_CELLS = 100_000_000
MAX_WORK = 1_000_000_000_000
"""Weights × rows × epochs."""

_USUAL_EPOCHS, _FEWEST_EPOCHS, _USUAL_WORK = 500, 10, 3_000_000_000
_MOST_UNITS, _FEWEST_UNITS = 100, 4
_WORK_AT_ONCE = 80_000_000
_EXPLODED = 1e12
_SIZE = r"(auto|[aiot]|[1-9]\d{0,3})"

SCALING, LEARNING = stages({N_("Scaling the columns"): 1, N_("Learning"): 50})


class NeuralNetwork(Learner):
    kind = "neural-net"
    title = N_("Neural network")
    about = N_(
        "Layers of neurons, each fed by the one before. Every row's error is passed back through "
        "them, and each weight moves to make it smaller."
    )
    suits = N_("Numeric inputs that act together in curved ways, where no explanation is needed.")
    source = "Rumelhart, Hinton and Williams (1986)"
    order = 34
    regresses = True
    schemes = (
        weka.Scheme(
            "weka.classifiers.functions.MultilayerPerceptron",
            weka.Value("L", "rate"),
            weka.Value("M", "momentum"),
            weka.Value("N", "epochs"),
            weka.Fixed("V", "0"),
            weka.Value(
                "S", "seed", read=lambda word: int(word) + 1, write=lambda seed: str(seed - 1)
            ),
            weka.Fixed("E"),
            weka.Value("H", "hidden", write=lambda sizes: sizes.replace("auto", "a")),
            hidden="a",
            epochs=_USUAL_EPOCHS,
        ),
    )

    hidden: str = setting(
        "auto",
        N_("Hidden units"),
        help=N_(
            "A number for each hidden layer, such as 4 or 8,4; 0 for none. With auto there is one "
            "layer, midway between the inputs and the outputs in size."
        ),
    )
    rate: float = setting(
        0.3, N_("Learning rate"), help=N_("How far each error moves the weights."), gt=0.0, le=10.0
    )
    momentum: float = setting(
        0.2,
        N_("Momentum"),
        help=N_("The share of a weight's last move that is added to its next."),
        ge=0.0,
        lt=1.0,
    )
    epochs: int | None = setting(
        None,
        N_("Epochs"),
        help=N_("Passes over the training rows. Automatic is 500, or fewer on a large table."),
        ge=1,
        le=100_000,
    )
    seed: int = seed_setting()

    @field_validator("hidden", mode="before")
    @classmethod
    def _sizes_as_text(cls, given: Any) -> str:
        text = ",".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
        text = ",".join(text.lower().replace(",", " ").split()) or "auto"
        if not re.fullmatch(rf"0|{_SIZE}(,{_SIZE}){{0,9}}", text):
            raise ValueError(text)
        return text

    def fit(self, table: Table) -> Steps[NetworkModel]:
        table = learnable_rows(table)
        sizes, epochs = self._planned(table)
        random = Shuffler(self.seed - 1)  # the usual seed, 1, gives WEKA's usual seed here, 0
        table = yield from aside(taken(table, random.shuffled(np.arange(table.rows))))
        columns = tuple(column.name for column in table.inputs)
        numbers = as_numbers(table, columns)
        encoder, (low, high) = midrange_encoder(numbers), table.y.span
        x = yield from SCALING.run(encoded(encoder, numbers))
        start = NetworkModel(
            columns=columns,
            encoder=encoder,
            target=table.with_columns([table.y]).schema(),
            layers=random_layers(sizes, random),
            history=np.zeros(0),
            prior=constant_guess(table.y, table.weights),
            middle=0.0 if table.y.labelled else low / 2 + high / 2,
            half=1.0 if table.y.labelled else high / 2 - low / 2,
            notices=encoder.notices,
        )
        targets = (table.y.values - start.middle) / (start.half or 1.0)
        rows = x, targets, table.weights / table.weights.mean()
        yield SCALING.step(partial(replay.explain_start, start, table))

        rate = self.rate
        while (model := (yield from self._training(start, table, rows, rate, epochs))) is None:
            rate /= 2
        notices = list(model.notices)
        if rate < self.rate:
            notices.append(
                Text(
                    "The errors exploded at the rate {typed}, so training began again at {rate}.",
                    typed=self.rate,
                    rate=rate,
                )
            )
        if self._shortened(epochs):
            notices.append(
                Remark(
                    "The table is large, so training took {count} epochs at a falling rate.",
                    count=epochs,
                )
            )
        return model.changed(notices=tuple(notices))

    def _training(
        self,
        start: NetworkModel,
        table: Table,
        rows: tuple[Floats, Floats, Floats],
        first_rate: float,
        epochs: int,
    ) -> Steps[NetworkModel | None]:
        """None if the errors explode."""
        network, history, shown = start.network, list[float](), 1
        for number, turn in enumerate(LEARNING.split(epochs), 1):
            # With few epochs of many rows, only a falling rate lets the weights come to rest.
            rate = first_rate * ((1 - (number - 1) / epochs) ** 2 if self._shortened(epochs) else 1)
            before = network.copy() if number in (shown, epochs) else None
            history.append((yield from turn.run(_epoch(network, rows, rate, self.momentum))))
            if not history[-1] < _EXPLODED:
                return None
            if before is not None:
                shown += 1 + min(shown // 6, max(epochs // 25, 1) - 1)
                epoch = replay.Epoch(
                    start, table, rows, rate, self.momentum, number, history, before, network.layers
                )
                yield turn.step(
                    partial(replay.explain_epoch, epoch),
                    partial(replay.inside_epoch, epoch),
                    so_far=epoch.model,
                )
        return start.changed(layers=network.layers, history=np.array(history))

    def _planned(self, table: Table) -> tuple[list[int], int]:
        """The size of every layer, the inputs first, and the number of epochs."""
        inputs, outputs = sum(map(input_count, table.inputs)), len(table.y.labels) or 1
        midway = max((inputs + outputs) // 2, 1)
        affordable = _USUAL_WORK // (_FEWEST_EPOCHS * table.rows * (inputs + outputs))
        named = {"a": midway, "i": inputs, "o": outputs, "t": inputs + outputs}
        named["auto"] = min(midway, _MOST_UNITS, max(affordable, _FEWEST_UNITS))
        hidden = [named.get(size) or int(size) for size in self.hidden.split(",") if size != "0"]
        sizes = [inputs, *hidden, outputs]
        weights = sum((before + 1) * units for before, units in pairwise(sizes))
        fitting = _USUAL_WORK // ((weights + 100) * table.rows)
        epochs = self.epochs or min(max(fitting, _FEWEST_EPOCHS), _USUAL_EPOCHS)
        if table.rows * inputs > MAX_CELLS:
            raise Problem(
                "{rows} rows by {width} encoded columns pass the limit of {limit} cells. "
                "Sample the rows, merge rare labels or set columns aside.",
                rows=table.rows,
                width=inputs,
                limit=MAX_CELLS,
            )
        if weights > MAX_WEIGHTS or weights * table.rows * epochs > MAX_WORK:
            raise Problem(
                "A network of {weights} weights is too much for {epochs} epochs of {rows} rows. "
                "Use fewer hidden units or epochs, or sample the rows.",
                weights=weights,
                epochs=epochs,
                rows=table.rows,
            )
        return sizes, epochs

    def _shortened(self, epochs: int) -> bool:
        return self.epochs is None and epochs < _USUAL_EPOCHS


def _epoch(
    network: Network, rows: tuple[Floats, Floats, Floats], rate: float, momentum: float
) -> Steps[float]:
    """One pass over the rows. Gives their mean loss."""
    (x, targets, weights), loss = rows, 0.0
    for piece in pool.chunks(len(x), 1 + _WORK_AT_ONCE // (network.weights.size + 200)):
        loss += network.learn((x[piece], targets[piece], weights[piece]), rate, momentum)
        yield Step(piece.stop / len(x))
    return loss / len(x)
