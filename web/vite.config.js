import { sveltekit } from '@sveltejs/kit/vite';
import tailwindcss from '@tailwindcss/vite';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [tailwindcss(), sveltekit()],
  logLevel: 'warn',
  build: { reportCompressedSize: false, rolldownOptions: { checks: { pluginTimings: false } } },
});
