//! One rule's parts (RFC 5545, section 3.3.10, and RFC 7529's SKIP).

use super::stamp::Stamp;
use crate::error::{Result, error};
use crate::language::{Meaning, key, mean};
use crate::text::{
    digits, is_blank, is_visible_or, split, split_once, split_while, strip_one_of, trim, without,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Frequency {
    Secondly,
    Minutely,
    Hourly,
    #[default]
    Daily,
    Weekly,
    Monthly,
    Yearly,
}

/// What becomes of a day that its month does not have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Skip {
    #[default]
    Omit,
    Backward,
    Forward,
}

/// A rule as written. An empty list or mask means that the part is absent.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rule {
    /// In upper case, without blanks or empty parts.
    pub text: String,
    pub frequency: Frequency,
    pub interval: i64,
    pub count: Option<u64>,
    pub until: Option<Stamp>,
    /// From Monday, 0.
    pub week_start: u32,
    pub skip: Skip,
    pub seconds: u64,
    pub minutes: u64,
    pub hours: u64,
    /// January is bit 1.
    pub months: u64,
    /// BYDAY's plain weekdays; Monday is bit 0.
    pub weekdays: u8,
    /// BYDAY's numbered weekdays, such as `-1FR`, as the number and the weekday.
    pub nth_weekdays: Vec<(i32, u32)>,
    pub month_days: Vec<i32>,
    pub year_days: Vec<i32>,
    pub weeks: Vec<i32>,
    pub positions: Vec<i32>,
}

pub(crate) const PARTS: [&str; 16] = [
    "FREQ",
    "INTERVAL",
    "COUNT",
    "UNTIL",
    "BYSECOND",
    "BYMINUTE",
    "BYHOUR",
    "BYDAY",
    "BYMONTHDAY",
    "BYYEARDAY",
    "BYWEEKNO",
    "BYMONTH",
    "BYSETPOS",
    "WKST",
    "RSCALE",
    "SKIP",
];
pub(crate) const WEEKDAYS: [&str; 7] = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];

impl Rule {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut rule = Self { interval: 1, text: String::with_capacity(text.len()), ..Self::default() };
        let mut seen = [false; PARTS.len()];
        for part in split(text, b';').map(trim).filter(|part| !part.is_empty()) {
            let malformed =
                || error!(Syntax, key::BAD_PART, Meaning::excerpt(part)).hinting(key::BAD_PART_HINT);
            let (name, value) = split_once(part, b'=').ok_or_else(|| malformed().at(text, part))?;
            let (name, value) = (trim(name), trim(value));
            let index = part_index(name).map_err(|error| error.at(text, name))?;
            if std::mem::replace(&mut seen[index], true) {
                return Err(error!(Invalid, key::GIVEN_TWICE, PARTS[index]).at(text, part));
            }
            if value.is_empty() {
                return Err(error!(Syntax, key::NO_VALUE, PARTS[index]).at(text, part));
            }
            rule.read_part(PARTS[index], value).map_err(|error| error.at(text, value))?;
            rule.text.push_str(if rule.text.is_empty() { "" } else { ";" });
            rule.text.push_str(part);
        }
        if !is_visible_or(text, |_| false) {
            rule.text = without(&rule.text, is_blank);
        }
        rule.text.make_ascii_uppercase();

