import numpy as np
import pytest
from statsmodels.multivariate.factor import Factor
from statsmodels.multivariate.factor_rotation import rotate_factors

from algorithms.contract.steps import finish
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem
from algorithms.methods.reduce.factors.extraction import chance_eigenvalues
from algorithms.methods.reduce.factors.method import FactorAnalysis
from algorithms.report.blocks import Grid
from algorithms.report.chart import Handle
from tests.algorithms.walking import blocks, fit, layers, view, walk
from tests.learning import said
from tests.support import make_table, matrix_table, reference, sample_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

EXTRACTIONS = ["principal-components", "principal-axis", "maximum-likelihood"]
every_extraction = pytest.mark.parametrize("extraction", EXTRACTIONS)


@pytest.fixture(scope="module")
def survey():
    return sample_table("personality")


def two_factors(rows=400, correlation=0.0, seed=0):
    random = np.random.default_rng(seed)
    hidden = random.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], rows)
    return np.repeat(hidden, 4, axis=1) * 0.8 + random.normal(0, 0.6, (rows, 8)), hidden


def aligned(ours, theirs):
    """Our factors in their order and with their signs."""
    likeness = (ours / np.linalg.norm(ours, axis=0)).T @ theirs
    order = np.abs(likeness).argmax(axis=0)
    return ours[:, order] * np.sign(likeness[order, np.arange(len(order))])


@every_extraction
def test_it_matches_psych_and_factanal(survey, extraction):
    expected = reference("factors.json")
    facts = fit(FactorAnalysis(factors=5, extraction=extraction), survey).facts()
    assert facts["communalities"] == pytest.approx(expected["communalities"][extraction], abs=2e-3)
    for name in ("kmo", "bartlett_chi2", "bartlett_df", "eigenvalues"):
        assert facts[name] == pytest.approx(expected[name], abs=1e-5)
    if extraction == "principal-components":
        loadings = np.array(expected["principal_components_varimax_loadings"])
        assert aligned(facts["loadings"], loadings) == pytest.approx(loadings, abs=2e-3)


def test_the_questionnaire_has_five_traits_and_kaiser_finds_six(survey):
    model = fit(FactorAnalysis(), survey)
    assert (model.count, fit(FactorAnalysis(rule="kaiser"), survey).count) == (5, 6)
    assert model.adequacy.kmo == pytest.approx(0.84865, abs=1e-5)
    grid = blocks(view(model, survey, "loadings"), Grid)[0]
    assert [len({name[0] for name in grid.rows[n : n + 5]}) for n in range(0, 25, 5)] == [1] * 5
    assert np.array_equal(grid.faded[:, :5], np.abs(grid.cells[:, :5]) < 0.3)
    assert layers(view(model, survey, "scree"), Handle)[0].on_drop(3.4, 0).settings == {
        "factors": 3
    }


@pytest.mark.parametrize(
    ("extraction", "peer"), [("principal-axis", "pa"), ("maximum-likelihood", "ml")]
)
@pytest.mark.filterwarnings("ignore")
def test_extraction_and_varimax_agree_with_statsmodels(extraction, peer):
    x, _ = two_factors(correlation=0.3)
    theirs = np.real(Factor(x, 2, method=peer).fit(maxiter=500).loadings)
    lengths = np.linalg.norm(theirs, axis=1, keepdims=True)
    theirs = rotate_factors(theirs / lengths, "varimax")[0] * lengths
    model = fit(FactorAnalysis(extraction=extraction), matrix_table(x))
    assert aligned(model.loadings, theirs) == pytest.approx(theirs, abs=1e-3)


def test_promax_recovers_correlated_factors_and_keeps_the_fit():
    x, _ = two_factors(5000, correlation=0.5)
    model = walk(FactorAnalysis(extraction="principal-axis", rotation="promax"), matrix_table(x))
    assert model.between[0, 1] == pytest.approx(0.5, abs=0.05)
    assert np.sort(model.loadings, axis=1) == pytest.approx(np.tile([0, 0.8], (8, 1)), abs=0.05)
    assert model.structure @ model.loadings.T == pytest.approx(model.unrotated @ model.unrotated.T)


def test_component_scores_are_standardised_and_correlate_as_the_loadings_say():
    x, _ = two_factors()
    table = matrix_table(x)
    model = fit(FactorAnalysis(), table)
    scores = model.coordinates(table)
    assert np.cov(scores.T) == pytest.approx(np.eye(2), abs=1e-9)
    assert np.corrcoef(x.T, scores.T)[:8, 8:] == pytest.approx(model.loadings)
    replaced = fit(FactorAnalysis().as_step(), table).apply(table.take(slice(5)))
    assert replaced.matrix(["F1", "F2"]) == pytest.approx(scores[:5])


