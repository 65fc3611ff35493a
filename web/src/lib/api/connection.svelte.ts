/** Which of the two ways to the server is down. The frame says so while either is. */
export const lost = $state({ requests: false, socket: false });
