import { InvalidArgumentError } from 'commander';

export function example(...lines: string[]): string {
  return `\nExample:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

/** Resolves at the first Ctrl-C or SIGTERM. A second one ends the process as usual. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    process.once('SIGINT', () => resolve());
    process.once('SIGTERM', () => resolve());
  });
}

export function numberArgument(
  least: number,
  most = Infinity,
  kind: 'whole number' | 'number' = 'whole number',
): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? NaN : Number(text);
    if (value >= least && value <= most && (kind === 'number' ? Number.isFinite(value) : Number.isInteger(value)))
      return value;
    throw new InvalidArgumentError(`It must be a ${kind} from ${least}${most === Infinity ? ' up' : ` to ${most}`}.`);
  };
}

/** For an option that can be repeated, or given as a list with commas. */
export function listArgument(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((item) => item.trim())];
}
