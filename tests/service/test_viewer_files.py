"""Opening files in the viewer."""

import numpy as np
import pytest
from commandline import Shell
from gltf_kit import QUARTERS, SQUARE_UVS, Model, textured_square
from props import archive, encode_image
from puppet import until
from viewer_kit import (
    IN_CHROMIUM,
    MARKUP,
    PURPLE_SKY,
    address_of,
    centre_and_height,
    red,
    shows_quarters,
    tiles,
    value,
)
from visitor import DOWN, LEFT


@IN_CHROMIUM
def test_a_dropped_folder_and_a_panorama_are_shown(ff, browser, tmp_path, write):
    model = textured_square("maps/quatre%20carrés.png")
    write("model/maps/quatre carrés.png", encode_image(QUARTERS))
    write("model/shape.bin", model.binary)
    write(f"model/{MARKUP}.gltf", model.gltf("shape.bin"))
    browser.open(ff.url).read("#status", "Live")
    browser.record("#progress p")
    browser.drop(tmp_path / "model", write("sky.HDR", PURPLE_SKY))
    address, picture = browser.address("environment="), browser.picture()
    assert shows_quarters(picture) and picture[0, 0] == pytest.approx([188, 0, 188], abs=12)
    assert browser.text("#model-name") == f"{MARKUP}.gltf"
    assert Shell(tmp_path, ff).run("upload", "model").out.strip() in address
    assert {f"Uploading {MARKUP}.gltf", "Importing sky.HDR"} <= set(browser.recorded())
    assert browser.text("#notices") == browser.text("#progress") == browser.text("#welcome") == ""


def test_a_bad_or_empty_file_is_named_and_the_model_stays(page, write):
    first = page.picture()
    for name, content in {
        "cut.glb": tiles()[:40],
        "void.gltf": b'{"asset": {"version": "2.0"}}',
    }.items():
        page.choose(write(name, content))
        assert page.read(".notice.error p", name).startswith(f"{name}: ")
    assert "empty" in page.text(".notice.error")
    page.click(".notice button")
    assert np.abs(page.picture() - first).mean() < 2 and page.text("#model-name") == "tiles.glb"


def test_a_second_model_has_its_own_up_axis_and_an_error_goes_with_its_cause(page, write):
    height = centre_and_height(page.picture())[1]
    page.set("up", "z")  # the tiles now lie flat
    flat_height = centre_and_height(page.picture())[1]
    assert flat_height < 0.6 * height
    page.type("#picture", DOWN * 8)
    assert centre_and_height(page.picture())[1] > 1.5 * flat_height

    model = textured_square()
    main, side = write("square.gltf", model.gltf("shape.bin")), write("shape.bin", model.binary)
    for files in ([main, side], [side]):
        page.choose(main)
        assert "shape.bin, which is missing. Drop it here" in page.read(".notice.error")
        page.choose(*files)
        page.until(
            "!text('#notices') && !text('#progress') && text('#model-name') === 'square.gltf'"
        )
        assert shows_quarters(page.picture()) and value(page, "up") == "y"


def test_of_several_models_one_is_chosen(page, write):
    models = {"a, b.glb": tiles(), f"{MARKUP}.glb": textured_square().glb()}
    packed = write("both.zip", archive({f"top/{name}": each for name, each in models.items()}))
    page.picture()
    for files, place, name in [
        ([write(*pair) for pair in models.items()], 1, f"{MARKUP}.glb"),
        ([packed], 1, "a, b.glb"),
    ]:
        page.choose(*files)
        assert all(each in page.read("#choices") for each in models)
        page.click(f"#choices :nth-child({place})")
        page.read("#model-name", name)
        assert shows_quarters(page.picture()) == (name != "a, b.glb")


@pytest.mark.parametrize("name", ["bare.glb", "bare.zip"])
def test_all_missing_textures_are_named_and_one_dropped_later_goes_to_the_model(
    ff, browser, write, name
):
    model = Model()
    for number in range(7):
        texture = {"index": model.texture(uri=f"maps/{MARKUP}%20{number}.png")}
        primitive = model.primitive(TEXCOORD_0=SQUARE_UVS, material=model.unlit(texture=texture))
        model.node(primitive, translation=[0, 0, -number / 100])
    content = archive({"m.glb": model.glb()}) if name.endswith(".zip") else model.glb()
    first = write(f"{MARKUP} 0.PNG", encode_image(QUARTERS))
    browser.open(address_of(ff, name, content)).picture()
    assert browser.text("#notices").count("is missing") == 7
    assert browser.text("#notices").startswith("Drop the missing files here")
    browser.choose(first)
    browser.read(".notice.error", "Open the two together")
    browser.choose(write(name, content))
    browser.address("camera=30,")
    browser.type("#picture", LEFT)
    browser.choose(first)
    browser.until("text('#notices').split('is missing').length === 1 + 6")
    assert shows_quarters(browser.picture()) and value(browser, "source") == "studio"
    browser.address("camera=37.2,")


@IN_CHROMIUM
def test_the_page_that_view_opens_leads_to_the_model_with_the_token(browser, tmp_path):
    shell = Shell(tmp_path)
    (tmp_path / "a b#c").mkdir()
    shell.write("browser", '#!/bin/sh\necho "$1" > opening && mv opening opened\n')
    (tmp_path / "browser").chmod(0o755)
    shell.variables |= {"BROWSER": "./browser", "TMPDIR": "a b#c"}
    with shell.start("view", shell.write(f"{MARKUP}&.glb", tiles())) as viewer:
        try:
            until((tmp_path / "opened").exists)
            browser.open((tmp_path / "opened").read_text().strip())
            until(lambda: browser.text("#model-name") == f"{MARKUP}&.glb")
            assert red(browser.picture()).any()
        finally:
            browser.visit("about:blank")
            viewer.terminate()
