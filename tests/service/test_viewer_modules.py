"""The JavaScript client, and the viewer's pacing, without the viewer's page."""

import pytest
from props import lens, panel


@pytest.fixture
def page(ff, browser):
    browser.visit(f"{ff.url}/healthz")
    return browser


def test_drafts_follow_the_daemon_and_the_link_and_rest_brings_the_full_size(page):
    slow, fast, narrow, at_rest = page.script(
        """
        const { Pacer } = await import("/viewer/pacer.js");
        let asked, carried = Infinity, onask = () => {};
        const pacer = new Pacer((finish, tag) => {
          onask(asked = {finish, tag, scale: pacer.scale(4e6)});
        });
        const deliver = (fullMs) => pacer.arrived({
          tag: asked.tag, width: 2000 * asked.scale, height: 2000 * asked.scale,
          stats: {render_ms: fullMs * asked.scale ** 2, encode_ms: 0},
        }, carried);
        const drag = (fullMs) => {
          for (let step = 0; step < 30; step++) pacer.restart(), deliver(fullMs);
          return asked.scale;
        };
        const [fast, slow, atRest] = [drag(5), drag(560), []];
        carried = 1e6;
        const narrow = drag(5);
        while (asked.finish !== "final") {
          await new Promise((resolve) => (onask = resolve));
          atRest.push([asked.finish, asked.scale, pacer.refining]);
          deliver(560);
        }
        return [slow, fast, narrow, atRest];
        """
    )
    assert (slow, fast, narrow) == (0.25, 1, 0.5)
    assert at_rest == [["sharp", 1, True], ["final", 1, True]]


@pytest.mark.parametrize("round_trip_ms", [2, 200])
def test_the_rate_settles_near_what_the_link_carries(page, round_trip_ms):
    capacities = [1e6, 20e6, 0.4e6]
    rates = page.script(
        """
        const { Link } = await import("/viewer/link.js");
        const [capacities, roundTripMs] = arguments;
        const [link, flying] = [new Link(), []];
        let [now, freeAt] = [0, 0];
        return capacities.map((capacity) => {
          const rates = [];
          for (let frame = 0; frame < 300; frame++, now += 1000 / 30) {
            while (flying.length === 3 || flying[0]?.arrival <= now) {
              const {bits, asked, arrival} = flying.shift();
              link.learn(bits, {askedAt: asked, workMs: 0, arrivedAt: arrival});
              now = Math.max(now, arrival);
            }
            freeAt = Math.max(freeAt, now) + (1000 * link.frameBits) / capacity;
            flying.push({bits: link.frameBits, asked: now, arrival: freeAt + roundTripMs});
            rates.push(link.rate);
          }
          return [Math.min(...rates.slice(150)), Math.max(...rates.slice(150))];
        });
        """,
        capacities,
        round_trip_ms,
    )
    for capacity, (least, most) in zip(capacities, rates):
        # Three frames are on their way, so a long round trip leaves room for larger ones.
        assert 0.3 * capacity < least and most < (3 + round_trip_ms / 40) * capacity


def test_a_frame_that_is_late_for_other_reasons_leaves_the_rate_alone(page):
    rates = page.script(
        """
        const { Link } = await import("/viewer/link.js");
        return arguments[0].map((frames) => {
          const link = new Link();
          const first = link.rate;
          frames.forEach(([bits, workMs, lateMs], at) =>
            link.learn(bits, {askedAt: 1e3 * at, workMs, arrivedAt: 1e3 * at + workMs + lateMs}));
          return link.rate / first;
        });
        """,
        [
            [[1e4, 5, 0], [1e4, 5, 500]],  # the page stalls once
            [[1e4, 400, 0], [1e4, 400, 390], [1e4, 400, 390]],  # frames wait at a slow daemon
            [[1e4, 5, 0], [1e4, 5, 500], [1e4, 5, 500]],
            [[1e4, 5, 0], [1e6, 5, 500]],
        ],
    )
    assert [rate < 1 for rate in rates] == [False, False, True, True]


REQUEST = {"scene": {"nodes": {"wall": panel(2)}}, "camera": lens(), "outputs": {"depth": "raw"}}


def test_the_module_reads_frames_and_problems(page):
    views = [{"camera": {"eye": [0, 0, z], "width": 301}} for z in range(9)]
    depths, problem = page.script(
        """
        const farframe = await import("/viewer/farframe.js");
        const client = new farframe.Client(location.origin);
        const depths = [];
        for await (const frame of client.frames(arguments[0])) {
          depths.push(frame.array("depth").at(-301));
        }
        const socket = await client.socket();
        const error = await socket.call("render", {scene: {}, camera: {fov_y: 0}}).catch((e) => e);
        return [depths, [error instanceof farframe.Problem, error.status, error.pointer]];
        """,
        REQUEST | {"views": views},
    )
    assert depths == pytest.approx(range(2, 11))
    assert problem == [True, 422, "/camera/fov_y"]


def test_a_live_view_shows_each_request_whatever_came_before(page):
    moved = REQUEST | {"patch": {"nodes": {"wall": {"position": [0, 0, -5]}}}}
    labelled = REQUEST | {"patch": {"nodes": {"wall": {"id": 3}}}}
    refused = REQUEST | {"camera": lens(width=0), "scene": {"nodes": {"wall": panel(7)}}}
    replaced = REQUEST | {"scene": {"nodes": {"constructor": panel(7)}}}
    outcomes = page.script(
        """
        const farframe = await import("/viewer/farframe.js");
        let settle, tag = 0;
        const view = new farframe.LiveView(new farframe.Client(location.origin), {
          onframe(frame) {
            if (frame.header.tag === tag) settle(Math.round(frame.array("depth")[0]));
          },
          onerror: (error) => settle(error.pointer),
        });
        const outcomes = [];
        for (const request of arguments[0]) {
          view.show({...request, tag: ++tag});
          outcomes.push(await new Promise((resolve) => (settle = resolve)));
        }
        const [refused, good] = arguments[0].slice(-3);
        view.show({...refused, tag: ++tag});
        await null; // the next one is sent before this one's refusal can arrive
        view.show({...good, camera: {...refused.camera, width: 5}, tag: ++tag});
        while (outcomes.length < 10) outcomes.push(await new Promise((each) => (settle = each)));
        view.close();
        return outcomes;
        """,
        [REQUEST, moved, labelled, moved, REQUEST, refused, replaced, REQUEST],
    )
    assert outcomes == [2, 5, 2, 5, 2, "/camera/width", 7, 2, "/camera/width", 7]
