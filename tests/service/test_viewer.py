"""The viewer and its JavaScript client, in Chromium."""

import os
import re
import subprocess

import numpy as np
import pytest
from browser import Browser
from commandline import Shell
from gltf_kit import QUARTERS, SQUARE, Model, textured_square
from harness import Daemon
from props import decode_image, encode_image, extent, lens, panel
from selenium.webdriver import Keys

MARKUP = "<img src=x>'\"$(false)"


@pytest.fixture(scope="module")
def browser():
    browser = Browser()
    yield browser
    browser.driver.quit()


def tiles():
    """A red square whose name looks like markup, and a smaller one to its right."""
    model = Model()
    paint = model.add("materials", pbrMetallicRoughness={"baseColorFactor": [0.6, 0.02, 0.02, 1]})
    model.document["materials"][paint]["pbrMetallicRoughness"]["metallicFactor"] = 0
    model.node(model.primitive(material=paint), name=MARKUP)
    model.node(model.primitive(SQUARE * [0.2, 1, 1] + [1.5, 0, 0], material=paint), name="side")
    return model.glb()


@pytest.fixture
def page(ff, browser):
    """Shows the tiles, and must end without an error in its console."""
    yield browser.open(f"{ff.url}/#asset={ff.upload('tiles.glb', tiles())['id']}")
    assert browser.complaints() == []


def red(picture):
    return picture[..., 0] - picture[..., 1] > 40


def centre_and_height(picture):
    x, y, width, height = extent(red(picture))
    return np.array([x + width / 2, y + height / 2]), height


def test_the_first_page_shows_a_sculpture_from_the_daemon_alone(ff, browser):
    picture = browser.open(ff.url).picture(["final"])
    assert np.mean(np.ptp(picture, axis=2) > 40) > 0.05
    assert "Drop a model" in browser.text("#welcome") and browser.text("#status") == "Live"
    assert browser.text("#size") == f"{picture.shape[1]}×{picture.shape[0]}"
    assert re.fullmatch(r"\d+ ms", browser.text("#latency"))
    sources = browser.script("return performance.getEntriesByType('resource').map((e) => e.name)")
    assert sources and all(source.startswith(ff.url) for source in sources)
    assert browser.complaints() == []


def test_the_mouse_orbits_pans_and_zooms(page):
    first = page.picture()
    centre, height = centre_and_height(first)
    page.script(
        "window.seen = [];"
        "new MutationObserver(() => seen.push(document.getElementById('meter').innerText))"
        "  .observe(document.getElementById('rate'), {childList: true});"
    )
    page.at().click_and_hold().move_by_offset(-40, 0).release().perform()
    assert red(page.picture()).sum() < 0.75 * red(first).sum()
    assert re.search(
        r"[1-9]\d* fps\s+\d+ ms\s+[1-9][\d.]* [kM]B/s", page.script("return `${seen}`")
    )

    page.find("#reframe").click()
    assert np.mean(red(page.picture()) != red(first)) < 0.005
    page.at().key_down(Keys.SHIFT).click_and_hold().move_by_offset(50, 20).release().key_up(
        Keys.SHIFT
    ).perform()
    assert centre_and_height(page.picture())[0] - centre == pytest.approx([50, 20], abs=5)

    wheel = {"type": "mouseWheel", "x": 300, "y": 200, "deltaX": 0, "deltaY": 400}
    page.devtools("Input.dispatchMouseEvent", wheel)
    page.until(lambda: centre_and_height(page.picture())[1] < 0.7 * height)


def test_fingers_orbit_and_pinch(page):
    first = page.picture()
    centre, height = centre_and_height(first)
    page.touch([(-80, 0), (80, 0)], [(-10, 0), (70, 0)])
    page.until(lambda: centre_and_height(page.picture())[1] < 0.6 * height)
    pinched = page.picture()
    assert centre_and_height(pinched)[0] - centre == pytest.approx([30, 0], abs=10)
    page.touch([(0, 0)], [(-20, 0)], [(-45, 0)])
    page.until(lambda: red(page.picture()).sum() < 0.75 * red(pinched).sum())


