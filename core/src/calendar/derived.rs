//! Calendars made from others: set algebra, and offsets along a calendar.

use super::dates::{Dates, Edge, Year, YearSource};
use crate::error::{ErrorCode, Result};
use crate::points::Budget;
use crate::time::YearSet;
use crate::time::civil::{Day, END_DAY, FIRST_DAY};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Union,
    Intersection,
    Difference,
    Xor,
}

impl Operator {
    pub(super) const ALL: [Self; 4] = [Self::Union, Self::Intersection, Self::Difference, Self::Xor];

    pub(super) fn key(self) -> &'static str {
        ["union", "intersection", "difference", "xor"][self as usize]
    }
}

impl Dates {
    /// Folds the members from the left.
    pub(crate) fn combined(operator: Operator, members: Vec<Self>) -> Self {
        if members.iter().any(Self::is_partial) {
            return Self::combined_in_doubt(operator, members);
        }
        let extent = members.iter().map(|member| member.extent).reduce(|all, member| match operator {
            Operator::Union | Operator::Xor if all.0 >= all.1 => member,
            Operator::Union | Operator::Xor if member.0 >= member.1 => all,
            Operator::Union | Operator::Xor => (all.0.min(member.0), all.1.max(member.1)),
            Operator::Intersection => (all.0.max(member.0), all.1.min(member.1)),
            Operator::Difference => all,
        });
        Self::new(Combined { operator, members }, extent.unwrap_or((0, 0)))
    }

    pub(crate) fn complement(self) -> Self {
        Self::combined(Operator::Difference, vec![Self::weekdays(0x7f), self])
    }

    pub(super) fn offset(self, nth: i64, along: Self) -> Self {
        if self.is_partial() || along.is_partial() {
            let rough = self.possibly().offset(nth, along.possibly());
            let inputs = [self.clone(), along.clone()];
            let offset = Offset { source: self.cached(), nth, along: along.cached() };
            return Self::by_day(&inputs, rough, move |day, budget| offset.lands_on(day, budget));
        }
        let extent = if nth >= 0 { (self.extent.0, END_DAY) } else { (FIRST_DAY, self.extent.1) };
        Self::new(Offset { source: self.cached(), nth, along: along.cached() }, extent).cached()
    }
}

struct Combined {
    operator: Operator,
    members: Vec<Dates>,
}

impl YearSource for Combined {
    fn year(&self, year: Year, budget: &mut Budget) -> Result<YearSet> {
        let mut dates = YearSet::EMPTY;
        for (index, member) in self.members.iter().enumerate() {
            dates = match self.operator {
                Operator::Union => dates | member.year(year, budget)?,
                Operator::Xor => dates ^ member.year(year, budget)?,
                _ if index == 0 => member.year(year, budget)?,
                // Nothing is left to narrow, so the host's code need not be called.
                _ if dates.is_empty() => break,
                Operator::Intersection => dates & member.year(year, budget)?,
                Operator::Difference => dates & !member.year(year, budget)?,
            };
        }
        Ok(dates)
    }

    fn ends_by(&self, edge: Edge, budget: &mut Budget) -> Result<bool> {
        let needs_all = matches!(self.operator, Operator::Union | Operator::Xor);
        let deciding = if self.operator == Operator::Difference { &self.members[..1] } else { &self.members };
        for member in deciding {
            if member.ends_by(edge, budget)? != needs_all {
                return Ok(!needs_all);
            }
        }
        Ok(needs_all)
    }
}

struct Offset {
    source: Dates,
    nth: i64,
    along: Dates,
}

impl Offset {
    /// The half-open span of source dates that land on the `along` dates from `first` to `last`.
    fn origins(&self, first: Day, last: Day, budget: &mut Budget) -> Result<Option<(Day, Day)>> {
        let mut back =
            |day, steps: i64| if steps == 0 { Ok(Some(day)) } else { self.along.step(day, -steps, budget) };
        Ok(match self.nth {
            0 => Some((back(first, 1)?.map_or(FIRST_DAY, |day| day + 1), last + 1)),
            1.. => Some(back(first, self.nth)?.unwrap_or(FIRST_DAY)).zip(back(last, self.nth - 1)?),
            _ => back(first, self.nth + 1)?
                .map(|day| day + 1)
                .zip(Some(back(last, self.nth)?.map_or(END_DAY, |day| day + 1))),
        })
    }

    /// Whether anything lands on `day`, where either calendar may be partial.
    fn lands_on(&self, day: Day, budget: &mut Budget) -> Result<bool> {
        let hopeful = Self { source: self.source.possibly(), nth: self.nth, along: self.along.possibly() };
        if !hopeful.along.contains(day, budget)? {
            return Ok(false);
        }
        match self.origins(day, day, budget) {
            Ok(None) => Ok(false),
            Ok(Some((from, to))) => Ok((self.source.surely().first(from, to, budget)?.is_some()
                || self.source.first(from, to, budget)?.is_some())
                && self.along.contains(day, budget)?),
            Err(error) if error.code() == ErrorCode::NotCovered => {
                // Unknown days can only put the origins further off.
                let Some((from, to)) = hopeful.origins(day, day, budget)? else { return Ok(false) };
                let closure = self.along.longest_closure(budget)?;
                // Holidays add at most about a fifth to a long count of working days.
                let slack = closure + (from - day).abs() / 5;
                let (from, to) = if self.nth >= 0 { (from - slack, to) } else { (from, to + slack) };
                if hopeful.source.first(from, to, budget)?.is_some() { Err(error) } else { Ok(false) }
            }
            Err(error) => Err(error),
        }
    }
}

impl YearSource for Offset {
    fn year(&self, year: Year, budget: &mut Budget) -> Result<YearSet> {
        let mut dates = YearSet::EMPTY;
        let along = self.along.year(year, budget)?;
        let Some((first, last)) = along.first_from(0).zip(along.last()) else { return Ok(dates) };
        let Some((mut from, to)) = self.origins(year.first + first, year.first + last, budget)? else {
            return Ok(dates);
        };

        // Landings keep their order, so each is the one before plus the `along` dates between their origins.
        let lag = Day::from(self.nth > 0);
        let mut previous: Option<(Day, u64)> = None;
        while let Some(origin) = self.source.first(from, to, budget)? {
            let rank = match previous {
                Some((earlier, rank)) => rank + self.along.count(earlier + lag, origin + lag, budget)?,
                None => {
                    let landing = self.along.step(origin, self.nth, budget)?.unwrap_or(year.first);
                    u64::from((along & year.between(year.first, landing)).len())
                }
            };
            along.nth(rank as u32).into_iter().for_each(|index| dates.insert(index));
            previous = Some((origin, rank));
            // Origins before the next `along` date land on the same one.
            from = self.along.first(origin + lag, to, budget)?.map_or(to, |next| next + 1 - lag);
        }
        Ok(dates)
    }

    fn ends_by(&self, edge: Edge, budget: &mut Budget) -> Result<bool> {
        let (from, to) = edge.behind();
        Ok(self.source.ends_by(edge.earlier(), budget)?
            && self.along.count(from, to, budget)? > self.nth.unsigned_abs())
    }
}
