// The parts of a status that say how to get to the advice safely: latency, events, and what was reverted.
import * as z from 'zod';
import { count, keyedList, timestamp } from '../model/fields.js';

export const settingSchema = z.object({
  field: z.string().describe('This names a setting, such as minReplicas or app.requests.cpu.'),
  value: z.number().describe("The setting's value is in cores, bytes, percent, seconds or pods."),
});

/** Where a workload stands after advice is given, and what it is offered there. The manual's table comes from this. */
export const FOLLOW_UP_STATES = {
  Proposed: { when: 'There is advice that is not applied.', offers: 'Headroom offers the next step.' },
  Watching: {
    when: 'A setting moved toward the advice, and has not yet run through a weekday peak.',
    offers: 'Headroom offers only fixes.',
  },
  HeldUp: { when: 'The change ran through a weekday peak with no harm.', offers: 'Headroom offers the next step.' },
  Harmed: {
    when: 'The verdict is `Worse`. Only a revert, or the harm leaving the history, ends this.',
    offers: 'Headroom offers the revert, and fixes.',
  },
  TakenBack: {
    when: 'The change was undone.',
    offers: 'Headroom offers nothing leaner than the settings that were restored.',
  },
} as const;

export type FollowUpState = keyof typeof FOLLOW_UP_STATES;

export const revertedSchema = z.object({
  at: timestamp.describe('The last revert was seen at this time.'),
  settings: keyedList(settingSchema, 'field').describe(
    'The revert went back to these settings, and advice is no leaner than they are.',
  ),
  policy: z
    .string()
    .describe(
      'The policy had this profile, highest target and latency objective at that time. Changing one of them lifts the revert.',
    ),
  afterHarm: z.boolean().optional().describe('The step that was taken back had the verdict Worse.'),
});

export const eventSchema = z.object({
  name: z.string().describe('The policy gives the event this name.'),
  from: timestamp.describe('The event starts at this time.'),
  until: timestamp.describe('The event ends at this time.'),
  readyAt: timestamp.describe('The minimum must be raised by this time.'),
  minReplicas: count.describe("This many pods of today's size must be ready when the event starts."),
  maxReplicas: count.describe('The event needs this maxReplicas.'),
  peakReplicas: count.describe("The event's replay reaches this many pods at most."),
  usual: z
    .object({
      minReplicas: count.describe('This is the value of minReplicas.'),
      maxReplicas: count.describe('This is the value of maxReplicas.'),
    })
    .describe(
      'The undo goes back to these settings, which are those without any event, or those of an event that runs longer.',
    ),
  applied: z
    .object({
      minReplicas: count.optional().describe('This is the value of minReplicas.'),
      maxReplicas: count.optional().describe('This is the value of maxReplicas.'),
    })
    .optional()
    .describe("The event's patch gave these settings the values that they have today."),
  message: z.string().describe("This sentence says what the event's figures rest on."),
  withheld: z.string().optional().describe('The event has no patch, because a patch would add this risk.'),
});

export const latencySchema = z.object({
  objectiveSeconds: z.number().describe('The policy sets this latency objective.'),
  percentile: z.number().describe('The latency objective is for this percentile.'),
  message: z.string().describe('This sentence says what the history shows of latency, and up to which load.'),
  highestSeenCores: z.number().optional().describe('Latency is known up to this much CPU in one pod.'),
  breaksAtCores: z.number().optional().describe('The latency objective broke from this much CPU in one pod.'),
  points: z
    .array(
      z.object({
        podCores: z.number().describe('The mean pod used this much CPU.'),
        seconds: z.number().describe('This was the median latency while the mean pod used about that much CPU.'),
      }),
    )
    .max(24)
    .optional()
    .describe('Each point gives the latency at one load.'),
});

export type Reverted = z.infer<typeof revertedSchema>;
export type EventAdvice = z.infer<typeof eventSchema>;
export type LatencyAdvice = z.infer<typeof latencySchema>;
