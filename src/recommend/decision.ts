// What was decided for a workload.
import type { Evaluation } from './evaluate.js';
import type { SizedContainer } from './requests/sized-container.js';
import type { FieldRule } from './rules.js';

export interface DecidedPlan extends Evaluation {
  rules?: FieldRule[];
  /** What the search expects on days that it has not seen. */
  expectedOverloadShare?: number;
}

/** Every plan has these containers: requests and HPA are one change. */
export interface Decision {
  containers: SizedContainer[];
  /** `searched` means that the search chose the HPA's target. `kept` leaves the target, or the lack of an HPA, as it is. */
  method: 'searched' | 'kept';
  /** The plan that is not the advised one is absent where it would add a risk. */
  recommended?: DecidedPlan;
  scheduled?: DecidedPlan;
  proposed?: DecidedPlan;
}
