"""Every kind of exercise worked as a student would, from what the command's JSON gives.

Each function takes the table's columns, the row counts and the given numbers, and gives the answers
in order. None of it uses Namu.
"""

import math
import statistics
from collections import Counter
from itertools import combinations, pairwise, product

from scipy.cluster.hierarchy import linkage as scipy_linkage
from scipy.stats import chi2_contingency
from sklearn.cluster import DBSCAN
from sklearn.metrics import roc_auc_score


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def rows_where(marks):
    return [str(row) for row, mark in enumerate(marks, 1) if mark]


def only_best(scores, best=max):
    """Fails on a tie, so it also shows that the variant has a single answer."""
    top = best(scores.values())
    (winner,) = [key for key, score in scores.items() if abs(score - top) < 1e-9]
    return winner


def correlation(x, y, **_):
    means = statistics.mean(x), statistics.mean(y)
    a, b = ([value - mean for value in v] for v, mean in zip((x, y), means, strict=True))
    return [*means, dot(a, b), math.hypot(*a), math.hypot(*b), statistics.correlation(x, y)]


def cosine(x, y, **_):
    return [dot(x, y), math.hypot(*x), math.hypot(*y), dot(x, y) / math.hypot(*x) / math.hypot(*y)]


def kernel(signal, kernel, row, **_):
    padded = [0, *signal, 0]
    window = padded[row - 1 : row + 2]
    return [dot(kernel, window), dot(kernel, padded[:3]), dot(kernel[::-1], window)]


def scaling(x, row, **_):
    mean, deviation, value = statistics.mean(x), statistics.pstdev(x), x[row - 1]
    return [(value - min(x)) / (max(x) - min(x)), mean, deviation, (value - mean) / deviation]


def distances(*columns, rows, **_):
    gaps = [abs(column[rows[0] - 1] - column[rows[1] - 1]) for column in columns]
    return [sum(gaps), math.hypot(*gaps), max(gaps)]


def entropy(labels):
    return -sum(n / len(labels) * math.log2(n / len(labels)) for n in Counter(labels).values())


def impurity(labels):
    return 1 - sum((n / len(labels)) ** 2 for n in Counter(labels).values())


def branch(column, y, label):
    return [c for value, c in zip(column, y, strict=True) if value == label]


def lowered(measure, column, y):
    branches = [branch(column, y, label) for label in set(column)]
    return measure(y) - sum(len(rows) / len(y) * measure(rows) for rows in branches)


def gain(a, b, y, label, **_):
    gains = {"A": lowered(entropy, a, y), "B": lowered(entropy, b, y)}
    return [entropy(y), entropy(branch(a, y, label)), *gains.values(), only_best(gains)]


def gain_ratio(a, b, y, **_):
    steps = [(lowered(entropy, column, y), entropy(column)) for column in (a, b)]
    ratios = {name: gained / split for name, (gained, split) in zip("AB", steps, strict=True)}
    return [*steps[0], ratios["A"], *steps[1], ratios["B"], only_best(ratios)]


def gini(a, b, y, **_):
    falls = {"A": lowered(impurity, a, y), "B": lowered(impurity, b, y)}
    return [impurity(y), *falls.values(), only_best(falls)]


def chi_square(a, y, counts, **_):
    test = chi2_contingency([counts[:2], counts[2:]], correction=False)
    verdict = "Related" if test.pvalue < 0.05 else "Not shown to be related"
    return [test.expected_freq[0][0], test.statistic, test.dof, verdict]


def one_r(a, b, c, y, **_):
    right = {
        name: sum(max(Counter(branch(column, y, label)).values()) for label in set(column))
        for name, column in zip("ABC", (a, b, c), strict=True)
    }
    return [*right.values(), only_best(right)]


def laplace(*columns, **given):
    return naive_bayes(*columns, added=1, **given)


