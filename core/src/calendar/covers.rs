//! `covers`: calendars that are known only for some dates.
//!
//! Such a calendar is the dates that it surely has and those that it possibly has. A search fails only if the
//! difference matters to it: a Saturday is no working day, whatever next year's holidays are.

use std::sync::Arc;

use super::dates::{Dates, Edge, Year, YearSource};
use super::derived::Operator;
use crate::error::{Result, error, if_covered};
use crate::points::Budget;
use crate::time::civil::{Day, END_DAY, FIRST_DAY};
use crate::time::{YearSet, write_days};

/// A calendar of working days is taken to have no longer gap than this among its unknown dates. Otherwise any
/// date of an unknown year could be moved into the first days of a known one.
const LONGEST_CLOSURE: Day = 14;

/// Whether a calendar has a day; `NotCovered` if that is unknown.
type Ask = Arc<dyn Fn(Day, &mut Budget) -> Result<bool> + Send + Sync>;

pub(super) struct Doubt {
    possibly: Dates,
    unknown: Dates,
    /// Gives the error for an unknown day, which names the date that is really lacking.
    ask: Ask,
    /// Where the days that are known begin.
    known_from: Day,
}

impl Doubt {
    pub(super) fn bounded(&self, from: Day, to: Day) -> Self {
        let [possibly, unknown] = [&self.possibly, &self.unknown].map(|days| days.clone().bounded(from, to));
        Self { possibly, unknown, ask: self.ask.clone(), ..*self }
    }

    /// As [`Dates::nth`].
    pub(super) fn nth(&self, from: Day, to: Day, nth: i64, budget: &mut Budget) -> Result<Option<Day>> {
        let Some(found) = self.possibly.nth(from, to, nth, budget)? else { return Ok(None) };
        let (from, to) = if nth > 0 { (from, found + 1) } else { (found, to) };
        self.check(from, to, nth.signum(), budget).map(|()| Some(found))
    }

    /// Fails for the first unknown day of a half-open span, or for its last if `direction` is -1.
    pub(super) fn check(&self, from: Day, to: Day, direction: i64, budget: &mut Budget) -> Result<()> {
        let Some(day) = self.unknown.nth(from, to, direction, budget)? else { return Ok(()) };
        (self.ask)(day, budget)?;
        Err(error!(NotCovered, "the calendar is not known for {}", write_days((day, day))))
    }
}

impl Dates {
    /// Whether some days are unknown.
    pub(crate) fn is_partial(&self) -> bool {
        self.doubt.is_some()
    }

    /// Its dates, and the unknown days.
    pub(crate) fn possibly(&self) -> Self {
        self.doubt.as_ref().map_or(self, |doubt| &doubt.possibly).clone()
    }

    pub(crate) fn unknown(&self) -> Self {
        self.doubt.as_ref().map_or_else(|| Self::listed(Vec::new()), |doubt| doubt.unknown.clone())
    }

    /// The longest gap to expect among its unknown days. There is a bound only if its first known weeks are
    /// like those of working days.
    pub(super) fn longest_closure(&self, budget: &mut Budget) -> Result<Day> {
        let Some(doubt) = &self.doubt else { return Ok(0) };
        let is_dense = self.surely().count(doubt.known_from, doubt.known_from + 28, budget)? >= 10;
        Ok(if is_dense { LONGEST_CLOSURE } else { END_DAY - FIRST_DAY })
    }

