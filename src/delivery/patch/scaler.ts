// Which object decides a workload's scaling, its HPA or a ScaledObject, and what that object holds under a plan.
import type { HpaMetric } from '../../model/hpa.js';
import { allowsZero, isMeantToReachZero } from '../../model/keda.js';
import type { TargetRef } from '../../model/workload.js';
import type { HpaAdvice } from '../../schema/advice.js';
import { restatedBehavior } from './behavior-edits.js';
import { cronTriggersFor, type CronTrigger } from './cron-triggers.js';
import { set, type Edit } from './edits.js';
import { datadogFloorMetric, floorMetric } from './floor-metric.js';
import { cronFloorOf, readsGauge, type Scaling } from './scaling.js';

export const HPA_KIND = 'HorizontalPodAutoscaler';
export const HPA = { apiVersion: 'autoscaling/v2', kind: HPA_KIND };
export const SCALED_OBJECT = { apiVersion: 'keda.sh/v1alpha1', kind: 'ScaledObject' };

export const HPA_CONFIG = ['spec', 'advanced', 'horizontalPodAutoscalerConfig'];

export interface AutoscalerContext {
  namespace: string;
  workload: TargetRef;
  hpa: HpaAdvice;
  fromSeconds: number;
}

/** The object that decides the scaling today. */
export function scalerOf({ name, scaledObject }: HpaAdvice): TargetRef {
  return scaledObject ? { ...SCALED_OBJECT, name: scaledObject.name } : { ...HPA, name };
}

/** Each setting of that object as a plan has it, whether it changes or not. Triggers are left out. */
export function restatedScaler(context: AutoscalerContext, plan: Scaling): Edit[] {
  const { scaledObject } = context.hpa;
  const { minReplicas, maxReplicas } = plan.hpa;
  const parent = scaledObject ? HPA_CONFIG : ['spec'];
  const settings = scaledObject
    ? { minReplicaCount: keepsZeroMinimum(context.hpa) ? 0 : minReplicas, maxReplicaCount: maxReplicas }
    : { minReplicas, maxReplicas, metrics: hpaMetricsOf(context, plan) };
  return [
    ...Object.entries(settings).map(([key, value]) => set(['spec', key], value)),
    ...restatedBehavior(parent, plan.hpa),
  ];
}

export function hpaMetricsOf({ namespace, workload }: AutoscalerContext, scaling: Scaling): HpaMetric[] {
  const metricOf = scaling.floorCarrier === 'Datadog' ? datadogFloorMetric : floorMetric;
  return [...scaling.hpa.metrics, ...(readsGauge(scaling) ? [metricOf(namespace, workload)] : [])];
}

export function floorTriggersOf({ fromSeconds }: AutoscalerContext, scaling: Scaling): CronTrigger[] {
  const floor = cronFloorOf(scaling);
  return floor ? cronTriggersFor(floor, fromSeconds) : [];
}

/** A minReplicaCount of 0 that the owner's own triggers make use of stays, whatever the HPA's minimum is. */
export function keepsZeroMinimum({ scaledObject }: HpaAdvice): boolean {
  return scaledObject?.minReplicaCount === 0 && isMeantToReachZero(scaledObject);
}

/** Cron triggers beside cpu and memory ones let KEDA go to zero between them, which it never did without them. */
export function mustStopIdling({ scaledObject }: HpaAdvice, plan: Scaling): boolean {
  return !!scaledObject && !!cronFloorOf(plan) && allowsZero(scaledObject) && !isMeantToReachZero(scaledObject);
}
