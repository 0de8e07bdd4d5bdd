"""OBJ files and their materials."""

import numpy as np
import pytest
from model_kit import COLORS, PICTURE, PLATE, PLATE_BOX, linear, quarter_values, refused, view
from numpy.testing import assert_allclose
from props import archive, centre, encode_image, extent, lens


def vertices(rows):
    return "".join("v " + " ".join(map(str, row)) + "\n" for row in rows)


UVS = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\n"
SQUARE = f"mtllib paint.mtl\n{vertices(PLATE)}{UVS}usemtl paint\nf 1/1/1 2/2/1 3/3/1 4/4/1\n"


def painted(ff, material, files=None, model=SQUARE):
    files = {"model.obj": model, "paint.mtl": f"newmtl paint\n{material}\n"} | (files or {})
    return ff.upload("model.zip", archive(files))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r").rstrip(),
        lambda text: "\t" + text.replace("\n", " \n\n  # café\n  ").replace(" -", "\t -"),
        lambda text: text.replace("1.05", "1,05").replace("0.5", "0,5"),
        lambda text: text.replace("-2.0", "\\\n-2E+0 # far").replace("4/1", "4/1 # 5"),
        lambda text: text.replace("4/4/1", "-1/-1/-1").replace("paint\n", "red paint é\n"),
        lambda text: text.replace("mtllib paint.mtl", "mtllib .\\PAINT.MTL paint.mtl"),
    ],
)
def test_text_as_exporters_and_editors_save_it(ff, change):
    files = {"Top/MODEL.OBJ": change(SQUARE), "Top/paint.mtl": change("newmtl paint\nKd 1 0.5 0\n")}
    asset = ff.upload("model.zip", archive(files | {"__MACOSX/Top/._MODEL.OBJ": b"\0\5"}))
    assert (asset["triangles"], asset["warnings"]) == (2, [])
    frame = view(ff, asset, "albedo", "depth")
    assert extent(frame["depth"] > 0) == PLATE_BOX
    assert_allclose(centre(frame["albedo"]), [1, 0.5, 0], atol=0.01)


@pytest.mark.parametrize(
    "material, gain",
    [
        ("map_Kd maps/my paint.png", 1),
        ("Kd 0 0 0\nmap_Kd -bm 1 -o 0 0 -clamp on Maps\\My Paint.PNG", 1),
        ("map_Kd C:\\Users\\me\\my%20paint.png\nKd 0.5", 0.5),
    ],
)
def test_a_texture_is_found_and_is_upright(ff, material, gain):
    asset = painted(ff, material, {"maps/my paint.png": PICTURE})
    assert asset["warnings"] == []
    assert_allclose(quarter_values(view(ff, asset, "albedo")["albedo"]), gain * COLORS, atol=0.01)


@pytest.mark.parametrize(
    "options, expected",
    [
        ("-o 0.5", COLORS[:, ::-1]),
        ("-o 0 0.5 0 -bm 2", COLORS[::-1]),
        ("-s 0.5 0.5 1 -clamp on -o 0.5 0 0", COLORS[1:, 1:].repeat(2, 0).repeat(2, 1)),
    ],
)
def test_a_maps_options_shift_and_scale_it(ff, options, expected):
    asset = painted(ff, f"map_Kd {options} my tiles.png", {"my tiles.png": PICTURE})
    assert_allclose(quarter_values(view(ff, asset, "albedo")["albedo"]), expected, atol=0.01)


@pytest.mark.parametrize("library", [b"newmtl other\n", "newmtl paint\n".encode("utf-16")])
def test_a_material_that_its_files_lack_is_a_warning(ff, library):
    (warning,) = painted(ff, "", {"paint.mtl": library})["warnings"]
    assert "the material paint" in warning


def test_missing_files_are_warnings_that_name_them(ff):
    asset = ff.upload("", SQUARE.encode())
    assert asset["warnings"] == ["the material file paint.mtl is missing from the upload"]
    assert extent(view(ff, asset, "depth")["depth"] > 0) == PLATE_BOX
    asset = painted(ff, "Kd 0 1 0\nmap_Kd gone.jpg\nbump broken.png", {"broken.png": PICTURE[:50]})
    assert "gone.jpg" in asset["warnings"][0] and "broken.png" in asset["warnings"][1]
    assert_allclose(centre(view(ff, asset, "albedo")["albedo"]), [0, 1, 0], atol=0.01)


