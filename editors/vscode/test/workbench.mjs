// Starts real VS Code with the packaged extension, and does in it what a user can.
// If SCREENSHOTS names a folder, it gets pictures in both themes.

import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

/** @type {Record<"vsix" | "vouch" | "codeServer" | "chromium" | "home" | "project" | "second" | "endpoint", string>} */
export const given = JSON.parse(process.argv[2]);
const { home } = given;
/** Where vouch's settings go, as they are for the machine. */
export const settingsFile = `${home}/data/Machine/settings.json`;

/** This key runs a row's Cancel with no row, as VS Code does for a click on a row that it is refreshing. */
export const LOST_CLICK = "Control+Alt+k";

function writeProfile() {
  mkdirSync(dirname(settingsFile), { recursive: true });
  mkdirSync(`${home}/data/User`);
  writeFileSync(settingsFile, "{}");
  writeFileSync(`${home}/data/User/settings.json`, JSON.stringify({
    "files.autoSave": "off",
    "workbench.startupEditor": "none",
    "chat.disableAIFeatures": true,
    "window.autoDetectColorScheme": true,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "editor.minimap.enabled": false,
    "remote.autoForwardPorts": false,
    "workbench.editor.languageDetection": false,
    // A log takes the focus a moment after it has opened.
    "workbench.quickOpen.closeOnFocusLost": false,
  }));
  const keybindings = [{ key: "ctrl+alt+k", command: "vouch.row.cancel" }];
  writeFileSync(`${home}/data/User/keybindings.json`, JSON.stringify(keybindings));
  const folders = [{ path: given.project }, { path: given.second, name: "second" }];
  writeFileSync(`${home}/both.code-workspace`, JSON.stringify({ folders }));
}

/** @returns {Promise<string>} the address of the workbench */
function startCodeServer() {
  const bin = dirname(given.codeServer);
  // Unless it takes itself to be started from a terminal, it replaces PATH by a login shell's.
  const env = { ...process.env, VSCODE_CLI: "1", PATH: `${bin}:${process.env.PATH}`, EXTENSIONS_GALLERY: "{}" };
  const entry = [
    `${bin}/../share/code-server/out/node/entry.js`,
    "--user-data-dir", `${home}/data`, "--extensions-dir", `${home}/extensions`,
  ];
  execFileSync(`${bin}/node`, [...entry, "--install-extension", given.vsix], { env });
  const server = spawn(`${bin}/node`, [
    ...entry, "--auth", "none", "--bind-addr", "127.0.0.1:0",
    "--disable-telemetry", "--disable-update-check", "--disable-workspace-trust",
  ], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => process.kill(-server.pid, "SIGKILL"));
  return new Promise((resolve) => {
    createInterface(server.stdout).on("line", (line) => {
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
  });
}

writeProfile();
const address = await startCodeServer();
export const browser = await chromium.launch({
  executablePath: given.chromium,
  args: ["--no-sandbox", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
export const page = await browser.newPage({ viewport: { width: 1280, height: 760 }, colorScheme: "dark" });
const patience = Number(process.env.PATIENCE ?? 120_000);
page.setDefaultTimeout(patience);
export const keys = page.keyboard;

export const see = (selector, hasText) => page.locator(selector, { hasText }).filter({ visible: true }).first();
export const status = (text) => see(".statusbar-item", text).waitFor();
export const row = (text) => see(".pane-body .monaco-list-row", text);
export const lens = (text) => see(".codelens-decoration a", text);
export const toast = (text) => see(".notification-toast", text);

/** Waits until `probe` returns something, for what has no locator. It looks once a frame. */
export async function until(what, probe) {
  for (const deadline = Date.now() + patience; Date.now() < deadline;) {
    const found = await probe();
    if (found) return found;
    await page.evaluate("new Promise(requestAnimationFrame)");
  }
  throw new Error(`waited in vain for ${what}`);
}

/** Returns whether something comes to be in a state within a moment, for a step that may have to be repeated. */
export function soon(locator, state) {
  return locator.waitFor({ state, timeout: 3000 }).then(() => true, () => false);
}

/**
 * Replaces the text of the quick input in one step. Playwright's `fill` takes two, and an editor that opens between
 * them takes the focus, and with it the text.
 */
function enter(text) {
  return page.locator(".quick-input-box input").evaluate((input, value) => {
    input.focus();
    input.value = value;
    input.dispatchEvent(new input.ownerDocument.defaultView.Event("input", { bubbles: true }));
  }, text);
}

export async function answer(prompt, text) {
  await see(".quick-input-widget", prompt).waitFor();
  await enter(text);
  await page.locator(".quick-input-box input").press("Enter");
}

/** Waits for the list that asks this. */
export function question(placeholder) {
  return page.getByPlaceholder(placeholder).filter({ visible: true }).waitFor();
}

export async function dismissQuestion() {
  await page.locator(".quick-input-box input").press("Escape");
  await see(".quick-input-widget").waitFor({ state: "hidden" });
}

export async function choose(text, prefix = "") {
  await see(".quick-input-widget").waitFor();
  await enter(prefix + text);
  await see(".quick-input-list .monaco-list-row", text).click();
}

export async function command(title) {
  // A log that is still loading swallows keys.
  await until("the palette", async () => {
    await keys.press("F1");
    return soon(see(".quick-input-widget"), "visible");
  });
  await choose(title, ">");
}

export async function open(file) {
  await command("Go to File...");
  await question("Search files by name");
  await choose(file);
  await see(".tab.active", file).waitFor();
}

export async function notification(text, button) {
  await toast(text).getByRole("button", { name: button, exact: true }).click();
}

export async function rowButton(text, name) {
  await row(text).hover();
  await row(text).getByRole("button", { name }).click();
}

export async function rowMenu(own, name) {
  await own.click({ button: "right" });
  // The menu ignores a click that comes just after it has opened.
  await page.getByRole("menuitem", { name, exact: true }).hover();
  await keys.press("Enter");
}

export function titleButton(name) {
  return page.locator(".editor-actions").getByRole("button", { name, exact: true }).click();
}

/** Returns the frame of the log with this title. */
export function log(title) {
  return until(`the log of ${title}`, async () => {
    for (const frame of page.frames()) {
      if (await frame.locator("header h1", { hasText: title }).count().catch(() => 0)) return frame;
    }
  });
}

/** Unlike the browser's reload, this one waits until the layout is stored. */
export async function reload() {
  await Promise.all([page.waitForEvent("load"), command("Developer: Reload Window")]);
  await status("Vouch");
}

export function changeSettings(changes) {
  writeFileSync(settingsFile, JSON.stringify({ ...JSON.parse(readFileSync(settingsFile, "utf8")), ...changes }));
}

export async function picture(name) {
  for (const colorScheme of process.env.SCREENSHOTS ? ["light", "dark"] : []) {
    await page.emulateMedia({ colorScheme });
    await page.waitForTimeout(1500); // for the eye: nothing depends on it
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png` });
  }
}

export async function showRuns() {
  await command("Focus on Runs View");
  await see(".sidebar .title", "Runs").waitFor();
}

/** Leaves no tab, question or notification, and shows the Runs view. */
export async function tidy() {
  await keys.press("Escape");
  await command("Notifications: Clear All Notifications");
  const tabs = page.locator(".tabs-container .tab");
  for (let left = await tabs.count(); left > 0; left = await tabs.count()) {
    await command("View: Revert and Close Editor");
    await until("a tab to close", async () => (await tabs.count()) < left);
  }
  await showRuns();
}

await page.goto(`${address}?workspace=${encodeURIComponent(`${home}/both.code-workspace`)}`);
await status("Vouch");
