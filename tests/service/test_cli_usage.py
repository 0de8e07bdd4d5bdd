"""The command line itself: help, flags, variables, the manual page and completion."""

import re
import shlex
import subprocess

import pytest
from commandline import USAGE, Shell, brick
from harness import ROOT

COMMANDS = "render batch capture query view upload asset scene store".split()
COMMANDS += "env sign doctor bench schema manual".split()


@pytest.fixture
def shell(tmp_path, ff):
    return Shell(tmp_path, ff)


def flags_of(shell, command):
    return re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", shell.run(command, "--help").out, re.M)


def test_the_overview_lists_commands_and_exit_statuses(shell):
    overview = shell.run("--help").out
    assert re.findall(r"^  ([a-z]+)  +[A-Z]", overview, re.M) == COMMANDS
    assert re.findall(r"^  (\d)  ", overview, re.M) == list("01234567")
    assert overview in shell.run(status=USAGE).err
    assert re.fullmatch(r"farframe \d+\.\d+\.\d+\n", shell.run("--version").out)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_examples_in_help_use_flags_that_exist(shell, command):
    examples = re.findall(r"^  farframe (.*)", shell.run("help", command).out, re.M)
    assert examples
    for example in examples:
        words = shlex.split(re.split(" [|>] ", example)[0])
        assert words[0] == command
        shell.run(*words, "--help")


@pytest.mark.parametrize(
    "words, cause",
    [
        ("rendr", "the nearest is render"),
        ("--server x render", "the command comes first"),
        ("render", "either a file or"),
        ("render a.glb b.glb", "'b.glb' is one argument too many"),
        ("render a.glb --sise 3", "the nearest is --size"),
        ("render a.glb --size", "--size needs a value"),
        ("render a.glb --depth --size 3", "--depth needs a value"),
        ("render a.glb --size 0x480", "such as 640x480"),
        ("render a.glb --size 64.5", "such as 640x480"),
        ("render a.glb --fov 1,5", "--fov takes a number"),
        ("render a.glb --fov nan", "--fov takes a number"),
        ("render a.glb --eye 1,2", "X,Y,Z"),
        ("render a.glb --eye 1,2,3", "--eye needs --target"),
        ("render a.glb --eye 1,2,3 --target 0,0,0 --azimuth 4", "not both"),
        ("render a.glb --tone-map hot", "neutral|aces"),
        ("render a.glb --depth d.jpg", "it takes .raw .npy"),
        ("render a.glb -o a.bmp", "cannot be written as 'a.bmp'"),
        ("render a.glb -o a.png --id a.png", "both name 'a.png'"),
        ("render --scene s --time 1", "--time is for a model"),
        ("render a.glb --server ftp://127.0.0.1", "http or https"),
        ("scene", "list|get|put"),
        ("scene put kitchen", "scene put NAME FILE"),
        ("capture s.json --shard 4/4", "from 0 to N-1"),
        ("capture s.json --shard -1/4", "from 0 to N-1"),
        ("bench --seconds 0", "above 0"),
    ],
)
def test_a_wrong_line_names_the_cause(shell, words, cause):
    assert cause in shell.run(*words.split(), status=USAGE).err
    assert shell.tree(".") == {}


def test_every_flag_has_a_variable_that_the_flag_overrides(shell):
    shell.write("a.stl", brick())
    shell.variables |= {"FARFRAME_SIZE": "9x7", "FARFRAME_OUTPUT": "v.png", "FARFRAME_QUIET": "1"}
    assert shell.run("render", "a.stl").err == ""
    assert shell.array("v.png").shape == (7, 9, 4)
    assert "wrote v.png" in shell.run("render", "--size=5", "--no-quiet", "--", "a.stl").err
    assert shell.array("v.png").shape == (5, 5, 4)
    shell.variables["FARFRAME_TONE_MAP"] = "hot"
    assert "FARFRAME_TONE_MAP takes" in shell.run("render", "a.stl", status=USAGE).err


def test_the_manual_page_the_docs_and_zsh_have_every_flag(shell):
    roff = shell.run("manual", "man").stdout
    groff = ["groff", "-man", "-ww", "-Tascii", "-P-cbou"]
    page = subprocess.run(groff, input=roff, capture_output=True, check=True)
    assert page.stderr == b""
    docs = "".join((ROOT / "docs" / name).read_text() for name in ("cli.md", "capture.md"))
    zsh = shell.run("manual", "zsh").out
    for command in COMMANDS:
        for flag in flags_of(shell, command):
            assert flag in page.stdout.decode() and flag in zsh and flag in docs


@pytest.mark.parametrize(
    "line, offered",
    [
        ("farframe s", ["scene", "store", "sign", "schema"]),
        ("farframe render --an", ["--animation", "--antialias"]),
        ("farframe render --tone-map n", ["neutral", "none"]),
        ("farframe scene p", ["put", "patch"]),
        ("farframe render ch", []),
    ],
)
def test_bash_completes(shell, line, offered):
    script = shell.run("manual", "bash").out
    ask = f"COMP_WORDS=({line}); COMP_CWORD={line.count(' ')}; _farframe; echo ${{COMPREPLY[@]}}"
    assert subprocess.check_output(["bash", "-c", script + ask], text=True).split() == offered
