"""The twelve spaces, and what is drawn in the 2D ones."""

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from props import centre, encode_image, extent, flat, lens, panel

pytestmark = ON_BOTH_BACKENDS

RED = flat("#ff0000")
# The lower half of the target shows the lower right quarter of a picture of 160 by 80 pixels.
CORNER = lens(80, 80, fov_y=90, viewport=[0, 40, 80, 40], crop=[0.5, 0.5, 1, 1])
CORNER |= {"eye": [0, 3, 0], "target": [0, 3, -1], "desktop_offset": [500, -20]}


def color_of(ff, nodes, camera=None, **effects):
    return ff.draw({"nodes": nodes}, camera or lens(40, 30), "color", **effects)["color"]


def square(x, y, side, **fields):
    node = {"shape": "quad", "space": "window_pixel", "position": [x, y, 0], "scale": side}
    return node | {"material": RED} | fields


@pytest.mark.parametrize(
    ("space", "position", "fields", "box"),
    [
        ("world", [4, 1, -4], {}, [35, 55, 10, 10]),
        ("view", [4, -2, -4], {}, [35, 55, 10, 10]),
        ("one_sided", [4, 1, -4], {"angles": [0, 180, 0]}, [35, 55, 10, 10]),
        ("billboard", [4, 1, -4], {"angles": [70, 20, 45]}, [35, 55, 10, 10]),
        ("billboard_fixed", [40, -17, -40], {"pixels_per_unit": 6}, [37, 57, 6, 6]),
        ("projection", [1, -0.5, 0], {"scale": 0.25}, [35, 55, 10, 10]),
        ("normalized_projection", [0.5, -0.5, 0], {"scale": 0.25}, [30, 55, 20, 10]),
        ("normalized_projection", [0, 0, 0], {"scale": 0.5}, [0, 40, 20, 10]),
        ("viewport", [-0.5, 1, 0], {"scale": 0.5}, [10, 40, 20, 5]),
        ("render_target", [0.5, 0.5, 0], {"scale": 0.5}, [50, 10, 20, 20]),
        ("pixel", [-0.2, 0.3, 0], {"scale": 0.1, "pixels_per_unit": 100}, [15, 5, 10, 10]),
        ("window_pixel", [3, 4, 0], {"scale": [5, 2, 1], "pixels_per_unit": 2}, [6, 8, 10, 4]),
        ("desktop_pixel", [510, 0, 0], {"scale": 7}, [10, 20, 7, 7]),
    ],
)
def test_where_a_unit_square_lands(ff, space, position, fields, box):
    node = {"shape": "quad", "space": space, "position": position, "material": RED} | fields
    color = color_of(ff, {"square": node}, CORNER)
    assert extent(color[..., 3] > 0) == box
    assert (color[color[..., 3] > 0] == [255, 0, 0, 255]).all()


def test_children_inherit_a_space_and_move_with_their_parent(ff):
    nodes = {"menu": {"space": "window_pixel", "position": [10, 5, 0], "scale": 2}}
    nodes["item"] = {"shape": "quad", "parent": "menu", "position": [1, 3, 0], "scale": 4}
    assert extent(color_of(ff, nodes)[..., 3] > 0) == [12, 11, 8, 8]


def test_2d_nodes_touch_nothing_but_the_colour(ff):
    outputs, effects = ("color", "hdr", "depth", "id"), {"tone_map": "aces", "exposure": 5}
    nodes = {"a": square(0, 0, 99, material={"color": "#4080c0"}), "wall": panel(2)}
    frame = ff.draw({"nodes": nodes}, lens(), *outputs, **effects)
    bare = ff.draw({"nodes": {"wall": panel(2, id=2)}}, lens(), *outputs, **effects)
    assert (frame["color"] == [0x40, 0x80, 0xC0, 255]).all()
    for name in outputs[1:]:
        assert np.array_equal(frame[name], bare[name])


def test_order_comes_before_name_and_depth_plays_no_part(ff):
    nodes = {
        "a": square(0, 0, 10, order=1, material=flat("#0000ff")),
        "b": square(0, 0, 30, position=[0, 0, 9]),
        "c": square(0, 0, 20, material=flat("#00ff00")),
    }
    assert color_of(ff, nodes)[5, [5, 15, 25], :3].argmax(axis=1).tolist() == [2, 1, 0]


@pytest.mark.parametrize("antialias", ["none", "fast"])
def test_blending_is_linear_and_shows_no_diagonal(ff, antialias):
    veil = {"veil": square(-1, -1, [47, 33, 1], material=flat([1, 1, 1, 0.5]))}
    assert (color_of(ff, veil, antialias=antialias) == [255, 255, 255, 128]).all()
    assert (color_of(ff, veil, antialias=antialias, background="#000000")[..., :3] == 188).all()


def test_edges_are_smoothed_by_the_area_that_they_cover(ff):
    nodes = {"bar": square(2.25, 2, 10), "turned": square(28, 5, 10, angles=[0, 0, 30])}
    color = color_of(ff, nodes, antialias="fast")
    assert color[5, [1, 2, 3, 12, 13], 3].tolist() == [0, 191, 255, 64, 0]
    assert color[:, 20:, 3].sum() / 255 == pytest.approx(100, abs=0.5)
    assert (color[color[..., 3] > 0][:, :3] == [255, 0, 0]).all()


