"""Whether import and rendering scale linearly: a large model against one a tenth its size.

    /usr/bin/python3 tests/bench/large_models.py [--scale 0.1] [--only obj fbx]

Each model is uploaded to a fresh daemon and drawn once. Memory is the peak of the largest process
(daemon, importer or worker). Fails if the time or the memory grows more than twelvefold.
"""

import argparse
import math
import multiprocessing
import resource
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "service"))
from fbx_kit import Scene, array  # noqa: E402
from gltf_kit import Model  # noqa: E402
from harness import Daemon  # noqa: E402
from props import archive  # noqa: E402

MOST_GROWTH = 12


def hills(side):
    x, z = np.meshgrid(*[np.linspace(-1, 1, side, dtype="f4")] * 2)
    return np.stack([x, 0.05 * np.sin(20 * x) * np.cos(17 * z), z], axis=-1).reshape(-1, 3)


def terrain(triangles):
    side = math.ceil(math.sqrt(triangles / 2)) + 1
    corners = np.arange(side * side, dtype="u4").reshape(side, side)[:-1, :-1].reshape(-1, 1)
    return hills(side), (corners + np.array([0, side, 1, 1, side, side + 1], "u4")).reshape(-1, 3)


def rows(template, values):
    return template * len(values) % tuple(values.ravel().tolist())


def glb(triangles):
    positions, indices = terrain(triangles)
    model = Model()
    model.node(model.primitive(positions, model.accessor(indices.ravel(), "u4")))
    return model.glb()


def obj(triangles):
    positions, indices = terrain(triangles)
    return (rows("v %f %f %f\n", positions) + "s 1\n" + rows("f %d %d %d\n", indices + 1)).encode()


def stl(triangles):
    positions, indices = terrain(triangles)
    facets = np.zeros(len(indices), "3f4, (3, 3)f4, u2")
    facets["f1"] = positions[indices]
    return bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes()


def fbx(triangles):
    positions, indices = terrain(triangles)
    lists = array("Vertices", positions), array("PolygonVertexIndex", indices ^ [0, 0, -1], "i4")
    scene = Scene()
    scene.add("Geometry", "Mesh", scene.model(), *lists)
    return scene.write()


def collada(triangles):
    positions, indices = terrain(triangles)
    return f"""<COLLADA><geometry id="g"><mesh><source id="s">
        <float_array>{rows("%f %f %f ", positions)}</float_array><accessor stride="3"/></source>
        <triangles><input semantic="POSITION" source="#s"/><p>{rows("%d %d %d ", indices)}</p>
        </triangles></mesh></geometry><visual_scene><node><instance_geometry url="#g"/></node>
        </visual_scene></COLLADA>""".encode()


def threemf(triangles):
    positions, indices = terrain(triangles)
    vertices = rows('<vertex x="%f" y="%f" z="%f"/>', positions)
    faces = rows('<triangle v1="%d" v2="%d" v3="%d"/>', indices)
    model = f"""<model><resources><object id="1"><mesh><vertices>{vertices}</vertices>
        <triangles>{faces}</triangles></mesh></object></resources>
        <build><item objectid="1"/></build></model>"""
    links = '<Relationships><Relationship Target="/a.model" Type="/3dmodel"/></Relationships>'
    return archive({"_rels/.rels": links, "a.model": model}, zipfile.ZIP_STORED)


def cloud(points):
    places = hills(math.ceil(math.sqrt(points)))
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(places)}\n{properties}"
    return f"{header}end_header\n".encode() + places.tobytes()


def ply(triangles):
    positions, indices = terrain(triangles)
    faces = np.zeros(len(indices), "u1, 3u4")
    faces["f0"], faces["f1"] = 3, indices
    lists = f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header"
    return cloud(len(positions)).replace(b"end_header", lists.encode(), 1) + faces.tobytes()


def measure(make, count):
    """Seconds to import, seconds to draw, and MiB. Runs in a process of its own."""
    with tempfile.TemporaryDirectory() as store:
        with Daemon(store, "--workers=1", "--private", "--log-level=error") as daemon:
            daemon.draw({"nodes": {"box": {"shape": "box"}}}, {}, "color", "depth")
            content = make(count)
            start = time.perf_counter()
            asset = daemon.upload("model", content)
            imported = time.perf_counter()
            frame = daemon.draw({"nodes": {"model": {"asset": asset["id"]}}}, {}, "color", "depth")
            drawn = time.perf_counter()
    assert (frame["depth"] > 0).mean() > 0.02
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    return imported - start, drawn - imported, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=float, default=1, help="multiplies all sizes")
    parser.add_argument("--only", nargs="+", metavar="KIND", help="such as glb, cloud or obj")
    options = parser.parse_args()
    worst = 0
    polygons = [(make, 3e6) for make in (obj, stl, ply, fbx, collada, threemf)]
    for make, count in [(glb, 10e6), (cloud, 5e6), *polygons]:
        unit = make.__name__
        if options.only and unit not in options.only:
            continue
        results = []
        for size in (int(count * options.scale / 10), int(count * options.scale)):
            with multiprocessing.Pool(1) as pool:
                importing, drawing, peak = pool.apply(measure, (make, size))
            times = f"import {importing:5.2f} s, draw {drawing:5.2f} s"
            print(f"{size:>11,} {unit:9} {times}, {peak:4.0f} MiB")
            results.append([importing + drawing, peak])
        growth = np.divide(results[1], results[0])
        print(f"{'tenfold':>11} {unit:9} time x{growth[0]:.1f}, memory x{growth[1]:.1f}")
        worst = max(worst, *growth)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
