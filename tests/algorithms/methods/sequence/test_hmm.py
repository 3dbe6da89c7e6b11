import itertools
from decimal import Decimal

import numpy as np
import pytest
from scipy.stats import norm

from algorithms.core.table import Column, Table
from algorithms.core.text import Problem
from algorithms.evaluation.views.clusters import adjusted_rand
from algorithms.methods.sequence.hmm.method import Hmm
from algorithms.methods.sequence.trellis import power
from algorithms.report.blocks import Grid, Offer
from algorithms.report.chart import Chart, Labels
from algorithms.report.formula import Formula
from algorithms.report.printing import on_one_line
from tests.algorithms.methods.sequence.peers import hmmlearn
from tests.algorithms.walking import blocks, fit, layers, replay, view, walk
from tests.learning import said
from tests.support import make_table, sample_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

WEATHER = {
    "start": ((0.6, 0.4),),
    "transitions": ((0.7, 0.3), (0.4, 0.6)),
    "emissions": ((0.1, 0.4, 0.5), (0.6, 0.3, 0.1)),
}
THREE_DAYS = make_table(activity=["walk", "shop", "clean"])


def typed(start, transitions, emissions, **settings):
    tables = {"start": [start], "transitions": transitions, "emissions": emissions}
    return Hmm(**{name: np.asarray(t).tolist() for name, t in tables.items()}, **settings)


def peers(gaussian, seed, zeros=False):
    """A model of hmmlearn's, the same tables as ours are typed, and sequences drawn from it."""
    random = np.random.default_rng(seed)
    settings = {"init_params": "", "tol": -np.inf, "n_iter": 6}
    peer = (
        hmmlearn().GaussianHMM(3, covars_prior=0, **settings)
        if gaussian
        else hmmlearn().CategoricalHMM(3, **settings)
    )
    peer.startprob_ = random.dirichlet(np.ones(3))
    moves = random.dirichlet(np.ones(3), 3) * (1 - np.eye(3, k=-1) * zeros)
    peer.transmat_ = moves / moves.sum(axis=1, keepdims=True)
    if gaussian:
        peer.means_, deviations = random.normal(0, 2, (3, 2)), random.uniform(0.5, 2, (3, 2))
        peer.covars_ = deviations**2
        emissions = np.stack([peer.means_, deviations], axis=2).reshape(3, 4)
    else:
        peer.emissionprob_ = emissions = random.dirichlet(np.ones(4), 3)
    lengths = [200, 1, 57, 120]
    x = np.vstack([peer.sample(n, random_state=n)[0] for n in lengths])
    observed = (
        [Column("a", x[:, 0]), Column("b", x[:, 1])]
        if gaussian
        else [Column("a", x[:, 0], "nominal", tuple("wxyz"))]
    )
    table = Table.of([Column("sequence", np.repeat(np.arange(4), lengths)), *observed])
    return peer, (peer.startprob_, peer.transmat_, emissions), x, lengths, table


@pytest.mark.parametrize("zeros", [False, True])
@pytest.mark.parametrize("gaussian", [False, True])
def test_decoding_and_learning_agree_with_hmmlearn(gaussian, zeros):
    peer, tables, x, lengths, table = peers(gaussian, 3, zeros)
    model = fit(typed(*tables, train=False), table)
    best, path = peer.decode(x, lengths)
    assert model.facts()["log_likelihood"] == pytest.approx(peer.score(x, lengths), rel=1e-10)
    assert model.log_best == pytest.approx(best, rel=1e-10)
    assert np.array_equal(model.assignments, path)
    assert model.posteriors(table) == pytest.approx(peer.predict_proba(x, lengths), abs=1e-9)

    learned = fit(typed(*tables, max_iterations=6, tolerance=0.0), table)
    peer.fit(x, lengths)
    assert learned.history[:-1] == pytest.approx(list(peer.monitor_.history), rel=1e-9)
    assert learned.parameters.transitions == pytest.approx(peer.transmat_, abs=1e-8)
    assert (learned.parameters.transitions[1, 0] == 0) == zeros
    if gaussian:
        assert learned.parameters.means == pytest.approx(peer.means_, abs=1e-7)


