// The viewer: ties the daemon, the settings, the picture and the page's controls together.
import { askForToken, changeFragment, readFragment, recallToken } from "./address.js";
import { copyAsCurl, savePicture } from "./exports.js";
import { Client, Problem } from "./farframe.js";
import { acceptFiles, mainFile, sortIntoUploads, upload } from "./files.js";
import { find, notify } from "./page.js";
import { Panel } from "./panel.js";
import { defaultSettings } from "./settings.js";
import { Stage } from "./stage.js";

const STATE_NAMES = { live: "Live", reconnecting: "Reconnecting…", unauthorized: "Needs a token" };
const SHORT_ID = 12;

const client = new Client(new URL(".", location.href), { token: recallToken() });
const settings = defaultSettings();
const stage = new Stage(client, settings, showState);
const panel = new Panel(settings, {
  changed: () => stage.refresh(),
  turned: () => stage.reframe(),
});

/** @param {string} token */
function useToken(token) {
  client.token = token;
  stage.reconnect();
}

function askToSignIn() {
  const reason = client.token ? "The daemon refused that token." : "This daemon needs its token.";
  askForToken(reason, (token) => {
    useToken(token);
    void openAddress();
  });
}

/** @param {keyof typeof STATE_NAMES} state */
function showState(state) {
  const status = find("status", HTMLButtonElement);
  status.dataset.state = state;
  status.textContent = STATE_NAMES[state];
  status.disabled = state !== "unauthorized";
  if (state === "unauthorized") askToSignIn();
}

/** @param {import("./settings.js").NamedAsset} asset */
function adopt(asset) {
  if (asset.kind === "font") throw new Error("a font is neither a model nor a panorama");
  for (const warning of asset.warnings) notify(warning, "warning");
  if (asset.kind === "model") {
    if (asset.up !== settings.model?.up) settings.up = asset.up ?? "y";
    Object.assign(settings, { model: asset, animation: "", time: 0, variant: "" });
    changeFragment({ asset: asset.id, name: asset.name });
    document.title = `${asset.name} · farframe`;
    find("welcome").hidden = true;
    stage.reframe();
  } else {
    settings.panorama = asset;
    Object.assign(settings.environment, { source: "panorama", intensity: 1, shown: true });
    changeFragment({ environment: asset.id });
    stage.refresh();
  }
  panel.refresh();
}

async function openAddress() {
  const fragment = readFragment();
  const held = { asset: settings.model, environment: settings.panorama };
  const opening = Object.entries(held).map(async ([key, asset]) => {
    const id = fragment.get(key);
    if (!id || id === asset?.id) return null;
    const name = (key === "asset" && fragment.get("name")) || id.slice(0, SHORT_ID);
    return { ...(await client.asset(id)), name };
  });
  for (const outcome of await Promise.allSettled(opening)) {
    try {
      if (outcome.status === "rejected") throw outcome.reason;
      if (outcome.value) adopt(outcome.value);
    } catch (error) {
      // The stream asks for a missing token, and this is tried again.
      if (!(error instanceof Problem && error.status === 401)) report(error);
    }
  }
}

/** @param {import("./files.js").Member[]} members */
async function openFiles(members) {
  for (const group of sortIntoUploads(members)) {
    try {
      adopt(await upload(client, group));
    } catch (error) {
      if (error instanceof Problem && [401, 403].includes(error.status)) {
        return askForToken(`To upload, give another token: ${error.message}`, (token) => {
          useToken(token);
          void openFiles(members);
        });
      }
      report(error, `${mainFile(group).name}: `);
    }
  }
}

/** @param {unknown} error */
function report(error, subject = "") {
  notify(subject + (error instanceof Error ? error.message : error), "error");
}

let uploads = Promise.resolve(); // one after another, so that the last one dropped stays
acceptFiles(
  (members) =>
    (uploads = uploads
      .then(() => members)
      .then(openFiles)
      .catch(report)),
);
addEventListener("hashchange", () => {
  const token = recallToken();
  if (token !== client.token) useToken(token);
  void openAddress();
});
find("outputs").addEventListener("input", ({ target }) => {
  settings.output = /** @type {HTMLInputElement} */ (target).value;
  stage.refresh();
});
find("status").onclick = askToSignIn;
find("reframe").onclick = () => stage.reframe();
find("copy").onclick = () => copyAsCurl(client, stage.request);
find("save").onclick = () => savePicture(client, stage.request).catch(report);
find("settings").onclick = () => document.body.classList.toggle("panel-toggled");
find("curl-close").onclick = () => find("curl-dialog", HTMLDialogElement).close();
await openAddress();
stage.begin();
