export type * from "./documents.js";
export { type Attempt, Engine, type EngineOptions, type LoadJobsOptions, loadJobs } from "./engine.js";
export type {
  Abort,
  Cause,
  JobRecord,
  LastRun,
  Notice,
  NoticeKind,
  Outcome,
  Routing,
  Run,
  Status,
} from "./results.js";
