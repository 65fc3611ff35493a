import type { HandleClientError } from '@sveltejs/kit';

// A refusal by the server has words of its own. What comes here is mostly a page's code that could not be fetched.
export const handleError: HandleClientError = ({ error, status }) => {
  if (status === 404) return { message: 'There is no page at this address.' };
  console.error(error);
  return { message: 'The server may be out of reach, or newer than this tab. Trying again loads the page afresh.' };
};