    /// Where the days begin that are known in all of `calendars`.
    fn known_from<'a>(calendars: impl IntoIterator<Item = &'a Self>) -> Day {
        let doubts = calendars.into_iter().filter_map(|calendar| calendar.doubt.as_ref());
        doubts.fold(FIRST_DAY, |latest, doubt| doubt.known_from.max(latest))
    }

    fn partial(surely: Self, possibly: Self, known_from: Day, ask: Ask) -> Self {
        let (surely, possibly) = (surely.cached(), possibly.cached());
        let unknown = Self::combined(Operator::Difference, vec![possibly.clone(), surely.clone()]).cached();
        surely.doubted(Doubt { possibly, unknown, ask, known_from })
    }

    /// The same dates from `first` to `last`, and unknown elsewhere.
    pub(super) fn covering(self, (first, last): (Day, Day)) -> Self {
        let outside = [(FIRST_DAY, first), (last + 1, END_DAY)].map(|(from, to)| (from.into(), to.into()));
        let inside = |dates: Self| dates.bounded(first, last + 1);
        let possibly = vec![inside(self.possibly()), Self::listed(outside.to_vec())];
        let (surely, possibly) = (inside(self.surely()), Self::combined(Operator::Union, possibly));
        let known_from = Self::known_from([&self]).max(first);
        let ask = move |day: Day, budget: &mut Budget| {
            if (first..=last).contains(&day) {
                return self.contains(day, budget);
            }
            let (day, covers) = (write_days((day, day)), write_days((first, last)));
            Err(error!(NotCovered, "the answer depends on {day}, and the calendar covers only {covers}")
                .with_hint("add the dates of that period, and widen \"covers\""))
        };
        Self::partial(surely, possibly, known_from, Arc::new(ask))
    }

    /// As [`combined`](Self::combined), where some members are partial.
    pub(super) fn combined_in_doubt(operator: Operator, members: Vec<Self>) -> Self {
        let fold = |operator, first: fn(&Self) -> Self, others: fn(&Self) -> Self| {
            let sides = std::iter::once(first).chain(std::iter::repeat(others));
            Self::combined(operator, sides.zip(&members).map(|(side, member)| side(member)).collect())
        };
        let (surely, possibly) = (Self::surely, Self::possibly);
        let [surely, possibly] = match operator {
            Operator::Union | Operator::Intersection => {
                [fold(operator, surely, surely), fold(operator, possibly, possibly)]
            }
            Operator::Difference => [fold(operator, surely, possibly), fold(operator, possibly, surely)],
            Operator::Xor => {
                let unknown = fold(Operator::Union, Self::unknown, Self::unknown);
                let parts = vec![fold(operator, surely, surely), unknown];
                [Operator::Difference, Operator::Union]
                    .map(|operator| Self::combined(operator, parts.clone()))
            }
        };
        let known_from = Self::known_from(&members);
        let ask = move |day: Day, budget: &mut Budget| {
            members.iter().try_fold(false, |_, member| member.contains(day, budget))
        };
        Self::partial(surely, possibly, known_from, Arc::new(ask))
    }

    /// A calendar derived from partial `inputs`, which is asked about each day. `rough` is one that starts and ends
    /// when it does, for searches to stop by.
    pub(super) fn by_day(
        inputs: &[Self],
        rough: Self,
        has: impl Fn(Day, &mut Budget) -> Result<bool> + Send + Sync + 'static,
    ) -> Self {
        let ask: Ask = Arc::new(has);
        let [surely, possibly] = [false, true].map(|if_unknown| {
            Self::new(ByDay { ask: ask.clone(), if_unknown, rough: rough.clone() }, rough.extent)
        });
        Self::partial(surely, possibly, Self::known_from(inputs), ask)
    }
}

struct ByDay {
    ask: Ask,
    if_unknown: bool,
    rough: Dates,
}

impl YearSource for ByDay {
    fn year(&self, year: Year, budget: &mut Budget) -> Result<YearSet> {
        let mut dates = YearSet::EMPTY;
        for day in year.first..year.end {
            if if_covered((self.ask)(day, budget))?.unwrap_or(self.if_unknown) {
                dates.insert(day - year.first);
            }
        }
        Ok(dates)
    }

    fn ends_by(&self, edge: Edge, budget: &mut Budget) -> Result<bool> {
        Ok(if_covered(self.rough.ends_by(edge, budget))?.unwrap_or(false))
    }
}
