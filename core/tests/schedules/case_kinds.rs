//! The runners pick rows by their keys, so they would pass over a misspelt or a new one.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use crate::tables::own_cases;

/// The kinds of row that these tests run: the keys that each needs, and those that it may have.
const KINDS: &[(&str, &str)] = &[
    ("schedule after expect", "complete or"),
    ("schedule before expect", "complete or"),
    ("schedule between count", ""),
    ("schedule error code", "mentions"),
    ("calendar between expect", ""),
    ("schedule call args expect", ""),
    ("schedule call args fails", "mentions"),
    ("calendar call args expect", ""),
    ("calendar call args fails", "mentions"),
    ("hours call args expect", ""),
    ("hours call args fails", "mentions"),
    ("calendar error code", "mentions"),
    ("hours error code", "mentions"),
    ("schedule description", "clock brief"),
    ("schedule described", "clock brief"),
    ("hours described", "clock brief"),
    ("schedule now warned", ""),
    ("typed code params refused", ""),
    ("text values", "dialect helped"),
    ("schedule now warns", "points_at fix path says"),
    ("schedule time matches code reason", ""),
    ("schedule target gives", "changes_dst"),
    ("schedule target loses", ""),
    ("text form fields", "dialect fault"),
    ("phrase means", ""),
    ("phrase error code at", ""),
    ("steps", ""),
];

fn is_known(case: &Json) -> bool {
    KINDS.iter().any(|(needed, optional)| {
        let mut keys: BTreeSet<&str> = case.as_object().unwrap().keys().map(String::as_str).collect();
        keys.retain(|key| !optional.split_whitespace().chain(["source"]).any(|other| other == *key));
        keys == needed.split_whitespace().chain(["id"]).collect()
    })
}

#[test]
fn every_row_of_our_tables_is_of_a_known_kind() {
    let unknown: Vec<String> =
        own_cases().iter().filter(|case| !is_known(case)).map(Json::to_string).collect();
    assert!(unknown.is_empty(), "{}", unknown.join("\n"));
}
