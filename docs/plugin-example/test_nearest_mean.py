from namu_nearest_mean import NearestMean

from algorithms.plugin import check


def test_it_keeps_the_contract():
    check(NearestMean)
