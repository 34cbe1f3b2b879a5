//! Runs that a change of clocks will move, drop or repeat, or that follow the wrong clock.

use super::Linter;
use crate::Result;
use crate::WarningCode;
use crate::explain::words::{iso_date, time_of_day};
use crate::language::{Meaning, key, mean};
use crate::points::{Budget, Sourced};
use crate::schedule::{Source, Spec};
use crate::time::dst::Policy;
use crate::time::{END, HOUR, YEAR, Zone};

/// Further ahead than this, zones' rules are guesses.
const HORIZON: i64 = 5 * YEAR;

/// What the clocks do to a wall time in a gap or a fold, and what `policy` makes of that.
pub(in crate::explain) fn clock_change(zone: Zone, policy: Policy, wall: i64) -> Meaning {
    let is_gap = Policy::LITERAL.resolve(zone, wall).next().is_none();
    let landing =
        policy.resolve(zone, wall).next().map(|instant| Meaning::from(time_of_day(zone.wall(instant))));
    let (message, outcome) = match is_gap {
        true => (key::GAP, Meaning::from(landing)),
        false => (key::FOLD, key::FOLD_OUTCOMES[policy.fold as usize].into()),
    };
    mean!(message, iso_date(wall), zone.to_string(), time_of_day(wall), outcome)
}

impl Linter<'_> {
    pub(super) fn check_zone(&mut self, spec: &Spec) {
        let Some(offset) = spec.unused_offset else { return };
        let warning = self.warning(
            WarningCode::ZoneMissing,
            mean!(key::ZONE_MISSING, offset.to_string()),
            key::ZONE_MISSING_HINT,
        );
        self.warn_at("timezone", warning);
    }

    /// `source` gives what DST is still to act on.
    pub(super) fn check_clock_changes(
        &mut self,
        spec: &Spec,
        source: &dyn Fn(&mut Budget) -> Result<Sourced>,
    ) -> Result<()> {
        // Whoever chose a policy knows.
        let mut is_settled = [spec.fold.is_some(), spec.gap.is_some()];
        let is_union = matches!(spec.source, Source::Union(_));
        if spec.zone.segment(self.now).end > self.now + HORIZON || (is_union && spec.reschedule.is_none()) {
            return Ok(());
        }
        let Some(walls) = source(&mut self.budget)?.walls else { return Ok(()) };
        for segment in spec.zone.segments(self.now, (self.now + HORIZON).min(END)).skip(1) {
            let is_gap = segment.gap() > 0;
            let from = segment.start + segment.before.min(segment.offset);
            let to = segment.start + segment.before.max(segment.offset);
            let Some(wall) = walls.first(from, to, &mut self.budget)? else { continue };
            // What runs round the clock has no one run to lose.
            let mut is_steady = true;
            for hour in [from - HOUR, to, to + HOUR] {
                is_steady &= walls.first(hour, hour + HOUR, &mut self.budget)?.is_some();
            }
            if is_steady || is_settled[usize::from(is_gap)] || !self.would_run(spec, wall, segment.start)? {
                continue;
            }
            is_settled[usize::from(is_gap)] = true;
            let (code, setting, policies) = match is_gap {
                true => (WarningCode::DstGap, "dst.gap", ["skip", "next", "shift"]),
                false => (WarningCode::DstFold, "dst.fold", ["first", "last", "both"]),
            };
            let hint =
                mean!(key::DST_HINT, setting, key::OR.each(policies.len(), &|index| policies[index].into()));
            let warning = self.warning(code, clock_change(spec.zone, spec.policy(), wall), hint);
            self.point(spec, warning, &["minute", "hour", "BYHOUR"], None);
        }
        Ok(())
    }

    /// Whether bounds and exceptions leave the run at this wall time, near the instant `change`.
    fn would_run(&mut self, spec: &Spec, wall: i64, change: i64) -> Result<bool> {
        if let Some(instant) = spec.policy().resolve(spec.zone, wall).next() {
            return self.schedule.instants().contains(instant, &mut self.budget);
        }
        let (from, to) = spec.bounds()?;
        Ok((from..to).contains(&change)
            && self.schedule.instants().first(change, END, &mut self.budget)?.is_some())
    }
}
