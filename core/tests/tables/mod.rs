//! Reads the case tables that all three languages run.

use std::path::Path;

use serde_json::Value as Json;

/// Every case in `tests/cases`, and in the folder that `KALENDS_EXTRA_CASES` names.
pub fn cases() -> Vec<Json> {
    let extra = std::env::var_os("KALENDS_EXTRA_CASES").into_iter().flat_map(read);
    own_cases().into_iter().chain(extra).collect()
}

/// Every case in `tests/cases`.
pub fn own_cases() -> Vec<Json> {
    read(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cases"))
}

fn read(folder: impl AsRef<Path>) -> Vec<Json> {
    let files = folder.as_ref().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let tables = files.filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    let text: String = tables.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    serde_json::Deserializer::from_str(&text).into_iter().map(|case| case.unwrap()).collect()
}
