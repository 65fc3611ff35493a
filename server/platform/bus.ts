import { EventEmitter } from 'node:events';

/** Messages between processes. One may be lost, so nothing that must happen depends on it alone. */
export interface Bus {
  publish(channel: string, message?: string): void;
  /** Returns the function that stops listening. */
  listen(channel: string, listener: (message: string) => void): () => void;
}

export function localBus(): Bus {
  const events = new EventEmitter().setMaxListeners(0);
  return {
    publish: (channel, message = '') => void events.emit(channel, message),
    listen(channel, listener) {
      events.on(channel, listener);
      return () => events.off(channel, listener);
    },
  };
}
