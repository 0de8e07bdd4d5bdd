"""The Python client over HTTP."""

import io
import pickle
import time
import urllib.error
import urllib.request
import zipfile
from urllib.parse import parse_qs, urlsplit

import farframe
import numpy as np
import pytest
from farframe.bundle import open_bundle
from gltf_kit import QUARTERS, quarters, square, textured_square
from harness import Daemon
from props import decode_image, encode_image, flat, lens, panel
from relay import Relay, make_certificate

WALL = {"nodes": {"wall": panel(2, material=flat("#336699"), id=7)}}


@pytest.fixture
def client(ff):
    with farframe.Client(ff.url) as client:
        yield client


def steps_back(count):
    return ({"camera": {"eye": [0, 0, step]}} for step in np.arange(count))


def owner(array):
    while isinstance(array, np.ndarray):
        array = array.base
    return array.obj


def test_planes_are_writable_views_of_one_buffer(client):
    frame = client.render(WALL, camera=lens(), outputs=["color", "depth", "id"])
    assert sorted(frame) == ["color", "depth", "id"]
    assert frame["color"].shape == (31, 41, 4)
    assert (frame["color"] == [0x33, 0x66, 0x99, 255]).all()
    assert frame["depth"].dtype == np.float32 and np.allclose(frame["depth"], 2)
    assert frame["id"].dtype == np.uint32 and (frame["id"] == 7).all()
    assert owner(frame["color"]) is owner(frame["depth"]) is owner(frame["id"])
    frame["depth"][0, 0] = 5
    assert frame["depth"][0, 0] == 5 and frame["depth"].flags.aligned
    assert frame.intrinsics.tolist() == [[20, 0, 20], [0, 20, 15], [0, 0, 1]]
    assert np.allclose(frame.camera_to_world, np.diag([1, -1, -1, 1]))
    assert [(each["id"], each["node"]) for each in frame.objects] == [(7, "wall")]
    assert (pickle.loads(pickle.dumps(frame))["id"] == 7).all()


def test_a_lidar_gives_distances_by_default(client):
    camera = {"type": "lidar", "width": 1, "elevations": np.zeros(2)}
    frame = client.render(WALL, camera=camera | {"eye": [0, 0, 0], "target": [0, 0, -1]})
    assert list(frame) == ["distance"] and frame["distance"].tolist() == [[2], [2]]


def test_encoded_planes_are_files(client, tmp_path):
    frame = client.render(WALL, camera=lens(), outputs={"color": "png", "depth": "npy"})
    frame.save("color", tmp_path / "color.png")
    assert decode_image((tmp_path / "color.png").read_bytes())[0, 0, 2] == 0x99
    assert np.array_equal(frame["depth"], np.load(io.BytesIO(frame.file("depth"))))
    with pytest.raises(TypeError, match="came as png"):
        frame["color"]
    with pytest.raises(KeyError, match="normal.*color"):
        frame["normal"]


@pytest.mark.parametrize("name", ["color", "depth", "distance", "id", "class", "outline"])
def test_an_array_is_saved_as_what_its_name_says(client, tmp_path, name):
    tile = panel(2.3456, 1, material=flat("#33669980", alpha_mode="blend"))
    scene = {"nodes": {"tile": tile, "card": panel(3, 1, x=1, id=300, **{"class": 700})}}
    frame = client.render(scene, camera=lens(), outputs=name)
    for file in ("a.PNG", "a.npy", "a.raw", "a.bin"):
        frame.save(name, tmp_path / file)
    daemons = client.render(scene, camera=lens(), outputs={name: "png"}).file(name)
    assert np.array_equal(decode_image((tmp_path / "a.PNG").read_bytes()), decode_image(daemons))
    assert np.array_equal(np.load(tmp_path / "a.npy"), frame[name])
    assert (
        (tmp_path / "a.raw").read_bytes() == (tmp_path / "a.bin").read_bytes() == frame.file(name)
    )


