import type { Command, Option } from 'commander';
import { InputError } from '../contracts/index.ts';

/**
 * Commander keeps the last value of a flag that is given twice, in silence. This warns, unless the flag gathers a list.
 * It cannot refuse, because scripts written for the first release override their own defaults in that way.
 */
export function watchRepeatedFlags(command: Command): void {
  const given = new Map<string, Option>();
  for (const option of command.options) {
    // Commander's own listener came first, so the value has been parsed.
    command.on(`option:${option.name()}`, () => {
      const name = option.attributeName();
      const earlier = given.get(name);
      given.set(name, option);
      if (earlier && earlier !== option) throw new InputError(`Give only one of ${earlier.long} and ${option.long}.`);
      const takesOneValue = (option.required || option.optional) && !Array.isArray(command.getOptionValue(name));
      if (earlier && takesOneValue)
        console.error(`${option.long} is given twice, and takes one value. Only the last is used.`);
    });
  }
  for (const subcommand of command.commands) watchRepeatedFlags(subcommand);
}
