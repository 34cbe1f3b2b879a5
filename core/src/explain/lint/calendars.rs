//! Calendars that run out or leave out events, and moves that cross a bound.

use super::{Linter, Warning};
use crate::calendar::{Form, Reach, Reaches, Tree};
use crate::error::if_covered;
use crate::explain::words::iso_date;
use crate::language::{key, mean};
use crate::points::{Bounded, Budget, Sourced};
use crate::schedule::Spec;
use crate::time::civil::{day_of, start_of};
use crate::time::{EARLIEST, END, FOREVER};
use crate::{Calendar, Locale, Result, WarningCode};

impl Calendar {
    /// A `skipped_event` for each event of its files that `invalid: "skip"` leaves out.
    ///
    /// # Errors
    /// `SearchLimit` if names make it too large to go through.
    pub fn lint(&self) -> Result<Vec<Warning>> {
        self.lint_in(Locale::ENGLISH)
    }

    /// As [`lint`](Self::lint), in this language.
    pub fn lint_in(&self, locale: Locale) -> Result<Vec<Warning>> {
        let mut warnings = Vec::new();
        skipped_events(self.tree(), locale, &mut warnings, &mut self.budget())?;
        Ok(warnings)
    }
}

fn skipped_events(
    tree: &Tree,
    locale: Locale,
    warnings: &mut Vec<Warning>,
    budget: &mut Budget,
) -> Result<()> {
    // Names let a short document have very many paths.
    budget.spend(1 + warnings.len() as u64)?;
    if let Form::Feed(feed) = &tree.node.form {
        let untold = (feed.skipped_count - feed.skipped.len()) as i64;
        let told = feed.skipped.iter().map(|reason| mean!(key::EVENT_SKIPPED, reason.as_str()));
        for message in told.chain((untold > 0).then(|| mean!(key::EVENTS_SKIPPED, untold))) {
            let warning =
                Warning::new(WarningCode::SkippedEvent, message, key::EVENT_SKIPPED_HINT.into(), locale);
            warnings.extend((!warnings.contains(&warning)).then_some(warning));
        }
    }
    let mut outcome = Ok(());
    tree.node.form.each_part(&mut |part, _| {
        if outcome.is_ok() {
            outcome = skipped_events(part, locale, warnings, budget);
        }
    });
    outcome
}

impl Linter<'_> {
    pub(super) fn check_skipped_events(&mut self, spec: &Spec) -> Result<()> {
        for (key, tree, _) in spec.calendars() {
            let mut warnings = Vec::new();
            skipped_events(tree, self.locale, &mut warnings, &mut self.budget)?;
            warnings.into_iter().for_each(|warning| self.warn_at(key, warning));
        }
        Ok(())
    }

    pub(super) fn check_calendar_ending(&mut self) -> Result<()> {
        if let Some(lapse) = self.schedule.lapse(self.now)? {
            let warning = self.warning(WarningCode::CalendarEnding, lapse.message(), key::ADD_DATES);
            self.warnings.push(Warning { path: Some(lapse.path.clone()), ..warning });
        }
        Ok(())
    }

    /// A list of holidays that has run out excludes nothing, and says nothing.
    pub(super) fn check_calendar_ends(&mut self, spec: &Spec) -> Result<()> {
        let mut latest = None;
        for (key, tree, is_skipped) in spec.calendars() {
            let visit = &mut |reach| match reach {
                Reach::List { last, .. } if latest.is_none_or(|(day, _)| last > day) => {
                    latest = Some((last, key))
                }
                _ => {}
            };
            Reaches { budget: &mut self.budget, visit }.of(tree, is_skipped)?;
        }
        if let Some((last, key)) = latest.filter(|(last, _)| *last < day_of(spec.zone.wall(self.now))) {
            let message = mean!(key::LIST_ENDED, iso_date(start_of(last)));
            self.warn_at(key, self.warning(WarningCode::CalendarEnds, message, key::ADD_DATES));
        }
        Ok(())
    }

    /// Bounds apply after moves, so a run that is due inside them can be lost, and one due outside can be gained.
    pub(super) fn check_moves(&mut self, spec: &Spec) -> Result<()> {
        // An offset is meant to take runs across a bound, unless the source counts from that bound.
        let counts_from_start = spec.counts_from_start();
        let shifts_first = counts_from_start && spec.start.is_some() && spec.offset.is_some();
        if (spec.reschedule.is_none() && !shifts_first) || (spec.start.is_none() && spec.end.is_none()) {
            return Ok(());
        }
        let (start, end) = spec.bounds()?;
        let unshifted = |bound: i64| match spec.offset {
            Some(offset) if bound.abs() < FOREVER => offset.reversed().apply(bound, spec.zone),
            _ => bound,
        };
        let (due_from, due_to) = (if shifts_first { start } else { unshifted(start) }, unshifted(end));
        let crossings = [
            ("start", (due_from, due_to), (-FOREVER, start)),
            ("end", (due_from, due_to), (end, FOREVER)),
            ("start", (-FOREVER, due_from), (start, end)),
            ("end", (due_to, FOREVER), (start, end)),
        ];
        let sourced = spec.sourced(&mut self.budget)?;
        for ((key, due, (from, to)), fate) in crossings.into_iter().zip(key::MOVED_OUT) {
            let runs = spec.due(within(sourced.clone(), spec, due));
            let run = if_covered(runs.first(from.max(self.now + 1), to.min(END), &mut self.budget))?;
            if let Some(run) = run.flatten() {
                let message = mean!(fate, iso_date(spec.zone.wall(run)));
                let hint = match counts_from_start && key == "start" {
                    true => key::USE_ANCHOR,
                    false => key::BOUNDS_HINT,
                };
                self.warn_at(key, self.warning(WarningCode::MovedOut, message, hint));
            }
        }
        Ok(())
    }
}

/// What a source gives in a half-open span of instants.
fn within(Sourced { walls, exact }: Sourced, spec: &Spec, (from, to): (i64, i64)) -> Sourced {
    let (from, to) = (from.clamp(EARLIEST, END), to.clamp(EARLIEST, END));
    Sourced {
        walls: walls.map(|walls| Bounded::of(walls, spec.zone.wall(from), spec.zone.wall(to))),
        exact: exact.map(|instants| Bounded::of(instants, from, to)),
    }
}
