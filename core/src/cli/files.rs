//! What a host reads for the commands, and its bytes as text.

use super::problem::{Problem, Severity};
use crate::Limits;

/// A machine's files. A failure is the name of its `errno`, such as `ENOENT`, so that every host words it alike.
pub trait Files {
    /// Up to `most` bytes of a file, or for `-` of standard input.
    fn read(&self, path: &str, most: usize) -> Result<Vec<u8>, String>;
    /// The names of a folder's files, and of its folders with `/` after them. Links and devices are left out.
    fn list(&self, path: &str) -> Result<Vec<String>, String>;
    /// The path from the root, with `/` between its parts.
    fn absolute(&self, path: &str) -> String;
}

pub(super) const MISSING: &str = "ENOENT";

/// The text with `\n` for each line end. A file past the limit on a document gives text that is past it too.
pub(super) fn read_text(files: &dyn Files, path: &str) -> Result<String, String> {
    let bytes = files.read(path, Limits::DEFAULT.document + 1)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let mut text = text.replace("\r\n", "\n").replace('\r', "\n");
    if bytes.len() > Limits::DEFAULT.document {
        // What was read may have shrunk to within the limit, and must not pass for the whole.
        text.push_str(&" ".repeat(bytes.len().saturating_sub(text.len())));
    }
    Ok(text)
}

pub(super) fn unreadable(what: &str, errno: &str) -> Problem {
    let cause = match errno {
        MISSING | "ENOTDIR" => "no such file or folder",
        "EACCES" | "EPERM" => "permission denied",
        "EISDIR" => "it is a folder",
        "ELOOP" => "its links go round in a circle",
        "ENAMETOOLONG" => "its name is too long",
        other => other,
    };
    Problem::new(Severity::Error, "unreadable", format!("cannot read {what}: {cause}"))
}
