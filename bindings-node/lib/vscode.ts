import { basename, dirname, join } from 'node:path';
import { invalid } from './error.js';

/** As much of `vscode.ExtensionContext` as is needed. */
export interface ExtensionContext {
  /** The extension's storage for the open workspace. */
  readonly storageUri?: { readonly fsPath: string } | undefined;
  /** Its storage for all workspaces. */
  readonly globalStorageUri?: { readonly fsPath: string } | undefined;
}

/** The editor's `User` folder. An extension's storage lies at a known depth under it. */
export function userFolder({ storageUri, globalStorageUri }: ExtensionContext): string {
  if (storageUri) return join(storageUri.fsPath, '..', '..', '..');
  if (!globalStorageUri) throw invalid('expected the context of an extension');
  const profile = join(globalStorageUri.fsPath, '..', '..');
  return basename(dirname(profile)) === 'profiles' ? join(profile, '..', '..') : profile;
}

/** The folder in which the editor keeps the state of the open workspace. */
export function workspaceFolder({ storageUri }: ExtensionContext): string {
  if (!storageUri) throw invalid('this window has no workspace');
  return dirname(storageUri.fsPath);
}
