"""All that a plug-in needs, under names that stay when the code behind them moves.

docs/adding-a-method.md shows the way, and `check` runs the catalog's suite on one method.
"""

from algorithms.catalog import method_setting
from algorithms.checks.suite import check
from algorithms.compute.encoding import Encoder
from algorithms.compute.kernels import checked_kernel, kernel
from algorithms.contract import weka
from algorithms.contract.methods import Clusterer, Filter, Learner, Objection, Reducer
from algorithms.contract.models import Clustering, Embedding, Predictor, Transform
from algorithms.contract.steps import WHOLE, Stage, Step, Steps, aside, finish, stages
from algorithms.contract.views import Entry, Pick, Slider, Toggle, View
from algorithms.core.record import Bools, Floats, Ints, Record, seed_setting, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Remark, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.plots.scatter import axis_picks, column_points, plottable, scatter
from algorithms.report.blocks import Beside, Grid, Heading, Notice, Offer, Reply, Report, Verbatim
from algorithms.report.chart import (
    Arrows,
    Axis,
    Bars,
    Chart,
    Field,
    Guide,
    Handle,
    Labels,
    Line,
    Points,
)
from algorithms.report.formula import Formula, Fraction, Root, Sub, Sup, joined
from algorithms.report.hierarchy import Hierarchy
from algorithms.report.question import Choice, Number, Question, Slip, Subset

__all__ = [
    "N_",
    "WHOLE",
    "Arrows",
    "Axis",
    "Bars",
    "Beside",
    "Bools",
    "Chart",
    "Choice",
    "Clusterer",
    "Clustering",
    "Column",
    "Embedding",
    "Encoder",
    "Entry",
    "Field",
    "Filter",
    "Floats",
    "Formula",
    "Fraction",
    "Grid",
    "Guide",
    "Handle",
    "Heading",
    "Hierarchy",
    "Ints",
    "Labels",
    "Learner",
    "Line",
    "Notice",
    "Number",
    "Objection",
    "Offer",
    "Pick",
    "Points",
    "Predictor",
    "Problem",
    "Question",
    "Record",
    "Reducer",
    "Remark",
    "Reply",
    "Report",
    "Root",
    "Slider",
    "Slip",
    "Stage",
    "Step",
    "Steps",
    "Sub",
    "Subset",
    "Sup",
    "Table",
    "Text",
    "Toggle",
    "Transform",
    "Verbatim",
    "View",
    "aside",
    "axis_picks",
    "check",
    "checked_kernel",
    "column_points",
    "finish",
    "joined",
    "kernel",
    "learnable_rows",
    "method_setting",
    "plottable",
    "scatter",
    "seed_setting",
    "setting",
    "stages",
    "weka",
]
