// Rust to wasm and its JavaScript glue, in build/wasm/PROFILE.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { namesInOrder } from "./function-order.js";
import { root, run, runInstalled } from "./tools.js";

const TARGET = "wasm32-unknown-unknown";

// Each gain below is in the preview wasm, gzipped. A flag that saves under 1 KB is not kept.

/** These make the file larger but its gzip smaller, by 1.1 KB and 1.7 KB. */
const FOR_GZIP = ["--one-caller-inline-max-function-size=60", "--skip-pass=memory-packing"];
const SHRINK = ["-Oz", "--strip-target-features", ...FOR_GZIP];

/** By folder, which is named after its Cargo profile unless `profile` is given. */
const PROFILES = {
  "wasm-preview": {
    compile: compileSmall,
    finish: shrinkMore,
  },
  "wasm-fast": { compile: (args) => run("cargo", args), finish: strip },
  "wasm-full": {
    compile: (args) => compileSmall([...args, "--features=engine"]),
    finish: shrink,
  },
  "wasm-cli": {
    crate: "kalends-wasm-cli",
    compile: (args) => run("cargo", args),
    finish: strip,
  },
  "wasm-dev": { compile: compileWithEngine },
  // These link the core as the preview has compiled it, and so take only seconds.
  "wasm-cron": {
    crate: "kalends-wasm-cron",
    profile: "wasm-preview",
    compile: compileSmall,
    finish: shrinkMore,
  },
  "wasm-text": {
    crate: "kalends-wasm-text",
    profile: "wasm-preview",
    compile: compileSmall,
    finish: shrink,
  },
};

const SMALL_RUSTFLAGS = [
  "-Zunstable-options -Cpanic=immediate-abort -Zlocation-detail=none",
  // wasm-bindgen then needs no shim around each export: 2 KB less wasm, for 1 KB more glue.
  "-Ctarget-feature=-reference-types,-multivalue",
];

/** Each stops a transformation that trades size for speed even at opt-level "z". They are for the last link. */
const SMALL_LLVM_OPTIONS = [
  // Together, 7.7 KB.
  "max-store-memcpy=1",
  "max-store-memset=1",
  // 1.9 KB.
  "disable-lsr",
].map((option) => `-Cllvm-args=-${option}`);

/** What rustc's wasm32 target may emit. Node 20 and browsers from 2022 on run them all. */
const WASM_FEATURES = [
  "bulk-memory",
  "multivalue",
  "mutable-globals",
  "nontrapping-float-to-int",
  "reference-types",
  "sign-ext",
];

const outputOf = (program, ...args) =>
  execFileSync(program, args, { cwd: root, stdio: ["ignore", "pipe", "inherit"] });
const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Each version of the tool is built once, in the user's cache folder, which clones and git installs share. */
function bindgen(wasm, folder) {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "kalends/bindgen");
  const version = createHash("sha256")
    .update(outputOf("cargo", "tree", "-p", "wasm-bindgen-cli-support", "--depth=0"))
    .update(readFileSync(join(root, "bindings-wasm/bindgen/src/main.rs")))
    .digest("hex");
  const tool = join(cache, `kalends-bindgen-${version.slice(0, 16)}`);
  if (!existsSync(tool)) {
    run("cargo", ["build", "-p", "kalends-bindgen", "--target-dir", cache]);
    // Another build may be here too: it needs the original, and must not run half a copy.
    const copy = `${tool}.${process.pid}`;
    copyFileSync(join(cache, "debug/kalends-bindgen"), copy);
    renameSync(copy, tool);
  }
  run(tool, [wasm, folder]);
}

function wasmOpt(wasm, flags) {
  const enabled = WASM_FEATURES.map((feature) => `--enable-${feature}`);
  runInstalled("wasm-opt", [...flags, ...enabled, wasm, "-o", wasm]);
}

function strip(wasm) {
  wasmOpt(wasm, ["--strip-debug"]);
}

function shrink(wasm, before = []) {
  wasmOpt(wasm, [...before, ...SHRINK, "--reorder-functions"]);
  // Like functions side by side save 4.6 KB, and 58 KB in the full wasm.
  appendFileSync(wasm, namesInOrder(readFileSync(wasm)));
  wasmOpt(wasm, ["--reorder-functions-by-name", "--optimize-level=2", "--shrink-level=2"]);
}

/** Saves 1.1 KB more, at twice the time, which the full wasm cannot spare. */
function shrinkMore(wasm) {
  shrink(wasm, ["--flatten", "--rereloop", "-Oz"]);
}

function compileWithEngine(args) {
  run("cargo", [...args, "--features=engine"]);
}

/**
 * Compiles the standard library too, for size and with no panic messages, which saves an eighth of the download.
 * Only a toolchain without that library's source gets the ordinary build.
 */
function compileSmall(args) {
  const sysroot = String(outputOf("rustc", "--print", "sysroot")).trim();
  if (!existsSync(join(sysroot, "lib/rustlib/src/rust/library"))) {
    console.error("Building a larger preview wasm, because this toolchain has no rust-src.");
    run("cargo", args);
    return;
  }
  const ownStd = ["-Zbuild-std=std,panic_abort", "-Zbuild-std-features=optimize_for_size"];
  run("cargo", [...args, ...ownStd, "--", ...SMALL_LLVM_OPTIONS], {
    RUSTC_BOOTSTRAP: "1",
    RUSTFLAGS: SMALL_RUSTFLAGS.join(" "),
  });
}

/** Builds one wasm, and returns its folder. */
export function buildWasm(name) {
  const { crate = "kalends-wasm", profile = name, compile, finish } = PROFILES[name];
  compile(["rustc", "-p", crate, "--target", TARGET, "--profile", profile]);

  const { target_directory } = JSON.parse(outputOf("cargo", "metadata", "--format-version=1", "--no-deps"));
  const compiled = join(target_directory, TARGET, profile, `${crate.replaceAll("-", "_")}.wasm`);
  const folder = join(root, "build/wasm", name);
  const { wasm } = wasmFiles(folder);
  const finished = join(folder, "finished");

  if (modified(finished) <= Math.max(modified(compiled), modified(new URL(import.meta.url)))) {
    bindgen(compiled, folder);
    finish?.(wasm);
    writeFileSync(finished, "");
  }
  return folder;
}

export function wasmFiles(folder) {
  const file = (name) => resolve(folder, name);
  return { wasm: file("kalends_bg.wasm"), glue: file("kalends.js"), types: file("kalends.d.ts") };
}
