"""The viewer's picture and controls, in Chromium and in Firefox."""

import re
import subprocess

import numpy as np
import pytest
import splat_kit
from gltf_kit import Model
from props import decode_image
from puppet import until
from urdf_kit import ARM
from viewer_kit import (
    IN_CHROMIUM,
    MARKUP,
    PURPLE_SKY,
    address_of,
    centre_and_height,
    red,
    tiles,
    value,
)
from visitor import ENTER, SHIFT, UP

# The camera looks at the centre of the tiles' bounds, from where their sphere fits a 32° lens.
TILES_DISTANCE = 1.05 * np.hypot(2.76, 2.1) / 2 / np.sin(np.radians(16))


def numbers(text):
    return [float(number) for number in re.findall(r"-?[\d.]+", text)]


def test_the_first_page_shows_a_sculpture_from_the_daemon_alone(ff, browser):
    picture = browser.open(ff.url).picture()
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
    page.record("#meter")
    page.drag(-35, 0)
    assert red(page.picture()).sum() < 0.75 * red(first).sum()
    assert re.search(r"[1-9]\d* fps\s+\d+ ms\s+[1-9][\d.]* [kM]B/s", "".join(page.recorded()))
    page.click("#reframe")
    page.drag(50, 20, holding=SHIFT)
    assert centre_and_height(page.picture())[0] - centre == pytest.approx([50, 20], abs=5)
    page.scroll(400)
    until(lambda: centre_and_height(page.picture())[1] < 0.7 * height)


def test_fingers_orbit_and_pinch(page):
    centre, height = centre_and_height(page.picture())
    page.touch([(-80, 0), (-10, 0)], [(80, 0), (70, 0)])
    until(lambda: centre_and_height(page.picture())[1] < 0.6 * height)
    pinched = page.picture()
    assert centre_and_height(pinched)[0] - centre == pytest.approx([30, 0], abs=10)
    page.touch([(0, 0), (-20, 0), (-40, 0)])
    until(lambda: red(page.picture()).sum() < 0.75 * red(pinched).sum())


def test_the_pointer_reads_the_output_on_screen(page):
    shape = red(page.picture())
    page.click()
    assert page.read("#pick h2") == MARKUP and page.script("return document.images.length") == 1
    assert numbers(page.text("#pick dl"))[:2] == pytest.approx([TILES_DISTANCE] * 2, abs=0.02)
    page.click(x=-200)
    page.until("!text('#pick')")

    pictures = {}
    for output in ("normal", "id", "depth"):
        page.click(f"[value={output}]")
        pictures[output] = page.picture()
        assert np.mean(pictures[output].any(axis=2) != shape) < 0.02
        page.hover(-40, -30)
        pictures[output, "value"] = numbers(page.read("#hover", output.title()))
    hit = pictures["id"].any(axis=2)
    assert np.abs(pictures["normal"][hit] - [128, 128, 255]).max() <= 1
    assert len(np.unique(pictures["id"][hit], axis=0)) == 2
    assert pictures["normal", "value"] == [0, 0, 1] and pictures["id", "value"] == [1]

    # The tiles' normal and the pixel's ray, to the right, upwards and along the optical axis.
    (sin_a, sin_e), (cos_a, cos_e) = np.sin(np.radians([30, 16])), np.cos(np.radians([30, 16]))
    normal = np.array([-sin_a, -sin_e * cos_a, -cos_e * cos_a])
    focal = len(shape) / 2 / np.tan(np.radians(16))
    ray = np.array([-40 / focal, 30 / focal, 1])
    depth = TILES_DISTANCE * normal[2] / (normal @ ray)
    assert pictures["depth", "value"] == pytest.approx([depth], abs=0.025)
    page.click(x=-40, y=-30)
    assert numbers(page.read("#pick .shown")) == pictures["depth", "value"]
    reach = 1.38 * sin_a * cos_e + 1.05 * sin_e
    nearest, _, farthest = numbers(page.text("#depth-scale"))
    assert [nearest, farthest] == pytest.approx(
        TILES_DISTANCE + np.array([-reach, reach]), abs=0.03
    )


