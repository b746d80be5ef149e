// What the page calls each plan and its figures.
import { formatDuration, formatNumber } from '../../model/text.js';
import type { Advice, DrillFigures } from '../../schema/advice.js';
import type { ReplayedPlan, Series } from '../../schema/api.js';
import { advisedPlanName, type ReplayedName } from '../../schema/plans.js';

/** "Recommended" is always where the steps end. Whether that has a weekly floor depends on whether the workload has one today. */
export function planLabels({ hpa }: Advice): Record<ReplayedName, string> {
  const hasFloor = advisedPlanName(hpa) === 'scheduled';
  return {
    current: 'Today',
    step: 'The next step',
    recommended: hasFloor ? 'Without the weekly floor' : 'Recommended',
    scheduled: hasFloor ? 'Recommended' : 'With a weekly floor',
    proposed: 'With an autoscaler',
  };
}

export interface NamedPlan extends ReplayedPlan {
  name: ReplayedName | 'trial';
  label: string;
}

export function replayedPlans({ plans }: Series, advice: Advice): NamedPlan[] {
  const labels = planLabels(advice);
  return (Object.keys(labels) as ReplayedName[]).flatMap((name) => {
    const plan = plans[name];
    return plan ? { ...plan, name, label: labels[name] } : [];
  });
}

export function overloadTime(minutes: number): string {
  if (minutes < 1) return minutes === 0 ? 'none' : '<1 min';
  return minutes < 120 ? `${formatNumber(minutes)} min` : formatDuration(minutes * 60);
}

export function recoveryTime({ recoverySeconds }: DrillFigures): string {
  if (recoverySeconds === undefined) return 'never';
  return recoverySeconds === 0 ? 'no overload' : formatDuration(recoverySeconds);
}
