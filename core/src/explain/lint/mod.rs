//! Warnings about schedules that are valid, but may not mean what their author thinks.

mod calendars;
mod clocks;
mod exceptions;
mod fields;
mod platforms;
mod steps;

use std::ops::Range;

pub(super) use clocks::clock_change;

use super::inspect::{Inspection, inspect_expression, inspect_in};
use super::pattern::Pattern;
use super::words::{Words, iso_date, number, say};
use crate::error::if_covered;
use crate::language::{Meaning, key, mean};
use crate::points::Budget;
use crate::schedule::{Source, Spec, cron_only};
use crate::time::END;
use crate::{Dialect, ErrorCode, Locale, Result, Schedule, Time, WarningCode};

/// Something that may not be as it was meant: see [`Schedule::lint`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// The kind of warning. Codes are stable; messages may be reworded.
    pub code: WarningCode,
    /// What will happen.
    pub message: String,
    /// What to try.
    pub hint: String,
    /// The whole of `text` corrected, where an edit is the likely fix.
    pub fix: Option<String>,
    /// The expression that `span` points into.
    pub text: Option<String>,
    /// The half-open range of bytes in question.
    pub span: Option<Range<usize>>,
    /// The place in the document, such as `union[0].cron`.
    pub path: Option<String>,
}

impl Warning {
    pub(super) fn new(code: WarningCode, message: Meaning, hint: Meaning, locale: Locale) -> Self {
        let (message, hint) = (locale.render(&message), locale.render(&hint));
        Self { code, message, hint, fix: None, text: None, span: None, path: None }
    }
}

impl Schedule {
    /// Looks for common slips, and for what will surprise after `now`.
    ///
    /// ```
    /// use kalends::{Schedule, Time, WarningCode};
    ///
    /// let warnings = Schedule::new("* 9 * * *")?.lint("2027-01-01".parse::<Time>()?)?;
    /// assert_eq!(warnings[0].code, WarningCode::EveryMinute);
    /// assert_eq!(warnings[0].fix.as_deref(), Some("0 9 * * *"));
    /// # Ok::<(), kalends::Error>(())
    /// ```
    pub fn lint(&self, now: impl Into<Time>) -> Result<Vec<Warning>> {
        self.lint_in(now, Locale::ENGLISH)
    }

    /// As [`lint`](Self::lint), with the messages and hints in this language.
    pub fn lint_in(&self, now: impl Into<Time>, locale: Locale) -> Result<Vec<Warning>> {
        let now = now.into();
        self.with_spec(|spec| {
            run(self, now, locale, inspect_in, &|linter, runs_again| {
                linter.check(spec, runs_again)?;
                linter.check_calendar_ending()
            })
        })
    }
}

/// The checks that a cron expression, its zone and its DST policy can fail: see [`crate::cron_only`].
pub(crate) fn lint_expression(
    schedule: &Schedule,
    spec: &Spec,
    now: Time,
    locale: Locale,
) -> Result<Vec<Warning>> {
    run(schedule, now, locale, inspect_expression, &|linter, runs_again| {
        if let Source::Cron(cron) = &spec.source {
            linter.check_fields(spec, &Pattern::of_cron(cron), runs_again);
        }
        linter.check_platform(spec);
        if runs_again { linter.check_clock_changes(spec, &|_| Ok(cron_only::sourced(spec))) } else { Ok(()) }
    })
}

/// `check` is told whether the schedule runs again.
fn run(
    schedule: &Schedule,
    now: Time,
    locale: Locale,
    inspect: Inspector,
    check: &dyn Fn(&mut Linter, bool) -> Result<()>,
) -> Result<Vec<Warning>> {
    let (now, budget) = (now.epoch_millis(&schedule.zone())?, Budget::new(schedule.limits().steps));
    let mut linter =
        Linter { schedule, now, locale, inspect, budget, path: Words::default(), warnings: Vec::new() };
    match linter.check_runs_again().and_then(|runs_again| check(&mut linter, runs_again)) {
        Err(error) if error.code() == ErrorCode::SearchLimit => {
            linter.warnings.push(linter.warning(
                WarningCode::SearchLimit,
                key::GAVE_UP.into(),
                key::GAVE_UP_HINT,
            ));
        }
        outcome => outcome?,
    }
    Ok(linter.warnings)
}

type Inspector = fn(&str, Option<Dialect>, Locale) -> Inspection;