def test_chance_eigenvalues_are_those_of_random_rows():
    random = np.random.default_rng(0)
    for rows, size in [(60, 6), (5, 8)]:
        draws = [
            np.linalg.eigvalsh(np.corrcoef(random.normal(size=(size, rows)))) for _ in range(800)
        ]
        expected = np.quantile(draws, 0.95, axis=0)[::-1]
        assert finish(chance_eigenvalues(size, rows, 1)) == pytest.approx(
            expected, rel=0.1, abs=1e-9
        )


@pytest.mark.parametrize("extraction", EXTRACTIONS[1:])
def test_a_heywood_case_is_named(extraction):
    matrix = [[1, 0.8, 0.7], [0.8, 1, 0.3], [0.7, 0.3, 1]]
    x = np.random.default_rng(0).multivariate_normal(np.zeros(3), matrix, 500)
    model = walk(FactorAnalysis(extraction=extraction), matrix_table(x))
    assert "Heywood case: the communality reaches 1 for x1." in said(model.notices)


@every_extraction
def test_a_singular_matrix_is_named(extraction):
    x, _ = two_factors()
    table, method = (
        matrix_table(np.column_stack([x, x[:, 0] + x[:, 1]])),
        FactorAnalysis(extraction=extraction),
    )
    if extraction == "maximum-likelihood":
        with pytest.raises(Problem, match="each other: x1, x2, x9"):
            fit(method, table)
    else:
        model = walk(method, table)
        assert "each other: x1, x2, x9" in said(model.notices)
        assert np.isfinite(model.coordinates(table)).all()


def test_idle_columns_missing_cells_weights_and_ordered_labels():
    x, _ = two_factors(100)
    x[:, 7] = x[:, 7].round().clip(-2, 2)
    expected = fit(FactorAnalysis(factors=2), matrix_table(np.vstack([x[1:], x[-1:]]))).facts()
    x[0, 0] = np.nan
    table = matrix_table(x + np.eye(8)[2] * 1e6).put(
        Column("x8", x[:, 7] + 2, "nominal", tuple("abcde"), ordered=True),
        Column("same", np.ones(100)),
        Column("empty", np.full(100, np.nan)),
        Column("town", np.arange(100) % 2, "nominal", ("p", "q")),
    )
    table = Table.of(table.columns, weights=np.append(np.ones(99), 2))
    model = walk(FactorAnalysis(factors=2), table)
    assert model.loadings == pytest.approx(expected["loadings"], abs=1e-6)
    assert model.adequacy.chi2 == pytest.approx(expected["bartlett_chi2"])
    assert all(word in said(model.notices) for word in ("1 row", "same, empty", "town", "x8"))
    assert fit(FactorAnalysis(missing="mean"), table).correlations.count == 101


@every_extraction
@pytest.mark.parametrize("rotation", ["none", "promax"])
def test_awkward_tables_give_a_finite_result_or_a_message(extraction, rotation):
    random = np.random.default_rng(1)
    tables = [
        make_table(a=[1, 1, 2, 2], b=[1, 2, 1, 2]),
        make_table(a=[1e12, 1e12 + 1, 1e12 + 3], b=[1e-200, 0, 3e-200]),
        matrix_table(random.normal(size=(40, 5))),
        matrix_table(random.normal(size=(4, 9))),
    ]
    for table in tables:
        try:
            model = walk(FactorAnalysis(factors=8, extraction=extraction, rotation=rotation), table)
        except Problem as problem:
            assert "4 rows are too few for 9 columns" in str(problem)
        else:
            assert np.isfinite(model.coordinates(table)).all()
            assert "supports only" in said(model.notices)


def plain_alpha(x):
    count = x.shape[1]
    return count / (count - 1) * (1 - x.var(axis=0, ddof=1).sum() / x.sum(axis=1).var(ddof=1))


def test_cronbachs_alpha_reverses_items_within_their_factor():
    random = np.random.default_rng(0)
    x = np.repeat(random.normal(size=(400, 2)), 4, axis=1) + random.normal(size=(400, 8))
    x *= [1, 2, -1, 1, 1, 1, 3, 1]
    facts = finish(FactorAnalysis(factors=2).fit(matrix_table(x))).facts()
    assert facts["cronbach_alpha"] == pytest.approx(plain_alpha(x))
    (scale,) = [scale for scale in facts["reliability"] if "x1" in scale["items"]]
    assert (scale["items"], scale["reversed"]) == (["x1", "x2", "x3", "x4"], ["x3"])
    keyed = x[:, :4] * [1, 1, -1, 1]
    assert scale["alpha"] == pytest.approx(plain_alpha(keyed))
    without = [plain_alpha(np.delete(keyed, item, axis=1)) for item in range(4)]
    assert scale["alpha_if_deleted"] == pytest.approx(without)
