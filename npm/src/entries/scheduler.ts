export * from "../engine/index.js";
export * from "./index.js";
