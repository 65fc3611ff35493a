/** A failure that has no form to appear in. The frame shows it until it is dismissed. */
export const notice = $state({ message: '' });

export function notify(message: string): void {
  notice.message = message;
}
