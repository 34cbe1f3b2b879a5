export type * from "./documents.js";
export { type Attempt, Engine, type EngineOptions, type LoadJobsOptions, loadJobs } from "./engine.js";
export type * from "./names.js";
export type { Abort, JobRecord, LastRun, Notice, Routing, Run, Status } from "./results.js";
