"""FBX's forms, chain of transforms, inheritance, deformers, curves, cameras and lights."""

import numpy as np
import pytest
from fbx_kit import SECOND, Scene, array
from model_kit import COLORS, PICTURE, PLATE, quarter_values, refused, view
from numpy.testing import assert_allclose
from props import archive, centre, extent
from test_fbx_collada import UVS

FORMS = {"binary": {}, "binary with wide offsets": {"version": 7500}, "text": {"binary": False}}
SKEWED = np.array([[1, 0, 0], [0, 2, 0], [0, 0, 3]])


def move(by):
    matrix = np.eye(4)
    matrix[:3, 3] = by
    return matrix


def stretch(by):
    return np.diag([*by, 1])


def turn(degrees, order="xyz"):
    matrix = np.eye(4)
    for axis in map("xyz".index, order):
        step, angle, plane = np.eye(4), np.radians(degrees[axis]), [(axis + 1) % 3, (axis + 2) % 3]
        step[np.ix_(plane, plane)] = [
            [np.cos(angle), -np.sin(angle)],
            [np.sin(angle), np.cos(angle)],
        ]
        matrix = step @ matrix
    return matrix


def assert_placed(ff, scene, matrix):
    points = SKEWED @ matrix[:3, :3].T + matrix[:3, 3]
    assert_allclose(
        ff.upload("", scene.write())["bounds"], [points.min(0), points.max(0)], atol=1e-5
    )


def depth(ff, asset, time=None, **node):
    node |= {} if time is None else {"animation": {"index": 0, "time": time}}
    return centre(view(ff, asset, "depth", **node)["depth"])


@pytest.mark.parametrize("form", FORMS)
def test_far_off_positions_keep_their_detail(ff, form):
    scene, offset = Scene(), np.array([512345.678, 5412345.678, 300])
    scene.polygon(scene.model(Lcl_Translation=offset), PLATE + offset)
    asset = ff.upload("", scene.write(**FORMS[form]))
    assert (asset["parts"], asset["warnings"]) == (["node"], [])
    assert_allclose(asset["bounds"], PLATE[[0, 2]] + 2 * offset, atol=1e-5, rtol=0)


@pytest.mark.parametrize("number, order", enumerate(["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"]))
def test_the_whole_chain_of_transforms(ff, number, order):
    random = np.random.default_rng(number)
    names = "Lcl_Translation RotationOffset RotationPivot ScalingOffset ScalingPivot Lcl_Scaling"
    v = {
        name: random.uniform(0.5, 2, 3)
        for name in [*names.split(), "GeometricTranslation", "GeometricScaling"]
    }
    v |= {
        name: random.uniform(-90, 90, 3)
        for name in ["PreRotation", "Lcl_Rotation", "PostRotation", "GeometricRotation"]
    }
    matrix = move(v["Lcl_Translation"] + v["RotationOffset"] + v["RotationPivot"])
    matrix = (
        matrix @ turn(v["PreRotation"]) @ turn(v["Lcl_Rotation"], order) @ turn(v["PostRotation"]).T
    )
    matrix = matrix @ move(v["ScalingOffset"] + v["ScalingPivot"] - v["RotationPivot"])
    matrix = matrix @ stretch(v["Lcl_Scaling"]) @ move(-v["ScalingPivot"])
    scene = Scene()
    model = scene.model(RotationActive=1, RotationOrder=number, **v)
    if number % 2:
        matrix = (
            matrix
            @ move(v["GeometricTranslation"])
            @ turn(v["GeometricRotation"])
            @ stretch(v["GeometricScaling"])
        )
    scene.polygon(model if number % 2 else scene.model(model), SKEWED)
    assert_placed(ff, scene, matrix)


@pytest.mark.parametrize("kind", range(3))
def test_each_kind_of_inheritance(ff, kind):
    scene, scale, rotation = Scene(), stretch([2, 3, 4]), turn([0, 0, 90])
    parent = scene.model(scene.model(Lcl_Scaling=[5, 5, 5]), Lcl_Scaling=[2, 3, 4])
    scene.polygon(
        scene.model(parent, InheritType=kind, Lcl_Translation=[1, 0, 0], Lcl_Rotation=[0, 0, 90]),
        SKEWED,
    )
    assert_placed(
        ff,
        scene,
        stretch([5] * 3) @ move([2, 0, 0]) @ [rotation @ scale, scale @ rotation, rotation][kind],
    )


def test_a_child_ignores_its_parents_animated_scale(ff):
    scene = Scene()
    parent = scene.model()
    scene.polygon(scene.model(parent, InheritType=2, Lcl_Translation=[0, 0, -1]), PLATE)
    scene.curve(scene.stack(), parent, "Lcl Scaling", "Z", [1, 3])
    assert depth(ff, ff.upload("", scene.write()), 0.5) == pytest.approx(4, abs=0.01)


def test_a_turn_about_a_pivot_follows_its_arc(ff):
    scene = Scene()
    model = scene.model(PreRotation=[0, 90, 0], RotationPivot=[0, 0, -5])
    scene.polygon(model, PLATE)
    scene.curve(scene.stack(), model, "Lcl Rotation", "Y", [0, 360])
    asset = ff.upload("", scene.write())
    assert [depth(ff, asset, time) for time in (0.25, 0.75)] == pytest.approx([8, 2], abs=0.01)