def naive_bayes(a, b, y, new, added=0, **_):
    def factors(label):
        pairs = zip((a, b), new, strict=True)
        given = [
            (branch(c, y, v).count(label) + added) / (y.count(label) + added * len(set(c)))
            for c, v in pairs
        ]
        return [(y.count(label) + added) / (len(y) + 2 * added), *given]

    scores = {label: math.prod(factors(label)) for label in ("yes", "no")}
    share = scores["yes"] / sum(scores.values())
    return [*factors("yes")[:2], *scores.values(), share, only_best(scores)]


def knn(x, y, classes, new, row, **_):
    far = [math.dist(point, new) for point in zip(x, y, strict=True)]
    near = [distance <= sorted(far)[2] for distance in far]
    return [far[row - 1], rows_where(near), only_best(Counter(branch(near, classes, True)))]


def regression(x, y, row, **_):
    slope, intercept = statistics.linear_regression(x, y)
    return [slope, intercept, y[row - 1] - intercept - slope * x[row - 1]]


def boosting(x, y, predicted, rows, **_):
    cut = only_best({cut: lowered(entropy, [v < cut for v in x], y) for cut in x[1:]})
    sides = {
        side: only_best(Counter(branch([v < cut for v in x], y, side))) for side in (True, False)
    }
    assert predicted == [sides[value < cut] for value in x]
    wrong = [guess != label for guess, label in zip(predicted, y, strict=True)]
    error = sum(wrong) / len(y)
    raised = [(1 - error) / error if miss else 1 for miss in wrong]
    weights = [raised[row - 1] * len(y) / sum(raised) for row in rows]
    return [error, math.log((1 - error) / error), *weights]


def confusion(predicted, actual, counts, **_):
    cells = dict(zip(zip(predicted, actual, strict=True), counts, strict=True))
    tp, fp, fn, tn = (cells[pair] for pair in product(("yes", "no"), repeat=2))
    precision, recall = tp / (tp + fp), tp / (tp + fn)
    f1 = statistics.harmonic_mean([precision, recall])
    return [(tp + tn) / sum(counts), precision, recall, tn / (tn + fp), f1]


def roc(scores, y, threshold, **_):
    rates = [statistics.mean(s >= threshold for s in branch(y, scores, c)) for c in ("yes", "no")]
    return [*rates, roc_auc_score([label == "yes" for label in y], scores)]


def signed_rows(x1, x2, y):
    return [((1, a, b), 1 if c == "yes" else -1) for a, b, c in zip(x1, x2, y, strict=True)]


def perceptron(x1, x2, y, weights, rate, **_):
    nets, path = [], []
    for x, target in signed_rows(x1, x2, y):
        nets.append(dot(weights, x))
        assert abs(nets[-1]) > 1e-6
        error = target - (1 if nets[-1] >= 0 else -1)
        path.append(weights := [w + rate * error * v for w, v in zip(weights, x, strict=True)])
    return [nets[0], path[0][1], nets[1], weights[0]]


def adaline(x1, x2, y, weights, rate, **_):
    errors = [target - dot(weights, x) for x, target in signed_rows(x1, x2, y)]
    return [errors[0], dot(errors, errors) / 2, weights[1] + rate * dot(errors, x1)]


def backpropagation(x1, x2, y, row, weights, rate, **_):
    def sigmoid(z):
        return 1 / (1 + math.exp(-z))

    h = [sigmoid(dot(unit, (1, x1[row - 1], x2[row - 1]))) for unit in weights[0]]
    last = weights[1][0]
    o = sigmoid(dot(last, (1, *h)))
    delta = ((y[row - 1] == "yes") - o) * o * (1 - o)
    return [*h, o, delta, delta * last[1] * h[0] * (1 - h[0]), last[1] + rate * delta * h[0]]


