import { defineConfig } from 'vite';
import { OLDEST_BROWSERS } from './oldest-browsers.js';

export default defineConfig({
  // Relative addresses keep the pages working where a proxy serves them under a path.
  base: './',
  logLevel: 'warn',
  build: {
    target: Object.entries(OLDEST_BROWSERS).map(([name, version]) => name + version),
    outDir: '../dist/pages',
    emptyOutDir: true,
    // The content security policy allows no data URL for a script's fetch.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    license: { fileName: 'licenses.md' },
    rolldownOptions: { input: ['console.html', 'map.html'] },
  },
});
