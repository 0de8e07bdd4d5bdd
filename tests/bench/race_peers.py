"""The peers' side of race.py, which runs it in their Python.

race_peers.py             lists the peers that this Python has
race_peers.py PEER WORK   loads, prints "ready", waits for its input to end, and prints a result
"""

import importlib.util
import io
import json
import os
import sys
import time

import numpy as np

AMBIENT = 0.3


def nudged(work):
    """The poses, each with its eye moved by a little."""
    shifts = np.random.uniform(-1, 1, (len(work["poses"]), 3)) * work["diagonal"] / 3000
    return [((eye + shift).tolist(), to) for (eye, to), shift in zip(work["poses"], shifts)]


def fingerprint(pictures):
    """From (colour, where something is hit) for each pose."""
    return {
        "coverage": [float(hit.mean()) for _, hit in pictures],
        "brightness": [float(color[..., :3].mean()) for color, _ in pictures],
    }


def sun_place(work):
    direction = np.divide(work["sun"], np.linalg.norm(work["sun"]))
    return work["centre"] - direction * work["diagonal"]


class Vtk:
    needs = ["vtk"]

    def __init__(self, work):
        os.environ.setdefault("VTK_DEFAULT_OPENGL_WINDOW", "vtkEGLRenderWindow")
        import vtk
        from vtk.util.numpy_support import vtk_to_numpy

        self.as_array = vtk_to_numpy
        self.settings = f"VTK {vtk.vtkVersion.GetVTKVersion()}; PBR, which has no ambient light"
        self.lens = work["camera"]
        self.renderer = vtk.vtkRenderer()
        self.window = vtk.vtkRenderWindow()
        self.window.SetOffScreenRendering(True)
        self.window.SetMultiSamples(0)
        self.window.SetSize(self.lens["width"], self.lens["height"])
        self.window.AddRenderer(self.renderer)
        self.importer = vtk.vtkGLTFImporter()
        self.importer.SetFileName(work["model"])
        self.importer.SetRenderWindow(self.window)
        self.importer.Update()

        sun = vtk.vtkLight()
        sun.SetPosition(*sun_place(work))
        sun.SetFocalPoint(*work["centre"])
        sun.SetIntensity(3)
        self.renderer.RemoveAllLights()
        self.renderer.AddLight(sun)
        self.renderer.SetUseShadows(work["shadows"])
        self.color, self.depth = vtk.vtkUnsignedCharArray(), vtk.vtkFloatArray()

    def draw(self, eye, target):
        camera = self.renderer.GetActiveCamera()
        camera.SetPosition(*eye)
        camera.SetFocalPoint(*target)
        camera.SetViewUp(0, 1, 0)
        camera.SetViewAngle(self.lens["fov_y"])
        camera.SetClippingRange(self.lens["near"], self.lens["far"])
        self.window.Render()
        corners = 0, 0, self.lens["width"] - 1, self.lens["height"] - 1
        self.window.GetRGBACharPixelData(*corners, 0, self.color, 0)
        self.window.GetZbufferData(*corners, self.depth)
        return self.as_array(self.color), self.as_array(self.depth)


def words(values):
    return " ".join(map(str, np.ravel(values).tolist()))


def mujoco_parts(path):
    """A glTF's meshes and base colours, as MJCF assets, geoms and the files that they name."""
    import trimesh

    assets, geoms, files = [], [], {}
    scene = trimesh.load(path, force="scene", process=False)
    for at, node in enumerate(scene.graph.nodes_geometry):
        to_world, geometry = scene.graph[node]
        mesh = scene.geometry[geometry]
        if len(getattr(mesh, "faces", [])) < 2:  # MuJoCo wants four vertices
            continue
        material = getattr(mesh.visual, "material", None)
        image = getattr(material, "baseColorTexture", None)
        texture = uvs = ""
        if image is not None and mesh.visual.uv is not None:
            name = f"{id(image)}.png"
            if name not in files:
                image.convert("RGB").save(file := io.BytesIO(), "PNG", compress_level=0)
                files[name] = file.getvalue()
                assets.append(f'<texture name="{name}" type="2d" file="{name}"/>')
            texture = f'texture="{name}"'
            uvs = f'texcoord="{words(mesh.visual.uv * [1, -1] + [0, 1])}"'
        vertices = trimesh.transform_points(mesh.vertices, to_world)
        normals = trimesh.unitize(mesh.vertex_normals @ np.linalg.inv(to_world[:3, :3]))
        assets.append(f'<material name="m{at}" {texture}/>')
        assets.append(
            f'<mesh name="m{at}" inertia="shell" vertex="{words(vertices)}" '
            f'normal="{words(normals)}" face="{words(mesh.faces)}" {uvs}/>'
        )
        geoms.append(
            f'<geom type="mesh" mesh="m{at}" material="m{at}" contype="0" conaffinity="0"/>'
        )
    return "".join(assets), "".join(geoms), files