def test_a_click_names_the_part_as_text_and_gives_its_distance(page):
    page.picture()
    page.at().click().perform()
    assert page.until(lambda: page.text("#pick h2")) == MARKUP
    # The camera looks at the centre of the bounds, from where their sphere fits a 32° lens.
    radius = np.hypot(2.76, 2.1) / 2
    distance = float(re.search(r"([\d.]+) m", page.text("#pick dl"))[1])
    assert distance == pytest.approx(1.05 * radius / np.sin(np.radians(16)), abs=0.02)
    assert page.script("return document.images.length") == 1
    page.at(-200, 0).click().perform()
    page.until(lambda: page.text("#pick h2") == "")


def test_depth_normals_and_ids(page):
    shape = red(page.picture())
    pictures = {}
    for output in ("depth", "normal", "id"):
        page.find(f"[value={output}]").click()
        pictures[output] = page.picture()
        assert np.mean(pictures[output].any(axis=2) != shape) < 0.02
    hit = pictures["id"].any(axis=2)
    assert np.abs(pictures["normal"][hit] - [128, 128, 255]).max() <= 1
    assert len(np.unique(pictures["id"][hit], axis=0)) == 2
    assert len(np.unique(pictures["depth"][hit], axis=0)) > 50


def test_lights_and_effects_change_the_picture(page):
    first = page.picture()
    shape = red(first)

    def brightness():
        return page.picture()[shape][:, 0].mean()

    page.set("intensity", 0)
    sunlit = brightness()
    assert 30 < sunlit < first[shape][:, 0].mean() - 20
    page.set("exposureStops", 1.5)
    assert brightness() > sunlit + 20
    page.find("fieldset button").click()
    assert brightness() < 20
    page.find("details > button").click()
    page.set("type", "spot")
    page.set("azimuth", 0)
    assert brightness() > sunlit
    page.set("background", "#0040ff")
    page.set("toneMap", "aces")
    for switch in page.script("return [...document.querySelectorAll('details:last-child input')]"):
        if switch.get_attribute("type") == "checkbox":
            page.script("arguments[0].click()", switch)
    assert page.picture()[0, 0] == pytest.approx([0, 0x40, 0xFF], abs=4)


def test_the_curl_command_and_the_saved_file_give_the_picture_shown(page, tmp_path):
    shown = page.picture(["final"])
    (tmp_path / "saved").mkdir()
    downloads = {"behavior": "allow", "downloadPath": str(tmp_path / "saved")}
    page.devtools("Browser.setDownloadBehavior", downloads)
    page.find("#save").click()
    page.find("#copy").click()
    command = page.find("#command").get_property("value")
    subprocess.run(["sh", "-c", command], cwd=tmp_path, check=True, capture_output=True)
    fetched = (tmp_path / "farframe.png").read_bytes()
    assert np.abs(decode_image(fetched)[..., :3] - shown).mean() < 1
    page.until((tmp_path / "saved/farframe.png").exists)
    assert (tmp_path / "saved/farframe.png").read_bytes() == fetched