@pytest.mark.parametrize(("space", "position"), [("window_pixel", [4, 7, 0]), ("pixel", [0, 0, 0])])
def test_an_image_at_its_own_size_is_exact_and_upright(ff, space, position):
    pixels = np.random.default_rng(7).integers(1, 256, (16, 32, 4))
    image = ff.upload("noise.png", encode_image(pixels))["id"]
    node = {"image": image, "space": space, "position": position, "scale": 16}
    assert np.array_equal(color_of(ff, {"photo": node}, antialias="fast")[7:23, 4:36], pixels)


def test_a_shrunken_image_is_the_mean_of_its_light(ff):
    checks = np.indices((120, 120, 3))[:2].sum(axis=0) % 2 * 255
    image = ff.upload("checks.png", encode_image(checks))["id"]
    color = color_of(ff, {"photo": {"image": image, "space": "window_pixel", "scale": 10}})
    assert np.abs(color[:10, :10, :3].astype(int) - 188).max() <= 1


def test_lines_and_points_are_sized_in_pixels(ff):
    corners = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]
    mesh = {"positions": np.ravel(corners).tolist()}
    frame = {"mesh": mesh | {"mode": "lines", "indices": [0, 1, 1, 2, 2, 3, 3, 0]}, "line_width": 2}
    dots = {"mesh": mesh | {"mode": "points"}, "point_size": 4}
    expected = np.zeros((30, 40), bool)
    expected[4:26, 9:31], expected[6:24, 11:29] = True, False
    placed = {"space": "pixel", "scale": 10}
    assert np.array_equal(color_of(ff, {"frame": frame | placed})[..., 3] > 0, expected)
    covered = color_of(ff, {"dots": dots | placed})[..., 3] > 0
    assert covered.sum() == 64 and extent(covered) == [8, 3, 24, 24]


def test_instances_and_vertex_colours(ff):
    copies = [
        {"position": [0, 0, 0], "color": "#ff0000"},
        {"position": [2, 0, 0], "color": "#0000ff"},
    ]
    mesh = {"positions": [0, 0, 0, 9, 0, 0, 0, 9, 0], "colors": [0, 1, 0] * 3}
    nodes = {"pair": square(0, 0, 5, material={}, instances=copies)}
    color = color_of(ff, nodes | {"wedge": {"mesh": mesh, "space": "pixel"}})
    assert color[[2, 2, 13], [2, 12, 21], :3].tolist() == [[255, 0, 0], [0, 0, 255], [0, 255, 0]]


def test_within_one_mesh_the_nearest_triangle_shows(ff):
    triangle = np.array([[-9, -9, 0], [9, -9, 0], [0, 9, 0]])
    positions = np.ravel([triangle + [0, 0, z] for z in (0, 2, 1)]).tolist()
    mesh = {"positions": positions, "colors": np.repeat(np.eye(3), 3, axis=0).ravel().tolist()}
    color = color_of(ff, {"stack": {"mesh": mesh, "space": "pixel"}})
    assert centre(color).tolist() == [0, 255, 0, 255]


def test_a_cameras_own_spaces_are_drawn_for_each_inset(ff):
    inset = {"viewport": [20, 10, 20, 20]}
    nodes = {"mark": {"shape": "quad", "space": "viewport", "position": [0.5, -0.5, 0]}}
    request = {"scene": {"nodes": nodes}, "camera": lens(40, 40), "views": [{"insets": [inset]}]}
    covered = ff.frames(request | {"outputs": {"color": "raw"}})[0]["color"][..., 3] > 0
    assert extent(covered[:30]) == [30, 20, 10, 10] and extent(covered[30:]) == [20, 0, 20, 10]


def test_small_text_is_crisp_upright_and_hangs_from_its_corner(ff):
    def ink(size):
        node = {"text": "Tl", "space": "window_pixel", "position": [size / 4] * 2 + [0]}
        camera = lens(size * 2, size * 2)
        return color_of(ff, {"text": node | {"scale": size}}, camera)[..., 3] / 255

    small, large = ink(16), ink(128)
    by_area = large.reshape(32, 8, 32, 8).mean(axis=(1, 3))
    assert np.abs(small - by_area).max() < 0.13 and small.max() > 0.9
    x, y, _, height = extent(large > 0.5)
    assert abs(x - 32) <= 2 and 32 < y < 64
    assert large[y + 8].sum() > 2 * large[y + height - 8].sum()


def test_a_video_wall_joins(ff):
    nodes = {"sign": {"text": "wall", "space": "desktop_pixel", "position": [3, 2, 0], "scale": 21}}
    screens = [color_of(ff, nodes, lens(25, 30, desktop_offset=[x, 0])) for x in (0, 25)]
    assert np.array_equal(np.hstack(screens), color_of(ff, nodes, lens(50, 30)))


def test_a_billboard_faces_a_panorama_from_every_side(ff):
    places = {"ahead": [0, 0, -9], "right": [9, 0, 0], "left": [-9, 0, 0]}
    nodes = {k: panel(0, 2, space="billboard", position=at) for k, at in places.items()}
    objects = ff.draw({"nodes": nodes}, lens(256, 128, type="equirectangular"), "id").header[
        "objects"
    ]
    assert len(objects) == 3 and np.ptp([entry["pixels"] for entry in objects]) <= 20


def test_text_on_a_one_sided_sign_reads_from_both_sides(ff):
    sign = {"sign": {"text": "F", "space": "one_sided"}}
    front, back = (color_of(ff, sign, lens(eye=[0, 0, z], target=[0, 0, 0])) for z in (1, -1))
    assert front[..., 3].max() > 240 and np.abs(front.astype(int) - back)[..., 3].max() <= 8
