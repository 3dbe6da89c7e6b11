"""Formulas print the digits that make them hold, and the checker can tell when they do not."""

import math

import numpy as np
import pytest

from algorithms.checks.equations import check_line
from algorithms.core.text import Text
from algorithms.report.formula import Fraction, Root, Rounded, Sub, Sup, exponential, joined
from algorithms.report.printing import on_one_line

BEFORE, AFTER = Rounded(0.940286, 3, "fixed"), Rounded(0.693536, 3, "fixed")
PRINTED = {
    "gain = 0.9403 − 0.6935 = 0.247": (Text("gain"), " = ", BEFORE, " − ", AFTER, " = ", 0.24675),
    "0.940 + 1 = 1.94": (BEFORE, " + 1 = ", 1.940286),
    "0.0216/0.0307 = 0.704": (Fraction(0.0216, 0.0307), " = ", 0.0216 / 0.0307),
    "1/16 = 0.0625": (Fraction(1, 16), " = ", 1 / 16),
    "(−2)² − (−1) = 5": (Sup(-2.0, 2), " − ", -1.0, " = ", 5.0),
    "log₂ (1/8) = −3": (Sub("log", "2"), " ", Fraction(1, 8), " = ", -3.0),
    "0.1 + 0.2 − 0.3 = 0": (0.1, " + ", 0.2, " − ", 0.3, " = ", 0.1 + 0.2 - 0.3),
    "(1, 2)/3 = (0.333, 0.667)": (Fraction("(1, 2)", 3), " = (", 1 / 3, ", ", 2 / 3, ")"),
    "3.3e−869 × 2 = 6.6e−869": (exponential(math.log(3.3) - 869 * math.log(10)), " × 2 = 6.6e−869"),
    "0.333 + 1 = 7": (1 / 3, " + 1 = ", 7.0),
    "? + ∞ = ?": (math.nan, " + ", math.inf, " = ", math.nan),
    "12,345.678": (12345.678,),
}


@pytest.mark.parametrize("text", PRINTED)
def test_operands_get_only_the_digits_that_they_need(text):
    assert on_one_line(PRINTED[text]) == text


@pytest.mark.parametrize(
    "line",
    [
        "gain = 0.940 − 0.694 = 0.247",
        "0.022/0.031 = 0.704",
        "0.333 + 0.333 + 0.333 = 1",
        "a = 1,  b = √(3² + 4²) = √24 = 5",
        "c = (1, 2)/3 = (0.333, 0.666)",
        "−0.5² = 0.25",
        "1 + × 2 = 3",
    ],
)
def test_the_checker_catches_what_a_student_would(line):
    with pytest.raises(AssertionError):
        check_line(line)


def test_symbols_and_shortened_sums_are_not_counted():
    assert check_line("z = (x − μ)/σ = 1 + … + 3 = (4 − 1)/2 = 1.5,  n = 3") == 1


@pytest.mark.parametrize("text", ["(" * 5000, "1e999999999 × 9^9^9^9", "0/0", "ln 0", "√(−1)", ""])
def test_any_label_can_stand_in_a_formula(text):
    assert on_one_line((text, " = ", 0.5)) == f"{text} = 0.5"


def test_random_equations_hold_on_every_scale():
    random, count = np.random.default_rng(0), 0
    for _ in range(150):
        a, b, c = random.normal(size=3) * 10.0 ** random.integers(-9, 10, 3)
        squares = joined(" + ", [Sup(a, 2), Sup(b, 2)])
        for parts in (
            (Fraction((a, " − ", b), c), " = ", (a - b) / c),
            (a, " × ", b, " + ", c, " = ", a * b + c),
            (Root(squares), " = ", Root(a * a + b * b), " = ", math.hypot(a, b)),
            (a + b, " − ", a, " = ", (a + b) - a),
        ):
            count += check_line(on_one_line(parts))
    assert count == 150 * 5
