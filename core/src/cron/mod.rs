//! Cron expressions in every dialect: text, then fields, then bit masks.

mod cron_parser;
mod days;
mod dialect;
mod envelope;
mod field;
mod hash;
mod specials;

use std::sync::Arc;

pub(crate) use days::FIRST_YEAR;
use days::{CronDays, Specials};
pub use dialect::Dialect;
pub(crate) use dialect::{Feature, ShortMonth};
pub(crate) use envelope::{Expression, parse};
pub(crate) use field::{Field, Term, Unit};

use crate::error::{Error, Result, error};
use crate::language::{Meaning, key, mean};
use crate::points::{Bounded, Daily, Grid, Set};
use crate::text::{has, is_blank, span_of, split, split_at_blank, strip_one_of, without};
use crate::time::civil::{new_year, start_of};
use crate::time::clock::Clock;
use crate::time::dst::Policy;

/// An expression's fields, and what they select.
#[derive(Clone, Debug)]
pub(crate) struct Cron<'a> {
    /// The fields or the macro as written, without a zone prefix or wrapper.
    pub text: &'a str,
    pub dialect: Dialect,
    pub seed: Option<&'a str>,
    /// Each field's text, indexed by [`Unit`]; for a macro, that of its expansion.
    fields: [&'a str; 7],
    pub clock: Clock,
    pub days: CronDays,
}

impl<'a> Cron<'a> {
    /// Reads `fields`, which is `text` or the macro's expansion. Errors' spans point into `fields`.
    fn read(text: &'a str, fields: &'a str, dialect: Dialect, seed: Option<&'a str>) -> Result<Self> {
        let mut cron = Self {
            text,
            dialect,
            seed,
            // A field that is left out, or written as here, keeps these values.
            fields: ["*", "*", "*", "*", "*", "0", "*"],
            clock: Clock { hours: Clock::ALL_HOURS, minutes: Clock::ALL_SIXTY, seconds: 1 },
            days: CronDays {
                months: 0x1ffe,
                days: 0x7fff_ffff,
                weekdays: 0x7f,
                either: false,
                specials: None,
                years: None,
            },
        };
        let (words, count) = split_fields(fields, dialect);
        let layout = dialect.layouts().iter().find(|layout| layout.len() == count);
        let layout = layout.ok_or_else(|| wrong_count(fields, words, count, dialect))?;
        for (unit, word) in layout.iter().zip(words) {
            let usual = std::mem::replace(&mut cron.fields[*unit as usize], word);
            if !matches!((word.as_bytes(), usual.as_bytes()), ([one], [other]) if one == other) {
                cron.select(*unit).map_err(|error| error.at(fields, word))?;
            }
        }
        if dialect == Dialect::CronParser {
            // Its `H` in the day of month depends on the months, which are known only now.
            cron.select(Unit::Day)?;
            for (unit, word) in layout.iter().zip(words) {
                cron.check_for_cron_parser(*unit).map_err(|error| error.at(fields, word))?;
            }
        }
        cron.days.either = cron.either_day_field().map_err(|error| {
            let [day, weekday] =
                [Unit::Day, Unit::Weekday].map(|unit| span_of(fields, cron.field(unit).text));
            error.with_span(fields, day.start..weekday.end)
        })?;
        Ok(cron)
    }

