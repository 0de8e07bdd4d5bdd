"""Captures of models' variants, and of models with nodes of their own."""

import pytest
from commandline import INPUT, PARTIAL, Shell, brick
from gltf_kit import Model
from props import centre

GREEN, BLUE = [0, 255, 0], [0, 0, 255]
SMALL = {"camera": {"width": 9, "height": 9}, "turntable": {"frames": 2, "sweep": 10}}


@pytest.fixture
def shell(tmp_path, ff):
    names = [{"name": "Moss"}, {"name": "../Sea"}]
    model = Model(extensions={"KHR_materials_variants": {"variants": names}})
    colors = [[0, 1, 0, 1], [0, 0, 1, 1]]
    mappings = [{"material": model.unlit(c), "variants": [i]} for i, c in enumerate(colors)]
    extensions = {"KHR_materials_variants": {"mappings": mappings}}
    model.node(model.primitive(material=model.unlit([1, 0, 0, 1]), extensions=extensions))
    shell = Shell(tmp_path, ff)
    shell.write("shop/tile.glb", model.glb())
    shell.write("shop/bar.stl", brick((1, 1, 1), (2, 3, 5)))
    return shell


def test_every_variant_gets_the_whole_motion(shell):
    shell.capture(
        SMALL
        | {"models": "shop", "variants": "all", "animation": True, "outputs": {"color": "png"}}
    )
    folders = ["bar/default", "tile/Moss", "tile/_._Sea"]
    assert set(shell.tree()) == {"report.json"} | {
        folder.replace("/", "-") + ".webp" for folder in folders
    } | {f"{folder}/{frame:06}.color.png" for folder in folders for frame in (0, 1)}
    for folder, color in zip(folders[1:], [GREEN, BLUE]):
        assert centre(shell.array(f"out/{folder}/000001.color.png"))[:3].tolist() == color
    listed = shell.json("out/report.json")["models"]
    assert [model.get("variant") for model in listed] == [None, "Moss", "../Sea"]
    assert "rendered 0" in shell.capture(shell.json("script.json"), "--resume").err


def test_variants_share_their_poses_and_their_class(shell):
    script = SMALL | {"model": "shop/tile.glb", "variants": "all", "turntable": None}
    script |= {"random": {"frames": 1, "azimuth": [-30, 30], "elevation": 0}}
    first, second = shell.views(script)
    assert first["view"] == second["view"] and first["variant"] == "Moss"
    shell.capture(script | {"dataset": "coco"})
    catalogue = shell.json("out/annotations.json")
    assert [each["category_id"] for each in catalogue["annotations"]] == [1, 1]


def test_a_listed_variant_must_exist_and_be_in_the_names(shell):
    script = SMALL | {"models": "shop", "variants": ["Moss"], "files": "{model}{frame:1}.png"}
    assert "Moss" in shell.capture(script, status=PARTIAL).err
    assert list(shell.tree()) == ["report.json", "tile0.png", "tile1.png"]
    assert "needs {variant}" in shell.capture(script | {"variants": "all"}, status=INPUT).err


def test_an_entry_stands_its_model_up_before_it_is_anchored(shell):
    def heights(*words, **node):
        models = ["shop", {"model": "./shop/bar.stl", "node": node}]
        camera = {"type": "orthographic", "view_height": 4, "width": 40, "height": 40}
        script = {"models": models, "fit": 1, "anchor": "base", "outputs": {"depth": "npy"}}
        script |= {"camera": camera | {"eye": [0, 0, 9], "target": [0, 0, 0]}}
        shell.capture(script, *words)
        assert len(shell.json("out/report.json")["models"]) == 2
        return shell.array("out/bar/000000.depth.npy").any(axis=1).nonzero()[0].tolist()

    assert heights(angles=[90, 0, 0]) == list(range(10, 20))
    assert heights("--resume", angles=[180, 0, 0]) == list(range(15, 20))
    script = {"models": ["shop/tile.glb", {"model": "shop/bar.stl", "node": {"angles": 9}}]}
    assert "/models/1/node/angles" in shell.capture(script, status=INPUT).err
