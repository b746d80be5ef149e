// Where the advice does not fit the workload's bounds, its runtime or its cluster.
import { isPinned, resourceOf } from '../../model/hpa.js';
import { PROFILES } from '../../model/policy.js';
import { RESOURCE_KEYS } from '../../model/quantity.js';
import { reservedBy } from '../effective-pod.js';
import { RESOURCES } from '../requests/rounding.js';
import { maximum, sum } from '../statistics.js';
import { cores, minutesAWeek } from '../wording.js';
import { inEachContainer, inEachResource, type FindingKind } from './kind.js';

export const MISFITS = {
  BoundBelowNeed: {
    severity: 'Warning',
    meaning: 'A bound keeps a request below what its container needs.',
    find: inEachContainer((container) =>
      RESOURCE_KEYS.map((key) => {
        const { field, noun, write } = RESOURCES[key];
        const { request, need = 0, podMax } = container[field] ?? {};
        if (podMax) {
          const maximum =
            podMax.rule === 'PodLimit'
              ? `the pod's own limit of ${write(podMax.amount)}`
              : `the LimitRange's maximum of ${write(podMax.amount)} for a pod`;
          return { message: `${container.name} needs more ${noun} than ${maximum} leaves it; raise that maximum.` };
        }
        const message = `${container.name} needs ${write(need)} of ${noun}, but a bound holds its request to ${write(request?.amount ?? 0)}; raise the bound.`;
        return (request?.amount ?? 0) < need && { message };
      }),
    ),
  },
  MaxBelowNeed: {
    severity: 'Warning',
    meaning: "The load needs the policy's `maxReplicas`, or more.",
    find: ({ policy: { maxReplicas = Infinity, requestsOnly }, advised }) => {
      const hpa = advised?.plan.hpa;
      const isReached =
        (advised?.figures?.peakReplicas ?? 0) >= maxReplicas ||
        advised?.rules?.some(({ field, rule }) => field === 'maxReplicas' && rule === 'AddsRisk');
      const message = `The load reaches the policy's maxReplicas of ${maxReplicas}, and has no room past it; raise the bound.`;
      return !requestsOnly && !!hpa && !isPinned(hpa) && isReached && { message };
    },
  },
  QuotaExceeded: {
    severity: 'Warning',
    meaning: 'At its peak, the advised plan would not fit the ResourceQuota.',
    find: inEachResource((key, { workload, history, live, advised }) => {
      if (!advised) return undefined;
      const { noun, write } = RESOURCES[key];
      const peakPods = (live.hpa && (advised.figures?.peakReplicas ?? maximum(history.replicas))) || workload.replicas;
      const extra =
        reservedBy(advised.plan, workload)[key] * peakPods - reservedBy(live, workload)[key] * workload.replicas;
      const left = Math.max(0, workload.constraints.quotaLeft[key] ?? Infinity);
      const message = `At ${peakPods} pods the advice requests ${write(extra)} more ${noun} than now, and the ResourceQuota has ${write(left)} left.`;
      return extra > left + 1e-9 && { message };
    }),
  },
  NoNodeFits: {
    severity: 'Warning',
    meaning: 'The advised pod is larger than any node.',
    find: inEachResource((key, { workload, advised }) => {
      const { noun, write } = RESOURCES[key];
      const [request, largest = Infinity] = [
        advised ? reservedBy(advised.plan, workload)[key] : 0,
        workload.constraints.largestNode[key],
      ];
      return (
        request > largest && {
          message: `The advised pod requests ${write(request)} of ${noun}, and the largest node has ${write(largest)}.`,
        }
      );
    }),
  },
  GoMaxProcsMismatch: {
    severity: 'Warning',
    meaning: '`GOMAXPROCS` does not fit the advised request or limit.',
    find: inEachContainer(({ name, runtime: { goMaxProcs }, cpu }) => {
      if (!goMaxProcs) return undefined;
      const [requestCores = 0, limitCores = Infinity] = [cpu?.request.amount, cpu?.limit.amount];
      const so = (effect: string): { message: string } => ({
        message: `${name} has GOMAXPROCS=${goMaxProcs}, so ${effect}.`,
      });
      if (goMaxProcs < requestCores) return so(`it cannot use its request of ${cores(requestCores)}`);
      return goMaxProcs > 2 * Math.ceil(limitCores) && so(`it will be throttled at its limit of ${cores(limitCores)}`);
    }),
  },
  BudgetNotMet: {
    severity: 'Info',
    meaning: "No plan keeps overload within the profile's budget, so the advice is the best trade.",
    worseWhen: 'when overload is over twice the budget',
    find: ({ policy, advised }) => {
      if (advised?.expectedOverloadShare === undefined) return undefined;
      const budgetShare = PROFILES[policy.profile].overloadBudgetPercent / 100;
      const overloadShare = Math.max(advised.expectedOverloadShare, (advised.figures?.overloadPercent ?? 0) / 100);
      const message = `Load rises faster than pods start, and no plan keeps to the ${policy.profile} budget of ${minutesAWeek(budgetShare)} of overload at a sane cost; the best trade has about ${minutesAWeek(overloadShare)}.`;
      return overloadShare > budgetShare && { message, isWorse: overloadShare > 2 * budgetShare };
    },
  },
  PodLevelRequests: {
    severity: 'Info',
    meaning: "The pod's own request decides, and is left alone.",
    holdsBack: true,
    worseWhen: 'when that request is under the memory peak',
    find: inEachResource((key, { live, containers }) => {
      const [request, { noun, write }] = [live.podRequests?.[key], RESOURCES[key]];
      const used = sum(
        containers.map((container) => (key === 'cpuCores' ? container.cpuHighCores : container.memoryPeakBytes)),
      );
      return (
        request !== undefined && {
          message: `The pod requests ${write(request)} of ${noun} as a whole, which advice does not change; its containers use up to ${write(used)}.`,
          isWorse: key === 'memoryBytes' && used > request,
        }
      );
    }),
  },
  ManagedByVpa: {
    severity: 'Info',
    meaning: 'A VPA decides a request.',
    holdsBack: true,
    worseWhen: 'when the HPA scales on the same resource',
    find: inEachResource((key, { workload: { activeVpa }, live }) => {
      const { field, noun } = RESOURCES[key];
      const isWorse = live.hpa?.metrics.some((metric) => resourceOf(metric)?.name === field);
      const message = `The VerticalPodAutoscaler ${activeVpa?.name} sets ${noun} requests, so they are left alone${isWorse ? `, but the HPA scales on ${noun} too and the two conflict` : ''}.`;
      return activeVpa?.resources.includes(field) && { message, isWorse };
    }),
  },
} satisfies Record<string, FindingKind>;