def test_groups_are_parts_and_each_face_keeps_its_material(ff):
    model = f"mtllib paint.mtl\n{vertices(PLATE)}g low\nf 1 2 3\ng high\nusemtl paint\nf 1 3 4\n"
    asset = painted(ff, "Kd 1 0 0", model=model)
    frame = view(ff, asset, "albedo", "id", parts={"low": {"id": 4}, "high": {"id": 6}})
    assert frame["id"][[20, 10], [25, 15]].tolist() == [4, 6]
    assert_allclose(frame["albedo"][[20, 10], [25, 15]], [[0.6] * 3, [1, 0, 0]], atol=0.01)


@pytest.mark.parametrize(
    "material, alpha", [("d 0.25", 64), ("Tr 0.25", 191), ("d 1\nTr 0.5", 255), ("Tr 1", 255)]
)
def test_opacity(ff, material, alpha):
    assert centre(view(ff, painted(ff, material), "color")["color"])[3] == pytest.approx(
        alpha, abs=1
    )


def test_an_opacity_map_cuts_out(ff):
    mask = encode_image(np.array([[255, 0], [0, 255]]).repeat(4, 0).repeat(4, 1))
    asset = painted(
        ff, "map_Kd paint.png\nmap_d mask.png", {"paint.png": PICTURE, "mask.png": mask}
    )
    albedo = quarter_values(view(ff, asset, "albedo")["albedo"])
    assert_allclose(albedo, COLORS * np.eye(2)[..., None], atol=0.01)


@pytest.mark.parametrize("texel, lit", [([128, 218, 218], 1), ([128, 128, 128], 0.5**0.5)])
def test_a_bump_map_counts_only_if_it_holds_normals(ff, texel, lit):
    files = {"b.png": encode_image([[texel]])}
    asset = painted(ff, "Kd 1 1 1\nKs 0 0 0\nNs 10\nmap_Bump -bm 1.0 b.png", files)
    light = {"type": "directional", "direction": [0, -1, -1], "intensity": np.pi}
    scene = {"nodes": {"model": {"asset": asset["id"]}}, "lights": {"above": light}}
    assert centre(ff.draw(scene, lens(), "hdr")["hdr"])[0] == pytest.approx(lit, abs=0.02)


@pytest.mark.parametrize("white", [1, 255])
def test_coloured_vertices_without_faces_are_a_point_cloud(ff, white):
    rows = [[x, 0, -2, 0.2 * white, 0.4 * white, white] for x in (0, 1)]
    frame = view(ff, ff.upload("cloud.obj", vertices(rows).encode()), "color", point_size=3)
    assert frame["color"][15, [20, 30]].tolist() == [[51, 102, 255, 255]] * 2


def test_vertex_colours_are_srgb(ff):
    model = vertices([[*corner, 0.2, 0.4, 1] for corner in PLATE]) + "f 1 2 3 4\n"
    albedo = view(ff, ff.upload("a.obj", model.encode()), "albedo")["albedo"]
    assert_allclose(centre(albedo), linear([51, 102, 255]), atol=0.01)


def test_only_some_objects_may_have_colours_or_normals(ff):
    low = f"o low\n{vertices(PLATE[:3])}usemtl paint\nf 1 2 3\n"
    high = vertices([[*corner, 0, 0, 1] for corner in PLATE]) + "vn 0 0.6 0.8\nf 4//1 6//1 7//1\n"
    asset = painted(ff, "Kd 1 0 0", model=f"mtllib paint.mtl\n{low}o high\n{high}")
    frame, at = view(ff, asset, "albedo", "normal"), ([20, 10], [25, 15])
    assert_allclose(frame["albedo"][at], [[1, 0, 0], [0, 0, 1]], atol=0.01)
    assert_allclose(frame["normal"][at], [[0, 0, 1], [0, 0.6, 0.8]], atol=2e-3)


