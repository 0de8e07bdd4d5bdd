// The viewer: ties the daemon, the settings, the picture and the page's controls together.
import { readFragment, readPose, readSettings, takeToken, writeAddress } from "./address.js";
import { copyAsCurl, savePicture, saveTurntable } from "./exports.js";
import { Client, Problem } from "./farframe.js";
import { acceptFiles } from "./files.js";
import { clearNotice, describe, isUnreachable, showNotice, showWarnings } from "./notices.js";
import { Opener, checkAsset } from "./opener.js";
import { find } from "./page.js";
import { Panel } from "./panel.js";
import { Player } from "./player.js";
import { settingsFor, useModel, usePanorama } from "./settings.js";
import { Stage } from "./stage.js";
import { REFUSED, askForToken, keepToken, recallToken } from "./token.js";

/** @typedef {import("./farframe.js").Asset} Asset */

const STATE_NAMES = { live: "Live", reconnecting: "Reconnecting…", unauthorized: "Needs a token" };
const SHORT_ID = 12;
const ADDRESS_DELAY_MS = 200; // browsers refuse an address that changes with every frame

keepToken(takeToken() ?? recallToken());
const client = new Client(new URL(".", location.href), { token: recallToken() });
const settings = settingsFor(null, null);
const stage = new Stage(client, settings, { onstate: showState, onmove: showChange });
const panel = new Panel(settings, { changed: showChange, turned: reframe });
const opener = new Opener(client, settings, { opened: adopt, completed: complete });
const player = new Player(settings, () => {
  panel.followTime();
  stage.advance();
});
let addressTimer = 0;
let addressIsDue = true; // its assets are still to be fetched, so it must not be overwritten

/** Draws a change of the settings or of the camera, and keeps it in the address. */
function showChange() {
  stage.refresh();
  player.follow();
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => {
    if (!addressIsDue) writeAddress(settings, stage.pose);
  }, ADDRESS_DELAY_MS);
}

function reframe() {
  stage.reframe();
  showChange();
}

/** Brings the page's controls into line with settings that they did not change. */
function showSettings() {
  const { model, output } = settings;
  document.title = model ? `${model.name} · farframe` : "farframe";
  find("welcome").hidden = model !== null;
  for (const input of find("outputs").querySelectorAll("input"))
    input.checked = input.value === output;
  panel.refresh();
}

async function signIn() {
  const reason = client.token ? REFUSED : "This daemon needs its token.";
  if (await askForToken(client, reason)) stage.reconnect();
}

/** @param {keyof typeof STATE_NAMES} state */
function showState(state) {
  const status = find("status", HTMLButtonElement);
  status.dataset.state = state;
  status.textContent = STATE_NAMES[state];
  status.disabled = state !== "unauthorized";
  if (state === "unauthorized") void signIn();
  if (state !== "live") return;
  clearNotice("saving");
  if (addressIsDue) void openAddress();
}

/** @param {Asset} asset one that the user has opened */
function adopt(asset) {
  const isModel = asset.kind === "model";
  (isModel ? useModel : usePanorama)(settings, asset);
  if (isModel) stage.reframe();
  addressIsDue = false;
  clearNotice("address");
  showWarnings(isModel ? "model" : "panorama", asset.warnings);
  showSettings();
  showChange();
}

/** @param {Asset} model */
function complete(model) {
  settings.model = model;
  showWarnings("model", model.warnings);
  showSettings();
  showChange();
}

/**
 * @param {URLSearchParams} fragment
 * @param {"asset" | "environment"} key
 */
async function fetchAsset(fragment, key) {
  const id = fragment.get(key);
  if (!id) return null;
  const asset = await client.asset(id);
  checkAsset(asset);
  const name = (key === "asset" && fragment.get("name")) || asset.name || id.slice(0, SHORT_ID);
  return { ...asset, name };
}

/** @param {unknown[]} errors */
function complainOfAddress(errors) {
  const lines = errors.map((error) => `Part of the address was left out: ${describe(error)}`);
  showNotice("address", "error", lines);
}

/** Shows as much of the address as is sound. If the daemon is away, the next connection tries again. */
async function openAddress() {
  const [hash, fragment] = [location.hash, readFragment()];
  /** @type {unknown[]} */
  const errors = [];
  const assets = await Promise.all(
    /** @type {const} */ (["asset", "environment"]).map((key) =>
      fetchAsset(fragment, key).catch((error) => void errors.push(error)),
    ),
  );
  const mustWait = errors.some(
    (error) => isUnreachable(error) || (error instanceof Problem && error.status === 401),
  );
  if (!addressIsDue || hash !== location.hash || mustWait) return;
  addressIsDue = false;
  const model = assets.find((asset) => asset?.kind === "model") ?? null;
  const panorama = assets.find((asset) => asset && asset.kind !== "model") ?? null;
  Object.assign(settings, settingsFor(model, panorama));
  stage.reframe();
  try {
    if (model || !fragment.get("asset")) {
      Object.assign(settings, readSettings(fragment, settings));
      stage.reframe(readPose(fragment));
    }
  } catch (error) {
    errors.push(error);
  }
  complainOfAddress(errors);
  showWarnings("model", model?.warnings);
  showWarnings("panorama", panorama?.warnings);
  showSettings();
  stage.refresh();
  player.follow();
}

acceptFiles((members) => opener.open(members));
addEventListener("hashchange", () => {
  const token = takeToken();
  if (token !== undefined && token !== client.token) {
    keepToken((client.token = token));
    stage.reconnect();
  }
  addressIsDue = token === undefined || location.hash !== "";
  if (addressIsDue) void openAddress();
  else showChange();
});
// A browser may keep a page that was left, frozen, with its socket open and its stream in use.
addEventListener("pagehide", () => stage.reconnect());
addEventListener("pointerdown", ({ pointerType }) =>
  document.body.classList.toggle("touched", pointerType === "touch"),
);
document.body.classList.toggle("touched", matchMedia("(pointer: coarse)").matches);
find("outputs").addEventListener("input", ({ target }) => {
  settings.output = /** @type {HTMLInputElement} */ (target).value;
  showChange();
});
find("status").onclick = signIn;
find("reframe").onclick = reframe;
find("copy").onclick = () => copyAsCurl(client, stage.picture);
find("save").onclick = () => savePicture(client, stage.picture);
find("turntable").onclick = () => saveTurntable(client, stage.turntable);
find("settings").onclick = () => document.body.classList.toggle("panel-toggled");
find("curl-close").onclick = () => find("curl-dialog", HTMLDialogElement).close();
await openAddress();
stage.begin();
