/** How one build gets its wasm. The build script points `#loader` at one of the files beside this. */
export interface Loader {
  load(): BufferSource | WebAssembly.Module;
  /** Present where the wasm must be fetched before `load`. */
  fetch?(source?: string | object): Promise<void>;
  /** Present where the build is not bundled, and so can find the packages that are installed beside it. */
  require?(name: string): unknown;
}
