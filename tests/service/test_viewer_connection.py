"""The viewer's video, its tokens, and a daemon or a network that fails."""

import os
import signal
import subprocess

import numpy as np
import pytest
from gltf_kit import SQUARE_UVS, Model, textured_square
from harness import Daemon
from props import decode_image, lens
from puppet import metric, until, workers_held
from relay import Relay
from sockets import Socket
from viewer_kit import (
    address_of,
    red,
    shows_quarters,
    tiles,
)
from visitor import ENTER, ESCAPE, LEFT, pixels_of


def draft(page):
    """Moves the camera. Returns the RGB of the first picture of that, and its format."""
    page.script(
        "const canvas = find('#picture');"
        "window.draft = null;"
        "new MutationObserver(() => {"
        "  if (canvas.dataset.finish === 'draft') draft ??= [canvas.toDataURL(), text('#format')];"
        "}).observe(canvas, {attributes: true});"
    )
    page.type("#picture", LEFT)
    url, format = page.until("draft")
    return pixels_of(url), format


def test_drafts_are_video_in_the_right_colours_until_the_decoder_fails(ff, browser):
    address = address_of(ff, "square.glb", textured_square().glb())
    browser.open(f'{address}&settings={{"background":"%233060c0"}}', 831, 261).picture()
    picture, format = draft(browser)
    # Both browsers make full blue 243. A wrong range or matrix is out by 20 or more.
    assert format == "H.264" and shows_quarters(picture, tolerance=17)
    for edge in picture[:, 0], picture[:, -1], picture[0], picture[-1]:
        assert edge.mean(axis=0) == pytest.approx([0x30, 0x60, 0xC0], abs=17)
    browser.script("VideoDecoder.prototype.decode = () => { throw new Error('broken') }")
    picture, format = draft(browser)
    assert format == "JPEG" and shows_quarters(picture) and browser.text("#notices") == ""


def test_drafts_are_jpeg_while_the_daemon_has_no_encoder_to_spare(browser, tmp_path):
    with Daemon(tmp_path, "--workers=1", "--max-video-encoders=1") as daemon:
        with Socket(daemon) as rival:
            rival.call("stream.start", scene={}, camera=lens(), outputs={"color": "h264"})
            browser.open(address_of(daemon, "tiles.glb", tiles())).picture()
            assert draft(browser)[1] == "JPEG" and browser.text("#notices") == ""
            rival.call("stream.stop")
        browser.picture()
        assert draft(browser)[1] == "H.264"
        browser.visit("about:blank")
        until(lambda: metric(daemon, "streams") == 0)


def test_the_videos_rate_follows_the_link(ff, browser):
    noise = np.random.default_rng(1).integers(0, 256, (64, 64, 3))
    model = Model()
    paint = model.unlit(texture={"index": model.texture(noise)})
    model.node(model.primitive(TEXCOORD_0=SQUARE_UVS, material=paint))
    asset = ff.upload("noise.glb", model.glb())["id"]
    with Relay(ff) as relay:
        browser.open(f"{relay.url}/#asset={asset}&camera=0,0,2,0,0,0").picture()
        browser.script(
            "const send = WebSocket.prototype.send;"
            "WebSocket.prototype.send = function (text) {"
            "  window.bitrate = JSON.parse(text).params.outputs?.color?.bitrate ?? window.bitrate;"
            "  send.call(this, text);"
            "};"
            "let step = 0;"
            "setInterval(() => {"
            "  const key = step++ % 8 < 4 ? 'ArrowLeft' : 'ArrowRight';"
            "  find('#picture').dispatchEvent(new KeyboardEvent('keydown', {key}));"
            "}, 33);"
        )
        browser.until("window.bitrate > 500e3")
        relay.bits_a_second = 200e3
        browser.until("bitrate < 250e3")
        relay.bits_a_second = float("inf")
        browser.until("bitrate > 500e3")
        assert browser.text("#notices") == ""
        browser.visit("about:blank")


