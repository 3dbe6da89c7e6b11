"""The notices that stand under a result. Its remarks wait behind a button."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from algorithms.contract.methods import Algorithm
from algorithms.core.text import Remark, Text
from workbench.files.kinds.identifiers import still_true
from workbench.gui.base.context import Context
from workbench.gui.base.widgets import Action, Banner, icon_tool
from workbench.render.language import tr
from workbench.session.runs import Run


class RunNotices(Banner):
    """The tab places the `remarks` button."""

    def __init__(self, context: Context, run_again: Callable[[Algorithm], object]) -> None:
        super().__init__(closable=True, lines=4)
        self._context, self._run_again = context, run_again
        self._notices: list[Text] = []
        self._actions: list[Action] = []
        self.current = True
        """Whether the run was of the data in view when these were shown."""
        self.remarks = icon_tool("info", tr("Remarks on this run"), self._tell)
        self.remarks.setCheckable(True)

    def show_run(self, run: Run | None, notices: Sequence[Text]) -> None:
        self._notices, self._actions = [*notices, *(_about_file(run) if run else ())], []
        session = self._context.session
        self.current = run is None or session.is_current(run)
        if run is not None and (number := run.dataset.number) != session.dataset.number:
            table = session.table(number)
            name = (table or run.dataset).name
            self._notices.insert(0, Text("This result is of another table, {name}.", name=name))
            show = partial(self._context.show_table, number)
            self._actions += [(tr("Show that table"), show)] if table else []
        elif run is not None and not self.current:
            self._notices.insert(0, Text("This result was made from earlier data."))
            self._actions.append((tr("Run again"), partial(self._run_again, run.algorithm)))
        self.remarks.setVisible(any(isinstance(notice, Remark) for notice in self._notices))
        self.remarks.setChecked(False)
        self._tell()

    def _tell(self) -> None:
        wanted = self.remarks.isChecked()
        shown = [notice for notice in self._notices if wanted or not isinstance(notice, Remark)]
        self.tell_all(shown, self._actions, remarks=wanted)


def _about_file(run: Run) -> list[Text]:
    """What was found in reading its file, and matters to the result."""
    used = run.fitted.read
    return [n for n in still_true(run.dataset.notices, used) if not isinstance(n, Remark)]
