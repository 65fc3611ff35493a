import { execFileSync } from 'node:child_process';

// Worker threads, bundles and the CLI all run from dist/, so the tests build it first, once.
export default function build() {
  if (process.env.BUILT) return;
  execFileSync('npm', ['run', '--silent', 'build'], { stdio: 'inherit' });
  process.env.BUILT = 'true';
}
