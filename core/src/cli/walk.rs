//! The files below a folder, but for those that git ignores.
//!
//! The host only lists and reads, so that both command lines find the same files.

use gix_ignore::glob::Pattern;
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::wildmatch::Mode;

use super::files::{Files, MISSING};
use crate::Limits;

/// Other people's files, whether or not they are ignored.
const SKIPPED: [&str; 3] = [".git/", "node_modules/", "site-packages/"];

#[derive(Clone)]
pub(super) struct Path {
    /// As the user would write it. A folder's ends in `/`, or is empty for the current one.
    pub shown: String,
    pub absolute: String,
}

impl Path {
    fn join(&self, name: &str) -> Self {
        Self { shown: format!("{}{name}", self.shown), absolute: format!("{}{name}", self.absolute) }
    }
}

/// Visits each file in order of name, and each folder that cannot be listed, with its `errno`.
pub(super) fn walk(
    files: &dyn Files,
    folder: &str,
    names: Vec<String>,
    visit: &mut dyn FnMut(&Path, Option<&str>),
) {
    let with_slash = |path: &str| format!("{}/", path.trim_end_matches('/'));
    let shown = with_slash(folder);
    let folder =
        Path { shown: shown.trim_start_matches("./").into(), absolute: with_slash(&files.absolute(folder)) };
    let mut walk = Walk { files, rules: Vec::new(), visit };
    walk.read_rules_above(&folder.absolute);
    walk.folder(&folder, names);
}

/// One ignore file.
struct Rules {
    /// How much of an absolute path its patterns do not see.
    base: usize,
    patterns: Vec<Pattern>,
}

struct Walk<'a> {
    files: &'a dyn Files,
    /// Outermost first. `None` is the top of a repository, above which no rule counts.
    rules: Vec<Option<Rules>>,
    visit: &'a mut dyn FnMut(&Path, Option<&str>),
}

impl Walk<'_> {
    fn read_rules_above(&mut self, folder: &str) {
        let above: Vec<&str> =
            folder.trim_end_matches('/').match_indices('/').map(|(at, _)| &folder[..=at]).collect();
        let is_top = |folder: &&str| {
            !self.files.read(&format!("{folder}.git"), 1).is_err_and(|errno| errno == MISSING)
        };
        let Some(top) = above.iter().rposition(is_top) else { return };
        self.read_rules(above[top], ".git/info/exclude");
        for folder in &above[top..] {
            self.read_rules(folder, ".gitignore");
        }
    }

    /// Git too goes on without a file of rules that it cannot read.
    fn read_rules(&mut self, folder: &str, name: &str) {
        if let Ok(bytes) = self.files.read(&format!("{folder}{name}"), Limits::DEFAULT.document) {
            let patterns = gix_ignore::parse(&bytes, false).map(|(pattern, ..)| pattern).collect();
            self.rules.push(Some(Rules { base: folder.len(), patterns }));
        }
    }

    fn folder(&mut self, folder: &Path, mut names: Vec<String>) {
        names.sort_unstable();
        let outer = self.rules.len();
        if names.iter().any(|name| name == ".git" || name == ".git/") {
            self.rules.push(None);
            self.read_rules(&folder.absolute, ".git/info/exclude");
        }
        if names.iter().any(|name| name == ".gitignore") {
            self.read_rules(&folder.absolute, ".gitignore");
        }
        for name in names.iter().filter(|name| !SKIPPED.contains(&name.as_str())) {
            let path = folder.join(name);
            if self.is_ignored(&path.absolute) {
                continue;
            }
            match name.ends_with('/').then(|| self.files.list(&path.shown)) {
                None => (self.visit)(&path, None),
                Some(Ok(names)) => self.folder(&path, names),
                Some(Err(errno)) => (self.visit)(&path, Some(&errno)),
            }
        }
        self.rules.truncate(outer);
    }

    /// The last pattern that matches decides, and inner files come after outer ones.
    fn is_ignored(&self, absolute: &str) -> bool {
        let is_folder = Some(absolute.ends_with('/'));
        let deciding = self.rules.iter().rev().map_while(Option::as_ref).find_map(|rules| {
            let path = absolute[rules.base..].trim_end_matches('/');
            let name = path.rfind('/').map(|slash| slash + 1);
            rules.patterns.iter().rev().find(|pattern| {
                pattern.matches_repo_relative_path(
                    path.into(),
                    name,
                    is_folder,
                    Case::Sensitive,
                    Mode::NO_MATCH_SLASH_LITERAL,
                )
            })
        });
        deciding.is_some_and(|pattern| !pattern.is_negative())
    }
}
