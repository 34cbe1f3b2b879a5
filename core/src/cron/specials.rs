//! The items of the day fields that count within a month: `L`, `W` and `#`.

use super::dialect::{Dialect, Feature};
use super::field::{Field, Term, Unit};
use crate::error::Result;
use crate::language::{Meaning, key, mean};
use crate::text::{digits, has, split_once, strip_prefix, strip_suffix};

/// Any of these signs. Nothing is put together unless they are refused.
struct Marks(&'static str);

impl From<Marks> for Meaning {
    fn from(Marks(marks): Marks) -> Self {
        key::OR.each(marks.len(), &|index| marks[index..=index].into())
    }
}

impl Field<'_> {
    /// The term for an item with `L`, `W` or `#`.
    pub(super) fn special(&self, item: &str) -> Result<Option<Term>> {
        let term = match self.unit {
            Unit::Day => self.special_day(item)?,
            Unit::Weekday => self.special_weekday(item)?,
            _ => None,
        };
        if term.is_some() && self.dialect == Dialect::CronParser && has(item, b'l') {
            return Err(self.dialect.refuses(mean!(key::SMALL_LETTER, "l")).hinting(mean!(key::WRITE, "L")));
        }
        Ok(term)
    }

    /// The weekdays, and their number, of a `#` that may follow several: croniter's `MON-FRI#2`, and
    /// cron-parser's `*#2`.
    pub(super) fn nth_of_several(&self, item: &str) -> Result<Option<(Term, u32)>> {
        let Some((span, nth)) = split_once(item, b'#').filter(|_| self.unit == Unit::Weekday) else {
            return Ok(None);
        };
        let weekdays = match (self.dialect, split_once(span, b'-')) {
            (Dialect::Croniter, Some((first, last))) if digits(first).is_some() == digits(last).is_some() => {
                self.between(item, first, last, None)?
            }
            (Dialect::CronParser, _) if self.text.bytes().any(|byte| b",-/".contains(&byte)) => {
                return Err(self.dialect.refuses(key::NTH_OF_SEVERAL));
            }
            (Dialect::CronParser, _) => self.range(span).map_err(|error| error.at(item, span))?,
            _ => return Ok(None),
        };
        Ok(Some((weekdays, self.nth(item, nth)?)))
    }

    fn nth(&self, item: &str, text: &str) -> Result<u32> {
        // Spring takes any count, and never finds a sixth.
        let most = if self.dialect == Dialect::Spring { i32::MAX as u32 } else { 5 };
        self.number(key::NTH_NUMBER, text, 1, most).map_err(|error| error.at(item, text))
    }

    pub(super) fn allow_in_list(&self, term: Term) -> Result<()> {
        if self.dialect == Dialect::Croniter && matches!(term, Term::NearestWeekday(_)) {
            return Err(self.dialect.refuses(mean!(key::IN_A_LIST, "W")));
        }
        match self.dialect.has(Feature::SpecialsInLists) {
            true => Ok(()),
            false => Err(self.dialect.refuses(mean!(key::IN_A_LIST, Marks("LW#")))),
        }
    }

    fn special_day(&self, item: &str) -> Result<Option<Term>> {
        if self.dialect == Dialect::Apscheduler && item.eq_ignore_ascii_case("last") {
            return Ok(Some(Term::FromMonthEnd { days: 0, weekday: false }));
        }
        let croniter_order = strip_prefix(item, "W").filter(|_| self.dialect == Dialect::Croniter);
        let nearest = strip_suffix(item, "W").or(croniter_order);
        let term = match (strip_prefix(nearest.unwrap_or(item), "L"), nearest) {
            (Some(""), None) => Term::FromMonthEnd { days: 0, weekday: false },
            (Some(""), Some(_)) => {
                self.dialect.require(Feature::FromMonthEnd, "LW")?;
                Term::FromMonthEnd { days: 0, weekday: true }
            }
            (Some(rest), _) => {
                let days = rest.strip_prefix('-').ok_or_else(|| self.malformed(item))?;
                self.dialect.require(Feature::FromMonthEnd, "L-n")?;
                if nearest.is_some() {
                    self.dialect.require(Feature::WeekdayFromMonthEnd, "L-nW")?;
                }
                let least =
                    u32::from(!matches!(self.dialect, Dialect::Unix | Dialect::Quartz | Dialect::Aws));
                let days = self
                    .number(key::DAYS_BEFORE_LAST, days, least, 30)
                    .map_err(|error| error.at(item, days))?;
                Term::FromMonthEnd { days, weekday: nearest.is_some() }
            }
            (None, Some(day)) => Term::NearestWeekday(self.value(item, day)?),
            (None, None) => return Ok(None),
        };
        self.dialect.require(Feature::Specials, Marks("LW")).map_err(|error| {
            match self.dialect.last_day() {
                Some(last) => error.hinting(mean!(key::LAST_DAY_IS, last)),
                None => error,
            }
        })?;
        if nearest.is_some() {
            self.dialect.require(Feature::NearestWeekday, "W")?;
        }
        Ok(Some(term))
    }

    fn special_weekday(&self, item: &str) -> Result<Option<Term>> {
        let croniter = self.dialect == Dialect::Croniter;
        let term = if let Some((weekday, nth)) = split_once(item, b'#') {
            Term::NthOfWeekday { nth: self.nth(item, nth)?, weekday: self.value(item, weekday)? }
        } else if item.eq_ignore_ascii_case("L") {
            let alone = self.dialect.require(Feature::BareLastWeekday, key::BARE_LAST);
            alone.map_err(|error| error.hinting(key::BARE_LAST_HINT))?;
            Term::Range { from: 7, to: 7, step: 1 }
        } else if let Some(weekday) = if croniter {
            strip_prefix(item, "L").filter(|weekday| digits(weekday).is_some())
        } else {
            strip_suffix(item, "L")
        } {
            Term::LastOfWeekday(self.value(item, weekday)?)
        } else if strip_prefix(item, "L")
            .or(strip_suffix(item, "L"))
            .is_some_and(|weekday| digits(weekday).is_some() || self.named(weekday).is_some())
        {
            return Err(self
                .dialect
                .refuses(item)
                .hinting(mean!(key::LAST_FRIDAY_IS, if croniter { "L5" } else { "FRIL" })));
        } else {
            return Ok(None);
        };
        self.dialect.require(Feature::Specials, Marks("L#"))?;
        Ok(Some(term))
    }
}
