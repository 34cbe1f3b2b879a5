export * from "../engine/index.js";
export * from "../host/index.js";
export * from "./index.js";