@pytest.mark.parametrize("form", ["binary", "text"])
@pytest.mark.parametrize(
    "flags, slopes, expected",
    [
        (4, (0, 0), 3),
        (2, (0, 0), 2),
        (0x102, (0, 0), 6),
        (0x108, (0, 0), 2.625),
        (0x408, (-8, 0), 3.75),
    ],
    ids=["linear", "step", "step at once", "automatic", "slopes"],
)
def test_a_curve_a_quarter_of_the_way(ff, form, flags, slopes, expected):
    scene = Scene()
    model = scene.model()
    scene.polygon(model, PLATE)
    scene.curve(scene.stack(), model, "Lcl Translation", "Z", [0, -4], flags, slopes)
    assert depth(ff, ff.upload("", scene.write(**FORMS[form])), 0.25) == pytest.approx(
        expected, abs=0.005
    )


def test_visibility_and_the_span_of_a_stack(ff):
    scene = Scene()
    model = scene.model(Visibility=0.0)
    scene.polygon(scene.model(model), PLATE)
    scene.polygon(scene.model(), 2 * PLATE)
    scene.curve(
        scene.stack(LocalStart=SECOND, LocalStop=2 * SECOND),
        model,
        "Visibility",
        "Visibility",
        [1, 0, 1, 0],
        2,
    )
    asset = ff.upload("", scene.write())
    assert (asset["parts"], asset["animations"]) == (
        ["node", "node001", "node002"],
        [{"name": "take", "duration": 1}],
    )
    assert [depth(ff, asset, time) for time in (None, 0.5, 1)] == pytest.approx([4, 4, 2])


def deformed():
    scene = Scene()
    geometry = scene.polygon(scene.model(name="face", Lcl_Translation=[50, 0, 0]), PLATE)
    skin = scene.add("Deformer", "Skin", geometry)
    everyone = array("Indexes", range(4), "i4")
    for at in range(6):
        lists = everyone, array("Weights", [0.5] * 4), array("Transform", move([0, 0, 1]).T)
        scene.link(
            scene.model(Lcl_Translation=[0, 0, -1 - at]),
            scene.add("Deformer", "Cluster", skin, *lists),
        )
    channel = scene.add(
        "Deformer",
        "BlendShapeChannel",
        scene.add("Deformer", "BlendShape", geometry),
        DeformPercent=25.0,
    )
    scene.add("Geometry", "Shape", channel, everyone, array("Vertices", [0, 0, -4] * 4))
    scene.curve(scene.stack(), channel, "DeformPercent", "DeformPercent", [0, 100])
    return scene


def test_a_blend_shape_under_a_skin_of_six_joints(ff):
    asset = ff.upload("", deformed().write())
    assert asset["warnings"] == []
    depths = [
        depth(ff, asset),
        depth(ff, asset, 0.5),
        depth(ff, asset, parts={"face": {"weights": [1]}}),
    ]
    assert depths == pytest.approx([5.5, 6.5, 8.5])


def test_a_texture_reads_the_set_that_it_names(ff):
    def layer(name, values):
        kinds = (
            ("MappingInformationType", ["ByPolygonVertex"]),
            ("ReferenceInformationType", ["IndexToDirect"]),
        )
        return (
            "LayerElementUV",
            [],
            ("Name", [name]),
            *kinds,
            array("UV", values),
            array("UVIndex", range(4), "i4"),
        )

    scene = Scene()
    model = scene.model()
    scene.polygon(model, PLATE, layer("lightmap", [0] * 8), layer("paint", UVS))
    material = scene.add("Material", "", model, name="oak")
    for slot in "DiffuseColor", "DisplacementColor":
        scene.add("Texture", "", material, ("RelativeFilename", ["p.png"]), at=slot, UVSet="paint")
    asset = ff.upload("", archive({"a.fbx": scene.write(), "p.png": PICTURE}))
    assert len(asset["warnings"]) == 1 and "DisplacementColor" in asset["warnings"][0]
    assert_allclose(quarter_values(view(ff, asset, "albedo")["albedo"]), COLORS, atol=0.01)


@pytest.mark.parametrize(
    "lens",
    [
        {"FieldOfView": 90.0},
        {"ApertureMode": 1, "FieldOfView": 126.87, "AspectWidth": 2.0, "AspectHeight": 1.0},
        {"ApertureMode": 3, "FocalLength": 12.7, "FilmHeight": 1.0},
    ],
)
@pytest.mark.parametrize("aimed", [False, True])
def test_a_camera_and_a_light(ff, lens, aimed):
    scene = Scene()
    eye = scene.model(name="eye", Lcl_Rotation=[0, 0 if aimed else 90, 0])
    scene.add("NodeAttribute", "Camera", eye, **lens)
    scene.polygon(scene.model(), PLATE)
    if aimed:
        scene.link(scene.model(Lcl_Translation=[0, 0, -9]), eye, "LookAtProperty")
    lamp = scene.model(Lcl_Rotation=[90, 0, 0])
    scene.add(
        "NodeAttribute",
        "Light",
        lamp,
        LightType=2,
        DecayType=2,
        Intensity=200.0,
        InnerAngle=30.0,
        Color=[1, 0.5, 0],
    )
    asset = ff.upload("", scene.write())
    assert (asset["cameras"], asset["warnings"]) == (["eye"], [])
    world = {"nodes": {"model": {"asset": asset["id"]}}, "lights": {}}
    frame = ff.draw(
        world, {"node": "model", "part": "eye", "width": 40, "height": 40}, "hdr", "depth"
    )
    assert_allclose(extent(frame["depth"] > 0), [9.5, 9.5, 21, 21], atol=1)
    assert_allclose(centre(frame["hdr"]), [0.33, 0.165, 0], atol=0.04)
    assert not frame["hdr"][11, 11].any()


@pytest.mark.parametrize("form", FORMS)
def test_a_file_that_is_cut_short_is_refused(ff, form):
    assert "cut short" in refused(ff, "a.fbx", deformed().write(**FORMS[form])[:-99])
