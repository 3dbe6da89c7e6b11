"""Entropy and Gini impurity of typed class counts, with the working.

Gain and gain ratio follow Quinlan (1986), and Gini impurity Breiman and others (1984).
"""

from __future__ import annotations

import math
import re
import unicodedata

import numpy as np

from algorithms.contract.views import Entry, View
from algorithms.core.record import Floats
from algorithms.core.text import Problem, Text
from algorithms.report.blocks import Grid, Heading, Report
from algorithms.report.chart import Axis, Bars, Chart, Labels, Line, Points
from algorithms.report.formula import Formula, Fraction, Part, Sub, Sup, joined

MAX_CLASSES = 50
MAX_BRANCHES = 20
_LARGEST_COUNT = 1e12
_LOG = Sub("log", "2")


def calculator_view() -> View:
    counts = Entry("counts", Text("Class counts"), "2 3 | 4 0 | 3 2")
    return View("calculator", Text("Calculator"), calculate, (counts,), True, _how_to)


def entropy(counts: Floats) -> float:
    shares = counts[counts > 0] / counts.sum()
    return abs(float(shares @ np.log2(shares)))


def gini(counts: Floats) -> float:
    return 1 - float(np.sum((counts / counts.sum()) ** 2)) if counts.any() else 0.0


def parse_counts(text: str) -> Floats:
    """A row for each branch. Textbooks' own notation, `[2+, 3-] [4+, 0-]`, is understood too."""
    plain = unicodedata.normalize("NFKC", text).replace("−", "-")
    if grouped := re.search(r"\d+,0\d+", plain):
        raise Problem("Commas separate classes, so write {text} without one.", text=grouped[0])
    parts = (re.findall(r"[^\s,:\[(]+", part) for part in re.split(r"[|;\n\])]", plain))
    rows = [[_count(word) for word in words] for words in parts if words]
    if not any(map(any, rows)):
        raise Problem("Type how many rows each class has, such as 9 5.")
    if len({len(row) for row in rows}) > 1:
        raise Problem("Give every branch one count for each class, with 0 for a class it lacks.")
    if len(rows) > MAX_BRANCHES or len(rows[0]) > MAX_CLASSES:
        raise Problem(
            "The calculator takes up to {branches} branches of {classes} classes.",
            branches=MAX_BRANCHES,
            classes=MAX_CLASSES,
        )
    return np.array(rows)


def _count(word: str) -> float:
    try:
        count = float(word.rstrip("+-"))
    except ValueError:
        count = math.nan
    if not (count == 0 or 1 / _LARGEST_COUNT <= count <= _LARGEST_COUNT):
        raise Problem("{text} is not a count of rows.", text=word[:40])
    return count


def calculate(counts: str) -> Report:
    branches = parse_counts(counts)
    whole = branches.sum(axis=0)
    if len(branches) == 1:
        return (
            entropy_formula(Text("entropy"), whole),
            gini_formula(Text("Gini"), whole),
            _picture(branches),
        )
    named = [(_branch(number), row) for number, row in enumerate(branches) if row.any()]
    return (
        _summary(branches),
        Heading(Text("Information gain")),
        entropy_formula(Text("entropy before"), whole),
        *(entropy_formula(Text("entropy of {branch}", branch=name), row) for name, row in named),
        *_gain_formulas(branches),
        Heading(Text("Gini impurity")),
        gini_formula(Text("Gini before"), whole),
        *(gini_formula(Text("Gini of {branch}", branch=name), row) for name, row in named),
        fall(Text("fall in Gini"), gini(whole), [gini(row) for row in branches], branches)[0],
        _picture(branches),
    )


def _how_to() -> Report:
    share = Sub("p", "i")
    return (
        Text("Type how many rows each class has, such as 9 5."),
        Text("For a split, put | between its branches. This is outlook in the weather sample:"),
        Formula("2 3 | 4 0 | 3 2"),
        Formula(Text("entropy"), " = ", "− Σ ", share, " ", _LOG, " ", share),
        Formula(Text("Gini"), " = ", "1 − Σ ", Sup(share, "2")),
        Text(
            "Each p is one class's share of the rows. Both measures are 0 when one class has all."
        ),
        Text("Entropy is in bits, and a class with no rows adds nothing to it."),
    )


