"""The support vector machine (Cortes and Vapnik 1995), by sequential minimal optimisation.

As in WEKA's SMO and SMOreg, inputs are scaled from 0 to 1, each pair of classes has a machine and a
vote, and a numeric target is scaled too. Departures: the solver goes on to the optimum, and a
sigmoid turns the machines' values into probabilities.
"""

from __future__ import annotations

from functools import partial
from itertools import combinations
from typing import Literal

import numpy as np

from algorithms.compute import pool
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract import weka
from algorithms.contract.methods import Learner, Objection
from algorithms.contract.steps import Steps, aside, stages
from algorithms.core.record import Floats, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.svm import replay
from algorithms.methods.svm.machine import SHAPES, Kernel, Shape, scaled_design
from algorithms.methods.svm.model import SupportVectors
from algorithms.methods.svm.probabilities import fair_slope
from algorithms.methods.svm.solver import TOLERANCE, Solution, solving
from algorithms.methods.svm.task import Task

MAX_CLASSES = 100
MAX_CELLS = 50_000_000
_LINEAR_ROWS, _KERNEL_ROWS = 100_000, 20_000

SCALING, SOLVING = stages({N_("Scaling the columns"): 1, N_("Solving"): 30})

_PARTS = "weka.classifiers.functions.supportVector."
_CACHE = weka.Fixed("C")
_KERNELS = weka.Part(
    "K",
    weka.Scheme(
        _PARTS + "PolyKernel",
        weka.Value("E", "degree"),
        _CACHE,
        settle=lambda v: v | ({"kernel": "linear", "degree": 2} if float(v["degree"]) == 1 else {}),
        unsettle=lambda v: (
            v | ({"kernel": "polynomial", "degree": 1} if v["kernel"] == "linear" else {})
        ),
        kernel="polynomial",
        degree=1,
    ),
    weka.Scheme(_PARTS + "RBFKernel", weka.Value("G", "gamma"), _CACHE, kernel="rbf", gamma=0.01),
)
_SOLVER = weka.Scheme(
    _PARTS + "RegSMOImproved",
    weka.Value("L", "epsilon"),
    weka.Fixed("T", "0.001"),
    weka.Flag("V"),
    *map(weka.Fixed, "PW"),
)


