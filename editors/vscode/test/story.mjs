// A new user of the packaged extension, in real VS Code. TestEditorVSCode starts this, and is its model.
// If SCREENSHOTS names a folder, it gets pictures in both themes.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import console from "node:console";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const [vsix, codeServer, executablePath, home, project, second, endpoint] = process.argv.slice(2);
// Unless it takes itself to be started from a terminal, it replaces PATH by a login shell's.
const env = { ...process.env, VSCODE_CLI: "1", PATH: `${dirname(codeServer)}:${process.env.PATH}`, EXTENSIONS_GALLERY: "{}" };
const entry = [`${dirname(codeServer)}/../share/code-server/out/node/entry.js`, "--user-data-dir", `${home}/data`, "--extensions-dir", `${home}/extensions`];
mkdirSync(`${home}/data/User`, { recursive: true });
writeFileSync(`${home}/data/User/settings.json`, JSON.stringify({
  "files.autoSave": "off", "workbench.startupEditor": "none", "chat.disableAIFeatures": true, "window.autoDetectColorScheme": true,
  "workbench.secondarySideBar.defaultVisibility": "hidden", "editor.minimap.enabled": false,
}));
writeFileSync(`${home}/both.code-workspace`, JSON.stringify({ folders: [{ path: project }, { path: second, name: "second" }] }));
execFileSync(`${dirname(codeServer)}/node`, [...entry, "--install-extension", vsix], { env });
const server = spawn(`${dirname(codeServer)}/node`, [...entry, "--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"],
  { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
process.on("exit", () => process.kill(-server.pid, "SIGKILL"));
const address = await new Promise((resolve) => createInterface(server.stdout).on("line", (line) => /listening on http/.test(line) && resolve(/http:\S+/.exec(line)[0])));

const browser = await chromium.launch({ executablePath, args: ["--no-sandbox", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
const page = await browser.newPage({ viewport: { width: 1280, height: 760 }, colorScheme: "dark" });
page.setDefaultTimeout(Number(process.env.PATIENCE ?? 120_000));
const keys = page.keyboard;
const see = (selector, hasText) => page.locator(selector, { hasText }).filter({ visible: true }).first();
const status = (text) => see(".statusbar-item", text).waitFor();
const row = (text) => see(".pane-body .monaco-list-row", text);

async function answer(prompt, text) {
  await see(".quick-input-widget", prompt).waitFor();
  await page.locator(".quick-input-box input").fill(text);
  await keys.press("Enter");
}

async function choose(text, prefix = "") {
  await page.locator(".quick-input-box input").fill(prefix + text);
  await see(".quick-input-list .monaco-list-row", text).click();
}

async function command(title) {
  await keys.press("F1");
  await choose(title, ">");
}

async function open(file) {
  await keys.press("Control+p");
  await choose(file);
  await see(".tab.active", file).waitFor();
}

async function notification(text, button) {
  await see(".notification-toast", text).getByRole("button", { name: button, exact: true }).click();
}

/** Returns the frame of the log with this title. */
async function log(title) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await page.evaluate("new Promise(requestAnimationFrame)")) {
    for (const frame of page.frames()) {
      if (await frame.locator("header h1", { hasText: title }).count().catch(() => 0)) return frame;
    }
  }
  throw new Error(`no log is titled ${title}`);
}

async function picture(name) {
  for (const colorScheme of process.env.SCREENSHOTS ? ["light", "dark"] : []) {
    await page.emulateMedia({ colorScheme });
    await page.waitForTimeout(1500); // for the eye: nothing depends on it
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png` });
  }
}

async function firstUseAndApply() {
  await open("gcd.py");
  await see(".view-line", "def gcd").click();
  const action = see(".action-widget .monaco-list-row", "Vouch: Translate to Go");
  // The menu does not refresh, and is empty until the server has started.
  for (let tries = 0; tries < 40 && !(await action.isVisible()); tries++) {
    await keys.press("Escape");
    await keys.press("Control+.");
    await action.waitFor({ timeout: 3000 }).catch(() => {});
  }
  await action.hover({ force: true });
  await keys.press("Enter");
  await notification("no model is set up", "Set Up a Model");
  await choose("Another OpenAI-compatible endpoint");
  await answer("The endpoint", endpoint);
  await answer("The model's name", "scripted");
  await answer("The key", "typed-key");
  await status("translating to Go");
  assert.doesNotMatch(readFileSync(`${home}/data/User/settings.json`, "utf8"), /typed-key/);
  await see(".view-line", "def gcd").click();
  await keys.press("Control+Home");
  await keys.type("# meanwhile\n");
  console.log("typed");
  await notification("gcd.go: passed", "Review");
  await row("Verdict: passed").waitFor();
  await see(".codelens-decoration a", "Apply all").waitFor();
  await picture("review");
  assert(!existsSync(`${project}/gcd.go`));
  await see(".codelens-decoration a", "Apply all").click();
  await row(/translate gcd.py to go.*applied/).waitFor();
  assert.match(readFileSync(`${project}/gcd.go`, "utf8"), /for b != 0/);
  await see(".tab.dirty", "gcd.py").click();
  await see(".view-line", "# meanwhile").waitFor();
}

async function approveHunksAndUndo() {
  await open("notes.txt");
  await command("Vouch: Do This");
  await answer("What should be done?", "spell them");
  await notification("allow this command? echo '<b>printed</b>'", "Approve");
  await notification("2 files: passed", "Review");
  await see(".codelens-decoration a", "Next file").click();
  await see(".codelens-decoration a", "Reject this hunk").click();
  await see(".codelens-decoration a", "Apply 2 of 3 hunks").waitFor();
  await picture("hunks");
  await see(".codelens-decoration a", "Apply 2 of 3 hunks").click();
  await row(/do: spell them.*applied/).waitFor();
  assert.match(readFileSync(`${second}/notes.txt`, "utf8") + readFileSync(`${second}/new.txt`, "utf8"), /^1\n[-\n]+two\nnew\n$/);

  await open("notes.txt");
  await see(".view-line", "two").click();
  await keys.press("Control+z");
  await see(".view-line", /^2$/).waitFor();
  await see(".tab", "new.txt").waitFor({ state: "hidden" });
  assert(!existsSync(`${second}/new.txt`));
}

async function logAndReload() {
  await row("The run's copy of the project").click();
  await row(".vouch.toml").waitFor();
  await row("The run's copy of the project").click();
  await row(/^Log/).click();
  for (const again of [false, true]) {
    const frame = await log("spell them");
    await frame.locator(".output", { hasText: "<b>printed</b>" }).waitFor();
    await frame.locator(".diff .added", { hasText: "+two" }).waitFor();
    await frame.locator(".answer", { hasText: "<img src=x> [link](command:" }).waitFor();
    assert.equal(await frame.locator("main img, main b, main a").count(), 0);
    await frame.locator(".thinking summary").press("Enter");
    await frame.locator(".thinking pre").waitFor();
    if (again) return;
    await picture("log");
    // Unlike the browser's reload, this one waits until the layout is stored.
    await Promise.all([page.waitForEvent("load"), command("Developer: Reload Window")]);
  }
}

async function rejectAndCancel() {
  await open("notes.txt");
  await command("Vouch: Do This");
  await answer("What should be done?", "drop this");
  await see(".notification-toast", "dropped: passed").waitFor();
  await command("Vouch: Reject");
  await row(/do: drop this.*rejected/).waitFor();
  assert(!existsSync(`${second}/dropped`));

  await command("Vouch: Do This");
  await answer("What should be done?", "think for ever");
  for (const [state, button] of [["running", "Pause"], ["paused", "Resume"], ["running", "Cancel"], ["cancelled"]]) {
    const own = row(new RegExp(`think for ever.*${state}`));
    await own.hover();
    if (button) await own.getByRole("button", { name: button }).click();
  }
}

async function board(words, count, done) {
  await open("notes.txt");
  await command("Vouch: Plan This");
  await answer("What should be planned?", words);
  await notification("a plan waits", "Review");
  await see(".tab.active", "plan-").waitFor();
  await command("Vouch: Approve");
  await row("Board and log").waitFor();
  await row(new RegExp(`${words}.*running`)).waitFor();
  await command("Vouch: Show Log");
  await choose(`plan: ${words}`);
  const frame = await log(words);
  await frame.locator(".facts", { hasText: `${done} of ${count} tasks done` }).waitFor();
  assert.deepEqual([await frame.locator(".task").count(), await frame.locator(".task.running").count()], [count, 1]);
  await picture(`board-${count}`);
  await frame.locator(".task.running").click();
  await (await log(/^(slow|t17):/)).locator(".tool", { hasText: "sleep 300" }).waitFor();
  await frame.getByRole("button", { name: "Cancel" }).click();
  await row(new RegExp(`${words}.*cancelled`)).waitFor();
  await see(".tab", /^(slow|t17):/).click({ button: "middle" });
  await see(".tab", "notes.txt").click();
}

try {
  await page.goto(`${address}?workspace=${encodeURIComponent(`${home}/both.code-workspace`)}`);
  await status("Vouch");
  for (const part of [firstUseAndApply, approveHunksAndUndo, logAndReload, rejectAndCancel, () => board("three tasks", 3, 2), () => board("forty tasks", 40, 34)]) {
    console.log(part.name || "board");
    await part();
  }
} catch (error) {
  await picture("failure");
  console.error(error, await page.locator("body").innerText());
  process.exitCode = 1;
}
await browser.close();
process.exit();
