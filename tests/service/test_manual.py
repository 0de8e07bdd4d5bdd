"""The walk-throughs run as they are printed, and the manual's links lead somewhere."""

import os
import re
import subprocess
import sys

import numpy as np
from commandline import Shell
from harness import BIN, PATIENCE, ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "examples/README.md"]
BLOCK = re.compile(r"([^\n]*)\n\n```(\w+)\n(.*?)```", re.DOTALL)


def walk_through(title, folder):
    """Saves each JSON block, runs each program, and compares each text with what was printed."""
    section = (ROOT / "docs/start.md").read_text().split(f"\n## {title}\n")[1].split("\n## ")[0]
    shell = Shell(folder)
    (folder / "examples").symlink_to(ROOT / "examples")
    variables = shell.variables | {
        "PATH": f"{BIN}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "clients/python/src"),
    }
    printed = None
    for line_before, language, text in BLOCK.findall(section):
        if language == "json":
            shell.write(re.search(r"`(\S+)`:$", line_before)[1], text)
        elif language == "text":
            assert printed == text
        else:
            program = {"sh": ["bash", "-ec"], "python": [sys.executable, "-Bc"]}[language]
            printed = subprocess.check_output(
                [*program, text], cwd=folder, env=variables, text=True, timeout=3 * PATIENCE
            )
    return shell


def test_a_product_picture(tmp_path):
    shell = walk_through("A product picture", tmp_path)
    on_white, clear = shell.array("mug.jpg").astype(int), shell.array("mug.png")
    red, green, _ = on_white[220, 180]
    assert on_white[[0, -1]].min() > 245 and green > 2 * red
    rows = np.nonzero((clear[..., 3] == 255).any(axis=1))[0]
    assert clear[0, 0, 3] == 0 and rows[-1] - rows[0] > 0.8 * len(clear)
    assert (tmp_path / "mug.mp4").read_bytes()[4:8] == b"ftyp"


def test_an_rgbd_dataset(tmp_path):
    shell = walk_through("An RGB-D dataset", tmp_path)
    assert sum(name[0].isdigit() for name in shell.tree("mugs")) == 4 * 20


def test_a_robots_camera(tmp_path):
    assert walk_through("A robot's camera", tmp_path).array("wrist.png").shape[:2] == (240, 424)


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
