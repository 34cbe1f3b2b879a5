//! The packages' types for the engine's names are written from the core's. `KALENDS_GENERATE=1` writes them anew.

use std::path::Path;

use kalends::driver::{RunOutcome, SkipReason};
use kalends::engine::{Cause, NoticeKind, Outcome};

#[test]
fn the_generated_types_are_up_to_date() {
    let types: [(&str, Vec<&str>); 5] = [
        ("Cause", Cause::ALL.iter().map(|cause| cause.as_str()).collect()),
        ("Outcome", Outcome::ALL.iter().map(|outcome| outcome.as_str()).collect()),
        ("RunOutcome", RunOutcome::ALL.map(RunOutcome::as_str).into()),
        ("SkipReason", SkipReason::ALL.map(|reason| reason.kind().as_str()).into()),
        ("NoticeKind", NoticeKind::ALL.iter().map(|kind| kind.as_str()).collect()),
    ];
    let source = "Written by core/tests/engine/names.rs.";
    let mut typescript = format!("/** {source} */\n");
    let mut python = format!("\"\"\"{source}\"\"\"\n\nfrom typing import Literal, TypeAlias\n");
    for (name, words) in types {
        let each = |before: &str, after: &str| {
            words.iter().map(|word| format!("{before}\"{word}\"{after}")).collect::<String>()
        };
        typescript +=
            &format!("\n// biome-ignore format: generated\nexport type {name} ={};\n", each("\n  | ", ""));
        python += &format!("\n{name}: TypeAlias = Literal[\n{}]\n", each("    ", ",\n"));
    }
    for (file, text) in [("npm/src/engine/names.ts", typescript), ("python/kalends/_names.py", python)] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(file);
        if std::env::var_os("KALENDS_GENERATE").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap().replace('\r', ""), text, "{file} is out of date");
    }
}
