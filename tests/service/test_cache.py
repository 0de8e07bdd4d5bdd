"""Derived files keep to their budget, and a URL's picture is drawn once."""

import json
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import quote

import numpy as np
import pytest
from gltf_kit import square, upload
from harness import PATIENCE, Daemon, Reply
from props import centre, encode_image, flat, lens, panel
from puppet import metric, until, workers_held


def start(folder, budget="1M"):
    return Daemon(folder, "--workers=1", f"--max-cache-bytes={budget}")


def cached(ff, pattern="*"):
    sizes = {}
    for path in (ff.data_dir / "packs").glob(pattern):
        try:
            sizes[path] = path.stat().st_size
        except FileNotFoundError:
            continue
    return sizes


def plain_image(ff, level, side):
    return ff.upload("", encode_image(np.full((side, side, 3), level)))["id"]


def painted(image, distance=2):
    return panel(distance, material=flat("#ffffff") | {"texture": image})


def level_of(ff, *images):
    nodes = {str(at): painted(image, 2 + at) for at, image in enumerate(images)}
    return centre(ff.draw({"nodes": nodes}, lens(), "color")["color"])[0]


def test_daemons_on_one_directory_keep_to_one_budget_and_lose_nothing(tmp_path):
    with start(tmp_path) as first, start(tmp_path) as second:
        images = []
        for level in range(12):
            images.append(plain_image(first if level % 2 else second, level, 150))
            assert 0 < sum(cached(first).values()) <= 1 << 20
        assert not cached(first, f"{images[0]}*") and cached(first, f"{images[-1]}*")
        for level, image in enumerate(images):
            assert level_of(first, image) == level
            assert sum(cached(first).values()) <= 1 << 20


def test_a_scene_that_is_larger_than_the_budget_renders_and_then_leaves(tmp_path):
    with start(tmp_path) as ff:
        images = [plain_image(ff, 50 + at, side) for at, side in enumerate([700] + [200] * 9)]
        assert not cached(ff, f"{images[0]}*")
        assert level_of(ff, *images) == 50
        until(lambda: sum(cached(ff).values()) <= 1 << 20)
    with start(tmp_path, "100K") as ff:
        assert sum(cached(ff).values()) <= 100 << 10


def test_views_that_each_fit_keep_to_the_budget_however_many_a_request_has(tmp_path):
    with start(tmp_path) as ff:
        images = [plain_image(ff, level, 150) for level in range(24)]
        views = [{"patch": {"nodes": {"wall": painted(image)}}} for image in images]
        request = {"scene": {}, "camera": lens(), "outputs": {"color": "raw"}, "views": views}
        request["effects"] = {"antialias": "none", "tone_map": "none"}
        sizes = []
        with ThreadPoolExecutor() as pool:
            frames = pool.submit(ff.frames, request)
            until(lambda: sizes.append(sum(cached(ff).values())) or frames.done())
        assert [centre(frame["color"])[0] for frame in frames.result()] == list(range(24))
        assert max(sizes) <= 1 << 20


def test_one_large_picture_does_not_drive_the_packs_out(tmp_path):
    with start(tmp_path) as ff:
        model = upload(ff, square())["id"]
        for height in (300, 345, 1000):
            ff.request("GET", f"/v1/render?asset={model}&format=npy&width=740&height={height}").ok()
            assert cached(ff, "*.asset.*")


def test_a_flood_of_pictures_keeps_to_the_budget_and_spares_the_packs(tmp_path):
    with start(tmp_path) as ff:
        model, sky = upload(ff, square())["id"], plain_image(ff, 9, 16)
        for step in range(30):
            ff.request(
                "GET", f"/v1/render?asset={model}&format=npy&width={200 + step}&height=100"
            ).ok()
            ff.request("GET", f"/v1/assets/{sky}/skybox/px.png?size={step + 1}").ok()
            assert sum(cached(ff).values()) <= 1 << 20
        assert len(cached(ff, "*.asset.*")) == 2


@pytest.mark.parametrize("budget", ["1M", "1"])
def test_equal_urls_in_flight_are_drawn_once(tmp_path, budget):
    scene = quote(json.dumps({"scene": {"nodes": {"ball": {"shape": "sphere"}}}}))
    with start(tmp_path, budget) as ff:
        visitors = [HTTPConnection("127.0.0.1", ff.port, timeout=PATIENCE) for _ in range(6)]
        with workers_held([ff]) as hold:
            hold()
            for at, visitor in enumerate(visitors):
                visitor.request("GET", f"/v1/render?request={scene}&v={at}")
                ff.request("GET", "/v1/render?scene=absent").problem(
                    404
                )  # it is planned after that
                until(lambda: metric(ff, "queued_requests") == 1)
            visitors.pop(0).close()  # another takes its place
            until(lambda: 'status="499"' in ff.request("GET", "/metrics").body.decode())
        assert len({Reply(visitor.getresponse()).ok().body for visitor in visitors}) == 1
        assert metric(ff, "views_total") <= 2


def visit_together(ff, request, count):
    visitors = [HTTPConnection("127.0.0.1", ff.port, timeout=PATIENCE) for _ in range(count)]
    for visitor in visitors:
        visitor.request("GET", f"/v1/render?request={quote(json.dumps(request))}")
    return visitors


def test_equal_urls_in_flight_fail_together(tmp_path):
    with start(tmp_path) as ff, workers_held([ff]) as hold:
        hold()
        visitors = visit_together(ff, {"scene": {}, "timeout": 1}, 4)
        for visitor in visitors:
            Reply(visitor.getresponse()).problem(504)


def test_a_very_large_picture_is_not_kept(tmp_path):
    request = {"scene": {}, "camera": lens(4096, 2049), "outputs": {"depth": "raw"}}
    with start(tmp_path, "1G") as ff, ThreadPoolExecutor() as pool:
        replies = pool.map(lambda one: Reply(one.getresponse()), visit_together(ff, request, 2))
        assert [len(reply.ok().body) for reply in replies] == [4096 * 2049 * 4] * 2
        assert not cached(ff)


def test_a_cached_picture_has_its_headers_and_follows_its_content(tmp_path):
    def fetch(ff):
        reply = ff.request("GET", url).ok()
        names = ("Content-Type", "Content-Disposition", "Farframe-Warning", "ETag", "Cache-Control")
        return reply.body, [reply.headers.get_all(name) for name in names]

    url = "/v1/render?scene=s&width=20&height=20&format=webp"
    with start(tmp_path) as ff:
        ff.request("PUT", "/v1/scenes/s", {}).ok()
        empty = fetch(ff)
        assert all(empty[1]) and fetch(ff) == empty and metric(ff, "views_total") == 1
    with start(tmp_path) as ff:
        assert fetch(ff) == empty and metric(ff, "views_total") == 0
        (path,) = cached(ff)
        path.write_bytes(b"\0" + path.read_bytes()[1:])
        assert fetch(ff) == empty and metric(ff, "views_total") == 1
        ff.request("PATCH", "/v1/scenes/s", {"nodes": {"ball": {"shape": "sphere"}}}).ok()
        assert fetch(ff)[0] != empty[0]

        model = upload(ff, square())["id"]
        url = f"/v1/render?asset={model}&width=20&height=20"
        fetch(ff)
        ff.request("DELETE", f"/v1/assets/{model}").ok()
        ff.request("GET", url).problem(404)
        assert not cached(ff, f"{model}*")
