import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms import catalog
from algorithms.contract.steps import Step, finish
from algorithms.core.text import Problem
from algorithms.filters.columns.scale import Standardize
from algorithms.filters.edits.steps import ChangeKind, DropColumns, Rename
from algorithms.pipeline.chain import Pipeline
from tests.support import make_table
from workbench.session.dataset import Dataset, preparing
from workbench.session.replay import Replay
from workbench.session.selection import Selection
from workbench.session.settings import parse_filter, show_filter


def dataset(*steps):
    source = make_table(a=[1, 2, 3], b=[4, 5, 9], y=[10, 20, 60])
    return Dataset(name="t", source=source, steps=steps, target="y", target_chosen=True)


def test_a_renamed_target_is_followed_and_never_taken_for_an_input():
    table = finish(preparing(dataset(Standardize(), Rename(column="y", name="z")))).table
    assert table.target == "z" and table.y.values.tolist() == [10, 20, 60]


def test_a_dropped_target_gives_way_to_the_last_column():
    prepared = finish(preparing(dataset(DropColumns(columns=("y",)))))
    assert prepared.dataset.target is None
    assert prepared.target_for(catalog.method("cart")()) == "b"


def test_new_rows_need_only_the_columns_in_use_and_keep_unseen_numbers():
    source = make_table(a=["1", "2", "x"], b=[1, 2, 3], y=["p", "q", "p"])
    chain, _ = finish(
        Pipeline(steps=(ChangeKind(column="a", to="numeric"),), target="y").fit(source)
    )
    table, match = chain.new_rows(make_table(a=[7.5]), ["a"])
    assert table["a"].values.tolist() == [7.5] and match.absent == ("b", "y")
    with pytest.raises(Problem, match="needs: b"):
        chain.new_rows(make_table(a=[7.5]), ["a", "b"])


@given(st.text(min_size=1).map(str.strip).filter(bool))
def test_any_text_setting_survives_being_typed(text):
    step = catalog.method("compute")(name=text, expression=text)
    assert parse_filter(show_filter(step)) == step


def test_a_filters_value_may_hold_spaces_and_signs():
    step = parse_filter("compute name=big expression=a == b + 1")
    assert (step.name, step.expression) == ("big", "a == b + 1")


def test_a_selection_masks_any_ids():
    assert Selection(np.array([2, 5])).mask(np.array([5, 1, 99, 2])).tolist() == [1, 0, 0, 1]


def test_a_replay_steps_back_past_its_cache_by_rerunning():
    starts = []

    def loop():
        starts.append(1)
        for number in range(10):
            yield Step()
            yield Step(explain=lambda number=number: number)

    replay = Replay(loop, rows=10**9)
    for wanted, reached, runs in [(0, 0, 1), (7, 7, 1), (6, 6, 1), (99, 9, 1), (1, 1, 2)]:
        position, step = finish(replay.seeking(wanted))
        assert (position, step.explain(), len(starts)) == (reached, reached, runs)
    assert replay.length == 10
