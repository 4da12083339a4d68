import type { ErrorCode } from './generated/model.js';

export interface Failure {
  code: ErrorCode;
  message: string;
  path?: string;
}

/** Only the package makes its errors. */
export let errorOf: (failure: Failure, options?: { cause?: unknown }) => AgentscrollError;

/** Why a call failed. Damage inside a readable file is no error but a `Diagnostic`. */
export class AgentscrollError extends Error {
  /** Stable, and the same in Rust and Python. */
  readonly code: ErrorCode;
  /** The file or folder concerned. */
  readonly path: string | undefined;

  static {
    errorOf = (failure, options) => new AgentscrollError(failure, options);
  }

  private constructor({ code, message, path }: Failure, options?: { cause?: unknown }) {
    super(message, options);
    // By this name the platform and VS Code know an error that needs no report.
    this.name = code === 'cancelled' ? 'AbortError' : 'AgentscrollError';
    this.code = code;
    this.path = path;
  }
}

export function invalid(message: string): AgentscrollError {
  return errorOf({ code: 'invalid_argument', message });
}

export function cancelled({ reason }: AbortSignal): AgentscrollError {
  return errorOf({ code: 'cancelled', message: 'cancelled' }, { cause: reason });
}