def test_an_arrow_abandons_the_best_picture(ff, page):
    first = page.picture()
    page.script(
        "const send = WebSocket.prototype.send;"
        "WebSocket.prototype.send = function (text) {"
        "  if (text.includes('best') && !window.release) window.release = send.bind(this, text);"
        "  else send.call(this, text);"
        "};"
    )
    page.set("quality", "best")
    page.until("Boolean(window.release)")
    with workers_held([ff]) as hold:
        hold()
        cancelled = metric(ff, "renders_cancelled_total")
        page.script("release()")
        until(lambda: metric(ff, "queued_views") > 0)
        page.type("#picture", LEFT)
        until(lambda: metric(ff, "renders_cancelled_total") > cancelled)
    assert red(page.picture()).sum() < red(first).sum()


def test_it_asks_for_tokens_and_outlasts_a_restart(browser, tmp_path, write):
    def answer(reason, attempt):
        browser.read("#token-reason", reason)
        browser.type("#token", attempt)

    token, store = "a+b/c=", tmp_path / "store"
    options = {"env": os.environ | {"FARFRAME_TOKEN": token, "FARFRAME_READ_TOKEN": "reader"}}
    with Daemon(store, "--workers=1", **options) as daemon:
        browser.open(daemon.url)
        answer("needs its token", f"wrong{ENTER}")
        answer("refused", f"reader{ENTER}")
        browser.read("#status", "Live")
        browser.choose(write("tiles.glb", tiles()))
        answer("To upload", ESCAPE)
        browser.read(".notice.error", "tiles.glb: it cannot be uploaded")
        browser.choose(tmp_path / "tiles.glb")
        answer("To upload", f"mistyped{ENTER}")
        answer("refused", token + ENTER)
        address = browser.address("name=tiles.glb")

        browser.script("sessionStorage.clear()")
        first = browser.open(f"{address}&token={token}").picture()
        assert red(first).any() and "token" not in browser.address("")
        browser.click("#copy")
        command = browser.script("return find('#command').value")
        assert "$FARFRAME_TOKEN" in command and token not in command
        subprocess.run(["sh", "-c", command], cwd=tmp_path, check=True, **options)
        browser.click("#curl-close")

    browser.read("#status", "Reconnecting…")
    browser.click("#save")
    browser.read(".notice.error", "farframe.png was not saved: the daemon cannot be reached")
    browser.set("background", "#000000")
    with Daemon(store, "--workers=1", f"--listen=127.0.0.1:{daemon.port}", **options):
        browser.skip(seconds=4)  # the longest pause between tries
        browser.read("#status", "Live")
        after = browser.picture()
        assert after[0, 0].max() < 4 and np.mean(red(after) != red(first)) < 0.01


def test_a_stopped_daemon_is_noticed_and_a_save_shows_progress_meanwhile(ff, page):
    first = page.picture()
    ff.process.send_signal(signal.SIGSTOP)
    try:
        page.click("#save")
        page.read("#progress", "Rendering the picture")
        page.click("#progress button")
        page.until("!text('#progress')")
        page.click("#save")
        page.skip(seconds=10)
        assert page.text("#status") == "Reconnecting…"
        assert "Rendering the picture" in page.text("#progress") and page.text("#notices") == ""
    finally:
        ff.process.send_signal(signal.SIGCONT)
    assert np.abs(decode_image(page.download("farframe.png"))[..., :3] - first).mean() < 2
    page.read("#status", "Live")


def test_a_connection_that_goes_silent_is_replaced(ff, browser):
    with Relay(ff) as relay:
        browser.open(relay.url).picture()
        relay.lost = relay.connections
        browser.set("background", "#000000")
        browser.skip(seconds=10)
        assert browser.text("#status") == "Reconnecting…"
        browser.skip(seconds=3)
        assert browser.picture()[0, 0].max() < 4
        browser.read("#status", "Live")
