//! Reads the case tables that all three languages run.

use std::path::PathBuf;

/// Every case in `tests/cases`, and in the folder that `KALENDS_EXTRA_CASES` names.
pub fn cases() -> Vec<serde_json::Value> {
    let own = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cases"));
    let folders = [own].into_iter().chain(std::env::var_os("KALENDS_EXTRA_CASES").map(PathBuf::from));
    let files = folders.flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path());
    let tables = files.filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    let text: String = tables.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    serde_json::Deserializer::from_str(&text).into_iter().map(|case| case.unwrap()).collect()
}