def test_a_surface_nearer_than_half_a_millimetre_is_not_saved_as_nothing(client, tmp_path):
    frame = client.render({"nodes": {"film": panel(3e-4)}}, camera=lens(near=1e-4), outputs="depth")
    frame.save("depth", tmp_path / "a.png")
    assert np.all(decode_image((tmp_path / "a.png").read_bytes()) == 1)


@pytest.mark.parametrize(
    "name, came_as, file, cause",
    [
        ("color", "raw", "a.jpg", "came as raw"),
        ("color", "raw", "a.bmp", "came as raw"),
        ("color", "jpeg", "a.png", "came as jpeg"),
        ("color", "png", "a.npy", "came as png"),
        ("normal", "raw", "a.png", "cannot hold"),
        ("depth", "raw", "a.png", "65.535 m"),
        ("id", "npy", "a.png", "up to 65535"),
    ],
)
def test_no_file_is_saved_under_a_false_name(client, tmp_path, name, came_as, file, cause):
    scene = {"nodes": {"far": panel(66, id=65536)}}
    frame = client.render(scene, camera=lens(), outputs={name: came_as})
    with pytest.raises(ValueError, match=cause):
        frame.save(name, tmp_path / file)
    assert not list(tmp_path.iterdir())


def test_warnings_are_raised_at_the_callers_line(client):
    def shown(action):
        with pytest.warns(farframe.FarframeWarning, match="yew.png is missing") as caught:
            result = action()
        assert {each.filename for each in caught} == {__file__}
        return result

    asset = shown(lambda: client.upload(textured_square("yew.png").glb()))
    scene = {"nodes": {"model": {"asset": asset.id}}}
    shown(lambda: client.render(scene, camera=lens()))
    with client.stream(scene, camera=lens()) as stream:
        shown(stream.receive)


def test_numpy_values_may_stand_in_requests(client):
    pose = np.eye(4, dtype=np.float32)
    pose[2, 3] = -3
    camera = {"width": np.int64(8), "height": 6, "world_to_camera": pose, "axes": "opengl"}
    assert np.allclose(client.render(WALL, camera=camera, outputs="depth")["depth"], 5)
    with pytest.raises(ValueError):
        client.render(WALL, camera=lens(eye=np.full(3, np.nan)))


def test_frames_come_in_order_and_the_loop_may_be_left(client):
    frames = list(client.frames(WALL, camera=lens(), views=steps_back(20), outputs="depth"))
    assert [frame.view for frame in frames] == list(range(20))
    assert [frame["depth"][0, 0] for frame in frames] == pytest.approx(range(2, 22))
    endless = client.frames(WALL, camera=lens(400, 300), views=steps_back(5000), outputs="depth")
    assert next(endless).view == 0
    endless.close()
    assert client.render(WALL, camera=lens()).view == 0


def test_frames_arrive_before_the_end_and_a_cut_is_an_error(ff):
    seen = []
    with Relay(ff) as relay, farframe.Client(relay.url) as client:
        relay.allowance = 20_000
        with pytest.raises(ConnectionError):
            for frame in client.frames(WALL, camera=lens(), views=steps_back(9), outputs="depth"):
                seen.append(frame.view)
    assert seen == [0, 1, 2]


def test_a_refusal_is_a_problem(client):
    with pytest.raises(farframe.Problem, match="fov_y.*422 invalid_value at /camera/fov_y") as info:
        client.render(WALL, camera={"fov_y": -1})
    problem = pickle.loads(pickle.dumps(info.value))
    assert (problem.status, problem.pointer) == (422, "/camera/fov_y")


def test_a_failure_after_the_first_frame_is_a_problem(client):
    views = [{}, {"patch": {"nodes": {"wall": {"id": 70_000}}}}]
    frames = client.frames(WALL, camera=lens(), views=views, outputs={"id": "png"})
    assert next(frames).view == 0
    with pytest.raises(farframe.Problem, match="70000"):
        next(frames)


def test_a_busy_daemon_is_asked_again(ff):
    model = square(COLOR_0=np.full((4, 3), 0.125)).glb()
    with Relay(ff) as relay, farframe.Client(relay.url, retries=1) as client:
        relay.refusals = 1
        assert client.upload(model).triangles == 2
        assert relay.sent.count(model) == 2
        relay.refusals = 2
        with pytest.raises(farframe.Problem, match="the queue is full"):
            client.render(WALL)
        assert relay.refusals == 0


