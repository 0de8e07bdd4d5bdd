"""The data directory under real daemons: kills, a full disk, sharing, damage and old formats."""

import hashlib
import http.client
import itertools
import json
import random
import resource
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gltf_kit import show, square, textured_square, upload
from harness import BIN, PATIENCE, ROOT, Daemon
from props import centre, encode_image, lens, panel

STORES = ROOT / "tests/stores"


def start(folder):
    return Daemon(folder, "--workers=1")


def stored(ff, name):
    return ff.request("GET", f"/v1/scenes/{name}").ok().json()


def listed(ff, kind):
    return ff.request("GET", f"/v1/{kind}").ok().json()[kind]


def depth(ff, scene):
    return centre(ff.draw(scene, lens(), "depth")["depth"])


def noise(side, seed):
    return encode_image(np.random.default_rng(seed).integers(0, 256, (side, side, 3)))


def write_until_killed(ff, writer, acknowledged, progress):
    """Each step adds two nodes in one patch, which also keeps the log folding."""
    try:
        for step in itertools.count():
            name = f"{writer}-{step}"
            image = ff.upload("", noise(8, [writer, step]))["id"] if writer % 3 == 0 else None
            nodes = {name: {"image": image}, f"{name} twin": {}, "pad": {"text": name * 9000}}
            ff.request("PATCH", "/v1/scenes/s", {"nodes": nodes}).ok()
            acknowledged.add(name)
            progress.release()
    except (OSError, http.client.HTTPException):
        pass


def test_kills_amid_writes_lose_none_that_was_acknowledged_and_leave_no_part_of_one(tmp_path):
    chance, acknowledged = random.Random(2), set()
    with start(tmp_path) as ff:
        ff.request("PUT", "/v1/scenes/s", {"nodes": {"pad": {}}}).ok()
    for first in range(0, 12, 3):
        progress = threading.Semaphore(0)
        with ThreadPoolExecutor() as pool, start(tmp_path) as ff:
            writers = [
                pool.submit(write_until_killed, ff, writer, acknowledged, progress)
                for writer in range(first, first + 3)
            ]
            assert all(progress.acquire(timeout=PATIENCE) for _ in range(chance.randint(10, 30)))
            ff.kill()
        for writer in writers:
            writer.result()
    with start(tmp_path) as ff:
        nodes = stored(ff, "s")["nodes"]
        names = {name for name in nodes if name != "pad" and not name.endswith("twin")}
        assert acknowledged <= names and len(nodes) == 2 * len(names) + 1
        assets = {asset["id"] for asset in listed(ff, "assets")}
        assert {nodes[name]["image"] for name in names if "image" in nodes[name]} <= assets
        for asset in assets:
            content = (tmp_path / "assets" / asset / "upload").read_bytes()
            assert hashlib.sha256(content).hexdigest() == asset
        assert list((tmp_path / "tmp").iterdir()) == []