    pub(crate) fn field(&self, unit: Unit) -> Field<'a> {
        const LONG_MONTHS: u16 = 0b1_0101_1010_1010;
        let longest_month = match self.days.months {
            0b100 => 29,
            months => 30 + u32::from(months & LONG_MONTHS != 0),
        };
        Field {
            unit,
            text: self.fields[unit as usize],
            dialect: self.dialect,
            seed: self.seed,
            longest_month,
        }
    }

    /// Turns one field into its masks.
    fn select(&mut self, unit: Unit) -> Result<()> {
        let field = self.field(unit);
        let mut years = Vec::new();
        let mask = match field.plain_mask() {
            Some(mask) => mask,
            None => self.read_terms(field, &mut years)?,
        };
        match unit {
            Unit::Second => self.clock.seconds = mask,
            Unit::Minute => self.clock.minutes = mask,
            Unit::Hour => self.clock.hours = mask,
            Unit::Day => self.days.days = (mask >> 1) as u32,
            Unit::Month => self.days.months = mask as u16,
            Unit::Weekday => self.days.weekdays = mask as u8,
            Unit::Year => self.days.years = Some(years.into()),
        }
        Ok(())
    }

    /// Gives the mask of a field's ranges, and keeps its specials.
    fn read_terms(&mut self, field: Field, years: &mut Vec<u64>) -> Result<u64> {
        let (unit, short_month) = (field.unit, self.dialect.short_month());
        let (specials, mut mask) = (&mut self.days.specials, 0u64);
        field.terms(&mut |_, term| {
            if let Term::Range { from, to, step } = term {
                match unit {
                    Unit::Year => field.values(from, to, step).for_each(|year| insert_year(years, year)),
                    Unit::Weekday => {
                        field.values(from, to, step).for_each(|day| mask |= 1 << field.weekday(day))
                    }
                    _ if step == 1 && from <= to => mask |= (2 << to) - (1 << from),
                    _ => field.values(from, to, step).for_each(|value| mask |= 1 << value),
                }
                return;
            }
            let specials = specials.get_or_insert_with(|| Box::new(Specials::new(short_month)));
            match term {
                Term::FromMonthEnd { days, weekday: false } => specials.from_end |= 1 << days,
                Term::FromMonthEnd { days, weekday: true } => specials.nearest_weekday_from_end |= 1 << days,
                Term::NearestWeekday(day) => specials.nearest_weekday |= 1 << (day - 1),
                Term::LastOfWeekday(weekday) => specials.last_weekdays |= 1 << field.weekday(weekday),
                Term::NthOfWeekday { weekday, nth } => {
                    specials.nth_weekdays[nth.min(6) as usize - 1] |= 1 << field.weekday(weekday)
                }
                Term::Range { .. } => {}
            }
        })?;
        Ok(mask)
    }

    /// Whether a date needs to match only one of the two day fields. No two systems agree on this.
    fn either_day_field(&self) -> Result<bool> {
        let [day, weekday] = [Unit::Day, Unit::Weekday].map(|unit| self.field(unit).text);
        let neither = |is_open: fn(&str) -> bool| Ok(!is_open(day) && !is_open(weekday));
        match self.dialect {
            Dialect::Unix => neither(|field| strip_one_of(field, b"*?").is_some()),
            Dialect::Kubernetes => {
                neither(|field| split(field, b',').any(|item| ["*", "?", "*/1", "?/1"].contains(&item)))
            }
            Dialect::Cloudflare => neither(|field| field == "*"),
            Dialect::CronParser => neither(|field| field == "*" || field == "?"),
            Dialect::Spring | Dialect::NodeCron | Dialect::Apscheduler => Ok(false),
            Dialect::Quartz | Dialect::Aws if (day == "?") != (weekday == "?") => Ok(false),
            Dialect::Quartz | Dialect::Aws => {
                Err(error!(Invalid, key::QUESTION_NEEDED, self.dialect.name())
                    .hinting(key::QUESTION_NEEDED_HINT))
            }
            Dialect::Croniter => self.either_for_croniter(day, weekday),
        }
    }

    fn either_for_croniter(&self, day: &str, weekday: &str) -> Result<bool> {
        let specials = self.days.specials.as_deref();
        let counts_weekdays =
            specials.is_some_and(|specials| specials.last_weekdays != 0 || specials.nth_weekdays != [0; 6]);
        if counts_weekdays && self.days.weekdays != 0 {
            return Err(self.dialect.refuses(key::PLAIN_WEEKDAYS));
        }
        let is_open = |field: &str| split(field, b',').any(|item| item == "*" || item == "?");
        Ok(!counts_weekdays
            && specials.is_none_or(|specials| specials.nearest_weekday == 0)
            && !is_open(day)
            && !is_open(weekday))
    }

    pub(crate) fn default_dst(&self) -> Policy {
        self.dialect.dst(match self.dialect {
            Dialect::Croniter | Dialect::CronParser => self.clock.hours != Clock::ALL_HOURS,
            _ => [Unit::Minute, Unit::Hour].iter().all(|unit| !self.field(*unit).text.starts_with('*')),
        })
    }

    /// The expression as a stored document has it: single spaces, and one letter case.
    pub(crate) fn canonical_text(&self) -> String {
        if self.text.starts_with('@') {
            return self.text.to_ascii_lowercase();
        }
        let (words, count) = split_fields(self.text, self.dialect);
        let words: Vec<String> =
            words[..count].iter().map(|word| without(&word.to_ascii_uppercase(), is_blank)).collect();
        words.join(" ")
    }

    pub(crate) fn walls(&self) -> Set {
        let grid = Arc::new(Grid(Daily { days: self.days.clone(), times: self.clock }));
        match self.days.year_span() {
            Some((first, end)) => Bounded::of(grid, start_of(new_year(first)), start_of(new_year(end))),
            None => grid,
        }
    }
}