def _branch(number: int) -> Text:
    return Text("branch {number}", number=number + 1)


def _shares(counts: Floats) -> list[Fraction]:
    return [Fraction(count, float(counts.sum())) for count in counts.tolist() if count]


def entropy_formula(name: Text, counts: Floats) -> Formula:
    terms: list[Part] = [(share, " ", _LOG, " ", share) for share in _shares(counts)]
    return Formula(name, " = ", "− ", *joined(" − ", terms), " = ", entropy(counts))


def gini_formula(name: Text, counts: Floats) -> Formula:
    terms: list[Part] = [Sup(("(", share, ")"), "2") for share in _shares(counts)]
    return Formula(name, " = ", 1, " − ", *joined(" − ", terms), " = ", gini(counts))


def fall(name: Text, before: float, after: list[float], branches: Floats) -> tuple[Formula, float]:
    sizes = branches.sum(axis=1)
    total = float(sizes.sum())
    pairs = zip(after, sizes.tolist(), strict=True)
    terms: list[Part] = [(score, " × ", Fraction(size, total)) for score, size in pairs if size]
    # Rounding can leave a useless split a hair from zero, on either side.
    fallen = max(0.0, round(before - float(sizes @ after) / total, 12))
    return Formula(name, " = ", before, " − ", *joined(" − ", terms), " = ", fallen), fallen


def _gain_formulas(branches: Floats) -> Report:
    before, sizes = entropy(branches.sum(axis=0)), branches.sum(axis=1)
    formula, gain = fall(Text("gain"), before, [entropy(row) for row in branches], branches)
    spread = entropy(sizes)
    if not spread:
        return formula, Text("All rows take one branch, so there is no gain ratio.")
    return (
        formula,
        entropy_formula(Text("split information"), sizes),
        Formula(Text("gain ratio"), " = ", Fraction(gain, spread), " = ", gain / spread),
    )


def _class_names(count: int) -> list[Text]:
    return [Text("class {number}", number=number + 1) for number in range(count)]


def _summary(branches: Floats) -> Grid:
    rows = [branches.sum(axis=0), *branches]
    return Grid(
        Text("Before and after the split"),
        [*_class_names(branches.shape[1]), Text("rows"), Text("entropy"), Text("Gini")],
        np.array([[*row, row.sum(), entropy(row), gini(row)] for row in rows]),
        [Text("all rows"), *map(_branch, range(len(branches)))],
    )


def _picture(branches: Floats) -> Chart:
    """Two classes lie on the textbook's curves; more are shown as bars."""
    nodes = {Text("all rows"): branches.sum(axis=0)}
    if len(branches) > 1:
        nodes |= {_branch(number): row for number, row in enumerate(branches) if row.any()}
    counts = np.array(list(nodes.values()))
    if counts.shape[1] != 2:
        bars = Bars(
            np.arange(len(counts), dtype=float), counts.T, names=_class_names(counts.shape[1])
        )
        return Chart(Text("Class counts"), Axis(ticks=list(nodes)), Axis(Text("rows")), [bars])
    along, shares = np.linspace(0, 1, 201), counts[:, 0] / counts.sum(axis=1)
    layers: list[Line | Points | Labels] = []
    for group, (name, measure) in enumerate(((Text("entropy"), entropy), (Text("Gini"), gini))):
        curve = np.array([measure(np.array([share, 1 - share])) for share in along])
        layers.append(Line(along, curve, group, name))
        layers.append(Points(shares, np.array([measure(row) for row in counts]), groups=group))
    layers.append(Labels(shares, np.array([entropy(row) + 0.07 for row in counts]), list(nodes)))
    share_axis = Axis(Text("share of class 1"), limits=(-0.05, 1.05))
    return Chart(
        Text("Impurity of two classes"),
        share_axis,
        Axis(Text("impurity"), limits=(-0.05, 1.15)),
        layers,
    )