@pytest.mark.parametrize("seed", range(6))
def test_faces_keep_their_material_through_any_run_of_statements(ff, seed):
    random = np.random.default_rng(seed)
    lines, current, expected = ["mtllib paint.mtl", UVS], 0.6, []
    for x in np.arange(-1.8, 1.9, 0.3):
        for _ in range(random.integers(3)):
            keyword, name = random.choice(["o", "g", "usemtl"]), random.integers(1, 4)
            lines.append(f"{keyword} n{name}")
            current = name / 4 if keyword == "usemtl" else current
        form = random.choice(["{}", "{}/1", "{}//1", "{}/1/1"])
        lines.append(vertices([[x - 0.1, -1, -2], [x + 0.1, -1, -2], [x, 1, -2]]))
        lines.append("f " + " ".join(form.format(index) for index in (-3, -2, -1)))
        expected.append(current)
    library = "".join(f"newmtl n{name}\nKd {name / 4}\n" for name in range(1, 4))
    frame = view(ff, painted(ff, library, model="\n".join(lines)), "albedo", "normal")
    assert_allclose(frame["albedo"][15, 2::3, 0], expected, atol=0.01)
    assert_allclose(frame["normal"][15, 2::3, 2], 1, atol=2e-3)


def test_faces_lines_and_points_mix(ff):
    others = [[-1.8, -1, -2], [-1.8, 1, -2], [1.8, 0, -2]]
    asset = ff.upload("a.obj", (vertices([*PLATE, *others]) + "f 1 2 3 4\nl 5 6\np 7\n").encode())
    row = view(ff, asset, "depth", point_size=1)["depth"][15]
    assert np.flatnonzero(row).tolist() == [2, *range(10, 31), 38]


def test_far_off_positions_keep_their_detail(ff):
    offset = np.array([512345.678, 5412345.678, 300])
    asset = ff.upload("a.obj", (vertices(PLATE + offset) + "f 1 2 3 4\n").encode())
    assert_allclose(asset["bounds"], [PLATE[0] + offset, PLATE[2] + offset], atol=1e-5, rtol=0)


@pytest.mark.parametrize("back", ["f 4 3 2 1", "f 3 2 1\nf 4 3 1", "f 4 3 2\nf 4 2 1", "f 8 7 6 5"])
def test_faces_back_to_back_each_show_from_their_own_side(ff, back):
    model = (
        f"mtllib paint.mtl\n{vertices([*PLATE, *PLATE])}f 1 2 3 4\no back\nusemtl paint\n{back}\n"
    )
    asset = painted(ff, "Kd 0 0 1", model=model)
    for eye, color in ([0.7, 0.4, 0], [0.6] * 3), ([0.7, 0.4, -4], [0, 0, 1]):
        frame = view(ff, asset, "albedo", "depth", camera=lens(eye=eye, target=[0, 0, -2]))
        seen = frame["albedo"][frame["depth"] > 0]
        assert len(seen) > 300 and np.abs(seen - color).max() < 0.01


def test_blenders_keywords_for_roughness_and_metalness(ff):
    def picture(head, roughness, metalness):
        material = f"{head}newmtl paint\nKd 1 0.5 0\n{roughness} r.png\n{metalness} m.png"
        greys = {"r.png": 90, "m.png": 255}
        files = {name: encode_image(np.full((2, 2, 3), grey)) for name, grey in greys.items()}
        asset = painted(ff, "", files | {"paint.mtl": material})
        return view(ff, asset, "color")["color"]

    wanted = picture("", "map_Pr", "map_Pm")
    assert (picture("# Blender 3.4.1 MTL File\n", "map_Ns", "map_refl") == wanted).all()
    assert (picture("", "map_Ns", "map_refl") != wanted).any()


def test_an_occlusion_map_dims_ambient_light(ff):
    def brightness(grey):
        files = {"ao.png": encode_image(np.full((2, 2, 3), grey))}
        asset = painted(ff, "Kd 1 1 1\nmap_ao ao.png", files)
        scene = {"nodes": {"model": {"asset": asset["id"]}}}
        return centre(ff.draw(scene, lens(), "hdr")["hdr"])[0]

    assert brightness(51) / brightness(255) == pytest.approx(0.2, abs=0.03)


def test_a_normal_that_windows_printed_as_no_number_is_that_of_the_face(ff):
    text = vertices(PLATE) + "vn -1.#IND00 1.#QNAN0 -1.#IND00\nf 1//1 2//1 3//1 4//1\n"
    assert_allclose(
        centre(view(ff, ff.upload("a.obj", text.encode()), "normal")["normal"]), [0, 0, 1]
    )


