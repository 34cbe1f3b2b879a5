//! `reschedule`: where dates that must be skipped land.
//!
//! Everything is worked out backwards, from a landing date to the dates that move onto it. That needs only
//! the run of skipped dates beside it, so a move with nowhere to land costs nothing.

use super::dates::{Dates, Edge, Year, YearSource};
use super::derived::Operator;
use crate::document::Value;
use crate::error::{Error, ErrorCode, Result, error};
use crate::points::Budget;
use crate::time::YearSet;
use crate::time::civil::{Day, END_DAY, FIRST_DAY, Month};

/// The days in years 1 to 9999.
pub(super) const MOST_DAYS: i64 = (END_DAY - FIRST_DAY) as i64;

/// Where a date goes when it has to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum By {
    /// This many days, again and again until the date is clear.
    Days(i32),
    /// To the next clear date.
    Following,
    /// To the last clear date before it.
    Preceding,
    /// `Following`, unless that leaves the month.
    ModifiedFollowing,
    /// `Preceding`, unless that leaves the month.
    ModifiedPreceding,
    /// To the nearer of the two; a tie goes forward.
    Nearest,
}

impl From<By> for Value {
    fn from(by: By) -> Self {
        match by {
            By::Days(days) => days.into(),
            roll => By::NAMES[By::ROLLS.iter().take_while(|known| **known != roll).count()].into(),
        }
    }
}

impl By {
    const ROLLS: [Self; 5] =
        [Self::Following, Self::Preceding, Self::ModifiedFollowing, Self::ModifiedPreceding, Self::Nearest];
    const NAMES: [&str; 5] =
        ["following", "preceding", "modified-following", "modified-preceding", "nearest"];

    pub(crate) fn from_value(value: &Value) -> Result<Self> {
        match value {
            Value::Text(_) => Ok(Self::ROLLS[value.choice("a way to move a date", &Self::NAMES)?]),
            _ => match value.integer(-MOST_DAYS..=MOST_DAYS)? {
                0 => Err(error!(OutOfRange, "a move by 0 days never leaves the skipped date")
                    .with_hint("to drop those dates, use a calendar with \"difference\"")),
                days => Ok(Self::Days(days as i32)),
            },
        }
    }

    /// Where `day` lands among the `clear` dates: itself if it is one.
    pub(crate) fn roll(self, day: Day, clear: &Dates, budget: &mut Budget) -> Result<Option<Day>> {
        // An unknown day matters only if it would be the answer, were it clear.
        let possibly = clear.possibly();
        let after = |budget: &mut Budget| possibly.first(day, END_DAY, budget);
        let before = |budget: &mut Budget| possibly.last(FIRST_DAY, day + 1, budget);
        let landing = match self {
            Self::Following | Self::Days(1) => after(budget)?,
            Self::Preceding | Self::Days(-1) => before(budget)?,
            Self::ModifiedFollowing | Self::ModifiedPreceding | Self::Nearest => {
                self.choose(day, before(budget)?, after(budget)?)
            }
            Self::Days(days) => {
                let mut landing = Some(day);
                while let Some(day) = landing
                    && !possibly.contains(day, budget)?
                {
                    landing = Some(day + days).filter(|day| (FIRST_DAY..END_DAY).contains(day));
                }
                landing
            }
        };
        if let Some(landing) = landing.filter(|_| clear.is_partial()) {
            clear.contains(landing, budget)?;
        }
        Ok(landing)
    }

    /// Which of the clear dates on either side a convention that may go both ways takes.
    #[inline]
    pub(super) fn choose(self, day: Day, previous: Option<Day>, next: Option<Day>) -> Option<Day> {
        match self {
            Self::ModifiedFollowing => next.filter(|next| *next < Month::of(day).end()).or(previous),
            Self::ModifiedPreceding => previous.filter(|previous| *previous >= Month::of(day).first).or(next),
            _ => previous.filter(|previous| next.is_none_or(|next| day - previous < next - day)).or(next),
        }
    }
}

/// Every `step`th day from `from` up to, not including, `to`.
#[derive(Clone, Copy)]
struct Origins {
    from: Day,
    to: Day,
    step: i32,
}

impl Origins {
    const NONE: Self = Self { from: 0, to: 0, step: 1 };
}