class Mujoco:
    needs = ["mujoco", "trimesh"]

    def __init__(self, work):
        os.environ.setdefault("MUJOCO_GL", "egl")
        import mujoco

        self.mujoco = mujoco
        self.settings = f"MuJoCo {mujoco.__version__}; Phong, colour maps, an ambient light"
        lens, extent = work["camera"], work["diagonal"]
        width, height = lens["width"], lens["height"]
        assets, geoms, files = mujoco_parts(work["model"])
        description = f"""<mujoco>
          <statistic extent="{extent}" center="{words(work["centre"])}"/>
          <visual>
            <global offwidth="{width}" offheight="{height}"/>
            <quality offsamples="0" shadowsize="1024"/>
            <map znear="{lens["near"] / extent}" zfar="{lens["far"] / extent}" shadowclip="0.5"/>
            <headlight ambient="{words([AMBIENT] * 3)}" diffuse="0 0 0" specular="0 0 0"/>
          </visual>
          <asset>{assets}</asset>
          <worldbody>{geoms}
            <camera fovy="{lens["fov_y"]}"/>
            <light directional="true" pos="{words(sun_place(work))}" dir="{words(work["sun"])}"
                   castshadow="{json.dumps(work["shadows"])}"/>
          </worldbody>
        </mujoco>"""
        self.model = mujoco.MjModel.from_xml_string(description, files)
        self.data = mujoco.MjData(self.model)
        mujoco.mj_forward(self.model, self.data)
        self.gl = mujoco.GLContext(width, height)
        self.gl.make_current()
        self.context = mujoco.MjrContext(self.model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self.context)
        self.scene = mujoco.MjvScene(self.model, self.model.ngeom + 1)
        self.options, self.camera = mujoco.MjvOption(), mujoco.MjvCamera()
        self.camera.type, self.camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        self.viewport = mujoco.MjrRect(0, 0, width, height)
        self.color = np.empty((height, width, 3), np.uint8)
        self.depth = np.empty((height, width), np.float32)

    def draw(self, eye, target):
        back = np.subtract(eye, target)
        right = np.cross([0, 1, 0], back)
        axes = np.c_[right, np.cross(back, right), back]
        self.data.cam_xpos[0] = eye
        self.data.cam_xmat[0] = (axes / np.linalg.norm(axes, axis=0)).ravel()
        everything = self.mujoco.mjtCatBit.mjCAT_ALL
        self.mujoco.mjv_updateScene(
            self.model, self.data, self.options, None, self.camera, everything, self.scene
        )
        self.mujoco.mjr_render(self.viewport, self.scene, self.context)
        self.mujoco.mjr_readPixels(self.color, self.depth, self.viewport, self.context)
        return self.color, self.depth


PEERS = {"VTK": Vtk, "MuJoCo": Mujoco}


def race(peer, work):
    first = []
    for pose in work["poses"]:
        color, depth = peer.draw(*pose)
        first.append((color.copy(), depth < 1))
    print("ready", flush=True)
    sys.stdin.read()
    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < work["seconds"]:
        for pose in nudged(work):
            peer.draw(*pose)
            count += 1
    settings = f"{peer.settings}, no anti-aliasing, a shadow map of 1024"
    return fingerprint(first) | {"rate": count / elapsed, "settings": settings}


def main():
    if len(sys.argv) == 1:
        print(*(name for name, it in PEERS.items() if all(map(importlib.util.find_spec, it.needs))))
        return
    os.environ.setdefault("EGL_PLATFORM", "surfaceless")
    work = json.loads(sys.argv[2])
    print(json.dumps(race(PEERS[sys.argv[1]](work), work)), flush=True)


if __name__ == "__main__":
    main()
