export { addApi } from './api.ts';
