// The edits of an HPA's `behavior`, wherever a manifest or a chart keeps it.
import { canonicalJson } from '../../model/canonical-json.js';
import { scaleDownWindowSeconds, scaleUpWindowSeconds, withScaleUpWindow, type HpaSpec } from '../../model/hpa.js';
import { set, type Edit, type JsonMap, type Path } from './edits.js';

/** Field by field, so that no empty `behavior` is ever written: even that changes how an HPA scales up. */
export function behaviorEdits(parent: Path, now: HpaSpec, next: HpaSpec): Edit[] {
  // A plan that names no scale-up window ends the one that there is.
  const { scaleUp } = withScaleUpWindow(now, scaleUpWindowSeconds(next)).behavior ?? {};
  const wanted = {
    scaleUp: { stabilizationWindowSeconds: scaleUp?.stabilizationWindowSeconds, ...next.behavior?.scaleUp },
    scaleDown: next.behavior?.scaleDown,
  };
  return (['scaleUp', 'scaleDown'] as const).flatMap((direction) => {
    const live: JsonMap = { ...now.behavior?.[direction] };
    return Object.entries({ ...wanted[direction] })
      .filter(([field, value]) => value !== undefined && canonicalJson(value) !== canonicalJson(live[field]))
      .map(([field, value]) => set([...parent, 'behavior', direction, field], value));
  });
}

export function restatedBehavior(parent: Path, spec: HpaSpec): Edit[] {
  return [
    ...behaviorEdits(parent, { ...spec, behavior: undefined }, spec),
    set([...parent, 'behavior', 'scaleDown', 'stabilizationWindowSeconds'], scaleDownWindowSeconds(spec)),
    set([...parent, 'behavior', 'scaleUp', 'stabilizationWindowSeconds'], scaleUpWindowSeconds(spec)),
  ];
}
