//! Calendars that run out or leave out events, and moves that cross a bound.

use super::{Linter, Warning};
use crate::calendar::{Form, Reach, Reaches, Tree};
use crate::error::if_covered;
use crate::explain::words::{iso_date, number, say};
use crate::points::{Bounded, Budget, Sourced};
use crate::schedule::Spec;
use crate::time::civil::{day_of, start_of};
use crate::time::{EARLIEST, END, FOREVER};
use crate::{Calendar, Result};

const ADD_DATES: &str = "add the coming dates, or use a rule or a code calendar";

impl Calendar {
    /// A `skipped_event` for each event of its files that `invalid: "skip"` leaves out.
    ///
    /// # Errors
    /// `SearchLimit` if names make it too large to go through.
    pub fn lint(&self) -> Result<Vec<Warning>> {
        let mut warnings = Vec::new();
        skipped_events(self.tree(), &mut warnings, &mut self.budget())?;
        Ok(warnings)
    }
}

fn skipped_events(tree: &Tree, warnings: &mut Vec<Warning>, budget: &mut Budget) -> Result<()> {
    // Names let a short document have very many paths.
    budget.spend(1 + warnings.len() as u64)?;
    if let Form::Feed(feed) = &tree.node.form {
        let untold = (feed.skipped_count - feed.skipped.len()) as i64;
        let told = feed.skipped.iter().map(|reason| say!("an event is left out: {0}", reason.as_str()));
        for message in told.chain((untold > 0).then(|| say!("{0} more events are left out", number(untold))))
        {
            let warning =
                Warning::new("skipped_event", &message, "mend the file, or add those dates beside it");
            warnings.extend((!warnings.contains(&warning)).then_some(warning));
        }
    }
    let mut outcome = Ok(());
    tree.node.form.each_part(&mut |part, _| {
        if outcome.is_ok() {
            outcome = skipped_events(part, warnings, budget);
        }
    });
    outcome
}

impl Linter<'_> {
    pub(super) fn check_skipped_events(&mut self, spec: &Spec) -> Result<()> {
        for (key, tree, _) in spec.calendars() {
            let mut warnings = Vec::new();
            skipped_events(tree, &mut warnings, &mut self.budget)?;
            warnings.into_iter().for_each(|warning| self.warn_at(key, warning));
        }
        Ok(())
    }

    pub(super) fn check_calendar_ending(&mut self) -> Result<()> {
        if let Some(lapse) = self.schedule.lapse(self.now)? {
            let warning = Warning::new("calendar_ending", &lapse.message(), ADD_DATES);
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
            let message = say!(
                "the calendar's listed dates ended on {0}, but the schedule goes on",
                iso_date(start_of(last))
            );
            self.warn_at(key, Warning::new("calendar_ends", &message, ADD_DATES));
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
            ("start", (due_from, due_to), (-FOREVER, start), "before the start, and is lost"),
            ("end", (due_from, due_to), (end, FOREVER), "after the end, and is lost"),
            ("start", (-FOREVER, due_from), (start, end), "from before the start, and is kept"),
            ("end", (due_to, FOREVER), (start, end), "from after the end, and is kept"),
        ];
        let sourced = spec.sourced(&mut self.budget)?;
        for (key, due, (from, to), fate) in crossings {
            let runs = spec.due(within(sourced.clone(), spec, due));
            let run = if_covered(runs.first(from.max(self.now + 1), to.min(END), &mut self.budget))?;
            if let Some(run) = run.flatten() {
                let message = say!("a run moves to {0}, {1}", iso_date(spec.zone.wall(run)), fate);
                let hint = match counts_from_start && key == "start" {
                    true => "count from \"anchor\" in place of \"start\", which is a bound too",
                    false => "bounds apply after moves: set this one by the dates that runs move to",
                };
                self.warn_at(key, Warning::new("moved_out", &message, hint));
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
