import threading

import pytest

from algorithms.compute.pacing import detached
from algorithms.contract.steps import finish


def test_a_detached_call_gives_its_result_or_its_error():
    assert finish(detached(lambda: 7)) == 7
    with pytest.raises(ZeroDivisionError):
        finish(detached(lambda: 1 / 0))


def test_stop_does_not_wait_for_a_detached_call():
    release, ended = threading.Event(), threading.Event()
    steps = detached(lambda: (release.wait(30), ended.set()))
    next(steps)
    steps.close()
    assert not ended.is_set()
    release.set()
    assert ended.wait(30)
