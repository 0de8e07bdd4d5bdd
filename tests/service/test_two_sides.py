"""Faces that lie back to back in a PLY file, or in two meshes, each show from their own side."""

import numpy as np
import pytest
from fbx_kit import Scene
from model_kit import PLATE, columns, faces, ply, points, view
from props import lens
from test_collada import BOUND, document, geometry
from test_collada import faces as collada_faces

GREY, BLUE = [0.6] * 3, [0, 0, 1]
LONE = PLATE + [3, 0, 0]


def as_ply():
    colors = columns("float", "red green blue", [GREY, BLUE, GREY])
    lists = faces([0, 1, 2, 3], [2, 1, 0, 3], [4, 5, 6, 7]) | {"int object_id": [5, 6, 7]}
    return ply({"vertex": points([*PLATE, *LONE]), "face": lists | colors})


def as_collada():
    back = geometry("back", PLATE, collada_faces("<p>1 0 3 2</p>", inputs=""))
    return document(
        collada_faces("<p>0 1 2 3</p><p>4 5 6 7</p>", inputs=""),
        [*PLATE, *LONE],
        "<diffuse><color>0 0 1 1</color></diffuse>",
        f"""<node><instance_geometry url="#back">{BOUND}</instance_geometry></node>
        <node><instance_geometry url="#plate"/></node>""",
        f"<library_geometries>{back}</library_geometries>",
    )


def as_fbx():
    scene = Scene()
    back = scene.model()
    scene.add("Material", "", back, DiffuseColor=[0.0, 0.0, 1.0])
    scene.polygon(back, PLATE[::-1])
    for corners in PLATE, LONE:
        scene.polygon(scene.model(), corners)
    return scene.write()


@pytest.mark.parametrize("write", [as_ply, as_collada, as_fbx])
def test_each_side_has_its_own_colour_and_a_lone_face_has_both(ff, write):
    asset = ff.upload("", write())
    assert asset["triangles"] == 6 and asset["warnings"] == []
    for x, z, color in (0, 0, GREY), (0, -4, BLUE), (3, 0, GREY), (3, -4, GREY):
        camera = lens(eye=[x + 0.07, 0.04, z], target=[x, 0, -2], fov_y=40)
        seen = view(ff, asset, "albedo", camera=camera)["albedo"][8:-8, 12:-12]
        assert np.abs(seen - color).max() < 0.01


def test_ids_and_triangles_numbers_stay_with_their_faces(ff):
    asset = ff.upload("", as_ply())
    for x, z, face in (0, 0, 0), (0, -4, 1), (3, -4, 2):
        camera = lens(eye=[x, 0, z], target=[x, 0, -2], fov_y=30)
        frame = view(ff, asset, "id", "primitive", camera=camera)
        assert set(frame["id"].flat) == {5 + face}
        assert set(frame["primitive"].flat) == {2 * face, 2 * face + 1}
