// Which binary is run, and with which model.

import { execFile } from "node:child_process";
import * as vscode from "vscode";

const PROVIDERS = [
  { label: "OpenAI", endpoint: "https://api.openai.com/v1", model: "gpt-6.1-terra" },
  { label: "Anthropic", endpoint: "https://api.anthropic.com/v1", model: "claude-sonnet-5-5" },
  { label: "Gemini", endpoint: "https://generativelanguage.googleapis.com/v1beta/openai", model: "gemini-flash-latest" },
  { label: "OpenRouter", endpoint: "https://openrouter.ai/api/v1", model: "openai/gpt-6.1-terra" },
  { label: "DeepSeek", endpoint: "https://api.deepseek.com/v1", model: "deepseek-flash" },
  { label: "Ollama", endpoint: "http://localhost:11434/v1", model: "qwen2.5-coder:7b", keyless: true },
  { label: "Another OpenAI-compatible endpoint", endpoint: "", model: "" },
];

/** A key is stored for one endpoint, and goes to no other. */
const secretOf = (endpoint: string): string => `key for ${endpoint}`;

export async function launchOf(context: vscode.ExtensionContext): Promise<{ command: string; env: NodeJS.ProcessEnv }> {
  const settings = vscode.workspace.getConfiguration("vouch");
  const [endpoint, model, env] = [settings.get<string>("endpoint"), settings.get<string>("model"), { ...process.env }];
  if (endpoint) Object.assign(env, { VOUCH_BASE_URL: endpoint, VOUCH_API_KEY: (await context.secrets.get(secretOf(endpoint))) ?? "" });
  if (model) env.VOUCH_MODEL = model;
  return { command: settings.get<string>("path") || context.asAbsolutePath("bin/vouch"), env };
}

/** Returns what `vouch doctor` finds wrong with the model. A run says what else it lacks. */
async function faults(context: vscode.ExtensionContext): Promise<string[]> {
  const { command, env } = await launchOf(context);
  return new Promise((resolve) => {
    execFile(command, ["doctor", "--json"], { env }, (error, stdout) => {
      const report = JSON.parse(stdout || "{}") as { findings?: { name: string; ok: boolean; text: string }[] };
      resolve(report.findings?.filter((f) => f.name === "model" && !f.ok).map((f) => f.text) ?? [String(error)]);
    });
  });
}

/** Asks for a model. It returns what is still wrong, or nothing if the user has left. */
export async function setUp(context: vscode.ExtensionContext): Promise<string[] | undefined> {
  const box = { title: "Vouch: Set Up a Model", ignoreFocusOut: true };
  const provider = await vscode.window.showQuickPick(PROVIDERS.map((p) => ({ ...p, description: p.endpoint })), { ...box, placeHolder: "Where is the model?" });
  const endpoint = provider && (provider.endpoint || (await vscode.window.showInputBox({ ...box, prompt: "The endpoint, which usually ends in /v1" }))?.trim());
  const model = endpoint && (await vscode.window.showInputBox({ ...box, prompt: "The model's name", value: provider.model }))?.trim();
  if (!model) return undefined;
  const key = provider.keyless ? "" : await vscode.window.showInputBox({ ...box, prompt: "The key, if it needs one. It is kept in VS Code's secret storage", password: true });
  if (key === undefined) return undefined;
  await context.secrets.store(secretOf(endpoint), key.trim());
  const settings = vscode.workspace.getConfiguration("vouch");
  await settings.update("endpoint", endpoint, true);
  await settings.update("model", model, true);
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title: "Vouch: trying the model" }, () => faults(context));
}
