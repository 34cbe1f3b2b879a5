//! One field of a cron expression: a list of terms.

use super::dialect::{Dialect, Feature};
use crate::error::{Error, Result, error};
use crate::language::{Key, Meaning, key, mean};
use crate::text::{digits, has, split, split_once, strip_one_of, strip_prefix, trim};
use crate::time::civil::{MONTH_NAMES, WEEKDAY_NAMES};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Minute,
    Hour,
    Day,
    Month,
    Weekday,
    Second,
    Year,
}

impl Unit {
    pub(crate) fn name(self) -> &'static str {
        ["minute", "hour", "day of month", "month", "day of week", "second", "year"][self as usize]
    }

    /// Its name in any language.
    pub(crate) fn label(self) -> Meaning {
        key::FIELDS[self as usize].into()
    }
}

/// One item of a field's list. Values are numbered as the dialect writes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    /// Every `step`th value from `from` to `to`, around the field's end if `to` is the smaller.
    Range { from: u32, to: u32, step: u32 },
    /// `L` and `L-3`, or with `weekday` the nearest Monday to Friday: `LW`.
    FromMonthEnd { days: u32, weekday: bool },
    /// `15W`
    NearestWeekday(u32),
    /// `5L`
    LastOfWeekday(u32),
    /// `FRI#3`
    NthOfWeekday { weekday: u32, nth: u32 },
}