@pytest.mark.parametrize("width", [320, 390])
def test_a_phone_has_all_on_screen_and_within_a_fingers_reach(ff, browser, width):
    browser.open(ff.url, width, 480).picture()
    browser.touch([(0, -10)])
    assert browser.read("#pick h2") == "ball"
    assert "finger" in browser.text("#welcome") and "click" not in browser.text("#welcome")
    survey = """
      const boxes = (selector) => findAll(selector)
        .filter((each) => each.checkVisibility())
        .map((each) => ({html: each.outerHTML, ...each.getBoundingClientRect().toJSON()}));
      return [
        ...boxes("body *").filter(({left, right}) => left < 0 || right > arguments[0]),
        ...boxes("main *").filter(({top, bottom}) => top < 0 || bottom > innerHeight),
        ...boxes("button, label, summary").filter(({height}) => height < 44),
      ];
    """
    assert browser.script(survey, width) == []
    browser.click("#settings")
    assert "Add a light" in browser.text("#panel") and browser.script(survey, width) == []


@IN_CHROMIUM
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
    page.click("[name=remove-light]")
    assert brightness() < 20
    page.click("[name=add-light]")
    page.set("type", "spot")
    page.set("azimuth", 0)
    assert brightness() > sunlit
    page.set("background", "#0040ff")
    page.set("toneMap", "aces")
    page.script("for (const each of findAll('#effects [type=checkbox]')) each.click()")
    assert page.picture()[0, 0] == pytest.approx([0, 0x40, 0xFF], abs=4)


def test_adding_a_light_keeps_the_folds_and_the_focus(page):
    page.picture()
    page.click("#environment summary")
    page.type("[name=add-light]", ENTER * 2)
    state = "[findAll('fieldset').length, find('#environment').open, document.activeElement.name]"
    assert page.script(f"return {state}") == [3, False, "add-light"]


def test_the_address_brings_back_the_same_picture(ff, browser):
    sky = ff.upload("sky.hdr", PURPLE_SKY)["id"]
    browser.open(f"{address_of(ff, 'tiles.glb', tiles())}&environment={sky}")
    assert browser.picture()[0, 0] == pytest.approx([188, 0, 188], abs=12)
    browser.drag(20, 10)
    browser.drag(30, 0, holding=SHIFT)
    browser.click("[name=shown]")
    browser.click("[name=add-light]")
    for name, setting in {"source": "studio", "type": "point", "background": "#004000"}.items():
        browser.set(name, setting)
    picture, address = browser.picture(["final"]), browser.address("#004000")
    assert picture[0, 0] == pytest.approx([0, 0x40, 0], abs=4)
    np.testing.assert_array_equal(browser.open(address).picture(["final"]), picture)
    assert value(browser, "type") == "point" and browser.text("#notices") == ""

    damage = {
        "settings={": "cut short",
        'settings={"model":{}}': 'no setting "model"',
        'settings={"up":"x"}': '"up" cannot be "x"',
        'settings={"lights":[{"strength":1e9}]}': '"strength" cannot be',
        'settings={"animation":"7"}': "animation is unknown",
        "camera=1,2,x": "camera is not 6 numbers",
    }
    for part, complaint in damage.items():
        browser.script("location.hash = arguments[0]", part)
        browser.read(".notice.error", complaint)
    browser.script("location.href = arguments[0]", address)
    browser.until("!text('#notices')")
    assert np.abs(browser.picture() - picture).mean() < 2


def test_the_curl_command_and_the_saved_file_give_the_picture_shown(page, tmp_path):
    shown = page.picture(["final"])
    page.click("#save")
    saved = page.download("farframe.png")
    page.click("#copy")
    command = page.script("return find('#command').value")
    subprocess.run(["sh", "-c", command], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "farframe.png").read_bytes() == saved
    assert np.abs(decode_image(saved)[..., :3] - shown).mean() < 1


def sliding_square():
    """Blue, or red in its variant. It slides 2 m to the right in 2 s."""
    model = Model(extensions={"KHR_materials_variants": {"variants": [{"name": MARKUP}]}})
    variant = {"mappings": [{"material": model.unlit([1, 0, 0, 1]), "variants": [0]}]}
    fields = {
        "material": model.unlit([0, 0, 1, 1]),
        "extensions": {"KHR_materials_variants": variant},
    }
    target = {"node": model.node(model.primitive(**fields)), "path": "translation"}
    keys = {"input": model.accessor([0, 2]), "output": model.accessor([[0, 0, 0], [2, 0, 0]])}
    model.add("animations", samplers=[keys], channels=[{"sampler": 0, "target": target}])
    return model.glb()