        let [has_frequency, .., has_scale, has_skip] = seen;
        if !has_frequency {
            return Err(error!(Invalid, key::NO_FREQ).hinting(key::NO_FREQ_HINT).at(text, text));
        }
        if has_skip && !has_scale {
            return Err(error!(Invalid, key::SKIP_ALONE).hinting(key::SKIP_ALONE_HINT).at(text, text));
        }
        // Only months and years have an nth weekday; exports number the weekdays of weekly rules all the same.
        if rule.frequency < Frequency::Monthly {
            rule.nth_weekdays.drain(..).for_each(|(_, weekday)| rule.weekdays |= 1 << weekday);
        }
        Ok(rule)
    }

    pub(super) fn read_part(&mut self, name: &str, value: &str) -> Result<()> {
        use Frequency::*;
        match name {
            "FREQ" => {
                let names = ["SECONDLY", "MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"];
                self.frequency =
                    [Secondly, Minutely, Hourly, Daily, Weekly, Monthly, Yearly][word(name, value, &names)?];
            }
            "INTERVAL" => self.interval = number(name, value, 1, i32::MAX.into())?,
            "COUNT" => self.count = Some(number(name, value, 0, 1 << 53)? as u64),
            "UNTIL" => self.until = Some(Stamp::parse(value, None)?),
            "BYSECOND" => self.seconds = mask(name, value, 0, 60)?,
            "BYMINUTE" => self.minutes = mask(name, value, 0, 59)?,
            "BYHOUR" => self.hours = mask(name, value, 0, 23)?,
            "BYMONTH" => self.months = mask(name, value, 1, 12)?,
            "BYMONTHDAY" => self.month_days = ordinals(name, value, 31)?,
            "BYYEARDAY" => self.year_days = ordinals(name, value, 366)?,
            "BYWEEKNO" => self.weeks = ordinals(name, value, 53)?,
            "BYSETPOS" => self.positions = ordinals(name, value, 366)?,
            "BYDAY" => each_item(value, &mut |item| self.read_weekday(item))?,
            "WKST" => self.week_start = word(name, value, &WEEKDAYS)? as u32,
            "SKIP" => {
                self.skip = [Skip::Omit, Skip::Backward, Skip::Forward]
                    [word(name, value, &["OMIT", "BACKWARD", "FORWARD"])?]
            }
            _ if value.eq_ignore_ascii_case("GREGORIAN") => {}
            _ => {
                return Err(error!(Unsupported, key::BAD_SCALE, Meaning::excerpt(value)));
            }
        }
        Ok(())
    }

    fn read_weekday(&mut self, item: &str) -> Result<()> {
        let (nth, name) = split_while(item, |byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b' '));
        let weekday = word("BYDAY", name, &WEEKDAYS).map_err(|error| error.at(item, name))? as u32;
        match trim(nth) {
            "" => self.weekdays |= 1 << weekday,
            nth => {
                let numbered = (ordinal("BYDAY", nth, 53).map_err(|error| error.at(item, nth))?, weekday);
                if !self.nth_weekdays.contains(&numbered) {
                    self.nth_weekdays.push(numbered);
                }
            }
        }
        Ok(())
    }

    pub(crate) fn has_weekdays(&self) -> bool {
        self.weekdays != 0 || !self.nth_weekdays.is_empty()
    }

    /// Whether DTSTART has to supply the day, because no part names one.
    pub(crate) fn takes_day_from_start(&self) -> bool {
        self.frequency >= Frequency::Weekly
            && !self.has_weekdays()
            && self.month_days.is_empty()
            && self.year_days.is_empty()
    }
}

fn part_index(name: &str) -> Result<usize> {
    PARTS.iter().position(|part| part.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let error = error!(Syntax, key::UNKNOWN_PART, Meaning::excerpt(name));
        match name.to_ascii_uppercase().as_str() {
            "DTSTART" | "TZID" => error.hinting(key::OWN_LINE_HINT),
            "BYEASTER" => error.hinting(key::EASTER_HINT),
            "BYWEEKDAY" => error.hinting(mean!(key::DID_YOU_MEAN, "BYDAY")),
            _ => error.suggesting(name, &PARTS),
        }
    })
}

fn word(name: &str, text: &str, words: &[&str]) -> Result<usize> {
    let position = words.iter().position(|word| word.eq_ignore_ascii_case(text));
    position
        .ok_or_else(|| error!(Syntax, key::BAD_VALUE, Meaning::excerpt(text), name).suggesting(text, words))
}

/// The only numbers of BYDAY are those in front of its weekdays.
fn part_name(name: &str) -> Meaning {
    if name == "BYDAY" { key::BYDAY_NUMBER.into() } else { name.into() }
}

fn number(name: &str, text: &str, least: i64, most: i64) -> Result<i64> {
    let size = digits(strip_one_of(text, b"+-").unwrap_or(text));
    let size = size.ok_or_else(|| error!(Syntax, key::NOT_WHOLE, part_name(name), Meaning::excerpt(text)))?;
    let number = if text.starts_with('-') { -size } else { size };
    if !(least..=most).contains(&number) {
        return Err(error!(
            OutOfRange,
            key::PART_OUTSIDE,
            part_name(name),
            Meaning::numeral(text),
            least,
            most
        ));
    }
    Ok(number)
}

/// A position counted from the start or, if negative, from the end.
fn ordinal(name: &str, text: &str, most: i64) -> Result<i32> {
    match number(name, text, -most, most)? {
        0 => Err(error!(OutOfRange, key::PART_ZERO, part_name(name)).hinting(key::PART_ZERO_HINT)),
        number => Ok(number as i32),
    }
}

fn each_item(list: &str, visit: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
    split(list, b',').map(trim).try_for_each(|item| visit(item).map_err(|error| error.at(list, item)))
}

fn mask(name: &str, list: &str, least: i64, most: i64) -> Result<u64> {
    let mut mask = 0;
    each_item(list, &mut |item| number(name, item, least, most).map(|value| mask |= 1 << value))?;
    Ok(mask)
}

fn ordinals(name: &str, list: &str, most: i64) -> Result<Vec<i32>> {
    let mut values = Vec::new();
    each_item(list, &mut |item| {
        let value = ordinal(name, item, most)?;
        if !values.contains(&value) {
            values.push(value);
        }
        Ok(())
    })?;
    Ok(values)
}

/// The index that an ordinal names among `length` things, if there is one.
pub(super) fn index_of(ordinal: i32, length: u32) -> Option<u32> {
    let index = if ordinal > 0 { ordinal as u32 - 1 } else { length.checked_sub(ordinal.unsigned_abs())? };
    (index < length).then_some(index)
}