/// Visits the dates of `source` among `origins` for as long as `visit` says to. Returns whether it still does.
fn each_among(
    origins: [Origins; 2],
    source: &Dates,
    budget: &mut Budget,
    visit: &mut dyn FnMut(Day, &mut Budget) -> Result<bool>,
) -> Result<bool> {
    for Origins { mut from, to, step } in origins {
        while let Some(day) = source.first(from, to, budget)? {
            let past_step = (day - from) % step;
            if past_step == 0 && !visit(day, budget)? {
                return Ok(false);
            }
            from = day - past_step + step;
        }
    }
    Ok(true)
}

#[derive(Clone)]
pub(crate) struct Mover {
    pub skip: Dates,
    pub clear: Dates,
    pub by: By,
}

impl Mover {
    pub(crate) fn new(skip: Dates, by: By) -> Self {
        let skip = skip.cached();
        Self { clear: skip.clone().complement().cached(), skip, by }
    }

    /// The dates of `source` after the move.
    pub(crate) fn landings(&self, source: Dates) -> Dates {
        if source.is_partial() || self.skip.is_partial() {
            let rough = Self::new(self.skip.surely(), self.by).landings(source.possibly());
            let inputs = [source.clone(), self.skip.clone()];
            let (mover, source) = (self.clone(), source.cached());
            return Dates::by_day(&inputs, rough, move |day, budget| mover.lands_on(&source, day, budget));
        }
        let extent = match self.roll() {
            By::Following | By::Days(1..) => (source.extent.0, END_DAY),
            By::Preceding | By::Days(_) => (FIRST_DAY, source.extent.1),
            _ => Dates::ALL_TIME,
        };
        Dates::new(Landings { source: source.cached(), mover: self.clone() }, extent).cached()
    }

    /// Moves by one day are rolls, which jump a run of skipped dates at once.
    fn roll(&self) -> By {
        match self.by {
            By::Days(1) => By::Following,
            By::Days(-1) => By::Preceding,
            other => other,
        }
    }

    pub(super) fn rolls(&self) -> bool {
        !matches!(self.roll(), By::Days(_))
    }

    /// Visits the dates of `source` that move onto `landing`, a clear date, for as long as `visit` says to.
    pub(super) fn each_origin(
        &self,
        source: &Dates,
        landing: Day,
        budget: &mut Budget,
        visit: &mut dyn FnMut(Day, &mut Budget) -> Result<bool>,
    ) -> Result<()> {
        match self.origins(landing, budget) {
            Err(error) if error.code() == ErrorCode::NotCovered => {
                self.each_origin_in_doubt(source, landing, error, budget, visit)
            }
            origins => each_among(origins?, source, budget, visit).map(drop),
        }
    }

    /// Visits the dates that move onto `landing` whatever the unknown days are. Fails with `doubt` if more are
    /// wanted, and those days could bring more.
    #[cold]
    fn each_origin_in_doubt(
        &self,
        source: &Dates,
        landing: Day,
        doubt: Error,
        budget: &mut Budget,
        visit: &mut dyn FnMut(Day, &mut Budget) -> Result<bool>,
    ) -> Result<()> {
        let origins_if = |skip: Dates, budget: &mut Budget| {
            Self { clear: skip.clone().complement(), skip, by: self.by }.origins(landing, budget)
        };
        let sure = origins_if(self.skip.surely(), budget)?;
        if !each_among(sure, source, budget, visit)? {
            return Ok(());
        }
        let closure = self.clear.longest_closure(budget)?;
        // Steps of a week or more can meet a holiday each time, so a few of them are allowed for.
        let reach = if let By::Days(days) = self.by { closure.max(3 * days.abs()) } else { closure };
        let near = self.skip.possibly().bounded(landing - reach, landing + reach + 1);
        let possible = origins_if(Dates::combined(Operator::Union, vec![self.skip.surely(), near]), budget)?;
        let is_sure = |day: Day| sure.iter().any(|origins| (origins.from..origins.to).contains(&day));
        let are_all_sure = each_among(possible, &source.possibly(), budget, &mut |day, _| Ok(is_sure(day)))?;
        if are_all_sure { Ok(()) } else { Err(doubt) }
    }

    /// Whether a date of `source` ends up on `day`, where either calendar may be partial.
    fn lands_on(&self, source: &Dates, day: Day, budget: &mut Budget) -> Result<bool> {
        if self.skip.surely().contains(day, budget)? {
            return Ok(false);
        }
        let mut arrives = source.surely().contains(day, budget)?;
        if !arrives {
            self.each_origin(source, day, budget, &mut |_, _| {
                arrives = true;
                Ok(false)
            })?;
        }
        Ok((arrives || source.contains(day, budget)?) && self.clear.contains(day, budget)?)
    }

