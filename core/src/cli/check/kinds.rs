//! What kind of file something is: by its path where a platform fixes that, and otherwise by its content.
//!
//! A file that the user names must be of some kind. One that is met in a folder is passed over in silence unless
//! it shows signs of a schedule.

use super::findings::Findings;
use super::templates::has_action_line;
use super::yaml::{self, Stream};
use super::{configs, crontab, github, jobs, kubernetes, vercel, wrangler};
use crate::Limits;
use crate::cli::problem::{Problem, Severity};
use crate::import::crontab::{is_crontab, statements};
use crate::import::tree::Failure;

const TEMPLATE_ENDINGS: [&str; 9] =
    ["j2", "jinja", "jinja2", "erb", "tpl", "tmpl", "gotmpl", "template", "in"];
const PROSE_ENDINGS: [&str; 8] = ["md", "mdx", "rst", "adoc", "html", "log", "patch", "diff"];

pub(super) struct File<'a> {
    /// From the root, with `/` between its parts.
    pub path: &'a str,
    pub text: &'a str,
    pub is_named: bool,
}

impl File<'_> {
    /// Whether a line that is no comment has this key, in any letter case. It needs no valid syntax.
    pub fn mentions(&self, key: &str) -> bool {
        let is_word = |next: char| next.is_alphanumeric() || next == '_';
        let key = key.to_ascii_lowercase();
        self.code().map(str::to_ascii_lowercase).any(|line| {
            line.match_indices(&key).any(|(at, _)| {
                let after = line[at + key.len()..].trim_start_matches(['"', '\'']).trim_start();
                after.starts_with([':', '=']) && !line[..at].ends_with(is_word)
            })
        })
    }

    pub fn code(&self) -> impl Iterator<Item = &str> {
        self.text
            .lines()
            .map(str::trim_start)
            .filter(|line| !line.starts_with('#') && !line.starts_with("//"))
    }

    /// Reports what could not be read, unless the file is nothing to the user: not named, and without these keys.
    pub fn report(&self, failures: &[Failure], keys: &[&str], findings: &mut Findings) {
        if !failures.is_empty() && (self.is_named || keys.iter().any(|key| self.mentions(key))) {
            failures.iter().for_each(|failure| findings.error(failure.line, &failure.error));
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Workflow,
    WranglerToml,
    WranglerJson,
    Vercel,
    Crontab,
    /// It has "cron" in its name, as scripts and notes do too.
    PerhapsCrontab,
    /// YAML or JSON, which may be anything.
    Data,
}

pub(super) fn may_hold_schedules(path: &str) -> bool {
    kind_of(path).is_some()
}

fn kind_of(path: &str) -> Option<Kind> {
    let path = path.to_ascii_lowercase();
    let (folder, name) = path.rsplit_once('/')?;
    let parent = folder.rsplit('/').next()?;
    let parts: Vec<&str> = name.split('.').collect();
    let ending = if parts.len() > 1 { parts[parts.len() - 1] } else { "" };
    let is_template = TEMPLATE_ENDINGS.contains(&ending);
    let has = |word| name.split(['.', '-', '_']).any(|part| part == word);
    Some(match ending {
        "yml" | "yaml" if folder.ends_with("/.github/workflows") => Kind::Workflow,
        "toml" if has("wrangler") => Kind::WranglerToml,
        "json" | "jsonc" if has("wrangler") => Kind::WranglerJson,
        "json" if parts[0] == "vercel" => Kind::Vercel,
        "yml" | "yaml" | "json" | "jsonc" => Kind::Data,
        _ if is_template && (has("yml") || has("yaml") || name.starts_with('_')) => Kind::Data,
        _ if PROSE_ENDINGS.contains(&ending) => return None,
        "cron" | "crontab" => Kind::Crontab,
        _ if has("crontab")
            || name == "cron"
            || name.ends_with(".cron.d")
            || ["cron.d", "crontabs"].contains(&parent) =>
        {
            Kind::Crontab
        }
        _ if name.contains("cron") || parent.contains("cron") => Kind::PerhapsCrontab,
        _ => return None,
    })
}

pub(super) fn check(file: &File, findings: &mut Findings) {
    let kind = kind_of(file.path);
    if let Some(problem) = unfit(file.text) {
        let matters = match kind {
            Some(Kind::Data) => kubernetes::is_mentioned(file) && file.mentions("schedule"),
            Some(Kind::Crontab | Kind::PerhapsCrontab) => crontab::is_certain(file.text),
            _ => true,
        };
        if matters || file.is_named {
            findings.problems.push(problem);
        }
        return;
    }
    match kind {
        Some(Kind::Workflow) => github::check(file, findings),
        Some(Kind::WranglerToml) => wrangler::check(file, configs::toml(file.text), findings),
        Some(Kind::WranglerJson) => wrangler::check(file, configs::json(file.text, true), findings),
        Some(Kind::Vercel) => vercel::check(file, findings),
        Some(Kind::Crontab) if file.text.trim().is_empty() => {}
        Some(Kind::Crontab) if crontab::is_plausible(file.text) => crontab::check(file, findings),
        Some(Kind::PerhapsCrontab) if crontab::is_certain(file.text) => crontab::check(file, findings),
        _ if file.is_named => check_named(file, findings),
        Some(Kind::Data) if kubernetes::is_mentioned(file) || jobs::is_mentioned(file) => {
            let stream = read_data(file.text);
            if jobs::are_in(&stream, file) {
                jobs::check(file, &stream, findings);
            } else if kubernetes::is_mentioned(file) {
                kubernetes::check(file, stream, findings);
            }
        }
        _ => {}
    }
}

/// Why no reader should be given the text.
fn unfit(text: &str) -> Option<Problem> {
    if let Err(error) = Limits::DEFAULT.check_document_size(text.len()) {
        return Some(Problem::error(&error));
    }
    let at = text.find('\0')?;
    Some(Problem {
        hint: Some("save it as UTF-8".into()),
        line: Some(text[..at].matches('\n').count() + 1),
        ..Problem::new(Severity::Error, "unreadable", "the file is not text: it has a NUL byte")
    })
}

/// Standard input has no path to go by, and a copy of a file may have any name.
fn check_named(file: &File, findings: &mut Findings) {
    let has_table = |name| file.code().any(|line| line.starts_with('[') && line.trim_end().ends_with(name));
    if has_table("triggers]") && file.mentions("crons") {
        return wrangler::check(file, configs::toml(file.text), findings);
    }
    // A new crontab holds nothing but comments.
    let is_only_comments = statements(file.text).next().is_none() && !file.text.trim().is_empty();
    if is_crontab(file.text) || is_only_comments {
        return crontab::check(file, findings);
    }
    let stream = read_data(file.text);
    if jobs::are_in(&stream, file) {
        jobs::check(file, &stream, findings);
    } else if crontab::is_plausible(file.text) {
        crontab::check(file, findings);
    } else if file.mentions("on") && file.mentions("jobs") {
        github::check(file, findings);
    } else if kubernetes::is_mentioned(file) || file.mentions("apiVersion") || has_action_line(file.text) {
        kubernetes::check(file, stream, findings);
    } else if file.mentions("crons") && file.mentions("triggers") {
        wrangler::check(file, configs::json(file.text, true), findings);
    } else if file.mentions("crons") && file.mentions("path") {
        vercel::check(file, findings);
    } else {
        jobs::check(file, &stream, findings);
    }
}

/// YAML takes JSON too, but not its comments.
fn read_data(text: &str) -> Stream {
    let json = text.trim_start().starts_with(['{', '[', '/']).then(|| configs::json(text, true).ok());
    match json.flatten() {
        Some(document) => Stream { documents: vec![document], ..Stream::default() },
        None => yaml::read(text, 0),
    }
}
