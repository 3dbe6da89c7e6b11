"""The command's options. Scripts rely on these names: add freely, rename none."""

from __future__ import annotations

import argparse
import html
from pathlib import Path
from typing import Any, NoReturn

from algorithms.core.text import Problem
from workbench import VERSION
from workbench.render.language import LANGUAGES, set_language, system_language, tr

_CLASSROOM = ("exercise", "assign", "mark")
SUBCOMMANDS = ("list", "info", "run", "compare", "predict", "rerun", "convert", *_CLASSROOM)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(add_help=False, allow_abbrev=False, **options)
        self.group = self.add_argument_group(tr("arguments"))
        self.option("-h", tr("Show this help."), "--help", action="help")
        self.option("--language", tr("The language of messages."), choices=list(LANGUAGES))

    def option(self, name: str, explanation: str, *aliases: str, **options: Any) -> None:
        self.group.add_argument(name, *aliases, help=explanation.replace("%", "%%"), **options)

    def error(self, message: str) -> NoReturn:
        raise Problem("{detail}. See {command} --help.", detail=message, command=self.prog)


def parse(argv: list[str]) -> argparse.Namespace:
    if argv[:1] == ["--entities"]:  # as Copy as command writes it on Windows
        argv = [html.unescape(word) for word in argv[1:]]
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    early.add_argument("--language", nargs="?")
    known, rest = early.parse_known_args(argv)
    set_language(known.language or system_language())
    command = rest[0] if rest and rest[0] in SUBCOMMANDS else None
    parser = _window() if command is None else _subcommand(command)
    if command is not None:
        argv.remove(command)
    parser.set_defaults(command=command)
    return parser.parse_intermixed_args(argv)


def _purposes() -> dict[str, str]:
    return {
        "list": tr("Show the methods and filters, with their settings."),
        "info": tr("Show what was read from a file, column by column."),
        "run": tr("Fit a method, evaluate it and report."),
        "compare": tr("Test several methods on several files."),
        "predict": tr("Apply a project's latest model to a file."),
        "rerun": tr("Repeat a project's steps, runs and report on new data."),
        "convert": tr("Read a file, apply any filters, and write it in another format."),
        "exercise": tr("List the exercises, or print one or its worksheets."),
        "assign": tr("Write an assignment file to hand out."),
        "mark": tr("Mark a folder of returned answers."),
    }


def _existing_file(name: str) -> str:
    """Several files come from a file manager; other words are a mistyped command."""
    if not Path(name).is_file():
        raise Problem("{name} is not a file. See namu --help for the commands.", name=name)
    return name