class SupportVectorMachine(Learner):
    kind = "svm"
    title = N_("Support vector machine")
    about = N_(
        "Parts the classes with the widest margin that it can find, straight or bent by a kernel. "
        "For a number, it fits a narrow tube around the rows."
    )
    suits = N_("Many inputs and up to some tens of thousands of rows, with a smooth boundary.")
    source = "Cortes and Vapnik (1995); Platt (1998); Fan, Chen and Lin (2005)"
    order = 33
    regresses = True
    schemes = (
        weka.Scheme(
            "weka.classifiers.functions.SMO",
            weka.Value("C", "c"),
            weka.Fixed("L", "0.001"),
            weka.Fixed("N", "0"),
            *map(weka.Fixed, ("P", "V", "W", "calibrator")),
            weka.Flag("no-checks"),
            _KERNELS,
            target="class",
            probabilities="votes",
        ),
        weka.Scheme(
            "weka.classifiers.functions.SMOreg",
            weka.Value("C", "c"),
            weka.Fixed("N", "0"),
            weka.Part("I", _SOLVER),
            _KERNELS,
            target="number",
        ),
    )

    c: float = setting(
        1.0,
        N_("Cost C"),
        help=N_(
            "The price of a row inside the margin. A larger one follows the rows more closely."
        ),
        ge=1e-6,
        le=1e6,
    )
    kernel: Shape = setting("linear", N_("Kernel"), choices=SHAPES)
    degree: int = setting(2, N_("Degree"), help=N_("For the polynomial kernel."), ge=1, le=10)
    gamma: float | None = setting(
        None,
        N_("Gamma"),
        help=N_("For the radial kernel. A larger one makes each row's reach shorter."),
        gt=0.0,
        le=1e6,
    )
    epsilon: float = setting(
        0.001,
        N_("Tube ε"),
        help=N_("For a numeric target: the error that costs nothing, as a share of its range."),
        advanced=True,
        ge=0.0,
        le=0.5,
    )
    probabilities: Literal["sigmoid", "votes"] = setting(
        "sigmoid",
        N_("Probabilities"),
        help=N_("Both predict the same classes. WEKA's shares of the vote give no ROC curve."),
        advanced=True,
        choices={"sigmoid": N_("From the distance"), "votes": N_("Shares of the vote")},
    )
    max_rows: int | None = setting(
        None,
        N_("Rows at most"),
        help=N_(
            "A larger table is sampled, since time grows with the square of the rows. Automatic "
            "is 100,000 with the linear kernel and 20,000 otherwise."
        ),
        advanced=True,
        ge=10,
        le=1_000_000,
    )
    seed: int = seed_setting()

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if (found := super().objections(table)) or len(table.y.labels) <= MAX_CLASSES:
            return found
        reason = Text(
            "Each pair of classes needs a machine, so {count} classes pass the limit of {limit}.",
            count=len(table.y.labels),
            limit=MAX_CLASSES,
        )
        return (Objection(reason),)

    def fit(self, table: Table) -> Steps[SupportVectors]:
        whole = learnable_rows(table)
        table = self._sampled(whole)
        design = yield from aside(scaled_design(table))
        x = (yield from SCALING.run(design.building(table, sparse_columns=0))).dense
        kernel = Kernel.of(self.kernel, self.degree, self.gamma, x)
        tasks = [Task(design, table, pair, table.y.span, self.epsilon) for pair in _pairs(table)]

        watch = [partial(replay.watching, task, x, kernel, self.c) for task in tasks]
        if len(tasks) == 1:
            solutions = [(yield from SOLVING.run(watch[0]()))]
        else:
            jobs = [_solving(task, x, kernel, self.c) for task in tasks]
            solutions = yield from SOLVING.run(pool.together(jobs))
        for task, solution, again in zip(tasks, solutions, watch, strict=True):
            explain = partial(replay.explain_solved, task, x, kernel, self.c, solution)
            yield SOLVING.step(explain, again if len(tasks) > 1 else None)

        notices = list(design.encoder.notices)
        if table.rows < whole.rows:
            notices.append(
                Text(
                    "The machine learned from a sample of {rows} of the {all} rows. The advanced "
                    "setting Rows at most can raise that.",
                    rows=table.rows,
                    all=whole.rows,
                )
            )
        if any(solution.gap > TOLERANCE for solution in solutions):
            notices.append(Text("The solver stopped short of the optimum. A smaller C reaches it."))
        rows = [
            task.rows[solution.support] for task, solution in zip(tasks, solutions, strict=True)
        ]
        owners = np.concatenate([np.zeros(0, np.int64), *rows])
        order = np.argsort(owners, kind="stable")
        support, starts = np.unique(owners[order], return_index=True)
        coefficients = [solution.coefficients for solution in solutions]
        vectors = x[support]
        if kernel.linear:
            weights = [
                np.einsum("i,ij->j", c, x[r]) for c, r in zip(coefficients, rows, strict=True)
            ]
            vectors = np.reshape(weights, (len(tasks), design.width))
        slopes: list[float] = []
        if table.y.labelled and self.probabilities == "sigmoid":
            fits = [_slope(*each, x, kernel, self.c) for each in zip(tasks, solutions, strict=True)]
            slopes = yield from aside(pool.together(fits))
        return SupportVectors(
            design=design,
            target=table.with_columns([table.y]).schema(),
            kernel=kernel,
            c=self.c,
            epsilon=self.epsilon,
            span=table.y.span,
            classes=np.unique(table.y.codes) if table.y.labelled else np.zeros(0, np.int64),
            pairs=np.array([task.pair for task in tasks if task.pair], np.int64).reshape(-1, 2),
            biases=np.array([solution.bias for solution in solutions]),
            slopes=np.array(slopes),
            ids=table.ids[support],
            starts=np.append(starts, len(owners)),
            machines=np.repeat(np.arange(len(tasks)), np.array(list(map(len, rows)), np.int64))[
                order
            ],
            coefficients=np.concatenate([np.zeros(0), *coefficients])[order],
            vectors=vectors,
            notices=tuple(notices),
        )

    def _sampled(self, table: Table) -> Table:
        """Each class keeps its share of the rows, and at least one."""
        width = sum(len(column.labels) or 1 for column in table.inputs) or 1
        usual = _LINEAR_ROWS if self.kernel == "linear" else _KERNEL_ROWS
        count = min(table.rows, self.max_rows or min(usual, MAX_CELLS // width))
        if count * width > MAX_CELLS:
            raise Problem(
                "{rows} rows by {width} encoded columns pass the limit of {limit} cells. "
                "Sample the rows, merge rare labels or set columns aside.",
                rows=count,
                width=width,
                limit=MAX_CELLS,
            )
        if count == table.rows:
            return table
        groups = table.y.codes if table.y.labelled else np.zeros(table.rows, np.int64)
        members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
        sizes = [max(len(rows) * count // table.rows, 1) for rows in members]
        chosen = [
            r[spread_sample(len(r), n, self.seed)] for r, n in zip(members, sizes, strict=True)
        ]
        return table.take(np.sort(np.concatenate(chosen)))


def _pairs(table: Table) -> list[tuple[int, int] | None]:
    """The classes at −1 and +1 of each machine. Of two classes, the positive one is +1."""
    if not table.y.labelled:
        return [None]
    classes = np.unique(table.y.codes).tolist()
    if len(classes) == 2 and classes[0] == table.positive:
        classes.reverse()
    return list(combinations(classes, 2))


def _solving(task: Task, x: Floats, kernel: Kernel, c: float) -> Steps[Solution]:
    """The pair's rows are copied only when its turn comes."""
    return (yield from solving(task.dual(x, kernel, c)))


def _slope(task: Task, solution: Solution, x: Floats, kernel: Kernel, c: float) -> Steps[float]:
    return (yield from fair_slope(task.dual(x, kernel, c), solution, c))
