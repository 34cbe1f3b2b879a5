export { type InstrumentOptions, instrument } from "../otel.js";
