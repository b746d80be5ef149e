import { describe, expect, it } from 'vitest';
import { stacksOf } from '../../../../src/delivery/repository/forms/values-stacks.js';

describe.each(['', 'deploy/'])('files of values under "%s"', (root) => {
  const stacks = (fitting: string[], others: string[] = []) =>
    stacksOf(
      fitting.map((path) => root + path),
      others.map((path) => root + path),
    ).map((stack) => stack.map((path) => path.slice(root.length)).join(' < '));

  it.each(['prod/web.yaml', 'envs/prod/web.yaml', 'web.yaml'])('lay %s on its namesake in a common folder', (top) =>
    expect(stacks(['common/web.yaml', top])).toEqual([`common/web.yaml < ${top}`]),
  );

  it("lay an environment's file on its stem, and not another service's file", () =>
    expect(stacks(['web.yaml', 'web-prod.yaml', 'web-admin.yaml'])).toEqual([
      'web.yaml',
      'web.yaml < web-prod.yaml',
      'web-admin.yaml',
    ]));

  it("lay each file on the bases of its folders, the outermost first, and on no other folder's", () =>
    expect(stacks(['eu/defaults.yaml', 'common.yaml', 'eu/web.yaml', 'europe/web.yaml'])).toEqual([
      'common.yaml < eu/defaults.yaml < eu/web.yaml',
      'common.yaml < europe/web.yaml',
    ]));

  it("count a file without the chart's keys only where it is named after one that has them", () =>
    expect(stacks(['values.yaml'], ['values-eu.yaml', 'notes.yaml'])).toEqual([
      'values.yaml',
      'values.yaml < values-eu.yaml',
    ]));

  it('keep a thousand services apart', () => {
    const names = Array.from({ length: 1000 }, (_, index) => `svc${index}.yaml`);
    expect(stacks(names.flatMap((name) => [`common/${name}`, `prod/${name}`]))).toEqual(
      names.map((name) => `common/${name} < prod/${name}`),
    );
  });
});
