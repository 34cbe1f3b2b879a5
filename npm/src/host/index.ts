export type { Clock } from "./clock.js";
export type { NoticeListener, SchedulerNotice } from "./notices.js";
export type { Handler, HandlerContext } from "./options.js";
export { Scheduler, type SchedulerOptions, type StopOptions } from "./scheduler.js";
export { SqliteStore } from "./sqlite.js";
export { MemoryStore, type Store, type StoredRecord } from "./store.js";
