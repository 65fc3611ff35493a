const MIB = 1024 * 1024;

export const SANDBOX_LIMITS = {
  commandSeconds: 60,
  /** Resident, over all processes. */
  memoryBytes: 512 * MIB,
  /** Threads count too. */
  processes: 64,
  /** For each of /workspace, /tmp and /dev/shm. */
  diskBytes: 64 * MIB,
  files: 20_000,
  outputBytes: 64 * 1024,
  /** How much of a workspace is kept for the verifier and stored with the episode. */
  keptBytes: 4 * MIB,
  keptFiles: 500,
};
export type SandboxLimits = typeof SANDBOX_LIMITS;
