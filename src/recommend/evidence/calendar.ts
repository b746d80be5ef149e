// Where each moment of the history falls on the policy's wall clock.
import { hourOfWeek } from '../../model/floor.js';
import type { TimeWindow } from '../../model/history.js';

/** Every time zone is a whole number of quarter-hours from UTC. */
export const SLOT_SECONDS = 900;

/** A stretch of the history that has one wall-clock hour. When clocks go back, that lasts two hours. */
export interface WallHour {
  hourOfWeek: number;
  /** Wall-clock days since the history's first. */
  day: number;
  fromSlot: number;
  /** Exclusive. */
  toSlot: number;
}

/** A run asks for the same windows again and again, its own and those of drills, and reading a wall clock is slow. */
const asked = new Map<string, readonly WallHour[]>();
const MOST_WINDOWS_KEPT = 100;

export function wallHours({ startSeconds, endSeconds }: TimeWindow, timeZone: string): readonly WallHour[] {
  const key = `${startSeconds} ${endSeconds} ${timeZone}`;
  const known = asked.get(key);
  if (known) return known;
  const hours: WallHour[] = [];
  for (let slot = 0; startSeconds + slot * SLOT_SECONDS < endSeconds; slot++) {
    const hour = hourOfWeek(startSeconds + slot * SLOT_SECONDS, timeZone);
    const last = hours.at(-1);
    if (last?.hourOfWeek === hour) {
      last.toSlot++;
      continue;
    }
    const day = last ? last.day + Number(Math.floor(hour / 24) !== Math.floor(last.hourOfWeek / 24)) : 0;
    hours.push({ hourOfWeek: hour, day, fromSlot: slot, toSlot: slot + 1 });
  }
  if (asked.size >= MOST_WINDOWS_KEPT) asked.clear();
  asked.set(key, hours);
  return hours;
}

/** For each hour of the history, from a value for each hour of the week. */
export function weekAfterWeek(hours: readonly WallHour[], byHourOfWeek: number[]): number[] {
  return hours.map(({ hourOfWeek }) => byHourOfWeek[hourOfWeek]!);
}

/** A replica count for each slot of the history, from one for each of its hours. */
export function bySlot(hours: readonly WallHour[], replicas: number[]): Uint16Array {
  const slots = new Uint16Array(hours.at(-1)?.toSlot ?? 0);
  for (let hour = 0, slot = 0; hour < hours.length; hour++)
    for (; slot < hours[hour]!.toSlot; slot++) slots[slot] = Math.min(0xffff, replicas[hour]!);
  return slots;
}

export function isWeekend(hourOfWeek: number): boolean {
  return hourOfWeek >= 5 * 24;
}
