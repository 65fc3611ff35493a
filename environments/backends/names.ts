import type { Random } from 'gatewright/sdk';

const GIVEN = (
  'Aisha Andre Beth Carlos Chloe Daniel Deepa Emeka Erin Farid Gemma Hugo Imani Jonas Keiko Leo Lucia Malik Maya ' +
  'Nadia Noah Olga Omar Paula Quentin Ravi Ruth Simon Sofia Theo Uma Victor Wendy Xavier Yara Zach'
).split(' ');
const FAMILY = (
  'Abbott Alvarez Banerjee Brennan Castillo Chen Dalton Dubois Eriksen Fischer Garcia Haddad Ito Jensen Kaplan Kim ' +
  'Larsen Mbeki Moreno Nguyen Okoye Petrov Quinn Rossi Santos Schultz Tanaka Underwood Vargas Walsh Yilmaz Zhang'
).split(' ');

/** Gives a new full name at each call, so that a world has only the namesakes that it plants. */
export function nameSource(random: Random): () => string {
  const used = new Set<string>();
  return () => {
    let name: string;
    do name = `${random.pick(GIVEN)} ${random.pick(FAMILY)}`;
    while (used.has(name));
    used.add(name);
    return name;
  };
}

export const givenName = (name: string): string => name.slice(0, name.indexOf(' '));
export const familyName = (name: string): string => name.slice(name.indexOf(' ') + 1);

export function emailOf(name: string, domain: string): string {
  return `${name.toLowerCase().replace(' ', '.')}@${domain}.example`;
}
