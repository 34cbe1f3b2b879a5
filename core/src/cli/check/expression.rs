//! One cron expression and its zone, by the rules of the platform that will run them.

use super::findings::{Findings, Found, Platform};
use crate::cli::problem::Problem;
use crate::cron::{self, Cron, Dialect, Expression, Term, Unit};
use crate::error::error;
use crate::import::tree::Node;
use crate::text::{digits, is_blank, quoted};
use crate::{Error, Limits, Result, Schedule, Value, Warning, Zone};

pub(super) const UNITS: [Unit; 5] = [Unit::Minute, Unit::Hour, Unit::Day, Unit::Month, Unit::Weekday];
pub(super) const WHEN_BOTH_DAYS: &str = "for both, leave one of them as *, and test the other in the job";

/// What the `unix` dialect reads beyond numbers, `*`, lists, upward ranges and their steps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extension {
    QuestionMark,
    DownwardRange,
    OpenStep,
    LastOrNth,
    Name,
    FullName,
}

impl Extension {
    pub fn hint(self) -> &'static str {
        match self {
            Self::QuestionMark => "use * instead",
            Self::DownwardRange => "write the range in two parts that run upwards",
            Self::OpenStep => "give the step a range, as in 5-59/20",
            Self::LastOrNth => {
                "cron has no L, W or #: run on every day that could match, and test the date in the command"
            }
            Self::Name => "use numbers: Sunday is 0, and January is 1",
            Self::FullName => "use the first three letters",
        }
    }

    pub fn refused(self, platform: Platform, text: &str, item: &str) -> Error {
        error!(Unsupported, "{} does not accept {}", platform.name(), quoted(item))
            .with_hint(self.hint())
            .at(text, item)
    }
}

/// The first item with each extension, in the order written.
pub(super) fn extensions<'a>(cron: &Cron<'a>) -> Vec<(Extension, &'a str)> {
    let mut found: Vec<(Extension, &str)> = Vec::new();
    let mut visit = |item: &'a str, term: Term| {
        let is_range = matches!(term, Term::Range { .. });
        let letters = item.split(|next: char| !next.is_ascii_alphabetic()).map(str::len).max().unwrap_or(0);
        for (extension, is_used) in [
            (Extension::QuestionMark, item == "?"),
            (Extension::DownwardRange, matches!(term, Term::Range { from, to, .. } if from > to)),
            (Extension::OpenStep, is_range && item.contains('/') && !item.contains(['*', '-'])),
            (Extension::LastOrNth, !is_range),
            (Extension::Name, is_range && letters > 0),
            (Extension::FullName, is_range && letters > 3),
        ] {
            if is_used && found.iter().all(|(known, _)| *known != extension) {
                found.push((extension, item));
            }
        }
    };
    for unit in UNITS {
        // The expression has been read once already.
        let _ = cron.field(unit).terms(&mut visit);
    }
    found
}

/// Reads five fields, for a platform that takes nothing else.
pub(super) fn five_fields(platform: Platform, text: &str, dialect: Dialect) -> Result<Cron<'_>> {
    Limits::DEFAULT.check_expression(text)?;
    let (name, body) = (platform.name(), text.trim());
    refuse_odd_spaces(text)?;
    if body.starts_with('@') {
        let error = error!(Unsupported, "{name} does not accept macros").at(text, body);
        let Ok((Expression::Fields(cron), _)) = cron::parse(body, None, None) else {
            return Err(error.with_hint("write five fields, such as 0 0 * * * for every midnight"));
        };
        let fields = UNITS.map(|unit| match cron.field(unit).text {
            "0" if unit == Unit::Weekday && dialect.sunday_is_one() => "SUN",
            field => field,
        });
        return Err(error.with_hint(format!("write {}", fields.join(" "))));
    }
    refuse_zone_prefix(platform, text)?;
    if let Some(word) = body.split_whitespace().find(|word| word.starts_with(',') || word.ends_with(',')) {
        let error = error!(Syntax, "a list has an empty item");
        return Err(error.with_hint("remove the extra comma, or the space beside it").at(text, word));
    }
    let count = body.split_whitespace().count();
    if count != 5 {
        return Err(error!(Syntax, "{name} takes five fields, but this has {count}")
            .with_hint("the fields are: minute, hour, day of month, month, day of week")
            .at(text, body));
    }
    if let Some(item) = body.split([' ', ',']).find(|item| item.starts_with(['H', 'h'])) {
        return Err(error!(Unsupported, "{name} does not accept {}", quoted(item))
            .with_hint("choose a number")
            .at(text, item));
    }
    match cron::parse(text, Some(dialect), None)? {
        (Expression::Fields(cron), _) => Ok(cron),
        _ => Err(error!(Syntax, "{name} takes five fields").at(text, body)),
    }
}

/// Kalends takes them for spaces, and no platform does.
pub(super) fn refuse_odd_spaces(text: &str) -> Result<()> {
    let Some((at, space)) = text.char_indices().find(|(_, found)| is_blank(*found) && !found.is_ascii())
    else {
        return Ok(());
    };
    Err(error!(Syntax, "U+{:04X} stands where a plain space is needed", space as u32)
        .with_hint("type the expression again: this character comes with text from web pages")
        .with_span(text, at..at + space.len_utf8()))
}

