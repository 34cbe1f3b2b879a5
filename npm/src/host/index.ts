export type { Clock } from "./clock.js";
export type { HistoryOptions, RunFilter, RunListener, RunRecord } from "./history.js";
export type { NoticeListener, SchedulerNotice } from "./notices.js";
export type { BackfillOptions, Synced, SyncOptions, TriggerOptions } from "./operations.js";
export type { Handler, HandlerContext } from "./options.js";
export { type PostgresOptions, type PostgresPool, PostgresStore } from "./postgres.js";
export { Scheduler, type SchedulerOptions, type StopOptions } from "./scheduler.js";
export { SqliteStore } from "./sqlite.js";
export { MemoryStore, type Store, type StoredRecord } from "./store.js";