def _window() -> _Parser:
    parser = _Parser(
        prog="namu",
        description=tr("Namu, a data-mining workbench. With no command it opens the window."),
        epilog="\n".join(f"  namu {name:<8} {text}" for name, text in _purposes().items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.option("file", tr("A data file, a project or sample:NAME."), nargs="?", metavar="FILE")
    parser.add_argument("more_files", nargs="*", type=_existing_file, help=argparse.SUPPRESS)
    parser.option("--version", tr("Show the version."), action="version", version=f"Namu {VERSION}")
    return parser


def _subcommand(command: str) -> _Parser:
    parser = _Parser(prog=f"namu {command}", description=_purposes()[command])
    option = parser.option
    if command in _CLASSROOM:
        _classroom_options(parser, command)
        return parser
    if command == "compare":
        _compare_options(parser)
        return parser
    if command == "run":
        option(
            "method",
            tr("A method's id, as namu list shows it, or a WEKA line in quotes."),
            metavar="ID",
        )
    if command in ("predict", "rerun"):
        option("project", tr("A project saved by the window or by --save."), metavar="PROJECT")
    if command != "list":
        option("file", tr("A data file, a project or sample:NAME."), metavar="FILE")
        _reading_options(parser)
    if command == "convert":
        option("out", tr("The file to write: .csv, .tsv, .arff or .xlsx."), metavar="OUT")
    else:
        option("--json", tr("Print JSON."), action="store_true")
    if command in ("run", "convert"):
        _preparing_options(parser)
    if command in ("run", "predict"):
        option("--out", tr("Write the rows with their results."), metavar="FILE")
        option("--from-run", tr("Use this run of the project."), type=int, metavar="N")
    if command == "predict":
        option("--why", tr("Add each input's part in each prediction."), action="store_true")
    if command == "run":
        _run_options(parser)
    if command == "rerun":
        _rerun_options(parser)
    return parser


def _compare_options(parser: _Parser) -> None:
    option = parser.option
    option("files", tr("A data file, a project or sample:NAME."), nargs="+", metavar="FILE")
    option(
        "--methods",
        tr("Ids or WEKA lines, between commas. The others are tested against the first."),
        metavar="A,B",
        action="append",
        default=[],
    )
    option(
        "--test",
        tr("As for run, but not a file. Default: the automatic test, ten times."),
        metavar="HOW",
        default="auto",
    )
    option("--out", tr("Write a row for each file and method."), metavar="FILE")
    option("--report", tr("Write a report: .pdf, .docx or .html."), metavar="FILE")
    option("--json", tr("Print JSON."), action="store_true")
    _reading_options(parser)
    _preparing_options(parser)


def _classroom_options(parser: _Parser, command: str) -> None:
    option = parser.option
    if command == "exercise":
        option("kind", tr("An exercise's id, or an assignment file."), nargs="?", metavar="KIND")
        option("--variant", tr("The variant. Default: 1."), type=int, default=1, metavar="N")
        option("--count", tr("Make this many variants in a row."), type=int, default=1, metavar="N")
        option("--solutions", tr("Add the worked solutions."), action="store_true")
        option("--out", tr("Write worksheets: .pdf or .html."), metavar="FILE")
    elif command == "assign":
        option("kinds", tr("The ids of the exercises."), metavar="KIND,KIND")
        option("--out", tr("The file to write: .namu-assignment."), metavar="FILE", required=True)
        option("--title", tr("The title. Default: the file's name."), metavar="TEXT")
        option("--students", tr("A text file with one name on each line."), metavar="FILE")
    else:
        option("assignment", tr("The file that was handed out."), metavar="ASSIGNMENT")
        option("folder", tr("The folder of answers"), metavar="FOLDER")
        option("--out", tr("Write the marks: .xlsx, .csv or .tsv."), metavar="FILE")
    if command != "assign":
        option("--json", tr("Print JSON."), action="store_true")
    if command != "mark":
        option("--data", tr("Set it on this small table."), dest="file", metavar="FILE")
        option("--target", tr("The target column of that table."), metavar="COL")
        _reading_options(parser)


def _rerun_options(parser: _Parser) -> None:
    option = parser.option
    option("--table", tr("The table to replace. Default: the most alike."), metavar="NAME")
    option("--report", tr("Write the refreshed report: .pdf, .docx or .html."), metavar="FILE")
    option("--save", tr("Write the project: .namu."), metavar="FILE")
    option("--replace", tr("Let --save write over a project, even this one."), action="store_true")


def _reading_options(parser: _Parser) -> None:
    option = parser.option
    option("--nominal", tr("Read these columns as categories."), metavar="A,B", default="")
    option("--encoding", tr("The text encoding, such as cp949."), metavar="NAME")
    option("--separator", tr("The character between cells, or tab or space."), metavar="SIGN")
    option("--header-row", tr("The line of column names; 0 if none."), type=int, metavar="N")
    option("--decimal", tr("The decimal sign."), choices=[".", ","], metavar="SIGN")
    option("--date-order", tr("The order of year, month and day."), choices=["ymd", "mdy", "dmy"])
    option("--max-rows", tr("Read only the first N rows."), type=int, metavar="N")
    option("--keep-totals", tr("Keep rows of totals and subtotals."), action="store_true")
    option("--sheet", tr("The sheet of a workbook."), metavar="NAME")


def _preparing_options(parser: _Parser) -> None:
    option = parser.option
    option(
        "--target",
        tr("The target column, or none. A learner takes the last."),
        metavar="COL",
    )
    option("--columns", tr("Use only these columns as inputs."), metavar="A,B", default="")
    option("--ignore", tr("Set these columns aside."), metavar="A,B", default="")
    option(
        "--filter",
        tr("A filter and its settings. Repeatable; refitted inside each fold."),
        metavar="'ID key=value'",
        action="append",
        default=[],
    )
    option("--seed", tr("Drives the folds and the method. Default: 1."), type=int, metavar="N")


def _run_options(parser: _Parser) -> None:
    option = parser.option
    option("--set", tr("A setting. Repeatable."), metavar="key=value", action="append", default=[])
    option(
        "--test",
        tr("auto, cv:10, cv:10x5, group:COL, time:COL, loo, split:66, training or a file."),
        metavar="HOW",
    )
    option("--positive", tr("The class that rates and odds speak of."), metavar="LABEL")
    option(
        "--threshold",
        tr("Predict the positive class from this probability up; cost chooses it by --costs."),
        metavar="P",
    )
    option("--costs", tr("The cost of each mistake; rows are actual classes."), metavar="'0,1;5,0'")
    option(
        "--continue",
        tr("Continue training on this file's rows. Repeatable."),
        metavar="FILE",
        dest="more",
        action="append",
        default=[],
    )
    option("--view", tr("Print, plot and report this view, such as decision."), metavar="NAME")
    option("--plot", tr("Write the main picture: .png, .svg or .pdf."), metavar="FILE")
    option("--report", tr("Write a report: .pdf, .docx or .html."), metavar="FILE")
    option("--save", tr("Write the project: .namu."), metavar="FILE")
    option(
        "--replace",
        tr("Let --save replace a project that holds notes or several runs."),
        action="store_true",
    )
    option("--steps", tr("Also print the replay's explanations."), action="store_true")