fn insert_year(years: &mut Vec<u64>, year: u32) {
    let index = (year - FIRST_YEAR) as usize;
    years.resize(years.len().max(index / 64 + 1), 0);
    years[index / 64] |= 1 << (index % 64);
}

/// The first eight fields, and how many there are in all.
pub(crate) fn split_fields(text: &str, dialect: Dialect) -> ([&str; 8], usize) {
    let (mut fields, mut count) = ([""; 8], 0usize);
    let (mut previous, mut rest) = ("", text);
    while !rest.is_empty() {
        let word;
        (word, rest) = split_at_blank(rest);
        if word.is_empty() {
            continue;
        }
        // No valid field starts or ends with a comma, so a space beside one cannot be a separator.
        let continues =
            dialect == Dialect::Unix && count > 0 && (previous.ends_with(',') || word.starts_with(','));
        previous =
            if continues { &text[span_of(text, previous).start..span_of(text, word).end] } else { word };
        count += usize::from(!continues);
        if let Some(field) = fields.get_mut(count - 1) {
            *field = previous;
        }
    }
    (fields, count)
}

#[cold]
fn wrong_count(text: &str, fields: [&str; 8], count: usize, dialect: Dialect) -> Error {
    let layouts = dialect.layouts();
    let (shortest, longest) = (layouts[0], layouts[layouts.len() - 1]);
    let most = (longest.len() > shortest.len()).then(|| Meaning::from(longest.len()));
    let order = if count < shortest.len() { shortest } else { longest };
    let other_forms = (count < 4 && !has(text, b'*')).then(|| {
        key::OR.each(4, &|index| ["@daily", "1h30m", "2027-01-04T09:00", "FREQ=DAILY"][index].into())
    });
    let surplus = if count > longest.len() { span_of(text, fields[longest.len()]).start } else { 0 };
    error!(Syntax, key::FIELD_COUNT, count, dialect.name(), shortest.len(), most)
        .hinting(mean!(
            key::FIELDS_ARE,
            key::COMMAS.each(order.len(), &|index| order[index].label()),
            other_forms
        ))
        .with_span(text, surplus..text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_cut_for_plain_fields_reads_as_the_long_way_does() {
        let words =
            "0 1 2 5 6 7 8 12 23 24 31 59 60 007 SUN mon Wed FRI sat Monday JAN jul December L".split(' ');
        let ranges = words.clone().flat_map(|from| words.clone().map(move |to| [from, to]));
        let texts = Vec::from_iter(ranges.flat_map(|ends| [ends[0].into(), ends.join("-"), ends.join(",")]));
        let mut plain = 0;
        for dialect in Dialect::ALL {
            for unit in [Unit::Second, Unit::Hour, Unit::Day, Unit::Month, Unit::Weekday] {
                let mut cron = Cron::read("", "* * * * *", Dialect::Unix, None).unwrap();
                cron.dialect = dialect;
                for text in &texts {
                    let field = Field { text, ..cron.field(unit) };
                    let Some(mask) = field.plain_mask() else { continue };
                    let long_way = cron.read_terms(field, &mut Vec::new()).ok();
                    assert_eq!(Some(mask), long_way, "{text} as the {} of {dialect:?}", unit.name());
                    plain += 1;
                }
            }
        }
        assert!(plain > 10_000, "{plain}");
    }
}
