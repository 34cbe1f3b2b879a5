//! The WebAssembly behind `npx kalends`. It is apart from the library's, so that no page or Worker holds its readers.

use kalends::cli::{Files, Host};
use kalends::{Locale, Time};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "#files")]
extern "C" {
    #[wasm_bindgen(catch)]
    fn read(path: &str, most: usize) -> Result<Vec<u8>, JsValue>;

    #[wasm_bindgen(catch)]
    fn names(path: &str) -> Result<Vec<String>, JsValue>;

    fn absolute(path: &str) -> String;

    #[wasm_bindgen(js_name = errnoName)]
    fn errno_name(error: JsValue) -> String;
}

#[wasm_bindgen(raw_module = "#host")]
extern "C" {
    #[wasm_bindgen(js_name = localZone)]
    fn local_zone() -> Option<String>;
}

struct NodeFiles;

impl Files for NodeFiles {
    fn read(&self, path: &str, most: usize) -> Result<Vec<u8>, String> {
        read(path, most).map_err(errno_name)
    }

    fn list(&self, path: &str) -> Result<Vec<String>, String> {
        names(path).map_err(errno_name)
    }

    fn absolute(&self, path: &str) -> String {
        absolute(path)
    }
}

/// For the package's build, which makes a module of each.
#[wasm_bindgen(js_name = localePacks)]
pub fn locale_packs() -> Vec<String> {
    Locale::packs().iter().map(|pack| pack.to_string()).collect()
}

/// Standard output, standard error and the exit code.
#[wasm_bindgen(js_name = runCommand, unchecked_return_type = "[string, string, number]")]
pub fn run_command(words: Vec<String>, now: f64) -> Vec<JsValue> {
    let host = Host { now: Time::from_epoch_millis(now as i64), local_zone, files: &NodeFiles };
    let output = kalends::cli::run(&words, host);
    vec![output.stdout.into(), output.stderr.into(), output.status.into()]
}
