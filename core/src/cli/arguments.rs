//! The command line's grammar, and its help.

use getopts::{Fail, HasArg, Matches, Occur, Options};

use super::report::{Output, Report};
use crate::error::nearest;
use crate::text::quoted;
use crate::{DIALECTS, Result, TZDB_VERSION, Time};

/// Each command's name and summary.
pub const COMMANDS: [(&str, &str); 4] = [
    ("next", "list the next runs"),
    ("explain", "say what a schedule means, or why it runs at a time or not"),
    ("convert", "write a schedule as an RRULE or in another cron dialect"),
    ("check", "check the schedules in files and folders"),
];

const ABOUT_STORES: &str =
    "The commands for a scheduler's store, such as jobs and runs, come with the Python package.";
const ABOUT_SCHEDULE: &str =
    "SCHEDULE is cron, an RRULE, a duration, English or a JSON document, in quotes; - reads standard input.";
const ABOUT_PATH: &str =
    "It reads GitHub workflows, Kubernetes CronJobs, wrangler and Vercel files, crontabs and job documents.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Command {
    Next,
    Explain,
    Convert,
    Check,
}

pub(super) struct Arguments {
    pub command: Command,
    matches: Matches,
}

impl Arguments {
    /// Fails with all that is left to do: print the help, the version or a refusal.
    pub fn parse(words: &[String]) -> std::result::Result<Self, Output> {
        let Some((name, rest)) = words.split_first() else {
            return Err(refusal("COMMAND …", "give a command: next, explain, convert or check"));
        };
        let index =
            COMMANDS.iter().position(|(known, _)| known == name).ok_or_else(|| without_command(name))?;
        let command = [Command::Next, Command::Explain, Command::Convert, Command::Check][index];
        let (operands, about) = match command {
            Command::Check => ("[PATH…]", ABOUT_PATH),
            Command::Convert => ("--to TARGET SCHEDULE", ABOUT_SCHEDULE),
            _ => ("SCHEDULE", ABOUT_SCHEDULE),
        };
        let (usage, options) = (format!("{name} [OPTIONS] {operands}"), options(command));
        let matches = options.parse(rest).map_err(|failure| refusal(&usage, &complaint(failure)))?;
        if matches.opt_present("help") {
            let (first, summary) = COMMANDS[index].1.split_at(1);
            let brief = format!("usage: kalends {usage}\n\n{}{summary}.\n{about}", first.to_uppercase());
            return Err(answer(&options.usage(&brief)));
        }
        let arguments = Self { command, matches };
        arguments.fault().map_or(Ok(arguments), |fault| Err(refusal(&usage, &fault)))
    }

    fn fault(&self) -> Option<String> {
        for (name, choices) in [("clock", &["12", "24"][..]), ("format", &["text", "json", "github"])] {
            if let Some(value) = self.text(name).filter(|value| !choices.contains(&value.as_str())) {
                return Some(format!("--{name} is one of {}, not {}", choices.join(", "), quoted(&value)));
            }
        }
        if let Some(count) = self.text("count").filter(|count| count.parse::<i128>().is_err()) {
            return Some(format!("-n is a whole number, not {}", quoted(&count)));
        }
        let fault = match (self.command, self.operands().len()) {
            (Command::Check, _) => return None,
            (_, 0) => "give a schedule",
            (_, 2..) => "too many arguments: put the schedule in quotes, as in \"0 9 * * 1-5\"",
            (Command::Convert, _) if self.text("to").is_none() => "give --to TARGET",
            _ => return None,
        };
        Some(fault.into())
    }

    pub fn operands(&self) -> &[String] {
        &self.matches.free
    }

    pub fn has(&self, flag: &str) -> bool {
        self.matches.opt_present(flag)
    }

    pub fn texts(&self, name: &str) -> Vec<String> {
        if self.matches.opt_defined(name) { self.matches.opt_strs(name) } else { Vec::new() }
    }

    /// The last value given.
    pub fn text(&self, name: &str) -> Option<String> {
        self.texts(name).pop()
    }

    pub fn time(&self, name: &str) -> Result<Option<Time>> {
        self.text(name).map(|text| text.parse()).transpose()
    }

