// What advice says of each live workload, as far as finding its source needs.
import { groupBy } from '../../model/group-by.js';
import type { Plan } from '../../model/plan.js';
import { targetRefOf, type TargetRef } from '../../model/workload.js';
import { isAbout } from '../../schema/helm-paths.js';
import { currentPlanOf, planOf } from '../../schema/plans.js';
import type { Recommendation } from '../../schema/recommendation.js';
import type { RepositoryConfig } from '../../schema/repository-config.js';
import { keyOf, type WorkloadChange } from '../patch/change.js';
import { scalerOf } from '../patch/scaler.js';
import { resolvePath } from './tree.js';

export interface Live {
  key: string;
  /** Absent where the advice names none. */
  cluster?: string;
  item: Recommendation;
  namespace: string;
  /** The object that holds the pod template. */
  template: TargetRef;
  /** Those of the template. */
  containers: string[];
  scaler?: TargetRef;
  /** Today's first. See `agreementOf`. */
  plans: Plan[];
  /** The folders or files that it must be deployed from. */
  within: string[];
}

/** `ahead` are changes that an earlier run may have written. */
export function liveWorkloads(
  items: Recommendation[],
  ahead: WorkloadChange[],
  folder: string,
  { sources }: RepositoryConfig,
): Live[] {
  const changesOf = groupBy(ahead, ({ key }) => key);
  return items.flatMap((item) => {
    const {
      metadata: { namespace },
      spec,
      status,
    } = item;
    if (!status?.containers) return [];
    const [today, { cluster }] = [currentPlanOf(status), status];
    const written = changesOf.get(keyOf(item))?.flatMap(({ scaling, offer: { to } }) =>
      (scaling ? [scaling.interim, scaling.plan] : [today]).map(({ hpa }): Plan => ({
        containers: to.containers,
        hpa,
      })),
    ) ?? [{ containers: (planOf(status) ?? today).containers, hpa: today.hpa }];
    const chosen = sources.find(
      (entry) => isAbout(entry, { namespace, ...spec.targetRef }) && (entry.cluster ?? cluster) === cluster,
    );
    return {
      key: keyOf(item),
      cluster,
      item,
      namespace,
      template: status.templateRef ?? targetRefOf(spec.targetRef),
      containers: status.containers.filter(({ role }) => role !== 'InjectedSidecar').map(({ name }) => name),
      scaler: status.hpa && scalerOf(status.hpa),
      plans: [today, ...written],
      within: [folder, ...(chosen ? [resolvePath('', chosen.path) ?? chosen.path] : [])],
    };
  });
}