pub(super) fn refuse_zone_prefix(platform: Platform, text: &str) -> Result<()> {
    let Some(prefix) = text.split_whitespace().find(|word| word.contains("TZ=")) else { return Ok(()) };
    let hint = match platform {
        Platform::GitHub => "give the zone as \"timezone\", beside \"cron\"",
        Platform::Kubernetes => "give the zone as \"timeZone\", beside \"schedule\"",
        _ => "write the times in UTC",
    };
    Err(error!(Unsupported, "{} does not accept a zone in the schedule", platform.name())
        .with_hint(hint)
        .at(text, prefix))
}

/// The first weekday that is written as 7, alone or as an end of a range.
pub(super) fn sunday_as_seven<'a>(cron: &Cron<'a>) -> Option<&'a str> {
    let spans = cron.field(Unit::Weekday).text.split(',').filter_map(|item| item.split('/').next());
    spans.flat_map(|span| span.split('-')).find(|value| digits(value) == Some(7))
}

/// A zone by its IANA name. Kalends also knows offsets and Windows names, which platforms do not.
pub(super) fn iana_zone(platform: Platform, node: &Node) -> Result<Zone> {
    const HINT: &str = "use an IANA name, such as Europe/Berlin or Etc/UTC";
    let name = node.text().ok_or_else(|| error!(Invalid, "the time zone must be a name").with_hint(HINT))?;
    let zone = Zone::named(name).map_err(|error| match error.hint() {
        Some(hint) if hint.contains('/') && hint.starts_with("did you mean") => error,
        _ => error.with_hint(HINT),
    })?;
    match zone.iana_name() {
        Some(known) if known.eq_ignore_ascii_case(name) => Ok(zone),
        known => Err(error!(UnknownZone, "{} does not know the time zone {}", platform.name(), quoted(name))
            .with_hint(known.map_or(HINT.into(), |known| format!("did you mean \"{known}\"?")))
            .at(name, name)),
    }
}

/// The error for a zone whose name has the wrong capitals.
pub(super) fn miscased(zone: Zone, node: &Node) -> Option<Error> {
    let (name, known) = node.text().zip(zone.iana_name()).filter(|(name, known)| name != known)?;
    let error = error!(UnknownZone, "letter case counts in the name of a time zone");
    Some(error.with_hint(format!("write \"{known}\"")).at(name, name))
}

impl Findings<'_> {
    /// The text of a node that should hold an expression.
    pub fn expression<'n>(&mut self, node: &'n Node) -> Option<&'n str> {
        let text = node.text();
        if text.is_none() {
            let error = error!(Invalid, "expected a cron expression")
                .with_hint("as in \"30 5 * * *\", with the quotes");
            self.error(node.line, &error);
        }
        text
    }

    /// Counts a schedule that its platform refuses.
    pub fn refuse(&mut self, found: Found, errors: impl IntoIterator<Item = Error>) {
        for error in errors {
            let mut problem = Problem::error(&error);
            // These name keys that only Kalends's own documents have.
            problem
                .hint
                .take_if(|hint| ["\"every\"", "seed", "dialect"].iter().any(|key| hint.contains(key)));
            self.add(found.line, Problem { path: None, ..problem });
        }
        self.count(found);
    }

    /// Counts and lints a schedule that its platform takes. With no zone, the file's is unknown or at fault.
    pub fn accept(
        &mut self,
        mut found: Found,
        text: &str,
        dialect: Dialect,
        zone: Option<Zone>,
    ) -> Option<&mut Found> {
        if self.is_overfull() {
            return None;
        }
        let builder =
            Schedule::builder(Value::map([("cron", text.into()), ("dialect", dialect.name().into())]))
                .timezone(zone.unwrap_or(Zone::UTC));
        let linted = builder.build().and_then(|schedule| Ok((schedule.lint(self.settings.now)?, schedule)));
        let Ok((warnings, schedule)) = linted else {
            self.refuse(found, linted.err());
            return None;
        };
        for warning in warnings {
            self.add(found.line, for_platform(warning, found.platform));
        }
        found.describe(&schedule, self.settings);
        if zone.is_none() {
            found.zone = None;
            found.withhold_next("in an unknown zone");
        }
        self.count(found);
        self.schedules.last_mut()
    }
}

/// Lint's remedies use rules, calendars, `L` and `#`, which the platform may lack.
fn for_platform(warning: Warning, platform: Platform) -> Problem {
    let has_specials = platform == Platform::Cloudflare;
    let mut problem = Problem { path: None, ..Problem::warning(warning) };
    let hint = match problem.code {
        "day_or" if has_specials => "for both, number the weekday, as in MON#1",
        "day_or" => WHEN_BOTH_DAYS,
        "short_month" if !has_specials => {
            "choose a day up to 28, or run on 28-31 and test the date in the job"
        }
        "uneven_step" => {
            "use a step that divides the field, list the values, or run more often and let the job decide"
        }
        "never" => "check that its months have its days",
        // A crontab may be on its way to `load_jobs`, where a policy can be set.
        "dst_gap" | "dst_fold" if platform != Platform::Crontab => "choose another time of day, or UTC",
        _ => return problem,
    };
    problem.fix.take_if(|_| !has_specials);
    Problem { hint: Some(hint.into()), ..problem }
}
