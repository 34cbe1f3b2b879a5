export {
  type DurableContext,
  type DurableRunRecord,
  DurableScheduler,
  type DurableSchedulerOptions,
  type DurableStatus,
} from "../workers/durable.js";
export { WORKER_LIMITS } from "../workers/limits.js";
export { type ScheduledContext, type ScheduledOptions, scheduled } from "../workers/scheduled.js";
export * from "./scheduler.js";