def test_a_dropped_folder_and_a_panorama_are_shown(ff, browser, tmp_path):
    model = textured_square("maps/quatre%20carrés.png")
    (tmp_path / "model/maps").mkdir(parents=True)
    (tmp_path / "model/maps/quatre carrés.png").write_bytes(encode_image(QUARTERS))
    (tmp_path / "model/shape.bin").write_bytes(model.binary)
    (tmp_path / f"model/{MARKUP}.gltf").write_bytes(model.gltf("shape.bin"))
    header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"
    (tmp_path / "sky.HDR").write_bytes(header + bytes([128, 0, 128, 128]) * 8)

    browser.open(ff.url).until(lambda: browser.text("#status") == "Live")
    browser.script(
        "window.seen = [];"
        "const text = document.getElementById('progress-text');"
        "new MutationObserver(() => seen.push(text.innerText)).observe(text, {childList: true});"
    )
    browser.drop(tmp_path / "model", tmp_path / "sky.HDR")
    browser.until(lambda: "environment=" in browser.driver.current_url)
    picture = browser.picture()
    for colour in sum(QUARTERS, []):
        assert np.mean(np.abs(picture - colour).max(axis=2) < 12) > 0.01
    assert picture[0, 0] == pytest.approx([188, 0, 188], abs=12)
    assert browser.text("#model-name") == f"{MARKUP}.gltf"
    assert Shell(tmp_path, ff).run("upload", "model").out.strip() in browser.driver.current_url
    assert {f"Uploading {MARKUP}.gltf", "Importing sky.HDR"} <= set(browser.script("return seen"))
    assert browser.text("#notices") == browser.text("#progress") == browser.text("#welcome") == ""

    browser.driver.refresh()
    assert np.abs(browser.picture() - picture).mean() < 2
    assert browser.complaints() == []


def test_a_models_variants_animation_and_up_axis_can_be_chosen(ff, browser):
    model = Model(extensions={"KHR_materials_variants": {"variants": [{"name": MARKUP}]}})
    variant = {"mappings": [{"material": model.unlit([1, 0, 0, 1]), "variants": [0]}]}
    fields = {
        "material": model.unlit([0, 0, 1, 1]),
        "extensions": {"KHR_materials_variants": variant},
    }
    target = {"node": model.node(model.primitive(**fields)), "path": "translation"}
    keys = {"input": model.accessor([0, 2]), "output": model.accessor([[0, 0, 0], [2, 0, 0]])}
    model.add("animations", samplers=[keys], channels=[{"sampler": 0, "target": target}])

    browser.open(f"{ff.url}/#asset={ff.upload('slide.glb', model.glb())['id']}")
    assert not red(browser.picture()).any()
    browser.set("variant", MARKUP)
    centre, height = centre_and_height(browser.picture())
    browser.set("animation", 0)
    browser.set("time", 1)
    assert centre_and_height(browser.picture())[0][0] > centre[0] + 0.3 * height
    browser.set("up", "z")  # the square now lies flat
    flat_height = centre_and_height(browser.picture())[1]
    assert flat_height < 0.6 * height
    browser.find("#picture").send_keys(Keys.DOWN * 8)
    assert centre_and_height(browser.picture())[1] > 2 * flat_height


def test_warnings_of_the_model_and_of_the_picture_are_shown_once(ff, browser):
    asset = ff.upload("bare.glb", textured_square(f"{MARKUP}.png").glb())["id"]
    browser.open(f"{ff.url}/#asset={asset}").picture()
    assert browser.text("#notices").count(f"{MARKUP}.png is missing") == 1
    browser.find("#picture").send_keys(Keys.SHIFT + Keys.UP * 60)
    browser.until(lambda: "nothing shows" in browser.text("#notices"))


def test_the_page_that_view_opens_leads_to_the_model_with_the_token(browser, tmp_path):
    shell = Shell(tmp_path)
    (tmp_path / "a b#c").mkdir()
    shell.write("browser", '#!/bin/sh\necho "$1" > opening && mv opening opened\n')
    (tmp_path / "browser").chmod(0o755)
    shell.variables |= {"BROWSER": "./browser", "TMPDIR": "a b#c"}
    with shell.start("view", shell.write(f"{MARKUP}&.glb", tiles())) as viewer:
        try:
            browser.until((tmp_path / "opened").exists)
            browser.open((tmp_path / "opened").read_text().strip())
            browser.until(lambda: browser.text("#model-name") == f"{MARKUP}&.glb")
            assert red(browser.picture()).any()
        finally:
            browser.open("about:blank")
            viewer.terminate()


