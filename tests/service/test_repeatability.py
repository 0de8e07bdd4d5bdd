"""A view's bytes depend on neither the threads that draw it nor the views that came before."""

import os

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS, BackendDaemon
from looks import LAMP, LOOKS, SHADOWS, SPOT, SUN, still_life


def planes(frame):
    return {name: plane.tobytes() for name, plane in frame.planes.items()}


@pytest.fixture(scope="module")
def one_thread(tmp_path_factory):
    pin = lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # noqa: E731
    with BackendDaemon(tmp_path_factory.mktemp("store"), "cpu", preexec_fn=pin) as daemon:
        yield daemon


@pytest.fixture(scope="module")
def solo(tmp_path_factory, backend):
    """With one worker, so that a view meets what the one before has left."""
    with BackendDaemon(tmp_path_factory.mktemp("store"), backend, "--workers=1") as daemon:
        yield daemon


@pytest.mark.parametrize("look", LOOKS)
def test_a_view_is_the_same_on_one_thread_on_all_and_in_a_full_queue(cpu, one_thread, look):
    request = still_life((cpu, one_thread), look, 331, 250)
    (reference,) = one_thread.frames(request)
    queued = cpu.frames(request | {"views": [{}] * (2 * len(cpu.workers()) + 1)})
    for frame in *cpu.frames(request), *queued:
        assert planes(frame) == planes(reference)


@ON_BOTH_BACKENDS
def test_a_look_is_the_same_after_any_other(solo):
    requests = {look: still_life([solo], look, 80, 60) for look in LOOKS}
    first = {look: planes(solo.frames(request)[0]) for look, request in requests.items()}
    assert len({picture["color"] for picture in first.values()}) == len(LOOKS)
    for look in np.random.default_rng(0).permutation(list(LOOKS)):
        assert planes(solo.frames(requests[look])[0]) == first[look], look


@ON_BOTH_BACKENDS
@pytest.mark.parametrize("light", [SUN, LAMP, SPOT], ids=["sun", "lamp", "spot"])
def test_shadows_are_the_same_however_their_casters_got_there(solo, tmp_path, light):
    """The box moves, rests and moves again, the ball joins in, and the camera walks on."""
    request = still_life([solo], "studio")
    request["scene"] |= {"lights": {"key": light | SHADOWS}}
    box = [0, 0, 0, 1, 2, 3, *[3] * 10, 4, 5, 0, 0]
    ball = [*[0] * 14, 1, 2, 2, 2, 2, 0]
    steps = []
    for at, (slid, raised) in enumerate(zip(box, ball, strict=True)):
        nodes = {"box": {"position": [0.2 * slid - 0.6, -0.7, 1.3]}}
        nodes["ball"] = {"position": [1.1, 0.3 * raised - 0.2, 0.6]}
        steps.append({"patch": {"nodes": nodes}, "camera": {"eye": [2 - at // 4 * 0.7, 1.7, 4]}})
    played = [planes(frame) for frame in solo.frames(request | {"views": steps})]
    assert len({picture["color"] for picture in played}) > 8
    backwards = solo.frames(request | {"views": steps[::-1]})
    assert [planes(frame) for frame in backwards[::-1]] == played
    with BackendDaemon(tmp_path, solo.backend, "--workers=1") as fresh:
        still_life([fresh], "studio")
        for at in 15, 4, 19, 9:
            assert planes(fresh.frames(request | {"views": [steps[at]]})[0]) == played[at], at
