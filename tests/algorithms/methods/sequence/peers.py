import pytest


def hmmlearn():
    return pytest.importorskip("hmmlearn.hmm", reason="hmmlearn has no wheel for Python 3.14")
