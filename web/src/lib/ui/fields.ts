/** What a form held when it was sent. An empty optional field is null, and a 0 is 0. */
export class Fields {
  constructor(private readonly data: FormData) {}

  text(name: string): string {
    return String(this.data.get(name) ?? '');
  }

  optional(name: string): string | null {
    return this.text(name).trim() || null;
  }

  number(name: string): number | null {
    return this.optional(name) === null ? null : Number(this.text(name));
  }

  all(name: string): string[] {
    return this.data.getAll(name).map(String);
  }
}

export const commaSeparated = (text: string): string[] => text.split(',').flatMap((item) => item.trim() || []);
