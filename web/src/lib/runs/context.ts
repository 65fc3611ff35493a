import { createContext } from 'svelte';
import type { Run } from './report';

/** The run that the layout keeps fresh, for the pages under it. */
export const [getRun, setRun] = createContext<{ readonly current: Run }>();