def test_a_write_is_sent_again_only_if_it_was_refused(ff):
    with Relay(ff) as relay, farframe.Client(relay.url) as client:
        relay.refusals = 1
        client.put_scene("once", WALL)
        relay.in_place_of_receipts = b""
        for write in (client.put_scene, client.patch_scene, lambda n, _: client.delete_scene(n)):
            relay.sent.clear()
            with pytest.raises(ConnectionError, match="may have been made"):
                write("once", WALL)
            assert relay.sent.count(b"/v1/scenes/once ") == 1


def test_a_scene_can_be_read_with_its_automatic_ids(client):
    client.put_scene("numbered", {"nodes": {"m": panel(2)}})
    revision = client.patch_scene("numbered", {"nodes": {"a": panel(3)}})
    nodes = {"m": panel(2, automatic_id=1), "a": panel(3, automatic_id=2)}
    assert client.scene("numbered", numbered=True) == ({"nodes": nodes}, revision)


def test_a_patchs_warnings_are_raised(client):
    client.put_scene("typo", {"nodes": {"chair": panel(2)}})
    with pytest.warns(farframe.FarframeWarning, match='"chiar".*"chair"'):
        client.patch_scene("typo", {"nodes": {"chiar": {"scale": 2}}})
    with client.socket() as socket, pytest.warns(farframe.FarframeWarning, match='"cahir"'):
        socket.call("scene.patch", name="typo", patch={"nodes": {"cahir": {"scale": 2}}})


def test_a_known_asset_is_not_sent_again(ff, tmp_path):
    path = tmp_path / "Stühle & Co.GLB"
    path.write_bytes(square(COLOR_0=np.full((4, 3), 0.375)).glb())
    with Relay(ff) as relay, farframe.Client(relay.url) as client:
        first, second = client.upload(path), client.upload(str(path))
        assert relay.sent.count(b"POST ") == 1
        assert first.description == second.description and first.kind == "model"
        assert first.id in [asset.id for asset in client.assets()]
        client.delete_asset(first.id)
        with pytest.raises(farframe.Problem, match="404"):
            client.asset(first.id)


def draw(client, asset):
    scene = {"nodes": {"model": {"asset": asset.id}}, "ambient": [1, 1, 1]}
    return client.render(scene, camera=lens(), effects={"tone_map": "none"})


def test_a_gltf_takes_its_side_files_and_no_others(ff, tmp_path):
    model = textured_square("Maps\\four%20colours.PNG")
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/four colours.png").write_bytes(encode_image(QUARTERS))
    (tmp_path / "shape.bin").write_bytes(model.binary)
    (tmp_path / "model.gltf").write_bytes(b"\xef\xbb\xbf" + model.gltf("./shape.bin"))
    (tmp_path / "diary.txt").write_text("not for the daemon")
    with Relay(ff) as relay, farframe.Client(relay.url) as client:
        asset = client.upload(tmp_path / "model.gltf")
        assert asset.warnings == [] and quarters(draw(client, asset)) == QUARTERS
        (tmp_path / "shape.bin").touch()
        assert client.upload(tmp_path / "model.gltf").id == asset.id
        assert b"not for the daemon" not in relay.sent


def test_an_obj_takes_its_materials_and_their_textures(client, tmp_path):
    corners = "v -9 -9 -2\r\nv 9 -9 -2\r\nv 0 9 -2\r\nvt 0 0\r\n"
    (tmp_path / "a.OBJ").write_text(
        f"mtllib my paint.mtl\r\n{corners}usemtl p\r\nf 1/1 2/1 3/1\r\n"
    )
    (tmp_path / "my paint.mtl").write_text("newmtl p\nKd 1 1 1\nmap_Kd -s 1 1 1 deep red.png\n")
    (tmp_path / "deep red.png").write_bytes(encode_image([[[255, 0, 0]]]))
    asset = client.upload(tmp_path / "a.OBJ")
    red, green, _, _ = draw(client, asset)["color"][15, 20]
    assert asset.warnings == [] and red > 200 and green < 90


