//! The occurrences that `overrides` skips and moves, in words.

use super::amounts::{date_unless_in, some_of};
use super::{Style, with};
use crate::Time;
use crate::language::{Meaning, key, mean};
use crate::points::Budget;
use crate::schedule::{Override, Source, Spec};
use crate::time::Kind;
use crate::time::civil::{Month, day_of};

/// More moves than this are counted, not listed.
const MOST_MOVES: usize = 3;
/// The work allowed for each key, to find out what it names. A description has no errors, so it does without.
const STEPS_EACH: u64 = 1_000;

impl Style {
    /// Adds them to what has been said of the schedule.
    pub(super) fn overrides(self, spec: &Spec, said: Meaning) -> Meaning {
        let budget = &mut Budget::new(STEPS_EACH * (spec.overrides.len() as u64 + 10));
        let unedited = spec.unedited(budget).ok();
        let is_live = unedited.as_ref().and_then(|unedited| spec.live_overrides(unedited, budget).ok());
        let live = spec
            .overrides
            .iter()
            .enumerate()
            .filter(|(index, _)| is_live.as_ref().is_none_or(|all| all[*index]));
        let (moves, skips): (Vec<Override>, Vec<Override>) =
            live.map(|(_, one)| *one).partition(|one| one.to.is_some());

        // The year in which the series starts has been said.
        let start = match &spec.source {
            Source::Rule(recurrence) => recurrence.start.map(|start| start.wall),
            _ => None,
        };
        let year = |wall: i64| Month::of(day_of(wall)).year;
        let known_year = start
            .or(spec.origin().map(|origin| origin.wall_millis(&spec.zone)))
            .map(year)
            .filter(|_| !self.is_brief);
        let moment = |time: Time, has_time: bool| {
            let wall = self.wall(time, spec.zone);
            let day = date_unless_in(wall, known_year);
            if has_time && time.kind != Kind::Date {
                mean!(key::DATE_AT, day, self.clock.time(wall))
            } else {
                day
            }
        };
        let original = |key: Time| {
            let days = spec.named_by(Time::of_day(day_of(key.wall_millis(&spec.zone))));
            let count = |(from, to)| unedited.as_ref()?.count(from, to, &mut Budget::new(STEPS_EACH)).ok();
            moment(key, days.into_iter().map(count).sum::<Option<u64>>() != Some(1))
        };
        let moved = |index: usize| {
            let Override { key, to } = moves[index];
            let (to, from) = (to.unwrap_or(key), self.wall(key, spec.zone));
            let wall = self.wall(to, spec.zone);
            let stays = to.kind != Kind::Date && day_of(wall) == day_of(from);
            match stays {
                true => mean!(key::MOVED_IN_DAY, original(key), self.clock.time(wall)),
                false => mean!(key::MOVED_TO, original(key), moment(to, true)),
            }
        };

        let skipped = some_of(skips.len(), &|index| mean!(key::ONE_DATE, original(skips[index].key)));
        let said = with(key::WITH, said, (!skips.is_empty()).then(|| mean!(key::WITHOUT, skipped)).into());
        let shown = if moves.len() > MOST_MOVES { MOST_MOVES - 1 } else { moves.len() };
        let listed = key::SEMICOLONS.each(moves.len().min(MOST_MOVES), &|index| match index < shown {
            true => moved(index),
            false => mean!(key::MORE_MOVED, moves.len() - shown),
        });
        key::SEMICOLONS.pair(said, listed)
    }
}