@pytest.mark.parametrize("seed", range(6))
def test_mixed_and_missing_observations_agree_with_brute_force(seed):
    random = np.random.default_rng(seed)
    start, moves = random.dirichlet(np.ones(2)), random.dirichlet(np.ones(2), 2)
    if seed % 2:
        moves[1] = 0, 1
    symbols, means = random.dirichlet(np.ones(2), 2), random.normal(size=2)
    labels, numbers = ["u", "v", None, "u", None], [0.3, None, -1.0, 0.8, None]
    emitted = np.ones((5, 2))
    for t, (label, number) in enumerate(zip(labels, numbers, strict=True)):
        emitted[t] *= 1 if label is None else symbols[:, "uv".index(label)]
        emitted[t] *= 1 if number is None else norm.pdf(number, means, 0.7)
    paths = np.array(list(itertools.product(range(2), repeat=5)))
    joint = start[paths[:, 0]] * moves[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    joint *= emitted[np.arange(5), paths].prod(axis=1)

    table = make_table(label=labels, number=numbers)
    emissions = np.column_stack([symbols, means, [0.7, 0.7]])
    model = fit(typed(start, moves, emissions, train=False), table)
    assert model.history[-1] == pytest.approx(np.log(joint.sum()))
    assert np.array_equal(model.assignments, paths[joint.argmax()])
    assert model.posteriors(table)[:, 1] == pytest.approx(joint @ paths / joint.sum())
    drawn = layers(view(model, table, "trellis", kind=3), Labels)[0].texts[1::2]
    assert np.array(drawn, float) == pytest.approx(joint @ paths / joint.sum(), rel=1e-3)


def test_the_trellis_holds_the_textbook_numbers_and_their_arithmetic():
    model = fit(Hmm(train=False, **WEATHER), THREE_DAYS)
    expected = [
        ["0.06", "0.24", "0.0384", "0.0432", "0.01344", "0.002592"],
        ["0.06", "0.24", "0.0552", "0.0486", "0.02904", "0.004572"],
        ["0.1298", "0.1076", "0.38", "0.26", "1", "1"],
    ]
    for kind, cells in enumerate(expected):
        assert layers(view(model, THREE_DAYS, "trellis", kind=kind), Labels)[0].texts == cells
    reply = blocks(view(model, THREE_DAYS, "trellis"), Chart)[0].on_click(1.1, 0.2)
    arithmetic = on_one_line(blocks(reply.explain, Formula)[0].parts[3:])
    assert arithmetic == "max(0.06 × 0.7, 0.24 × 0.4) × 0.4 = 0.0384"
    assert reply.rows.tolist() == [2] and model.assignments.tolist() == [1, 0, 0]


def test_each_pass_is_shown_with_its_own_arithmetic():
    model = fit(Hmm(train=False, **WEATHER), THREE_DAYS)
    (formula,) = blocks(view(model, THREE_DAYS, "trellis", kind=1), Formula)
    assert on_one_line(formula.parts) == "α₂(1) = (0.06 × 0.7 + 0.24 × 0.4) × 0.4 = 0.0552"
    (trellis,) = [one for one in model.views(THREE_DAYS) if one.key == "trellis"]
    assert not blocks(trellis.explain(), Formula)


def test_numbers_too_small_for_a_float_are_still_shown():
    assert power(float((Decimal("1.2345678e-5000")).ln())) == "1.235e-5000"
    assert power(np.log(9.99999e-7)) == "1e-6"


def test_a_million_steps_agree_with_hmmlearn():
    peer, tables, *_ = peers(False, 1)
    x = np.random.default_rng(0).integers(4, size=1_000_000)
    table = Table.of([Column("a", x, "nominal", tuple("wxyz"))])
    model = fit(typed(*tables, train=False), table)
    peer.implementation = "scaling"
    likelihood, shares = peer.score_samples(x[:, None])
    assert model.history[-1] == pytest.approx(likelihood, rel=1e-10)
    assert np.abs(model.posteriors(table) - shares).max() < 1e-8


@pytest.mark.parametrize("states", [1, 2, 4, 5])
def test_any_number_of_states_agrees_with_hmmlearn(states):
    table = sample_table("loaded-die")
    model, peer = (
        fit(Hmm(states=states, restarts=1, max_iterations=3), table),
        hmmlearn().CategoricalHMM(states),
    )
    tables = model.parameters
    peer.startprob_, peer.transmat_, peer.emissionprob_ = (
        tables.start,
        tables.transitions,
        tables.emissions,
    )
    likelihood, shares = peer.score_samples(table["roll"].codes[:, None])
    assert model.history[-1] == pytest.approx(likelihood, rel=1e-10)
    assert np.abs(model.posteriors(table) - shares).max() < 1e-8


def test_a_one_way_model_survives_evidence_past_the_range_of_a_float():
    table = make_table(x=[0, 100, 0, 0, 0, 100, 100])
    model = fit(typed([1, 0], [[0.9, 0.1], [0, 1]], [[0, 1], [100, 1]], train=False), table)
    assert model.assignments.tolist() == [0, 0, 0, 0, 0, 1, 1]
    assert model.posteriors(table)[:, 1] == pytest.approx(model.assignments)


def test_learning_finds_the_loaded_die_as_well_as_hmmlearn():
    table = sample_table("loaded-die")
    model, x = fit(Hmm(), table), table["roll"].codes[:, None]
    rivals = [
        hmmlearn().CategoricalHMM(2, n_iter=100, random_state=n, implementation="scaling")
        for n in range(3)
    ]
    assert model.history[-1] >= max(rival.fit(x).score(x) for rival in rivals) - 0.05
    assert (np.diff(model.history) > -1e-8).all()
    assert model.parameters.emissions[:, 5].max() == pytest.approx(0.5, abs=0.1)
    assert model.used(table) == ("roll",)


@pytest.mark.parametrize(("shift", "stretch"), [(0, 1), (1e12, 1), (0, 1e-200), (0, 1e100)])
def test_gaussian_states_are_found_at_any_scale(shift, stretch):
    states = np.repeat([0, 1, 2, 0, 2, 1], 40)
    values = shift + stretch * (8 * states + np.random.default_rng(0).normal(size=240))
    assert np.array_equal(fit(Hmm(states=3), make_table(x=values)).assignments, states)


def test_scaling_changes_only_the_units():
    table = sample_table("faithful").with_target(None)
    plain, standard = fit(Hmm(), table), fit(Hmm(scale="standard"), table)
    stretch = table.rows * sum(np.log(column.values.std()) for column in table.inputs)
    assert standard.history[-1] == pytest.approx(plain.history[-1] + stretch, abs=0.01)
    assert adjusted_rand(plain.assignments, standard.assignments) == 1


def test_interleaved_sequences_are_told_apart_and_clocks_set_aside():
    table = sample_table("activities")
    table = table.put(Column("day", np.arange(table.rows) % 7))
    mixed = table.take(np.argsort(table["day"].values, kind="stable"))
    one = fit(Hmm(train=False, **WEATHER), table)
    two = fit(Hmm(train=False, sequence="week", **WEATHER), mixed)
    assert np.array_equal(two.assignments, one.assignments[mixed.ids - 1])
    assert "week is taken" in said(one.notices) and "count time: day" in said(one.notices)
    assert fit(Hmm(one_sequence=True), table).observer.sequence is None


def test_an_id_written_once_carries_down_its_sequence():
    table = make_table(subject=["a", None, None, "b", None], x=list("uvuvv"))
    model = fit(Hmm(), table)
    assert model.observer.read(table).first.tolist() == [True, False, False, True, False]


def test_the_class_of_a_sorted_file_is_not_taken_for_a_sequence():
    assert Hmm().also_reads(sample_table("iris").with_target(None)) == ()


def test_a_symbol_that_training_never_met_counts_as_missing():
    table = make_table(x=list("aabbaabbabc"))
    model = fit(Hmm(), table.take(slice(10)))
    blank = table.put(table["x"].changed(values=np.append(table["x"].values[:10], np.nan)))
    assert np.array_equal(model.posteriors(table), model.posteriors(blank))
    assert "not seen in training count as missing: c" in said(model.notices_for(table))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"transitions": ((0.7, 0.3), (0.4, 0.5))}, "Row 2 of the table “Transitions” sums to 0.9"),
        ({"start": ((1.5, -0.5),)}, "outside 0 to 1"),
        ({"emissions": ((0.5, 0.5), (0.5, 0.5))}, "3 numbers, in this order: walk, shop, clean"),
        ({"emissions": ((0.5, 0.5, 0.0), (0.5, 0.5, 0.0))}, "Row 3 has probability 0"),
        ({"emissions": ()}, "type the transitions and emissions"),
        ({"sequence": "nowhere"}, "no column nowhere"),
    ],
)
def test_bad_settings_are_named(change, message):
    with pytest.raises(Problem, match=message):
        fit(Hmm(train=False, **{**WEATHER, **change}), THREE_DAYS)