def k_means(x, y, rows, row, **_):
    points = list(zip(x, y, strict=True))

    def assigned(centres):
        return [only_best({k: math.dist(p, c) for k, c in enumerate(centres)}, min) for p in points]

    start = [points[number - 1] for number in rows]
    first = assigned(start)
    moved = [[statistics.mean(branch(first, values, k)) for values in (x, y)] for k in (0, 1)]
    members = [rows_where(k == 0 for k in clusters) for clusters in (first, assigned(moved))]
    return [math.dist(points[row - 1], start[0]) ** 2, members[0], *moved[0], members[1]]


def linkage(x, y, linkage, **_):
    points = list(zip(x, y, strict=True))
    merges = scipy_linkage(points, linkage, "cityblock")
    backwards = scipy_linkage(points[::-1], linkage, "cityblock")
    assert abs(merges[:, 2] - backwards[:, 2]).max() < 1e-9
    return [[str(int(row) + 1) for row in merges[0, :2]], *merges[1:, 2]]


def dbscan(x, y, radius, min_points, row, **_):
    points = list(zip(x, y, strict=True))
    found = DBSCAN(radius, min_samples=min_points).fit(points)
    core = [place in found.core_sample_indices_ for place in range(len(x))]
    border = [
        label >= 0 and not is_core for label, is_core in zip(found.labels_, core, strict=True)
    ]
    near = sum(math.dist(points[row - 1], point) <= radius for point in points)
    kinds = rows_where(core), rows_where(border), rows_where(found.labels_ < 0)
    return [near, *kinds, found.labels_.max() + 1]


def em(x, means, sigma, shares, row, **_):
    bells = [statistics.NormalDist(mean, sigma) for mean in means]
    joints = [[share * b.pdf(value) for share, b in zip(shares, bells, strict=True)] for value in x]
    own = [pair[0] / sum(pair) for pair in joints]
    return [joints[row - 1][0], own[row - 1], statistics.mean(own), dot(own, x) / sum(own)]


def pca(x, y, **_):
    a, c, b = statistics.variance(x), statistics.variance(y), statistics.covariance(x, y)
    first = (a + c) / 2 + math.hypot((a - c) / 2, b)
    return [a, c, b, first, first / (a + c)]


def apriori(*columns, least, rule, **_):
    baskets = [
        {n for n, held in zip("ABCD", row, strict=True) if held}
        for row in zip(*columns, strict=True)
    ]

    def count(items):
        return sum(set(items) <= basket for basket in baskets)

    levels = [
        [
            "{" + ", ".join(items) + "}"
            for items in combinations("ABCD", size)
            if count(items) >= least
        ]
        for size in (1, 2, 3)
    ]
    confidence = count(rule) / count(rule[0])
    return [
        *levels,
        count(rule) / len(baskets),
        confidence,
        confidence * len(baskets) / count(rule[1]),
    ]


def rating(*columns, **_):
    own, *others = zip(*columns, strict=True)
    alike = [cosine(own[:-1], other[:-1])[-1] for other in others]
    near = [similarity >= sorted(alike)[-2] for similarity in alike]
    weights, ratings = branch(near, alike, True), branch(near, columns[-1][1:], True)
    return [*alike, rows_where([False, *near]), dot(weights, ratings) / sum(weights)]


def paths(observed, start, transitions, emissions, labels, **_):
    """The joint probability of every path of states, by brute force."""
    return {
        path: start[path[0]]
        * math.prod(transitions[a][b] for a, b in pairwise(path))
        * math.prod(emissions[s][labels.index(o)] for s, o in zip(path, observed, strict=True))
        for path in product((0, 1), repeat=len(observed))
    }


def first_cells(combine, observed, given):
    return [
        combine(p for path, p in paths(observed[:length], **given).items() if path[-1] == state)
        for length in (1, 2)
        for state in (0, 1)
    ]


def forward(observed, **given):
    return [*first_cells(sum, observed, given), sum(paths(observed, **given).values())]


def viterbi(observed, **given):
    every = paths(observed, **given)
    best = only_best(every)
    return [*first_cells(max, observed, given), every[best], rows_where(s == 0 for s in best)]
