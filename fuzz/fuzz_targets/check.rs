#![no_main]

use kalends::cli::{Files, Host, run};
use kalends_fuzz::{grammar::generate, target};
use serde_json::Value as Json;

/// A folder whose only file is at `path`. Whatever else is read, such as `.gitignore`, has the same text.
struct Folder<'a> {
    path: &'a str,
    text: &'a str,
}

impl Files for Folder<'_> {
    fn read(&self, _: &str, _: usize) -> Result<Vec<u8>, String> {
        Ok(self.text.into())
    }

    fn list(&self, path: &str) -> Result<Vec<String>, String> {
        if path == "." {
            Ok(vec![".gitignore".into(), self.path.trim_matches('/').into()])
        } else {
            Err("ENOTDIR".into())
        }
    }

    fn absolute(&self, path: &str) -> String {
        if path == "." { "/top".into() } else { format!("/top/{path}") }
    }
}

fn check(path: &str, text: &str, words: [&str; 3]) -> String {
    let words: Vec<String> = ["check", "--list", words[0], words[1], "--", words[2]].map(String::from).into();
    let host = Host {
        now: "2027-01-01T00:00Z".parse().unwrap(),
        local_zone: || None,
        files: &Folder { path, text },
    };
    let output = run(&words, host);
    assert!(output.status < 2 && output.stderr.is_empty(), "{output:?}");
    output.stdout
}

target!(|random| generate("file", random).replace("\\n", "\n"), |input, random| {
    let (path, text) = input.split_once('\n').unwrap_or(("-", input));
    let (text, operand) = (text.replace('\r', "\n"), if random.bool() { "." } else { path });
    let json = check(path, &text, ["--format", "json", operand]);
    assert_eq!(json, check(path, &text.replace('\n', "\r\n"), ["--format", "json", operand]));

    let report: Json = serde_json::from_str(&json).unwrap();
    let each =
        |key| report["files"].as_array().unwrap().iter().flat_map(move |file| file[key].as_array().unwrap());
    for found in each("problems").chain(each("schedules")).filter(|found| found["code"] != "unreadable") {
        let line = found["line"].as_u64().expect("a line") as usize;
        assert!((1..=text.lines().count().max(1)).contains(&line), "{found}");
    }

    let format = if random.bool() { "text" } else { "github" };
    let shown = check(path, &text, ["--format", format, operand]);
    let commands = shown.lines().filter(|line| line.trim_start().starts_with("::")).count();
    assert_eq!(commands, if format == "github" { each("problems").count() } else { 0 });
    assert!(!shown.contains("##[") && !shown.contains(|found: char| found.is_control() && found != '\n'));
});
