// How a plan's weekly floor reaches the HPA, and what the autoscaler must be like to carry it.
import { floorByHour } from '../../model/floor.js';
import { toleratedRatios, type HpaSpec } from '../../model/hpa.js';
import { isFloorTrigger } from '../../model/keda.js';
import { percent } from '../../model/text.js';
import type { HpaAdvice } from '../../schema/advice.js';
import { triggerOf } from './autoscaler-edits.js';
import { Refusal } from './edits.js';
import { keepsZeroMinimum, type AutoscalerContext } from './scaler.js';
import type { Scaling } from './scaling.js';

export type FloorDelivery = 'cron-triggers' | 'external-metric' | 'datadog';

const MAX_LABEL_LENGTH = 63;
/** KEDA's name for the one metric that a `scalingModifiers` formula leaves. */
const KEDA_FORMULA_METRIC = 'composite-metric';

export function scalingNow({ current, scaledObject, floorDelivery, floorCarrier }: HpaAdvice, hpa: HpaSpec): Scaling {
  if (!scaledObject?.triggers.some(isFloorTrigger)) return { hpa, floorDelivery, floorCarrier };
  // Triggers that could not be read back count as a floor that matches no plan.
  return { hpa, floor: current.floor ?? { timeZone: '', slots: [] }, floorDelivery: 'CronTriggers' };
}

export function plannedScaling(
  { hpa, workload }: AutoscalerContext,
  advised: Scaling,
  delivery: FloorDelivery,
  notes: string[],
): Scaling {
  let spec = advised.hpa;
  if (keepsZeroMinimum(hpa) && spec.minReplicas !== hpa.current.spec.minReplicas) {
    notes.push(`It scales to zero, which stays: minReplicas ${spec.minReplicas} is left out.`);
    spec = { ...spec, minReplicas: hpa.current.spec.minReplicas };
  }
  const { floor } = advised;
  const byGauge = delivery !== 'cron-triggers' && !hpa.scaledObject;
  // A floor that is empty today is worth a gauge, which follows new advice, but there are no triggers to write.
  if (!floor || (floor.slots.length === 0 && !floor.events && !byGauge)) {
    if (floor) notes.push('It needs no weekly floor, so it gets none.');
    else if (hpa.floorDelivery) notes.push('This plan ends the weekly floor. To keep one, pass --plan scheduled.');
    return { hpa: spec };
  }
  const [highest, tolerated] = [Math.max(...floorByHour(floor)), toleratedRatios(spec).highest];
  const enough = Math.ceil(highest / tolerated - 1e-9);
  if (enough < highest) {
    notes.push(
      `The HPA's ${percent(tolerated - 1)} tolerance applies to the floor too: one of ${highest} leaves ${enough} pods as they are.`,
    );
  }
  if (byGauge) {
    if (workload.name.length > MAX_LABEL_LENGTH) {
      throw new Refusal(`A metric selector holds ${MAX_LABEL_LENGTH} characters, and the name is longer.`);
    }
    return {
      hpa: spec,
      floorDelivery: 'ExternalMetric',
      ...(delivery === 'datadog' && { floorCarrier: 'Datadog' }),
    };
  }
  if (delivery !== 'cron-triggers') notes.push('KEDA owns its HPA, so the floor comes as cron triggers.');
  checkCronTriggersFit(hpa, spec);
  if (!hpa.scaledObject) notes.push('A ScaledObject takes the HPA over, which needs KEDA 2.11 or later.');
  return { hpa: spec, floor, floorDelivery: 'CronTriggers' };
}

function checkCronTriggersFit(hpa: HpaAdvice, spec: HpaSpec): void {
  if (hpa.scaledObject) {
    if (!spec.metrics.some(({ external }) => external?.metric.name === KEDA_FORMULA_METRIC)) return;
    throw new Refusal('Its scalingModifiers formula would ignore cron triggers. Use --plan recommended.');
  }
  const foreign = [...hpa.current.spec.metrics, ...spec.metrics].find((metric) => !triggerOf(metric));
  const fix = 'Use --floor-delivery external-metric.';
  if (foreign) throw new Refusal(`A ScaledObject cannot carry the HPA's ${foreign.type} metric. ${fix}`);
  if (hpa.name.length > MAX_LABEL_LENGTH) {
    throw new Refusal(`KEDA takes HPA names of up to ${MAX_LABEL_LENGTH} characters. ${fix}`);
  }
}
