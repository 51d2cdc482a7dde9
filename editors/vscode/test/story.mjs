// A user of the packaged extension. TestEditorVSCode starts this, and is its model.
//
// Each line of standard input names a part to play, and is answered with "passed" or "failed". A line
// "release NAME" lets the model give an answer that it holds back. Any part can be played by itself.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import console from "node:console";
import { appendFileSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";
import {
  answer, browser, changeSettings, choose, command, dismissQuestion, given, keys, lens, log, LOST_CLICK, notification,
  open, page, picture, question, reload, row, rowButton, rowMenu, see, settingsFile, showRuns, soon, status, tidy,
  titleButton, toast, until,
} from "./workbench.mjs";

const { project, second } = given;
const GAP = "-\n".repeat(9);

const release = (name) => console.log(`release ${name}`);
const read = (file) => (existsSync(`${second}/${file}`) ? readFileSync(`${second}/${file}`, "utf8") : null);
const listRuns = () => JSON.parse(execFileSync(given.vouch, ["list", "--json"], { cwd: second })).runs;
const runRow = (words, state) => row(new RegExp(`: ${words}\\s*${state}`));

let hasModel = false;

async function fillInModel(name, key) {
  await choose("Another OpenAI-compatible endpoint");
  await answer("The endpoint", given.endpoint);
  await answer("The model's name", name);
  await answer("The key", key);
  hasModel = true;
}

async function setUpModel(name, key) {
  await command("Vouch: Set Up a Model");
  await question("Where is the model?");
  await fillInModel(name, key);
  await toast("the model is set up").waitFor();
}

async function instruct(words) {
  await command("Vouch: Do This");
  await answer("What should be done?", words);
}

/** Starts a run whose answer the model holds back, and waits until it has found its model. */
async function startHeld(words) {
  await open("notes.txt");
  await instruct(words);
  await runRow(words, "running").waitFor();
  await row(/using .* at/).waitFor();
}

/** Has both digits of a file spelled, which makes two hunks, and opens the review. */
async function reviewSpelling(file) {
  await open(file);
  await instruct(`spell ${file}`);
  await notification(`${file}: passed`, "Review");
  await lens("Apply").waitFor();
}

/** Picks a run from the list, which is not shown if there is no doubt. In that case `outcome` appears. */
async function chooseIfAsked(title, outcome) {
  const listed = see(".quick-input-list .monaco-list-row", title);
  await listed.or(outcome).first().waitFor();
  if (await listed.isVisible()) await listed.click();
}

async function showLog(title) {
  await command("Vouch: Show Log");
  await chooseIfAsked(title, see(".tab.active", new RegExp(`^\\w+: ${title}`)));
  return log(title);
}

async function FirstUseAsksForAModelAndKeepsWhatIsTyped() {
  await open("gcd.py");
  await see(".view-line", "def gcd").click();
  const action = see(".action-widget .monaco-list-row", "Vouch: Translate to Go");
  // The menu does not refresh, and is empty until the server has started.
  await until("the code action", async () => {
    await keys.press("Escape");
    await keys.press("Control+.");
    return soon(action, "visible");
  });
  await action.hover({ force: true });
  await keys.press("Enter");
  await notification("no model is set up", "Set Up a Model");
  await fillInModel("scripted", "typed-key");
  await status("translating to Go");
  assert.match(readFileSync(settingsFile, "utf8"), /scripted/);
  assert.doesNotMatch(readFileSync(settingsFile, "utf8"), /typed-key/);
  await see(".view-line", "def gcd").click();
  await keys.press("Control+Home");
  await keys.type("# meanwhile\n");
  release("gcd");
  await notification("gcd.go: passed", "Review");
  await row("Verdict: passed").waitFor();
  await lens("Apply").waitFor();
  await picture("review");
  // This comes before the apply, which may check the run again and leave it without a comparison meanwhile.
  await command("Vouch: Show Evidence");
  const evidence = await log("translate gcd.py to go");
  await evidence.locator(".original code", { hasText: "def gcd" }).waitFor();
  await evidence.locator(".other code", { hasText: "for b != 0" }).waitFor();
  await picture("evidence");
  await see(".tab", "Evidence:").click({ button: "middle" });
  await see(".tab", "Evidence:").waitFor({ state: "hidden" });
  assert(!existsSync(`${project}/gcd.go`));
  await lens("Apply").click();
  await row(/translate gcd.py to go.*applied/).waitFor();
  await see(".tab.active", /^gcd.go$/).waitFor();
  assert.match(readFileSync(`${project}/gcd.go`, "utf8"), /for b != 0/);
  await see(".tab.dirty", "gcd.py").click();
  await see(".view-line", "# meanwhile").waitFor();
}

async function ACommandIsApprovedAndSomeHunksAreApplied() {
  await open("notes.txt");
  await instruct("print and change");
  await notification("allow this command? echo '<b>printed</b>'", "Approve");
  await notification("2 files: passed", "Review");
  await lens("Next file").click();
  await lens("Reject this hunk").click();
  await lens("Apply 2 of 3 hunks").waitFor();
  await picture("hunks");
  await lens("Apply 2 of 3 hunks").click();
  await runRow("print and change", "applied").waitFor();
  assert.deepEqual([read("notes.txt"), read("new.txt")], [`1\n${GAP}two\n`, "new\n"]);
  await row("The run's copy of the project").click();
  await row(".vouch.toml").waitFor();
}

async function ALogShowsMarkupAsTextAndSurvivesAReload() {
  await open("notes.txt");
  await instruct("print markup");
  await notification("allow this command?", "Approve");
  await runRow("print markup", "proposed").waitFor();
  await row(/^Log/).click();
  const check = async () => {
    const frame = await log("print markup");
    await frame.locator(".output", { hasText: "<b>printed</b>" }).waitFor();
    await frame.locator(".diff .added", { hasText: "+two" }).waitFor();
    await frame.locator(".answer", { hasText: "<img src=x> [link](command:" }).waitFor();
    assert.equal(await frame.locator("main img, main b, main a").count(), 0);
    await frame.locator(".thinking summary").press("Enter");
    await frame.locator(".thinking pre").waitFor();
    return frame;
  };
  await check();
  await picture("log");
  await reload();
  await (await check()).getByRole("button", { name: "Reject" }).click();
  await runRow("print markup", "rejected").waitFor();
  assert.equal(read("markup.txt"), null);
}

async function ARejectedHunkSurvivesAReload() {
  await reviewSpelling("reloaded.txt");
  await lens("Reject this hunk").click();
  await lens("Apply 1 of 2 hunks").waitFor();
  await reload();
  await lens("Accept this hunk").waitFor();
  await row("line 1").getByRole("checkbox", { checked: false }).waitFor();
  await picture("restored");

  // With no review to restore, the row still knows.
  await tidy();
  await reload();
  await row(/reloaded.txt\s*1 rejected/).waitFor();
  await rowMenu(runRow("spell reloaded.txt", "proposed"), "Apply");
  await runRow("spell reloaded.txt", "applied").waitFor();
  assert.equal(read("reloaded.txt"), `1\n${GAP}two\n`);
}

async function ARejectedHunkStaysOutOfARevision() {
  await reviewSpelling("revised.txt");
  await row("line 11").getByRole("checkbox").click();
  await lens("Apply 1 of 2 hunks").waitFor();
  await titleButton("Reply…");
  await answer("What should be different", "add a file too");
  await notification("2 files: passed", "Review");
  await lens("Next file").waitFor();
  await titleButton("Apply");
  await runRow("spell revised.txt", "applied").waitFor();
  assert.deepEqual([read("revised.txt"), read("added.txt")], [`one\n${GAP}2\n`, ""]);
}

async function TheGoodPartOfAFailedDraftCanBeApplied() {
  await open("draft.txt");
  await instruct("break the draft");
  await notification("draft.txt: failed", "Review");
  await lens("Keep the draft anyway").waitFor();
  await titleButton("Apply");
  await toast("the draft failed its checks").waitFor();
  await lens("Reject this hunk").click();
  await lens("Apply 1 of 2 hunks").waitFor();
  await lens("Reject this hunk").click();
  await lens("Apply 0 of 2 hunks").click();
  await toast("every hunk is rejected").waitFor();
  await row("line 11").getByRole("checkbox").click();
  await lens("Apply 1 of 2 hunks").waitFor();
  await command("Vouch: Apply");
  await runRow("break the draft", "applied").waitFor();
  assert.equal(read("draft.txt"), `1\n${GAP}two\n`);
}

async function ARowsButtonActsOnItsOwnRunOrOnNone() {
  await startHeld("wait for left");
  await startHeld("wait for right");
  await showLog("wait for left");
  await row("wait for right").click();
  await keys.press(LOST_CLICK);
  await toast("nothing was done").waitFor();
  for (const [button, state] of [["Pause", "paused"], ["Resume", "running"], ["Cancel", "cancelled"]]) {
    await rowButton("wait for right", button);
    await runRow("wait for right", state).waitFor();
  }
  // Nor does a lost click take the only run that it would fit.
  await tidy();
  await keys.press(LOST_CLICK);
  await toast("nothing was done").waitFor();
  release("left");
  await runRow("wait for left", "answered").waitFor();
}

async function ThePaletteAsksWhichRunIsMeant() {
  await startHeld("wait for older");
  await startHeld("wait for newer");
  await command("Vouch: Cancel");
  await question("Which run?");
  await choose("wait for older");
  await runRow("wait for older", "cancelled").waitFor();

  // The run in view cannot be cancelled, and another is not taken in its place.
  await showLog("wait for older");
  await row("wait for newer").click();
  await command("Vouch: Cancel");
  await question("Which run?");
  await dismissQuestion();
  release("newer");
  await runRow("wait for newer", "answered").waitFor();
}

async function UndoFinishesWhatTheEditorsUndoHasBegun() {
  const disk = () => ["edited.txt", "created.txt", "deleted.txt"].map(read);
  const before = ["before\n", null, "doomed\n"];
  const after = ["after\n", "new\n", null];
  const shows = (state) => runRow("change three files", state).waitFor();
  const pressInFile = async (key) => {
    await open("edited.txt");
    await see(".view-line", /before|after/).click();
    await keys.press(key);
  };
  await open("deleted.txt");
  await open("edited.txt");
  await instruct("change three files");
  await rowMenu(runRow("change three files", "proposed"), "Apply");
  await shows("applied");
  assert.deepEqual(disk(), after);
  await row(/^created.txt/).click();
  await see(".tab.active", "created.txt").waitFor();

  await pressInFile("Control+z");
  await shows("partly undone");
  await picture("partly-undone");
  await pressInFile("Control+y");
  await shows("applied");
  assert.deepEqual(disk(), after);
  await pressInFile("Control+z");
  await shows("partly undone");
  await see(".tab.dirty", "edited.txt").waitFor();
  await command("Vouch: Undo");
  await chooseIfAsked("change three files", runRow("change three files", "undone"));
  await shows("undone");
  assert.deepEqual(disk(), before);
  await see(".tab.dirty").waitFor({ state: "hidden" });
}

async function ARowFollowsChangesOnDisk() {
  const shows = (state) => runRow("make two files", state).waitFor();
  await open("notes.txt");
  await instruct("make two files");
  await rowMenu(runRow("make two files", "proposed"), "Apply");
  await shows("applied");
  await see(".tab.active", "first.txt").waitFor();
  // VS Code reports nothing of a file that is created and deleted within one batch of events.
  await command("View: Show Explorer");
  await row(".vouch.toml").waitFor();
  writeFileSync(`${second}/a-later-batch`, "");
  await row("a-later-batch").waitFor();
  await showRuns();
  await shows("applied");
  rmSync(`${second}/first.txt`);
  await shows("partly undone");
  writeFileSync(`${second}/first.txt`, "first\n");
  await shows("applied");
  rmSync(`${second}/first.txt`);
  await shows("partly undone");
  await showLog("make two files");
  await row("make two files").click();
  await command("Vouch: Undo");
  await shows("undone");
  assert.deepEqual([read("first.txt"), read("last.txt")], [null, null]);
}

async function ADamagedRunCanBeRemoved() {
  await open("notes.txt");
  await instruct("say nothing");
  await runRow("say nothing", "answered").waitFor();
  const folder = `${process.env.XDG_STATE_HOME}/vouch/runs/${listRuns()[0].id}`;
  appendFileSync(`${folder}/journal.jsonl`, "not JSON\nnor this\n");
  await command("View: Show Explorer");
  await see(".sidebar .title", "Explorer").waitFor();
  await showRuns();
  await rowMenu(runRow("say nothing", "damaged"), "Remove");
  await row("say nothing").waitFor({ state: "hidden" });
  assert(!existsSync(folder));
}

async function SettingUpAModelInterruptsNoRun() {
  await startHeld("wait for dialog");
  await setUpModel("second-model", "second-key");
  await instruct("use the new model");
  await runRow("use the new model", "answered").waitFor();
  release("dialog");
  await runRow("wait for dialog", "answered").waitFor();
}

async function ANewPathWaitsForRunsAndACrashKeepsTheModel() {
  const wrapper = `${given.home}/wrapper`;
  const script = `#!/bin/sh\n[ "$1" != serve ] || echo $$ > "$0.pid"\nexec "$0.real" "$@"\n`;
  writeFileSync(wrapper, script, { mode: 0o755 });
  symlinkSync(given.vouch, `${wrapper}.real`);
  const pid = () => existsSync(`${wrapper}.pid`) && Number(readFileSync(`${wrapper}.pid`, "utf8"));

  await startHeld("wait for path");
  changeSettings({ "vouch.path": wrapper });
  await toast("takes effect once no run is at work").waitFor();
  assert(!pid());
  release("path");
  await runRow("wait for path", "answered").waitFor();
  const server = await until("the new binary to start", pid);

  await startHeld("wait for crash");
  await setUpModel("third-model", "third-key");
  process.kill(server, "SIGKILL");
  await runRow("wait for crash", "interrupted").waitFor();
  await instruct("work after a crash");
  await runRow("work after a crash", "answered").waitFor();
}

async function ActionsOnCodeAskWhenNoFileIsActive() {
  const asks = async (title = "Translate to Go") => {
    await command(`Vouch: ${title}`);
    await question("which file or folder?");
    await see(".quick-input-list .monaco-list-row", "Choose a folder").waitFor();
    await dismissQuestion();
  };
  for (const title of ["Translate to Go", "Translate to Java", "Refactor", "Write Tests", "Explain"]) await asks(title);
  await reviewSpelling("asked.txt");
  await asks();
  await showLog("spell asked.txt");
  await row("spell asked.txt").click();
  await asks();
  await command("Vouch: Reject");
  await runRow("spell asked.txt", "rejected").waitFor();
  await open("gcd.py");
  await command("View: Toggle Output");
  await see(".part.panel .view-lines").click({ position: { x: 5, y: 5 } });
  await asks();
  await command("View: Toggle Output");

  await showLog("spell asked.txt");
  await command("Vouch: Explain");
  await question("Explain which file or folder?");
  await choose("asked.txt");
  await row(/explain asked.txt\s*answered/).waitFor();
  // None of the questions that were dismissed has started a run.
  assert.deepEqual(listRuns().slice(0, 2).map((run) => run.action), ["explain", "do"]);
}

async function AnUntitledBufferIsSavedAndTranslated() {
  await command("File: New Untitled Text File");
  await see(".tab.active", "Untitled").waitFor();
  await see(".editor-instance .view-lines").click({ position: { x: 400, y: 200 } });
  // The first line is the name that the dialog suggests.
  await keys.insertText("#twice.py\ndef twice(n: int) -> int: return 2 * n");
  await see(".tab.dirty").waitFor();
  await command("Vouch: Translate to Go");
  await question("which file or folder?");
  await picture("untitled");
  await choose("Save Untitled");
  const path = page.locator(".quick-input-box input");
  await until("the suggested name", async () => (await path.inputValue()).endsWith("/#twice.py"));
  // The dialog ignores Enter while it reads a folder, and does not show that it does.
  await until("the file to be saved", async () => {
    await keys.press("Enter");
    return soon(see(".quick-input-widget"), "hidden");
  });
  // The model refuses: only what it was sent matters here.
  await toast("twice was received").waitFor();
  await row("translate #twice.py to go").waitFor();
}

async function board(words, count, done) {
  await open("notes.txt");
  await command("Vouch: Plan This");
  await answer("What should be planned?", words);
  await notification("a plan waits", "Review");
  await see(".tab.active", "plan-").waitFor();
  await command("Vouch: Approve");
  await row("Board and log").waitFor();
  await runRow(words, "running").waitFor();
  const frame = await showLog(words);
  await frame.locator(".facts", { hasText: `${done} of ${count} tasks done` }).waitFor();
  assert.deepEqual([await frame.locator(".task").count(), await frame.locator(".task.running").count()], [count, 1]);
  await picture(`board-${count}`);
  await frame.locator(".task.running").click();
  await (await log(/^(slow|t17):/)).locator(".tool", { hasText: "sleep 300" }).waitFor();
  await frame.getByRole("button", { name: "Cancel" }).click();
  await runRow(words, "cancelled").waitFor();
  await see(".tab", /^(slow|t17):/).click({ button: "middle" });
}

const parts = {
  FirstUseAsksForAModelAndKeepsWhatIsTyped,
  ACommandIsApprovedAndSomeHunksAreApplied,
  ALogShowsMarkupAsTextAndSurvivesAReload,
  ARejectedHunkSurvivesAReload,
  ARejectedHunkStaysOutOfARevision,
  TheGoodPartOfAFailedDraftCanBeApplied,
  ARowsButtonActsOnItsOwnRunOrOnNone,
  ThePaletteAsksWhichRunIsMeant,
  UndoFinishesWhatTheEditorsUndoHasBegun,
  ARowFollowsChangesOnDisk,
  ADamagedRunCanBeRemoved,
  SettingUpAModelInterruptsNoRun,
  ANewPathWaitsForRunsAndACrashKeepsTheModel,
  ActionsOnCodeAskWhenNoFileIsActive,
  AnUntitledBufferIsSavedAndTranslated,
  ABoardShowsThreeTasks: () => board("three tasks", 3, 2),
  ABoardShowsFortyTasks: () => board("forty tasks", 40, 34),
};

for await (const name of createInterface(process.stdin)) {
  try {
    const play = parts[name];
    if (!hasModel && play !== FirstUseAsksForAModelAndKeepsWhatIsTyped) await setUpModel("scripted", "typed-key");
    await tidy();
    await play();
    console.log("passed");
  } catch (error) {
    await picture(`failed-${name}`);
    console.log(error, await page.locator("body").innerText());
    console.log("failed");
  }
}
await browser.close();
process.exit();
