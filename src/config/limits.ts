/** Set well above real use, so that a mistake is refused at once and does not exhaust the bot or the warehouse. */
export const LIMITS = {
  configBytes: 5_000_000,
  /** With every alias written out. */
  configValues: 2_500_000,
  valuesPerByte: 100,
  routes: 100,
  models: 500,
  features: 1000,
  topFeatures: 50,
  classes: 50,
  segments: 5,
  segmentLevels: 20,
  versions: 20,
  categoryLevels: 100,
  spanDays: 1100,
  /** Drift goes unwatched during an event, so a mistyped year must not make one. */
  eventDays: 45,
  calendarEntries: 1000,
  textLength: 4000,
  commandsPerMinute: 30,
  sampleRowsPerDay: 2000,
  /** A category value held by fewer rows is never fetched or shown, since it could identify someone. */
  rowsToShowValue: 10,
} as const;