def test_a_full_disk_refuses_writes_and_renders_go_on(tmp_path):
    """A limit on the size of files stands in for the disk. Importers inherit it."""
    room = 100_000
    large = {"nodes": {"wall": None, "label": {"text": "x" * room}}}
    with start(tmp_path) as ff:
        model = upload(ff, square())["id"]
        scene = {"nodes": {"wall": {"asset": model}}}
        revision = ff.request("PUT", "/v1/scenes/s", scene).ok().headers["ETag"]
        assert depth(ff, "s") == pytest.approx(2)
        unlimited = resource.prlimit(ff.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(ff.process.pid, resource.RLIMIT_FSIZE, (room, unlimited[1]))
        writes = [
            ("PUT", "/v1/scenes/s", large),
            ("PATCH", "/v1/scenes/s", large),
            ("PUT", "/v1/scenes/new", large),
            ("POST", "/v1/assets", noise(256, 1)),
            ("POST", "/v1/assets", encode_image(np.zeros((512, 512, 3)))),  # only its pack is large
        ]
        for write in writes:
            assert ff.request(*write).problem(507)["code"] == "disk_full"
            assert depth(ff, "s") == pytest.approx(2)
        reply = ff.request("GET", "/v1/scenes/s")
        assert (reply.json(), reply.headers["ETag"]) == (scene, revision)
        assert len(listed(ff, "assets")) == len(listed(ff, "scenes")) == 1
        assert list((tmp_path / "tmp").iterdir()) == []

        resource.prlimit(ff.process.pid, resource.RLIMIT_FSIZE, unlimited)
        for write in writes:
            ff.request(*write).ok()


def count_up(ff):
    while True:
        reply = ff.request("GET", "/v1/scenes/s").ok()
        patch = {"nodes": {"counter": {"id": reply.json()["nodes"]["counter"]["id"] + 1}}}
        reply = ff.request("PATCH", "/v1/scenes/s", patch, {"If-Match": reply.headers["ETag"]})
        if reply.status != 412:
            return reply.ok().headers["ETag"]


def test_two_daemons_act_as_one(tmp_path):
    with start(tmp_path) as first, start(tmp_path) as second, ThreadPoolExecutor(4) as pool:
        both = [first, second]
        content = square().glb()
        uploads = list(pool.map(lambda ff: ff.request("POST", "/v1/assets", content), both))
        assert sorted(reply.status for reply in uploads) == [200, 201]
        model = uploads[0].json()["id"]
        scene = {"nodes": {"counter": {"id": 1}, "wall": {"asset": model}}}
        first.request("PUT", "/v1/scenes/s", scene).ok()

        assert len(set(pool.map(count_up, both * 15))) == 30
        assert [stored(ff, "s")["nodes"]["counter"]["id"] for ff in both] == [31, 31]
        for step in range(4):
            patch = {"nodes": {"wall": {"position": [0, 0, -step]}}}
            both[step % 2].request("PATCH", "/v1/scenes/s", patch).ok()
            assert depth(both[1 - step % 2], "s") == pytest.approx(2 + step)

        second.request("DELETE", f"/v1/assets/{model}").problem(409)
        second.request("DELETE", "/v1/scenes/s").ok()
        second.request("DELETE", f"/v1/assets/{model}").ok()
        first.request("POST", "/v1/render", {"scene": "s"}).problem(404)
        first.request("POST", "/v1/render", {"scene": scene}).problem(422)


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


def test_a_damaged_or_lost_pack_is_rebuilt(tmp_path):
    damages = [
        flip_a_bit,
        lambda whole: whole[:-1],
        lambda whole: b"",
        lambda whole: bytes(len(whole)),
    ]
    with start(tmp_path) as ff:
        assets = [ff.upload("", textured_square().gltf() + b" " * at) for at in range(6)]
        expected = show(ff, assets.pop(), "color")["color"]
        for damage in damages:
            asset = assets.pop()
            (pack,) = (tmp_path / "packs").glob(f"{asset['id']}*")
            whole = pack.read_bytes()
            pack.write_bytes(damage(whole))
            np.testing.assert_array_equal(show(ff, asset, "color")["color"], expected)
            assert pack.read_bytes() == whole
        shutil.rmtree(tmp_path / "packs")
        np.testing.assert_array_equal(show(ff, assets.pop(), "color")["color"], expected)


def test_a_torn_tail_is_dropped_and_a_damaged_scene_spoils_no_other(tmp_path):
    with start(tmp_path) as ff:
        for name in ("torn", "damaged"):
            ff.request("PUT", f"/v1/scenes/{name}", {"nodes": {"wall": panel(1)}}).ok()
            for distance in (2, 3):
                ff.request("PATCH", f"/v1/scenes/{name}", {"nodes": {"wall": panel(distance)}}).ok()
    damaged, torn = sorted((tmp_path / "scenes").iterdir())
    damaged.write_bytes(flip_a_bit(damaged.read_bytes()))
    torn.write_bytes(torn.read_bytes()[:-5])
    with start(tmp_path) as ff:
        assert depth(ff, "torn") == pytest.approx(2)
        detail = ff.request("GET", "/v1/scenes/damaged").problem(500)["detail"]
        assert '"damaged"' in detail and "byte" in detail
        ff.request("DELETE", "/v1/scenes/damaged").ok()


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "format").write_text("farframe store 2\n")
    command = [BIN / "farframed", "--listen=127.0.0.1:0", f"--data-dir={tmp_path}"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert ended.returncode != 0 and "has format 2" in ended.stderr and not ended.stdout


def test_a_store_of_format_1_opens_whole(tmp_path):
    """farframed 1.0.0 wrote the store, and 1.json records what it had acknowledged."""
    expected = json.loads((STORES / "1.json").read_text())
    with start(shutil.copytree(STORES / "1", tmp_path / "données 1")) as ff:
        assert {asset["id"]: asset["kind"] for asset in listed(ff, "assets")} == expected["assets"]
        assert [scene["name"] for scene in listed(ff, "scenes")] == sorted(expected["scenes"])
        for name, scene in expected["scenes"].items():
            reply = ff.request("GET", f"/v1/scenes/{name}").ok()
            assert {"revision": reply.headers["ETag"], "scene": reply.json()} == scene
            assert depth(ff, name) == pytest.approx(2)
            ff.request("PATCH", f"/v1/scenes/{name}", {}, {"If-Match": scene["revision"]}).ok()
        for asset in expected["assets"]:
            ff.request("DELETE", f"/v1/assets/{asset}").problem(409)
            assert list((ff.data_dir / "packs").glob(f"{asset}*"))


def test_a_scene_that_was_patched_in_format_1_has_the_ids_that_it_had(tmp_path):
    def ids(ff):
        request = {"scene": "hall", "camera": lens(), "outputs": {}, "annotations": True}
        return {entry["id"]: entry["node"] for entry in ff.frames(request)[0].header["objects"]}

    had = {1: "bälle", 2: "line", 3: "bälle", 5: "sign", 9: "pane"}  # as 1.0.0 renders it
    with start(shutil.copytree(STORES / "1", tmp_path / "store")) as ff:
        assert ids(ff) == had
        ff.request("PATCH", "/v1/scenes/hall", {"nodes": {"a": panel(9)}}).ok()
        assert ids(ff) == had | {6: "a"}
    with start(tmp_path / "store") as ff:
        assert ids(ff) == had | {6: "a"}


@pytest.mark.parametrize("ending", ["", "/"])
def test_a_new_data_directory_is_its_owners_alone_and_an_old_one_stays_as_it_is(tmp_path, ending):
    store = tmp_path / "new/store"
    for mode in (0o700, 0o775):
        with Daemon(f"{store}{ending}", "--workers=1"):
            assert store.stat().st_mode & 0o777 == mode
        store.chmod(0o775)