def test_a_variant_is_chosen_and_an_animation_plays_and_pauses(ff, browser):
    browser.open(address_of(ff, "slide.glb", sliding_square()))
    assert not red(browser.picture()).any()
    browser.set("variant", MARKUP)
    still = browser.picture()
    centre, height = centre_and_height(still)

    def has_moved(picture):
        return centre_and_height(picture)[0][0] / picture.shape[1] > 0.55

    assert not has_moved(still)
    browser.set("animation", 0)
    assert browser.text("[name=play]") == "Pause"
    until(lambda: has_moved(browser.glimpse()))
    browser.click("[name=play]")
    time = value(browser, "time")
    browser.picture()
    assert value(browser, "time") == time
    browser.click("[name=play]")
    browser.until("find('[name=time]').value !== arguments[0]", time)
    browser.set("time", 1)
    assert centre_and_height(browser.picture())[0][0] > centre[0] + 0.3 * height
    assert browser.text("[name=play]") == "Play"


def test_a_robots_joints_have_sliders(ff, browser):
    browser.open(f"{address_of(ff, 'arm.urdf', ARM.encode())}&camera=0,89,20,0,0,0").picture()
    sliders = browser.script(
        "return findAll('#joints label')"
        "  .map((row) => [row.firstChild.innerText, +row.control.min, +row.control.max])"
    )
    assert sliders == [["turn", -180, 180], ["slide", -2000, 3000]]
    browser.set("0", 90)
    browser.set("1", 500)
    focal = len(browser.picture()) / 2 / np.tan(np.radians(16))
    browser.click(y=-round(focal * 1.5 / 20))
    assert browser.read("#pick h2") == "hand"
    assert numbers(browser.text("#pick dl"))[2:5] == pytest.approx([0, 1.5, 0.1], abs=0.06)
    browser.click("[name=reset-joints]")
    assert value(browser, "0") == "0"


def test_splats_are_counted_and_stand_upright(ff, browser):
    sky, ground = (
        splat_kit.one([0, y, 0], 0.3, rgb) for y, rgb in [(-1, (0, 0, 1)), (1, (1, 0, 0))]
    )
    picture = browser.open(address_of(ff, "scan.ply", splat_kit.as_ply(sky + ground))).picture()
    assert re.search(r"Splats\s+2", browser.text("#model"))
    assert centre_and_height(picture)[0][1] > len(picture) / 2
    browser.click("[name=flipped]")
    assert centre_and_height(browser.picture())[0][1] < len(picture) / 2


def test_a_traced_picture_is_refined_at_rest(ff, browser):
    page = browser.open(address_of(ff, "tiles.glb", tiles()), height=130)
    rasterised = page.picture()
    page.record("#samples")
    page.set("quality", "traced")
    assert np.mean(red(page.picture(["final"])) != red(rasterised)) < 0.01
    assert page.recorded()[-3:] == ["Tracing… 4 samples", "Tracing… 16 samples", "64 samples"]


def test_the_turntable_is_one_turn_from_the_picture_shown(ff, browser, write):
    page = browser.open(address_of(ff, "tiles.glb", tiles()), 620, 160)
    shown = page.picture()
    page.click("#turntable")
    film = write("film.mp4", page.download("farframe.mp4"))
    command = ["ffmpeg", "-v", "error", "-i", film, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    height, width, _ = shown.shape
    frames = np.frombuffer(subprocess.check_output(command), "u1").astype(np.int16)
    frames = frames.reshape(120, -1, width, 3)[:, :height]
    assert np.abs(frames[0] - shown).mean() < 2
    # The tiles have no back, and the camera starts 30° round from their front.
    assert [red(frames[at]).any() for at in (15, 25, 75, 85)] == [True, False, False, True]


def test_a_warning_about_the_picture_goes_with_its_cause(page):
    page.picture()
    page.type("#picture", UP * 45, holding=SHIFT)
    page.read("#notices", "nothing shows")
    page.click("#reframe")
    page.until("!text('#notices')")