ABROAD = "C:\\Users\\Zoë\\Desktop\\Café.png"


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.glb", textured_square(ABROAD).glb()),
        ("a.obj", b"mtllib paint.txt\n"),
        ("a.PLY", f"ply\r\ncomment TextureFile {ABROAD}\r\nend_header\r\n".encode()),
        ("a.dae", b"<init_from> <ref>../Caf&#233;.png</ref></init_from>"),
        ("a.fbx", f'RelativeFilename: "{ABROAD}"'.encode()),
        ("b.fbx", b"RelativeFilenameS\x09\0\0\0" + "café.pngand more".encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_format_takes_its_textures_however_they_are_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "paint.txt").write_bytes(f"map_Kd\t-clamp on\t{ABROAD}\r\n".encode())
    (tmp_path / "Textures").mkdir()
    (tmp_path / "Textures/cafe\u0301.png").touch()
    (tmp_path / "Textures/other.png").touch()
    with open_bundle(tmp_path / name) as body, zipfile.ZipFile(body) as bundle:
        assert set(bundle.namelist()) - {"paint.txt"} == {name, "Textures/cafe\u0301.png"}


def test_entry_picks_a_model_from_a_folder(ff, tmp_path):
    (tmp_path / "one.glb").write_bytes(square(indices=[0, 1, 2]).glb())
    (tmp_path / "two.glb").write_bytes(square().glb())
    with Relay(ff) as relay, farframe.Client(relay.url) as client:
        entries = ["one.glb", "two.glb", "one.glb"]
        assert [client.upload(tmp_path, entry=name).triangles for name in entries] == [1, 2, 1]
        assert relay.sent.count(b"POST ") == 2


def test_scenes_are_stored_patched_and_guarded_by_revision(client):
    first = client.put_scene("python", WALL)
    assert client.scene("python") == (WALL, first)
    move = {"nodes": {"wall": {"position": [0, 0, -4]}}}
    second = client.patch_scene("python", move, if_revision=first)
    frame = client.render("python", camera=lens(), outputs="depth")
    assert np.allclose(frame["depth"], 4) and frame.header["revision"] == second != first
    with pytest.raises(farframe.Problem, match="412"):
        client.delete_scene("python", if_revision=first)
    client.delete_scene("python")
    assert "python" not in client.scenes()


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    (folder / "token").write_text("sésame+/=", encoding="utf-8")
    with Daemon(folder / "store", "--workers=1", f"--token-file={folder}/token") as daemon:
        yield farframe.Client(daemon.url, "sésame+/="), daemon


def test_lists_run_past_a_page(guarded):
    client, _ = guarded
    names = [f"scene{index:03}" for index in range(105)]
    for name in names:
        client.put_scene(name, {})
    assert list(client.scenes()) == names


def test_the_address_and_the_token_come_from_the_environment(guarded, monkeypatch):
    client, daemon = guarded
    monkeypatch.setenv("FARFRAME_SERVER", f"127.0.0.1:{daemon.port}/")
    for attempt in (
        farframe.Client().info,
        farframe.Client().socket,
        farframe.Client(token="no").socket,
    ):
        with pytest.raises(farframe.Problem, match="401"):
            attempt()
    monkeypatch.setenv("FARFRAME_TOKEN", client.token + "\n")
    assert farframe.Client().info()["version"] == farframe.__version__


def test_signed_urls_stand_in_for_the_token(guarded):
    client, _ = guarded
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    scene = {"nodes": {"é &+=~/": WALL["nodes"]["wall"]}}
    url = client.picture_url(request={"scene": scene}, width=12, height=8, background="#ffffff")
    assert decode_image(fetch(url).read()).shape[:2] == (8, 12)
    assert fetch(farframe.sign_url(url, client.token, time.time() + 99)).status == 200
    for bad in (url.replace("width=12", "width=13"), farframe.sign_url(url, client.token, 1000)):
        with pytest.raises(urllib.error.HTTPError, match="401"):
            fetch(bad)
    behind_proxy = farframe.sign_url("https://host.invalid/farm/v1/render?scene=a", "key", 5)
    assert behind_proxy.endswith(farframe.sign_url("/v1/render?scene=a", "key", 5))


