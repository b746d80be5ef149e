#!/usr/bin/env node
import { CommanderError } from 'commander';
import { HeadroomError } from '../model/errors.js';
import { printable } from '../model/text.js';
import { EXIT_CODES } from './invocation.js';
import { createProgram, splitShortFlags } from './program.js';
import { tuneV8 } from './v8-flags.js';

// `headroom analyze | head` closes the pipe early, and that is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

tuneV8();

try {
  await createProgram().parseAsync(splitShortFlags(process.argv));
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT_CODES.success : EXIT_CODES.usage;
  } else if (error instanceof HeadroomError) {
    process.stderr.write(`error: ${printable(error.message)}\n`);
    process.exitCode = error.kind === 'usage' ? EXIT_CODES.usage : EXIT_CODES.failure;
  } else {
    throw error;
  }
}