    pub fn zone(&self) -> Option<String> {
        self.text("tz").or_else(|| self.text("timezone"))
    }

    pub fn wants_json(&self) -> bool {
        self.has("json") || self.text("format").is_some_and(|format| format == "json")
    }
}

fn options(command: Command) -> Options {
    const NOW: (&str, &str, &str) = ("now", "TIME", "the time to look ahead from");
    let dialects = format!("read cron as one of: {}", DIALECTS.join(", "));
    let own: &[_] = match command {
        Command::Next => &[
            ("count", "N", "how many (default: 5)"),
            ("after", "TIME", "an ISO 8601 time or date (default: now)"),
        ],
        Command::Explain => &[
            ("at", "TIME", "the time, or the whole date, to ask about"),
            ("clock", "12|24", "how to write times of day"),
            ("locale", "TAG", "the language of the description and the warnings"),
            NOW,
        ],
        Command::Convert => &[("to", "TARGET", "rrule, or a cron dialect")],
        Command::Check => &[
            ("list", "", "print each schedule, its meaning and its next run"),
            ("strict", "", "fail on warnings too"),
            ("format", "NAME", "text, json, or github for annotations"),
            ("calendar", "NAME", "a calendar that your program supplies; may be repeated"),
            NOW,
        ],
    };
    let about_schedules: &[_] = match command {
        Command::Check => {
            &[("tz", "ZONE", "the zone of crontabs and CronJobs that name none (default: UTC)")]
        }
        _ => &[
            ("dialect", "NAME", dialects.as_str()),
            ("seed", "TEXT", "the text that H is hashed from"),
            ("start", "TIME", "when the schedule starts"),
            ("tz", "ZONE", "a zone's name, or local (default: UTC)"),
        ],
    };
    let common = [
        ("timezone", "ZONE", "the same as --tz"),
        ("json", "", "print the answer or the error as JSON"),
        ("help", "", "show this help"),
    ];
    let mut options = Options::new();
    for (name, value, help) in own.iter().chain(about_schedules).chain(&common) {
        let short = match *name {
            "count" => "n",
            "help" => "h",
            _ => "",
        };
        let has_value = if value.is_empty() { HasArg::No } else { HasArg::Yes };
        options.opt(short, name, help, value, has_value, Occur::Multi);
    }
    options
}

fn complaint(failure: Fail) -> String {
    let dashed = |name: String| format!("{}{name}", if name.chars().count() == 1 { "-" } else { "--" });
    match failure {
        Fail::UnrecognizedOption(name) => format!("unknown option {}", quoted(&dashed(name))),
        Fail::ArgumentMissing(name) => format!("{} needs a value", dashed(name)),
        Fail::UnexpectedArgument(name) => format!("{} takes no value", dashed(name)),
        other => other.to_string(),
    }
}

fn without_command(word: &str) -> Output {
    match word {
        "--version" => answer(&format!("kalends {} (tzdb {TZDB_VERSION})", env!("CARGO_PKG_VERSION"))),
        "-h" | "--help" => {
            let rows = COMMANDS.map(|(name, summary)| format!("    {name:10}{summary}")).join("\n");
            answer(&format!(
                "usage: kalends COMMAND …\n\nCommands, each with its own --help:\n{rows}\n\n{ABOUT_STORES}"
            ))
        }
        // The word is not repeated: it may be a store's URL, with a password.
        _ => match nearest(word, COMMANDS.map(|(name, _)| name)) {
            Some(name) => refusal("COMMAND …", &format!("unknown command; did you mean \"{name}\"?")),
            None => refusal("COMMAND …", &format!("use next, explain, convert or check. {ABOUT_STORES}")),
        },
    }
}

fn answer(text: &str) -> Output {
    Report { lines: text.lines().map(String::from).collect(), ..Report::default() }.into_output(false)
}

fn refusal(usage: &str, cause: &str) -> Output {
    let remarks = vec![format!("usage: kalends {usage}"), format!("kalends: error: {cause}")];
    Report { remarks, status: 2, ..Report::default() }.into_output(false)
}