struct Linter<'a> {
    schedule: &'a Schedule,
    now: i64,
    locale: Locale,
    inspect: Inspector,
    budget: Budget,
    /// The way to the schedule being checked, with a dot at its end unless it is empty.
    path: Words,
    warnings: Vec<Warning>,
}

impl Linter<'_> {
    fn warning(&self, code: WarningCode, message: Meaning, hint: impl Into<Meaning>) -> Warning {
        Warning::new(code, message, hint.into(), self.locale)
    }

    fn check_runs_again(&mut self) -> Result<bool> {
        if if_covered(self.schedule.next_epoch(Time::from_epoch_millis(self.now)))? != Some(None) {
            return Ok(true);
        }
        let (message, hint) = match if_covered(self.schedule.prev_epoch(Time::from_epoch_millis(END)))? {
            Some(None) => (key::NEVER_RUNS.into(), key::NEVER_RUNS_HINT),
            last => {
                let date =
                    last.flatten().map(|last| Meaning::from(iso_date(self.schedule.zone().wall(last))));
                (mean!(key::ENDED, date), key::ENDED_HINT)
            }
        };
        self.warnings.push(self.warning(WarningCode::Never, message, hint));
        Ok(false)
    }

    /// `starts_runs` is false for an exception, and for a schedule that is over.
    fn check(&mut self, spec: &Spec, starts_runs: bool) -> Result<()> {
        if let Some(pattern) = Pattern::of(spec) {
            self.check_fields(spec, &pattern, starts_runs);
        }
        self.check_platform(spec);
        if starts_runs {
            // What depends on dates that a calendar does not cover cannot be judged.
            if_covered(
                self.check_clock_changes(spec, &|budget| Ok(spec.on_calendars(spec.sourced(budget)?))),
            )?;
            self.check_calendar_ends(spec)?;
            self.check_moves(spec)?;
        }
        self.check_exceptions(spec)?;
        self.check_skipped_events(spec)?;
        self.check_zone(spec);
        for (key, nested, starts_runs) in
            [("union", spec.members(), starts_runs), ("except", &spec.except, false)]
        {
            for (index, member) in nested.iter().enumerate() {
                let outer = self.path.clone();
                self.path += say!("{0}[{1}].", key, number(index as i64));
                if starts_runs && let Source::Cron(cron) = &member.source {
                    let is_empty = cron.walls().first(0, END, &mut self.budget)?.is_none();
                    if is_empty {
                        let warning = self.warning(
                            WarningCode::Never,
                            key::MEMBER_NEVER.into(),
                            key::MEMBER_NEVER_HINT,
                        );
                        self.point(member, warning, &[], None);
                    }
                }
                self.check(member, starts_runs)?;
                self.path = outer;
            }
        }
        Ok(())
    }

    fn warn_at(&mut self, key: &str, warning: Warning) {
        self.warnings.push(Warning { path: Some((self.path.clone() + key).into()), ..warning });
    }

    /// Adds a warning that points at the named fields of `spec`'s expression, from the first to the last of
    /// them. `replacement` is what to write in their place.
    fn point(&mut self, spec: &Spec, mut warning: Warning, fields: &[&str], replacement: Option<&str>) {
        let key =
            ["cron", "rrule", "times", "at", "every"].into_iter().find(|key| spec.fields.get(key).is_some());
        let path = self.path.clone() + key.unwrap_or("");
        warning.path = (!path.is_empty()).then(|| path.strip_suffix('.').unwrap_or(&path).to_owned());
        if let Some(text) = spec.text.or_else(|| spec.fields.get(key?)?.text().ok()) {
            let dialect = if let Source::Cron(cron) = &spec.source { Some(cron.dialect) } else { None };
            let inspection = (self.inspect)(text, dialect, Locale::ENGLISH);
            for field in inspection.fields.iter().filter(|field| fields.contains(&field.name)) {
                warning.span = Some(warning.span.map_or(field.span.start, |span| span.start)..field.span.end);
            }
            if let Some(span) = &warning.span {
                // Between the parts of two lines there is more than is to be replaced.
                let is_one_rule = !text[span.clone()].bytes().any(|byte| b":\r\n".contains(&byte));
                warning.fix = replacement
                    .filter(|_| is_one_rule)
                    .map(|new| say!("{0}{1}{2}", text[..span.start], new, text[span.end..]).into());
                warning.text = Some(text.to_owned());
            }
        }
        self.warnings.push(warning);
    }
}