def test_rounded_probabilities_are_rescaled_with_a_notice():
    thirds = {**WEATHER, "emissions": ((0.33, 0.33, 0.33), (0.6, 0.3, 0.1))}
    model = fit(Hmm(train=False, **thirds), THREE_DAYS)
    assert model.parameters.emissions[0] == pytest.approx(1 / 3)
    assert "rescaled" in said(model.notices)


@pytest.mark.parametrize("name", ["activities", "penguins"])
def test_learned_tables_can_be_copied_into_the_settings(name):
    table = sample_table(name)
    model = walk(Hmm(restarts=2), table)
    settings = blocks(view(model, table, "states"), Offer)[0].on_press().settings
    copy = walk(Hmm(**settings), table)
    assert copy.history == pytest.approx(model.history[-1:], abs=0.01)


def test_the_plain_chain_counts_no_move_across_sequences():
    table = make_table(seq=[1, 1, 1, 1, 2, 2], x=list("aabbab"))
    grid = blocks(view(fit(Hmm(), table), table, "chain"), Grid)[0]
    assert grid.cells == pytest.approx(np.array([[1 / 3, 2 / 3], [0, 1]]))


def test_the_replay_fills_the_trellis_then_traces_back():
    steps = replay(Hmm(train=False, **WEATHER), THREE_DAYS)
    blanks = [layers(step.explain(), Labels)[0].texts.count("?") for step in steps[:-1]]
    assert blanks == [4, 2, 0, 0, 4, 2, 0, 0, 0, 0]
    assert len(list(steps[0].inside())) == 2


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1.5]},
        {"x": ["a"]},
        {"x": [2, 2, 2], "y": [None] * 3},
        {"x": [0, 0, 0, 0, 1e9, 0]},
        {"seq": [1, 2, 3, 3], "x": ["a", None, "b", "a"]},
        {"x": [f"s{n % 300}" for n in range(400)]},
    ],
)
def test_awkward_sequences_give_a_finite_result(columns):
    model = walk(Hmm(states=3, restarts=2, max_iterations=20), make_table(**columns))
    assert np.isfinite(model.history).all()
