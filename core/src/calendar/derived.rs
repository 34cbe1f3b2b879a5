//! Calendars made from others: set algebra, offsets along a calendar, and the nth date of each period.

use super::dates::{Dates, Edge, Year, YearSource};
use crate::error::Result;
use crate::points::Budget;
use crate::time::YearSet;
use crate::time::civil::{Day, END_DAY, FIRST_DAY, Month, weekday};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Per {
    Week,
    Months(i32),
}

impl Dates {
    /// Folds the members from the left.
    pub(super) fn combined(operator: Operator, members: Vec<Self>) -> Self {
        let extent = members.iter().map(|member| member.extent).reduce(|all, member| match operator {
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
        let extent = if nth >= 0 { (self.extent.0, END_DAY) } else { (FIRST_DAY, self.extent.1) };
        Self::new(Offset { source: self.cached(), nth, along: along.cached() }, extent).cached()
    }

    pub(super) fn nth_per(self, nth: i64, per: Per) -> Self {
        let extent = self.extent;
        Self::new(Nth { source: self.cached(), nth, per }, extent).cached()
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

struct Nth {
    source: Dates,
    nth: i64,
    per: Per,
}

impl YearSource for Nth {
    fn year(&self, year: Year, budget: &mut Budget) -> Result<YearSet> {
        let mut dates = YearSet::EMPTY;
        if self.source.year(year, budget)?.is_empty() {
            return Ok(dates);
        }
        let mut start =
            if self.per == Per::Week { year.first - weekday(year.first) as Day } else { year.first };
        while start < year.end {
            let end = match self.per {
                Per::Week => start + 7,
                Per::Months(months) => Month::from_index(Month::of(start).index() + months).first,
            };
            if let Some(day) = self.source.nth(start, end, self.nth, budget)? {
                dates.insert(day - year.first);
            }
            start = end;
        }
        Ok(dates & year.all())
    }

    fn ends_by(&self, edge: Edge, budget: &mut Budget) -> Result<bool> {
        self.source.ends_by(edge, budget)
    }
}