def test_a_bad_file_is_named_and_the_picture_stays(page, tmp_path):
    first = page.picture()
    (tmp_path / "cut.glb").write_bytes(tiles()[:40])
    page.find("#chooser").send_keys(str(tmp_path / "cut.glb"))
    assert page.until(lambda: page.text(".notice.error p")).startswith("cut.glb: ")
    page.find(".notice button").click()
    assert np.abs(page.picture() - first).mean() < 2
    assert ["422" in complaint for complaint in page.complaints()] == [True]


def test_it_asks_for_tokens_and_outlasts_a_restart(browser, tmp_path):
    def answer(reason, attempt):
        browser.until(lambda: reason in browser.text("#token-reason"))
        browser.find("#token").send_keys(attempt + "\n")

    token, store = "a+b/c=", tmp_path / "store"
    options = {"env": os.environ | {"FARFRAME_TOKEN": token, "FARFRAME_READ_TOKEN": "reader"}}
    (tmp_path / "tiles.glb").write_bytes(tiles())
    with Daemon(store, "--workers=1", **options) as daemon:
        browser.open(daemon.url)
        answer("needs its token", "wrong")
        answer("refused", "reader")
        browser.until(lambda: browser.text("#status") == "Live")
        browser.drop(tmp_path / "tiles.glb")
        answer("To upload", token)
        browser.until(lambda: browser.text("#model-name") == "tiles.glb")
        address = browser.driver.current_url

        browser.script("sessionStorage.clear()")
        first = browser.open(f"{address}&token={token}").picture()
        assert red(first).any() and "token" not in browser.driver.current_url
        browser.find("#copy").click()
        command = browser.find("#command").get_property("value")
        assert "$FARFRAME_TOKEN" in command and token not in command
        subprocess.run(["sh", "-c", command], cwd=tmp_path, check=True, **options)
        browser.find("#curl-close").click()

    browser.until(lambda: browser.text("#status") == "Reconnecting…")
    browser.set("background", "#000000")
    with Daemon(store, "--workers=1", f"--listen=127.0.0.1:{daemon.port}", **options):
        after = browser.picture()
        assert after[0, 0].max() < 4 and np.mean(red(after) != red(first)) < 0.01
        assert browser.text("#status") == "Live"


def test_drafts_follow_the_daemons_speed_and_rest_brings_the_full_size(page):
    slow, fast, at_rest = page.run_module(
        """
        const { Pacer } = await import("/viewer/pacer.js");
        let asked, onask = () => {};
        const pacer = new Pacer((finish, tag) => {
          onask(asked = {finish, tag, scale: pacer.scale(4e6)});
        });
        const deliver = (fullMs) => pacer.arrived({
          tag: asked.tag, width: 2000 * asked.scale, height: 2000 * asked.scale,
          stats: {render_ms: fullMs * asked.scale ** 2, encode_ms: 0},
        });
        const drag = (fullMs) => {
          for (let step = 0; step < 30; step++) pacer.restart(), deliver(fullMs);
          return asked.scale;
        };
        const [fast, slow, atRest] = [drag(5), drag(560), []];
        while (asked.finish !== "final") {
          await new Promise((resolve) => (onask = resolve));
          atRest.push([asked.finish, asked.scale, pacer.refining]);
          deliver(560);
        }
        return [slow, fast, atRest];
        """
    )
    assert (slow, fast) == (0.25, 1)
    assert at_rest == [["sharp", 1, True], ["final", 1, True]]


REQUEST = {"scene": {"nodes": {"wall": panel(2)}}, "camera": lens(), "outputs": {"depth": "raw"}}


def test_the_module_reads_frames_and_problems(page):
    views = [{"camera": {"eye": [0, 0, z], "width": 301}} for z in range(9)]
    depths, problem = page.run_module(
        """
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
    outcomes = page.run_module(
        """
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