def test_a_face_that_is_wound_against_its_neighbours_still_shows(ff):
    fan = "f 5 1 2\nf 5 2 3\nf 5 4 3\nf 5 4 1\n"
    asset = ff.upload("a.obj", (vertices([*PLATE, [0, 0, -2]]) + fan).encode())
    assert np.count_nonzero(view(ff, asset, "depth")["depth"]) == 21 * 21


@pytest.mark.parametrize(
    "left, right, smooth",
    [("1", "1", True), ("on", "on", True), ("1", "2", False), ("off", "0", False)],
)
def test_a_smoothing_group_rounds_the_ridge_of_a_roof(ff, left, right, smooth):
    roof = vertices([[x, y, -2 - 0.75 * abs(x)] for y in (-1, 1) for x in (-1, 0, 1)])
    model = f"{roof}s {left}\nf 1 2 5 4\ns {right}\nf 2 3 6\nf 2 6 5\n"
    normal = view(ff, ff.upload("a.obj", model.encode()), "normal")["normal"][15, 21]
    assert normal[0] == pytest.approx(0.06 if smooth else 0.6, abs=0.02)


def test_a_concave_polygon_covers_only_its_own_area(ff):
    notched = vertices([*PLATE[:3], [0, 0, -2], PLATE[3]]) + "f 1 2 3 4 5\n"
    depth = view(ff, ff.upload("a.obj", notched.encode()), "depth")["depth"]
    assert (depth[[8, 22, 8], [20, 20, 11]] > 0).tolist() == [False, True, True]


def test_triangles_are_numbered_through_their_part(ff):
    model = f"mtllib paint.mtl\n{vertices(PLATE)}f 1 2 3\nusemtl paint\nf 1 3 4\n"
    numbers = view(ff, painted(ff, "", model=model), "primitive")["primitive"]
    assert numbers[10, 15] == numbers[20, 25] + 1


@pytest.mark.parametrize(
    "model",
    [
        vertices([[*corner, 51, 102, 255, 255] for corner in PLATE]),
        vertices(PLATE) + "#MRGB ff3366ffff3366ff\n#MRGB ff3366ffff3366ff\n",
    ],
    ids=["with alpha", "zbrush"],
)
def test_other_ways_to_colour_vertices(ff, model):
    albedo = view(ff, ff.upload("a.obj", f"{model}f 1 2 3 4\n".encode()), "albedo")["albedo"]
    assert_allclose(centre(albedo), linear([51, 102, 255]), atol=0.01)


@pytest.mark.parametrize(
    "color, expected",
    [("51 102 255", linear([51, 102, 255])), ("xyz 0.4124 0.2126 0.0193", [1, 0, 0])],
)
def test_other_ways_to_give_a_colour(ff, color, expected):
    assert_allclose(
        centre(view(ff, painted(ff, f"Kd {color}"), "albedo")["albedo"]), expected, atol=0.01
    )


@pytest.mark.parametrize("statement", ["disp", "refl -type sphere", "map_Ns", "bump"])
def test_a_map_that_cannot_be_drawn_is_named(ff, statement):
    (warning,) = painted(ff, f"{statement} h.png", {"h.png": encode_image([[99]])})["warnings"]
    assert "h.png is left out" in warning


def test_names_in_a_code_page_stay_apart_and_find_their_files(ff):
    model = SQUARE.replace("paint\n", "é\no Tür\n") + "o Tör\np 1\n"
    files = {
        "m.obj": model.encode("cp1252"),
        "paint.mtl": "newmtl é\nmap_Kd €.png".encode("cp1252"),
    }
    asset = ff.upload("m.zip", archive(files | {"€.png": PICTURE}))
    assert (asset["parts"], asset["materials"]) == (["Tür", "Tör"], ["é"])
    assert len(asset["warnings"]) == 1 and "UTF-8" in asset["warnings"][0]


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"v 0 0 0\nv 1 0 0\nf 1 2 3\n", "line 3 of the OBJ file uses vertex 3"),
        (b"v 0 0 0\nv 1 0\n", "line 2"),
        (b"v 0 zero 0\n", '"zero" on line 1'),
        (b"v 0 0 0\nf 1 0 1\n", '"0" on line 2'),
        (b"# nothing\n", "no vertices"),
        (SQUARE.encode("utf-16"), "UTF-8"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_with_its_cause(ff, content, cause):
    assert cause in refused(ff, "a.obj", content)