def test_a_urls_lifetime_is_the_one_given(guarded):
    client, _ = guarded

    def expiry(**arguments):
        query = parse_qs(urlsplit(client.picture_url(scene="a", width=None, **arguments)).query)
        assert sorted(query) == ["expires", "scene", "sig"]
        return int(query["expires"][0])

    assert expiry(expires=4_000_000_000) == 4_000_000_000 and expiry(expires=0) == 0
    assert int(time.time()) + 99 <= expiry(valid_for=99) <= time.time() + 99
    assert [expiry(expires=at, round_to=60) for at in (61, 119, 120, 121)] == [120, 120, 120, 180]
    with pytest.raises(ValueError, match="round_to"):
        expiry(round_to=0)
    for wrong in ({"expires": 5, "valid_for": 5}, {"sig": "00"}):
        with pytest.raises(TypeError):
            expiry(**wrong)
    with pytest.raises(ValueError, match="no token"):
        farframe.Client(client.url, "").picture_url(scene="a", expires=5)


def test_https_and_wss_check_the_certificate(guarded, tmp_path):
    direct, daemon = guarded
    certificate = make_certificate(tmp_path)
    with Relay(daemon, certificate) as relay:
        with farframe.Client(relay.url, direct.token, ca_file=certificate) as client:
            assert np.allclose(client.render(WALL, camera=lens(), outputs="depth")["depth"], 2)
            with client.stream(WALL, camera=lens(), outputs="depth") as stream:
                assert np.allclose(stream.step(camera={"eye": [0, 0, 1]})[0]["depth"], 3)
        with farframe.Client(relay.url, direct.token) as wary:
            for attempt in (wary.info, wary.socket):
                with pytest.raises(ConnectionError, match="CERTIFICATE_VERIFY_FAILED"):
                    attempt()


CENTRED = {"fx": 30, "fy": 33, "cx": 31.2, "cy": 24.4}
LENSES = {
    "pinhole": ({"intrinsics": CENTRED}, 1e-3),
    "cropped": ({"fov_y": 70, "crop": [0.1, 0.2, 0.7, 0.9]}, 1e-3),
    "orthographic": ({"type": "orthographic", "view_height": 3}, 1e-3),
    # These may resample within a pixel, which spans 0.2 to 0.5 m on the dome.
    "distorted": ({"intrinsics": CENTRED, "distortion": [-0.1, 0.03, 0.02, -0.03, 0.002]}, 0.1),
    "fisheye": ({"type": "fisheye", "intrinsics": CENTRED | {"fx": 13, "fy": 14}}, 0.2),
    "equirectangular": ({"type": "equirectangular"}, 0.2),
}


@pytest.mark.parametrize("plane", ["depth", "distance"])
@pytest.mark.parametrize("name", LENSES)
def test_unprojected_points_are_where_the_surface_is(client, name, plane):
    fields, tolerance = LENSES[name]
    dome = {"shape": "sphere", "scale": 10, "material": {"double_sided": True}}
    camera = lens(64, 48, eye=[0.5, 0.2, 1], target=[2, 1, -3], **fields)
    frame = client.render({"nodes": {"dome": dome}}, camera=camera, outputs=[plane, "position"])
    points, hit = frame.points(), frame[plane] > 0
    assert hit.mean() > 0.5 and np.isnan(points[~hit]).all()
    assert np.abs(points - frame["position"])[hit].max() < tolerance


def test_points_may_stay_in_the_cameras_axes(client):
    scene = {"nodes": {"tile": panel(2, side=1)}}
    points = client.render(scene, camera=lens(), outputs="depth").points(world=False)
    assert points[13, 23] == pytest.approx([0.3, -0.2, 2]) and np.isnan(points[0, 0]).all()
