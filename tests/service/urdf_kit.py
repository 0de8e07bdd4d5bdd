"""Writes URDF files for tests."""

from commandline import brick

CUBE = brick([-0.5] * 3, [0.5] * 3)


def link(name, geometry=None, extra=""):
    visual = f"<visual><geometry>{geometry}</geometry>{extra}</visual>" if geometry else ""
    return f'<link name="{name}">{visual}</link>'


def joint(name, kind, parent, child, extra=""):
    limit = '<limit lower="-2" upper="3" effort="1" velocity="1"/>'
    links = f'<parent link="{parent}"/><child link="{child}"/>'
    return f'<joint name="{name}" type="{kind}">{links}{limit}{extra}</joint>'


def robot(*elements):
    """Each element is on a line of its own, from line 2."""
    return "\n".join(['<robot name="r">', *elements, "</robot>"])


def mesh(filename, scale="1 1 1"):
    return f'<mesh filename="{filename}" scale="{scale}"/>'


BLOCK = '<box size="0.2 0.2 0.2"/>'
# The hand is 1 m from the base along the arm, which turns about z. It slides on outwards, and the
# finger stands beside it by twice that, plus 0.5.
ARM = robot(
    link("base"),
    link("arm"),
    link("hand", BLOCK),
    link("finger", BLOCK),
    joint("turn", "continuous", "base", "arm", '<axis xyz="0 0 2"/>'),
    joint("slide", "prismatic", "arm", "hand", '<origin xyz="1 0 0"/>'),
    joint(
        "open",
        "prismatic",
        "hand",
        "finger",
        '<axis xyz="0 1 0"/><mimic joint="slide" multiplier="2" offset="0.5"/>',
    ),
)
# From above: 20 pixels a metre, with the origin between the middle four.
OVERHEAD = {"width": 80, "height": 80, "type": "orthographic", "view_height": 4}
OVERHEAD |= {"eye": [0, 0, 5], "target": [0, 0, 0], "up": [0, 1, 0]}