    /// The skipped dates before and after `landing` that move onto it.
    fn origins(&self, landing: Day, budget: &mut Budget) -> Result<[Origins; 2]> {
        let by = self.roll();
        if let By::Days(days) = by {
            let mut farthest = landing;
            while self.skip.contains(farthest - days, budget)? {
                farthest -= days;
            }
            let (from, to) = if days > 0 { (farthest, landing) } else { (landing - days, farthest + 1) };
            return Ok([Origins { from, to, step: days.abs() }, Origins::NONE]);
        }
        // The clear dates on either side, where this roll can bring anything from that side.
        let previous = if by == By::Preceding {
            Some(landing - 1)
        } else {
            self.clear.last(FIRST_DAY, landing, budget)?
        };
        let next = if by == By::Following {
            Some(landing + 1)
        } else {
            self.clear.first(landing + 1, END_DAY, budget)?
        };
        let (mut from, mut to) = (previous.map_or(FIRST_DAY, |day| day + 1), next.unwrap_or(END_DAY));
        match by {
            By::ModifiedFollowing => {
                from = from.max(Month::of(landing).first);
                to = next.map_or(to, |next| Month::of(next).first);
            }
            By::ModifiedPreceding => {
                from = previous.map_or(from, |previous| Month::of(previous).end());
                to = to.min(Month::of(landing).end());
            }
            By::Nearest => {
                from = previous.map_or(from, |previous| (previous + landing + 1).div_euclid(2));
                to = next.map_or(to, |next| (landing + next + 1).div_euclid(2));
            }
            _ => {}
        }
        Ok([Origins { from, to: landing, step: 1 }, Origins { from: landing + 1, to, step: 1 }])
    }

    /// Whether no move can pass over all of a half-open span of days.
    fn stops_within(&self, from: Day, to: Day, budget: &mut Budget) -> Result<bool> {
        let step = if let By::Days(days) = self.by { days.abs() } else { 1 };
        for mut day in from..from + step {
            while day < to && self.skip.contains(day, budget)? {
                day += step;
            }
            if day >= to {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The clear dates of a year that something could move onto.
    fn candidates(&self, year: Year, clear: YearSet, budget: &mut Budget) -> Result<YearSet> {
        let mut after_skip = |days| self.skip.shifted_into(year, days, budget);
        Ok(clear
            & match self.roll() {
                By::Days(days) => after_skip(days)?,
                By::Following => after_skip(1)?,
                By::Preceding => after_skip(-1)?,
                _ => after_skip(1)? | after_skip(-1)?,
            })
    }

    /// The clear dates of a year that something from another year could move onto.
    fn entry_points(&self, clear: YearSet) -> YearSet {
        let mut points = YearSet::EMPTY;
        if let By::Days(days) = self.roll() {
            // A clear date hides those that lie a whole number of moves beyond it.
            let mut hidden = clear.shifted(days);
            let mut reach = days;
            while reach.abs() < 366 {
                hidden = hidden | hidden.shifted(reach);
                reach *= 2;
            }
            return clear & !hidden;
        }
        clear.first_from(0).into_iter().chain(clear.last()).for_each(|index| points.insert(index));
        points
    }
}

struct Landings {
    source: Dates,
    mover: Mover,
}

impl YearSource for Landings {
    fn year(&self, year: Year, budget: &mut Budget) -> Result<YearSet> {
        let (source, clear) = (self.source.year(year, budget)?, self.mover.clear.year(year, budget)?);
        let mut dates = source & clear;
        let reachable = if (source & !clear).is_empty() { self.mover.entry_points(clear) } else { clear };
        for index in self.mover.candidates(year, reachable & !dates, budget)?.iter() {
            self.mover.each_origin(&self.source, year.first + index, budget, &mut |_, _| {
                dates.insert(index);
                Ok(false)
            })?;
        }
        Ok(dates)
    }

    fn ends_by(&self, edge: Edge, budget: &mut Budget) -> Result<bool> {
        let (from, to) = edge.behind();
        Ok(self.source.ends_by(edge.earlier(), budget)? && self.mover.stops_within(from, to, budget)?)
    }
}
