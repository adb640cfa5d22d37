import { ConfigurationTarget, type Disposable, workspace } from "vscode";
import manifest from "../../package.json";

export const EXTENSION_NAMESPACE = "kernLsp";

export function getSettings() {
  return workspace.getConfiguration(EXTENSION_NAMESPACE);
}

/** Writes to the workspace settings if they already define `key`, or else to the user settings. */
export async function updateSetting(key: string, value: unknown): Promise<void> {
  const hasWorkspaceValue = getSettings().inspect(key)?.workspaceValue !== undefined;
  await getSettings().update(
    key,
    value,
    hasWorkspaceValue ? ConfigurationTarget.Workspace : ConfigurationTarget.Global,
  );
}

export function onSettingChanged(key: string, listener: () => unknown): Disposable {
  return workspace.onDidChangeConfiguration(
    (event) => event.affectsConfiguration(`${EXTENSION_NAMESPACE}.${key}`) && listener(),
  );
}

interface SettingSchema {
  enum?: string[];
  enumDescriptions?: string[];
  anyOf?: SettingSchema[];
}

/** Returns the enum values that the manifest declares for `key`, as quick pick items. */
export function getSettingChoices(key: string): { label: string; description?: string }[] {
  const groups = manifest.contributes.configuration as { properties: Record<string, unknown> }[];
  const schema = groups
    .map((group) => group.properties[`${EXTENSION_NAMESPACE}.${key}`])
    .find(Boolean) as SettingSchema;
  const enumSchema = schema.anyOf?.[0] ?? schema;
  return (enumSchema.enum ?? []).map((label, index) => ({ label, description: enumSchema.enumDescriptions?.[index] }));
}