impl Term {
    pub(super) fn single(value: u32) -> Self {
        Self::Range { from: value, to: value, step: 1 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field<'a> {
    pub unit: Unit,
    pub text: &'a str,
    pub dialect: Dialect,
    pub seed: Option<&'a str>,
    /// The most days that any of the expression's months can have.
    pub longest_month: u32,
}

impl<'a> Field<'a> {
    /// Reads each term, with its text. Errors' spans point into the field.
    pub(crate) fn terms(&self, visit: &mut dyn FnMut(&'a str, Term)) -> Result<()> {
        for item in split(self.text, b',').map(trim) {
            let several = self.nth_of_several(item).map_err(|error| error.at(self.text, item))?;
            if let Some((Term::Range { from, to, step }, nth)) = several {
                self.values(from, to, step)
                    .for_each(|weekday| visit(item, Term::NthOfWeekday { weekday, nth }));
                continue;
            }
            let term = self.term(item).map_err(|error| error.at(self.text, item))?;
            if item.len() < self.text.len() && !matches!(term, Term::Range { .. }) {
                self.allow_in_list(term).map_err(|error| error.at(self.text, item))?;
            }
            visit(item, term);
        }
        Ok(())
    }

    /// The mask of a list of values and rising ranges, which mean the same in every dialect. Most fields are such,
    /// and this takes a fifth off building a schedule.
    pub(super) fn plain_mask(&self) -> Option<u64> {
        let (least, most) = Some(self.dialect.wildcard(self.unit)).filter(|_| self.unit != Unit::Year)?;
        // Some dialects refuse a range from a name to a number.
        let has_names = !self.text.starts_with(|first: char| first.is_ascii_digit());
        let value = |text: &str| {
            let value = if has_names { self.named(text)?.into() } else { digits(text)? };
            (least.into()..=most.into()).contains(&value).then_some(value)
        };
        let mut mask = 0;
        for item in split(self.text, b',') {
            let (from, to) = match split_once(item, b'-') {
                None => value(item).map(|only| (only, only))?,
                Some((first, last)) => value(first).zip(value(last)).filter(|(from, to)| from < to)?,
            };
            mask |= (2 << to) - (1 << from);
        }
        if self.unit == Unit::Weekday {
            let from_monday = mask << (7 - self.dialect.monday());
            mask = (from_monday | from_monday >> 7 | from_monday >> 14) & 0x7f;
        }
        Some(mask)
    }

    /// The values of a [`Term::Range`].
    pub(crate) fn values(&self, from: u32, to: u32, step: u32) -> impl Iterator<Item = u32> + use<> {
        let (least, most) = self.dialect.wildcard(self.unit);
        let cycle = if to < from { most - least + 1 } else { 0 };
        (from..to + cycle + 1)
            .step_by(step as usize)
            .map(move |value| if value > most { value - cycle } else { value })
    }

    /// A written weekday, counted from Monday.
    pub(crate) fn weekday(&self, value: u32) -> u32 {
        (value + 7 - self.dialect.monday()) % 7
    }

    fn term(&self, item: &str) -> Result<Term> {
        if item.is_empty() {
            return Err(error!(Syntax, key::EMPTY_ITEM, self.unit.label()).hinting(key::EMPTY_ITEM_HINT));
        }
        if item == "*" {
            let (from, to) = self.dialect.wildcard(self.unit);
            return Ok(Term::Range { from, to, step: 1 });
        }
        if digits(item).is_some() {
            return self.single(item, item);
        }
        let term = self.special(item)?.map_or_else(|| self.range(item), Ok)?;
        if self.dialect == Dialect::Apscheduler {
            self.check_step_fits(item, term)?;
        }
        Ok(term)
    }

    /// APScheduler wants a step to reach a second value. It takes a range's end of 0 for the field's end.
    fn check_step_fits(&self, item: &str, term: Term) -> Result<()> {
        let Term::Range { from, to, step } = term else { return Ok(()) };
        let room = if to == 0 { self.dialect.range(self.unit).1 } else { to - from };
        if step > room && has(item, b'/') && strip_one_of(item, b"*0123456789").is_some() {
            return Err(error!(OutOfRange, key::STEP_TOO_LONG, item).hinting(key::STEP_TOO_LONG_HINT));
        }
        Ok(())
    }

    pub(super) fn range(&self, item: &str) -> Result<Term> {
        let (span, step) = match split_once(item, b'/') {
            Some((span, step)) => (span, Some(self.step(step).map_err(|error| error.at(item, step))?)),
            None => (item, None),
        };
        let (least, most) = self.dialect.wildcard(self.unit);
        let (from, to) = match split_once(span, b'-') {
            _ if span == "*" => (least, most),
            _ if span == "?" => self.question_mark(item).map(|()| (least, most))?,
            _ if span.is_empty() => {
                self.dialect.require(Feature::BareStep, key::BARE_STEP).map(|()| (least, most))?
            }
            _ if strip_one_of(span, b"Hh").is_some() => return self.hashed(item, &span[1..], step),
            Some((from, to)) => return self.between(item, from, to, step),
            None if step.is_none() || self.stops_reading_at(span) => return self.single(item, span),
            None => {
                let refused = self.dialect.require(Feature::OpenStep, key::OPEN_STEP);
                refused.map_err(|error| {
                    error.hinting(mean!(key::OPEN_STEP_HINT, format!("{least}-{most}/2")))
                })?;
                // Sunday as 7 starts the week again where Saturday ends it.
                (self.value(item, span).map(|value| if value > most { least } else { value })?, most)
            }
        };
        Ok(Term::Range { from, to, step: step.unwrap_or(1) })
    }

    fn single(&self, item: &str, text: &str) -> Result<Term> {
        // Quartz reads three letters of a name, so a full one works there only when nothing follows it.
        let is_full_name = || self.names().iter().any(|name| name.eq_ignore_ascii_case(text));
        let text = if self.dialect == Dialect::Quartz && is_full_name() { &text[..3] } else { text };
        self.value(item, text).map(Term::single)
    }

    /// Quartz and APScheduler ignore a step after a name, or after a range of names.
    fn stops_reading_at(&self, value: &str) -> bool {
        matches!(self.dialect, Dialect::Quartz | Dialect::Apscheduler) && digits(value).is_none()
    }

    pub(super) fn between(&self, item: &str, first: &str, last: &str, step: Option<u32>) -> Result<Term> {
        let to_month_end =
            self.dialect == Dialect::Croniter && self.unit == Unit::Day && last.eq_ignore_ascii_case("L");
        let (mut from, mut to) =
            (self.value(item, first)?, if to_month_end { 31 } else { self.value(item, last)? });
        let (least, most) = self.dialect.wildcard(self.unit);
        if self.unit == Unit::Weekday && !self.dialect.sunday_is_one() {
            match self.dialect {
                Dialect::Croniter => (from, to) = (from % 7, to % 7),
                Dialect::CronParser => {}
                Dialect::Spring if from == 7 => from = 0,
                _ if from == 7 && to < 7 => from = 0,
                _ => {}
            }
        }
        if self.dialect == Dialect::Croniter && from == to && !to_month_end && self.unit != Unit::Year {
            (from, to) = (least, most);
        }
        if from > to && self.unit == Unit::Year {
            return Err(error!(Invalid, key::YEARS_BACKWARDS, from, to));
        }
        if from > to {
            let refused = self.dialect.require(Feature::ReversedRange, key::REVERSED_RANGE);
            refused.map_err(|error| {
                error.hinting(mean!(key::REVERSED_RANGE_HINT, format!("{from}-{most},{least}-{to}")))
            })?;
        }
        let ignores_step = self.stops_reading_at(first);
        if ignores_step != self.stops_reading_at(last) {
            return Err(self.dialect.refuses(key::MIXED_RANGE));
        }
        Ok(Term::Range { from, to, step: step.filter(|_| !ignores_step).unwrap_or(1) })
    }

    fn step(&self, text: &str) -> Result<u32> {
        let step =
            digits(text).ok_or_else(|| error!(Syntax, key::STEP_NOT_NUMBER, Meaning::excerpt(text)))?;
        if step == 0 {
            return Err(error!(OutOfRange, key::STEP_ZERO, self.unit.label()));
        }
        let most = self.dialect.range(self.unit).1;
        if step > most.into() && !self.dialect.has(Feature::OversizedStep) {
            return Err(error!(
                OutOfRange,
                key::STEP_OUTSIDE,
                self.unit.label(),
                Meaning::numeral(text),
                most
            )
            .hinting(key::STEP_OUTSIDE_HINT));
        }
        Ok(step.min(10_000) as u32)
    }

    fn question_mark(&self, item: &str) -> Result<()> {
        let allowed = self.dialect.require(Feature::QuestionMark, "?");
        allowed.map_err(|error| error.hinting(key::USE_STAR))?;
        match (self.dialect, self.unit) {
            (Dialect::Kubernetes | Dialect::CronParser, _) => Ok(()),
            (_, Unit::Day | Unit::Weekday) if self.text == "?" && item == "?" => Ok(()),
            (_, Unit::Day | Unit::Weekday) => Err(error!(Syntax, key::QUESTION_WHOLE, self.unit.label())),
            _ => Err(error!(Syntax, key::QUESTION_PLACE, self.unit.label())
                .hinting(key::SEMICOLONS.pair(key::CHECK_ORDER.into(), key::YEAR_LAST_HINT.into()))),
        }
    }

    /// Reads `text`, a part of `item`, as a number or a name.
    pub(super) fn value(&self, item: &str, text: &str) -> Result<u32> {
        let (least, most) = self.dialect.range(self.unit);
        let value = match self.named(text) {
            Some(value) => Ok(value),
            None => self
                .number(key::FIELDS[self.unit as usize], text, least, most)
                .map_err(|error| self.advise(error, text)),
        };
        value.map_err(|error| error.at(item, text))
    }

    fn names(&self) -> &'static [&'static str] {
        match self.unit {
            Unit::Month => &MONTH_NAMES,
            Unit::Weekday => &WEEKDAY_NAMES,
            _ => &[],
        }
    }

    pub(super) fn named(&self, text: &str) -> Option<u32> {
        let start =
            |word: &str| word.as_bytes().first_chunk::<3>().map(|start| start.map(|byte| byte | 0x20));
        let (names, wanted) = (self.names(), start(text)?);
        let index = names.iter().position(|name| start(name) == Some(wanted))?;
        if text.len() > 3
            && !(self.dialect.has(Feature::FullNames) && names[index].eq_ignore_ascii_case(text))
        {
            return None;
        }
        let number = index as u32 + 1;
        Some(match self.unit {
            Unit::Weekday if self.dialect == Dialect::Apscheduler => number - 1,
            Unit::Weekday if self.dialect != Dialect::Spring => {
                number % 7 + u32::from(self.dialect.sunday_is_one())
            }
            _ => number,
        })
    }

    pub(super) fn number(&self, what: Key<0>, text: &str, least: u32, most: u32) -> Result<u32> {
        match digits(text) {
            Some(number) if (least.into()..=most.into()).contains(&number) => Ok(number as u32),
            Some(_) => Err(error!(OutOfRange, key::OUTSIDE, what, Meaning::numeral(text), least, most)),
            None => Err(self.malformed(text)),
        }
    }

    #[cold]
    pub(super) fn malformed(&self, text: &str) -> Error {
        let (least, most) = self.dialect.range(self.unit);
        let error = match text {
            "" => error!(Syntax, key::VALUE_MISSING, self.unit.label()),
            _ => error!(Syntax, key::BAD_VALUE, Meaning::excerpt(text), self.unit.label()),
        };
        error.hinting(mean!(key::BAD_VALUE_HINT, least, most))
    }

    /// Adds the hint for a slip that people often make.
    #[cold]
    fn advise(&self, error: Error, text: &str) -> Error {
        let starts_like =
            |name: &&&str| text.get(..2).is_some_and(|start| strip_prefix(name, start).is_some());
        match (self.unit, digits(text)) {
            (Unit::Hour, Some(24)) => error.hinting(key::MIDNIGHT_HINT),
            (Unit::Day | Unit::Month, Some(0)) => error.hinting(key::FROM_ONE_HINT),
            (Unit::Weekday, Some(0 | 7)) => {
                let sunday = (self.dialect.monday() + 6) % 7;
                error.hinting(mean!(key::SUNDAY_HINT, self.dialect.name(), sunday))
            }
            (Unit::Weekday, Some(1970..)) => error.hinting(key::YEAR_LAST_HINT),
            (_, None) if text.chars().any(|dash| matches!(dash, '–' | '—')) => {
                error.hinting(key::HYPHEN_HINT)
            }
            (_, None) if strip_one_of(text, b"Rr~").is_some() => error.hinting(key::SPREAD_HINT),
            (_, None) => match self
                .names()
                .iter()
                .filter(starts_like)
                .min_by_key(|name| strip_prefix(text, &name[..3]).is_none())
            {
                Some(name) => error.hinting(mean!(key::NAME_HINT, name[..3].to_ascii_uppercase())),
                None => error,
            },
            _ => error,
        }
    }
}
