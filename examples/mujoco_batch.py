"""Steps many MuJoCo environments, and renders them all in one call at each step.

It draws the same states with MuJoCo's own renderer too, and prints both rates.
"""

from __future__ import annotations

import argparse
import os
import time
from typing import Any

import farframe
import numpy as np
from numpy.typing import NDArray

os.environ.setdefault("MUJOCO_GL", "egl")
import mujoco

TABLE = """<mujoco>
  <visual><quality offsamples="0"/><map znear="0.02"/><headlight active="0"/></visual>
  <default><joint damping="1"/><motor gear="8" ctrlrange="-1 1"/></default>
  <worldbody>
    <light directional="true" dir="-0.3 0.4 -1" ambient="0.3 0.3 0.3" castshadow="false"/>
    <camera pos="0 -1.1 0.9" xyaxes="1 0 0 0 0.6 0.8" fovy="50"/>
    <geom type="plane" size="2 2 0.1" rgba="0.7 0.7 0.65 1"/>
    <body pos="0 0.2 0.05">
      <joint name="waist" axis="0 0 1"/>
      <geom type="cylinder" size="0.1 0.04" rgba="0.3 0.3 0.35 1"/>
      <body pos="0 0 0.1">
        <joint name="shoulder" axis="1 0 0" range="-60 60"/>
        <geom type="capsule" fromto="0 0 0 0 -0.15 0.25" size="0.04" rgba="0.9 0.5 0.1 1"/>
        <body pos="0 -0.15 0.25">
          <joint name="elbow" axis="1 0 0" range="-80 80"/>
          <geom type="capsule" fromto="0 0 0 0 -0.25 -0.1" size="0.03" rgba="0.9 0.5 0.1 1"/>
        </body>
      </body>
    </body>
    <body pos="0.3 -0.1 0.3"><freejoint/>
      <geom type="box" size="0.06 0.04 0.05" rgba="0.8 0.1 0.1 1"/></body>
    <body pos="-0.3 -0.1 0.3"><freejoint/>
      <geom type="sphere" size="0.06" rgba="0.1 0.3 0.8 1"/></body>
    <body pos="0.1 -0.3 0.3"><freejoint/>
      <geom type="cylinder" size="0.04 0.07" rgba="0.1 0.6 0.2 1"/></body>
  </worldbody>
  <actuator><motor joint="waist"/><motor joint="shoulder"/><motor joint="elbow"/></actuator>
</mujoco>"""
W_LAST = [1, 2, 3, 0]  # MuJoCo's quaternions have w first
PHYSICS_STEPS = 10  # between two pictures


def shapes_of(model: Any, geom: int) -> list[dict[str, Any]]:
    """MuJoCo gives half sizes, and lays a cylinder along z. Ours is along y."""
    kind, size = mujoco.mjtGeom(model.geom_type[geom]).name, 2 * model.geom_size[geom]
    rod = {"shape": "cylinder", "scale": size[[0, 1, 0]], "angles": [90, 0, 0]}
    ball = {"shape": "sphere", "scale": size[0]}
    shapes: dict[str, list[dict[str, Any]]] = {
        "mjGEOM_PLANE": [{"shape": "quad", "scale": [size[0], size[1], 1]}],
        "mjGEOM_BOX": [{"shape": "box", "scale": size}],
        "mjGEOM_SPHERE": [ball],
        "mjGEOM_CYLINDER": [rod],
        "mjGEOM_CAPSULE": [
            rod,
            *(ball | {"position": [0, 0, end * size[1]]} for end in (-0.5, 0.5)),
        ],
    }
    return shapes[kind]


def scene_of(model: Any) -> dict[str, Any]:
    """A node for each body, with its geoms below it."""
    nodes: dict[str, Any] = {f"body{body}": {} for body in range(model.nbody)}
    for geom in range(model.ngeom):
        nodes[f"geom{geom}"] = {
            "parent": f"body{model.geom_bodyid[geom]}",
            "position": model.geom_pos[geom],
            "rotation": model.geom_quat[geom][W_LAST],
        }
        material = {"color": model.geom_rgba[geom][:3] ** 2.2, "roughness": 0.6}
        for index, shape in enumerate(shapes_of(model, geom)):
            nodes[f"geom{geom}.{index}"] = shape | {"parent": f"geom{geom}", "material": material}
    nodes["camera"] = {"position": model.cam_pos[0], "rotation": model.cam_quat[0][W_LAST]}
    sun = {"type": "directional", "direction": model.light_dir[0], "intensity": 2.5}
    return {"up": "z", "nodes": nodes, "lights": {"sun": sun}, "ambient": [0.15] * 3}


def poses_of(environments: list[Any]) -> NDArray[np.float64]:
    """Environments × bodies × 7."""
    positions = np.stack([data.xpos for data in environments])
    rotations = np.stack([data.xquat for data in environments])
    return np.concatenate([positions, rotations[..., W_LAST]], axis=-1)


def draw_each(renderer: Any, environments: list[Any]) -> NDArray[Any]:
    pictures = []
    for data in environments:
        renderer.update_scene(data, camera=0)
        pictures.append(renderer.render())
    return np.stack(pictures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--environments", type=int, default=64)
    parser.add_argument("--steps", type=int, default=30)
    parser.add_argument("--size", type=int, default=128, help="a picture's side in pixels")
    parser.add_argument("--program", help="farframed, if it is not on PATH")
    options = parser.parse_args()

    model = mujoco.MjModel.from_xml_string(TABLE)
    model.vis.global_.offwidth = model.vis.global_.offheight = options.size
    environments = [mujoco.MjData(model) for _ in range(options.environments)]
    random = np.random.default_rng(0)
    for data in environments:
        data.qvel = random.normal(0, 0.4, model.nv)
    bodies = [f"body{body}" for body in range(model.nbody)]
    camera = {"node": "camera", "axes": "opengl", "fov_y": model.cam_fovy[0]}
    camera |= {"width": options.size, "height": options.size}

    seconds: dict[str, list[float]] = {"farframe": [], "MuJoCo": []}
    with farframe.local(program=options.program) as ff:
        ff.put_scene("table", scene_of(model))
        with mujoco.Renderer(model, options.size, options.size) as renderer:
            batch = ff.batch("table", nodes=bodies, camera=camera)
            for _ in range(options.steps):
                for data in environments:
                    data.ctrl = random.uniform(-1, 1, model.nu)
                    mujoco.mj_step(model, data, PHYSICS_STEPS)
                start = time.perf_counter()
                colors = batch.render(poses_of(environments))["color"]  # for a policy to look at
                middle = time.perf_counter()
                draw_each(renderer, environments)
                seconds["farframe"].append(middle - start)
                seconds["MuJoCo"].append(time.perf_counter() - middle)

            renderer.enable_depth_rendering()
            theirs = draw_each(renderer, environments)
        batch = ff.batch("table", nodes=bodies, camera=camera, outputs="depth")
        ours = batch.render(poses_of(environments))["depth"]

    print(f"each step gives {' x '.join(map(str, colors.shape))} bytes of colour")
    for name, spent in seconds.items():
        print(f"{name}: {options.environments / np.median(spent):.0f} views a second")
    print(
        f"depths agree within 5 mm at {np.mean(abs(ours - theirs)[ours > 0] < 0.005):.1%} of hits"
    )


if __name__ == "__main__":
    main()
