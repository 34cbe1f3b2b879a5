export { ManualClock, type ManualClockOptions } from "../host/manual-clock.js";
