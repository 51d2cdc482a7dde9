// Which binary is run, and with which model.

import { execFile } from "node:child_process";
import * as vscode from "vscode";
import type { Model } from "./protocol";

const PROVIDERS = [
  { label: "OpenAI", endpoint: "https://api.openai.com/v1", model: "gpt-6.1-terra" },
  { label: "Anthropic", endpoint: "https://api.anthropic.com/v1", model: "claude-sonnet-5-5" },
  {
    label: "Gemini",
    endpoint: "https://generativelanguage.googleapis.com/v1beta/openai",
    model: "gemini-flash-latest",
  },
  { label: "OpenRouter", endpoint: "https://openrouter.ai/api/v1", model: "openai/gpt-6.1-terra" },
  { label: "DeepSeek", endpoint: "https://api.deepseek.com/v1", model: "deepseek-flash" },
  { label: "Ollama", endpoint: "http://localhost:11434/v1", model: "qwen2.5-coder:7b", keyless: true },
  { label: "Another OpenAI-compatible endpoint", endpoint: "", model: "" },
];

/** A key is stored for one endpoint, and goes to no other. */
const secretOf = (endpoint: string): string => `key for ${endpoint}`;

export interface Launch {
  command: string;
  env: NodeJS.ProcessEnv;
}

export async function launchOf(context: vscode.ExtensionContext): Promise<Launch> {
  const settings = vscode.workspace.getConfiguration("vouch");
  const endpoint = settings.get<string>("endpoint");
  const model = settings.get<string>("model");
  const env = { ...process.env };
  if (endpoint) {
    env.VOUCH_BASE_URL = endpoint;
    env.VOUCH_API_KEY = (await context.secrets.get(secretOf(endpoint))) ?? "";
  }
  if (model) env.VOUCH_MODEL = model;
  return { command: settings.get<string>("path") || context.asAbsolutePath("bin/vouch"), env };
}

export function modelOf({ env }: Launch): Model {
  return { base_url: env.VOUCH_BASE_URL ?? "", model: env.VOUCH_MODEL ?? "", key: env.VOUCH_API_KEY ?? "" };
}

/** Returns what `vouch doctor` finds wrong with the model. A run says what else it lacks. */
export async function modelFaults(context: vscode.ExtensionContext): Promise<string[]> {
  const { command, env } = await launchOf(context);
  return new Promise((resolve) => {
    execFile(command, ["doctor", "--json"], { env }, (error, stdout) => {
      const report = JSON.parse(stdout || "{}") as { findings?: { name: string; ok: boolean; text: string }[] };
      resolve(report.findings?.filter((f) => f.name === "model" && !f.ok).map((f) => f.text) ?? [String(error)]);
    });
  });
}

/** Asks for a model, and returns nothing if the user has left. */
export async function askForModel(): Promise<Model | undefined> {
  const box = { title: "Vouch: Set Up a Model", ignoreFocusOut: true };
  const ask = async (options: vscode.InputBoxOptions): Promise<string | undefined> =>
    (await vscode.window.showInputBox({ ...box, ...options }))?.trim();

  const providers = PROVIDERS.map((provider) => ({ ...provider, description: provider.endpoint }));
  const provider = await vscode.window.showQuickPick(providers, { ...box, placeHolder: "Where is the model?" });
  if (!provider) return undefined;
  const endpoint = provider.endpoint || (await ask({ prompt: "The endpoint, which usually ends in /v1" }));
  if (!endpoint) return undefined;
  const model = await ask({ prompt: "The model's name", value: provider.model });
  if (!model) return undefined;
  const prompt = "The key, if it needs one. It is kept in VS Code's secret storage";
  const key = provider.keyless ? "" : await ask({ prompt, password: true });
  return key === undefined ? undefined : { base_url: endpoint, model, key };
}

export async function storeModel(context: vscode.ExtensionContext, { base_url, model, key }: Model): Promise<void> {
  const settings = vscode.workspace.getConfiguration("vouch");
  await context.secrets.store(secretOf(base_url), key);
  await settings.update("endpoint", base_url, vscode.ConfigurationTarget.Global);
  await settings.update("model", model, vscode.ConfigurationTarget.Global);
}
