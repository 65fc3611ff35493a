import { execFileSync } from 'node:child_process';

// Worker threads, bundles and the CLI all run from dist/, so the tests build it first.
export default function build() {
  execFileSync('npm', ['run', '--silent', 'build'], { stdio: 'inherit' });
}
