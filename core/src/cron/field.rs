//! One field of a cron expression: a list of terms.

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

use super::dialect::{Dialect, Feature};
use crate::error::{Error, Result, error};
use crate::text::{digits, quoted, split, split_once, strip_one_of, strip_prefix, strip_suffix, trim};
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

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field<'a> {
    pub unit: Unit,
    pub text: &'a str,
    pub dialect: Dialect,
    pub seed: Option<&'a str>,
}

impl<'a> Field<'a> {
    /// Reads each term, with its text. Errors' spans point into the field.
    pub(crate) fn terms(&self, visit: &mut dyn FnMut(&'a str, Term)) -> Result<()> {
        for item in split(self.text, b',').map(trim) {
            if let Some((span, nth)) = self.nth_of_range(item) {
                self.each_nth(item, span, nth, visit).map_err(|error| error.at(self.text, item))?;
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
        (value + 6 - u32::from(self.dialect.sunday_is_one())) % 7
    }

    /// The two sides of croniter's `MON-FRI#2`.
    fn nth_of_range(&self, item: &'a str) -> Option<((&'a str, &'a str), &'a str)> {
        if self.dialect != Dialect::Croniter || self.unit != Unit::Weekday {
            return None;
        }
        let (span, nth) = split_once(item, b'#')?;
        let (first, last) = split_once(span, b'-')?;
        (digits(first).is_some() == digits(last).is_some()).then_some(((first, last), nth))
    }

    /// Visits the second Monday, the second Tuesday and so on.
    fn each_nth(
        &self,
        item: &'a str,
        (first, last): (&str, &str),
        nth: &str,
        visit: &mut dyn FnMut(&'a str, Term),
    ) -> Result<()> {
        let nth = self.nth(item, nth)?;
        if let Term::Range { from, to, step } = self.between(item, first, last, None)? {
            self.values(from, to, step).for_each(|weekday| visit(item, Term::NthOfWeekday { weekday, nth }));
        }
        Ok(())
    }

    fn nth(&self, item: &str, text: &str) -> Result<u32> {
        self.number("the number after #", text, 1, 5).map_err(|error| error.at(item, text))
    }

    fn allow_in_list(&self, term: Term) -> Result<()> {
        if self.dialect == Dialect::Croniter && matches!(term, Term::NearestWeekday(_)) {
            return Err(self.dialect.refuses("W in a list"));
        }
        self.dialect.require(Feature::SpecialsInLists, "L, W or # in a list")
    }

    fn term(&self, item: &str) -> Result<Term> {
        if item.is_empty() {
            return Err(error!(Syntax, "the {} field has an empty item", self.unit.name())
                .with_hint("remove the extra comma, or the space beside it"));
        }
        if item == "*" {
            let (from, to) = self.dialect.wildcard(self.unit);
            return Ok(Term::Range { from, to, step: 1 });
        }
        if digits(item).is_some() {
            return self.single(item, item);
        }
        let special = match self.unit {
            Unit::Day => self.special_day(item)?,
            Unit::Weekday => self.special_weekday(item)?,
            _ => None,
        };
        special.map_or_else(|| self.range(item), Ok)
    }

    fn special_day(&self, item: &str) -> Result<Option<Term>> {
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
                    .number("days before the last", days, least, 30)
                    .map_err(|error| error.at(item, days))?;
                Term::FromMonthEnd { days, weekday: nearest.is_some() }
            }
            (None, Some(day)) => Term::NearestWeekday(self.value(item, day)?),
            (None, None) => return Ok(None),
        };
        self.dialect.require(Feature::Specials, "L or W")?;
        Ok(Some(term))
    }

    fn special_weekday(&self, item: &str) -> Result<Option<Term>> {
        let croniter = self.dialect == Dialect::Croniter;
        let term = if let Some((weekday, nth)) = split_once(item, b'#') {
            Term::NthOfWeekday { nth: self.nth(item, nth)?, weekday: self.value(item, weekday)? }
        } else if item.eq_ignore_ascii_case("L") {
            let alone = self.dialect.require(Feature::BareLastWeekday, "L alone as the day of week");
            alone.map_err(|error| {
                error.with_hint(
                    "name the weekday, as in 5L; for the month's last day put L in the day of month",
                )
            })?;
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
            let hint = if croniter { "the last Friday is L5" } else { "the last Friday is FRIL" };
            return Err(self.dialect.refuses(item).with_hint(hint));
        } else {
            return Ok(None);
        };
        self.dialect.require(Feature::Specials, "L or #")?;
        Ok(Some(term))
    }

    fn range(&self, item: &str) -> Result<Term> {
        let (span, step) = match split_once(item, b'/') {
            Some((span, step)) => (span, Some(self.step(step).map_err(|error| error.at(item, step))?)),
            None => (item, None),
        };
        let (least, most) = self.dialect.wildcard(self.unit);
        let (from, to) = match split_once(span, b'-') {
            _ if span == "*" => (least, most),
            _ if span == "?" => self.question_mark(item).map(|()| (least, most))?,
            _ if span.is_empty() => {
                self.dialect.require(Feature::BareStep, "a step with no start").map(|()| (least, most))?
            }
            _ if strip_one_of(span, b"Hh").is_some() => return self.hashed(item, &span[1..], step),
            Some((from, to)) => return self.between(item, from, to, step),
            None if step.is_none() || self.stops_reading_at(span) => return self.single(item, span),
            None => {
                let refused = self.dialect.require(Feature::OpenStep, "a step from a single value");
                refused.map_err(|error| error.with_hint(format!("give a range, as in {least}-{most}/2")))?;
                // Sunday as 7 starts the week again where Saturday ends it.
                (self.value(item, span).map(|value| if value > most { least } else { value })?, most)
            }
        };
        Ok(Term::Range { from, to, step: step.unwrap_or(1) })
    }

    fn single(&self, item: &str, text: &str) -> Result<Term> {
        // Quartz reads three letters of a name, so a full one works there only when nothing follows it.
        let is_full_name = self.names().iter().any(|name| name.eq_ignore_ascii_case(text));
        let text = if is_full_name && self.dialect == Dialect::Quartz { &text[..3] } else { text };
        self.value(item, text).map(|value| Term::Range { from: value, to: value, step: 1 })
    }

    /// Quartz ignores a step after a name, or after a range of names.
    fn stops_reading_at(&self, value: &str) -> bool {
        self.dialect == Dialect::Quartz && digits(value).is_none()
    }

    fn between(&self, item: &str, first: &str, last: &str, step: Option<u32>) -> Result<Term> {
        let to_month_end =
            self.dialect == Dialect::Croniter && self.unit == Unit::Day && last.eq_ignore_ascii_case("L");
        let (mut from, mut to) =
            (self.value(item, first)?, if to_month_end { 31 } else { self.value(item, last)? });
        let (least, most) = self.dialect.wildcard(self.unit);
        if self.unit == Unit::Weekday && !self.dialect.sunday_is_one() {
            match self.dialect {
                Dialect::Croniter => (from, to) = (from % 7, to % 7),
                Dialect::Spring if from == 7 => from = 0,
                _ if from == 7 && to < 7 => from = 0,
                _ => {}
            }
        }
        if self.dialect == Dialect::Croniter && from == to && !to_month_end && self.unit != Unit::Year {
            (from, to) = (least, most);
        }
        if from > to && self.unit == Unit::Year {
            return Err(error!(Invalid, "the years {from}-{to} run backwards"));
        }
        if from > to {
            let refused = self.dialect.require(Feature::ReversedRange, "a range that runs backwards");
            refused.map_err(|error| {
                error.with_hint(format!("write it in two parts, as in {from}-{most},{least}-{to}"))
            })?;
        }
        let ignores_step = self.stops_reading_at(first);
        if ignores_step != self.stops_reading_at(last) {
            return Err(self.dialect.refuses("a name and a number in one range"));
        }
        Ok(Term::Range { from, to, step: step.filter(|_| !ignores_step).unwrap_or(1) })
    }

    fn step(&self, text: &str) -> Result<u32> {
        let step = digits(text).ok_or_else(|| error!(Syntax, "the step {} is not a number", quoted(text)))?;
        if step == 0 {
            return Err(error!(OutOfRange, "a step of 0 in the {} field never advances", self.unit.name()));
        }
        let most = self.dialect.range(self.unit).1;
        if step > most.into() && !self.dialect.has(Feature::OversizedStep) {
            return Err(error!(OutOfRange, "the {} step {text} is outside 1-{most}", self.unit.name())
                .with_hint("for a longer interval use \"every\""));
        }
        Ok(step.min(10_000) as u32)
    }

    fn question_mark(&self, item: &str) -> Result<()> {
        let allowed = self.dialect.require(Feature::QuestionMark, "?");
        allowed.map_err(|error| error.with_hint("use * instead"))?;
        match (self.dialect, self.unit) {
            (Dialect::Kubernetes, _) => Ok(()),
            (_, Unit::Day | Unit::Weekday) if self.text == "?" && item == "?" => Ok(()),
            (_, Unit::Day | Unit::Weekday) => {
                Err(error!(Syntax, "? must be the whole {} field", self.unit.name()))
            }
            _ => Err(error!(
                Syntax,
                "? cannot stand in the {} field, only in the two day fields",
                self.unit.name()
            )
            .with_hint("check the order of the fields; six fields with the year last need the aws dialect")),
        }
    }

    /// `H`, `H(0-29)` and either with a step: values spread by a hash of the seed.
    fn hashed(&self, item: &str, bounds: &str, step: Option<u32>) -> Result<Term> {
        let croniter = self.dialect == Dialect::Croniter;
        let (from, to) =
            match bounds.strip_prefix('(').and_then(|bounds| split_once(bounds.strip_suffix(')')?, b'-')) {
                Some((from, to)) => (self.value(item, from)?, self.value(item, to)?),
                None if !bounds.is_empty() => return Err(self.malformed(item)),
                // Every month has the days up to 28.
                None if self.unit == Unit::Day && step.is_none() && !croniter => (1, 28),
                None => self.dialect.wildcard(self.unit),
            };
        self.dialect.require(Feature::Hash, "H")?;
        if from > to || (croniter && from == to) {
            return Err(error!(Invalid, "the range of H must run upwards"));
        }
        if croniter && item.len() < self.text.len() {
            return Err(self.dialect.refuses("H in a list"));
        }
        let seed = self.seed.ok_or_else(|| {
            error!(Invalid, "H needs a seed to hash").with_hint("give \"seed\", such as the job's name")
        })?;
        // Stored schedules depend on these values, so neither formula may ever change.
        const CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);
        let checksum = CRC.checksum(seed.as_bytes());
        let hash = if croniter {
            checksum >> self.unit as u32
        } else {
            (u64::from(checksum ^ 0x5bd1_e995u32.wrapping_mul(self.unit as u32))
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                >> 32) as u32
        };
        let first = from + hash % step.unwrap_or(u32::MAX).min(to - from + 1);
        Ok(Term::Range { from: first, to: if step.is_some() { to } else { first }, step: step.unwrap_or(1) })
    }

    /// Reads `text`, a part of `item`, as a number or a name.
    fn value(&self, item: &str, text: &str) -> Result<u32> {
        let (least, most) = self.dialect.range(self.unit);
        let value = match self.named(text) {
            Some(value) => Ok(value),
            None => {
                self.number(self.unit.name(), text, least, most).map_err(|error| self.advise(error, text))
            }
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

    fn named(&self, text: &str) -> Option<u32> {
        if text.len() < 3 {
            return None;
        }
        let full_names = self.dialect.has(Feature::FullNames);
        let spells = |name: &&str| {
            name[..3].eq_ignore_ascii_case(text) || (full_names && name.eq_ignore_ascii_case(text))
        };
        let number = self.names().iter().position(spells)? as u32 + 1;
        Some(match self.unit {
            Unit::Weekday if self.dialect != Dialect::Spring => {
                number % 7 + u32::from(self.dialect.sunday_is_one())
            }
            _ => number,
        })
    }

    fn number(&self, what: &str, text: &str, least: u32, most: u32) -> Result<u32> {
        match digits(text) {
            Some(number) if (least.into()..=most.into()).contains(&number) => Ok(number as u32),
            Some(_) => Err(error!(OutOfRange, "{what} {text} is outside {least}-{most}")),
            None => Err(self.malformed(text)),
        }
    }

    #[cold]
    fn malformed(&self, text: &str) -> Error {
        let (least, most) = self.dialect.range(self.unit);
        let error = match text {
            "" => error!(Syntax, "a value is missing in the {} field", self.unit.name()),
            _ => error!(Syntax, "{} is not a valid {}", quoted(text), self.unit.name()),
        };
        error.with_hint(format!("use *, a number from {least} to {most}, a range, a list or a step"))
    }

    /// Adds the hint for a slip that people often make.
    #[cold]
    fn advise(&self, error: Error, text: &str) -> Error {
        let starts_like =
            |name: &&&str| text.get(..2).is_some_and(|start| strip_prefix(name, start).is_some());
        match (self.unit, digits(text)) {
            (Unit::Hour, Some(24)) => error.with_hint("midnight is hour 0"),
            (Unit::Day | Unit::Month, Some(0)) => {
                error.with_hint("days and months count from 1; use * for all")
            }
            (Unit::Weekday, Some(0)) => {
                error.with_hint(format!("in {} Sunday is 1; SUN is safest", self.dialect.name()))
            }
            (Unit::Weekday, Some(7)) => {
                error.with_hint(format!("in {} Sunday is 0; SUN is safest", self.dialect.name()))
            }
            (Unit::Weekday, Some(1970..)) => {
                error.with_hint("six fields with the year last need the aws dialect")
            }
            (_, None) if text.chars().any(|dash| matches!(dash, '–' | '—')) => {
                error.with_hint("write ranges with a plain hyphen")
            }
            (_, None) if strip_one_of(text, b"Rr~").is_some() => {
                error.with_hint("for a spread-out time use H with a seed")
            }
            (_, None) => match self
                .names()
                .iter()
                .filter(starts_like)
                .min_by_key(|name| strip_prefix(text, &name[..3]).is_none())
            {
                Some(name) => error.with_hint(format!("did you mean {}?", name[..3].to_ascii_uppercase())),
                None => error,
            },
            _ => error,
        }
    }
}
