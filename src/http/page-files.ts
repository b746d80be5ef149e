// The page's files. They are few and small, so they are read once, and no request ever names a path on disk.
import { createHash } from 'node:crypto';
import { readFileSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Response } from 'express';
import { HttpProblem } from './problem.js';

// Two levels up is the package, from src/http as from dist/cli.
const FOLDER = fileURLToPath(new URL('../../dist/page', import.meta.url));
const INDEX = 'web/index.html';

function readFiles(): Map<string, Buffer> {
  const names = readdirSync(FOLDER, { recursive: true, encoding: 'utf8' })
    .filter((entry) => path.extname(entry))
    .map((entry) => entry.replaceAll(path.sep, '/'));
  const files = new Map(names.map((name) => [name, readFileSync(path.join(FOLDER, name))]));
  for (const name of ['uPlot.esm.js', 'uPlot.min.css']) {
    files.set(`uplot/${name}`, readFileSync(createRequire(import.meta.url).resolve(`uplot/dist/${name}`)));
  }
  return files;
}

function securityPolicyOf(html: string): string {
  const importMap = /<script type="importmap">([^<]*)</.exec(html)?.[1] ?? '';
  return [
    "default-src 'none'",
    `script-src 'self' 'sha256-${createHash('sha256').update(importMap).digest('base64')}'`,
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
}

export class PageFiles {
  #files?: Map<string, Buffer>;

  sendIndex(response: Response): void {
    response.set('Content-Security-Policy', securityPolicyOf(this.#read(INDEX).toString()));
    this.send(response, INDEX);
  }

  send(response: Response, name: string): void {
    const bytes = this.#read(name);
    response.set('Cache-Control', 'private, no-cache').type(path.extname(name)).send(bytes);
  }

  #read(name: string): Buffer {
    const bytes = (this.#files ??= readFiles()).get(name);
    if (!bytes) throw new HttpProblem(404, 'The page has no such file.');
    return bytes;
  }
}
