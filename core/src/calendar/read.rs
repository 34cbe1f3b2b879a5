//! Calendar documents into trees.

use super::dates::Dates;
use super::derived::Operator;
use super::fiscal::Fiscal;
use super::ics::{self, Feed};
use super::moves::{By, MOST_DAYS};
use super::periods::{Per, Period};
use super::scope::Scope;
use super::tree::{Bounds, Form, Reschedule, Tree};
use crate::document::{Fields, Value};
use crate::error::{Result, error};
use crate::points::{Budget, sorted};
use crate::rrule::Recurrence;
use crate::text::{quoted, strip_prefix, trim};
use crate::time::civil::{Day, WEEKDAY_NAMES, day_of, start_of};
use crate::time::dst::Policy;
use crate::time::{Kind, Zone, parse_day, parse_days};

/// The keys that give a calendar its dates come first.
#[rustfmt::skip]
const KEYS: [&str; 23] = [
    "dates", "weekdays", "rrule", "easter", "ics", "fiscal", "union", "intersection", "difference", "xor", "source",
    "reschedule", "offset", "along", "nth", "per", "start", "end", "covers", "timezone", "only", "without", "invalid",
];
const FORMS: &[&str] = KEYS.split_at(11).0;

impl Scope<'_> {
    /// Reads a calendar that stands `depth` levels down in its document.
    pub(crate) fn calendar(&self, document: &Value, depth: usize) -> Result<Tree> {
        self.limits.check_depth(depth + 1)?;
        let tree = match document {
            Value::Text(name) => self.lookup(name, depth)?,
            Value::Calendar(calendar) => calendar.tree().clone(),
            Value::Map(entries) => self.object(Fields::of_entries(entries, &KEYS)?, depth + 1)?,
            Value::List(_) => {
                return Err(document
                    .expected("a calendar")
                    .with_hint("write a list of dates as {dates: […]}"));
            }
            _ => return Err(document.expected("a calendar")),
        };
        self.limits.check_depth(depth + tree.height)?;
        Ok(tree)
    }

    /// Reads `{skip, by}`.
    pub(crate) fn reschedule(&self, document: &Value, depth: usize) -> Result<Reschedule> {
        let fields = Fields::new(document, &["skip", "by"])?;
        let skip = fields.require("skip", |skip| self.calendar(skip, depth))?;
        Ok(Reschedule { skip, by: fields.require("by", By::from_value)? })
    }

    /// Here and below, `depth` is that of the calendars inside the object.
    fn object(&self, fields: Fields, depth: usize) -> Result<Tree> {
        let key = fields.one_of(FORMS)?.ok_or_else(|| {
            error!(Invalid, "the calendar does not say which dates it has")
                .with_hint(format!("give one of: {}", FORMS.join(", ")))
        })?;
        let (start, end) = (fields.read("start", read_day)?, fields.read("end", read_day)?);
        if start.zip(end).is_some_and(|(start, end)| start > end) {
            return Err(error!(Invalid, "the end comes before the start").under_key("end"));
        }
        if key != "source" {
            ["reschedule", "offset", "along", "nth"]
                .iter()
                .try_for_each(|key| fields.only_with(key, "\"source\""))?;
            if key != "fiscal" {
                fields.only_with("per", "\"source\" and \"fiscal\"")?;
            }
        }
        if key != "ics" {
            ics::KEYS.iter().try_for_each(|key| fields.only_with(key, "\"ics\""))?;
        }
        let (form, dates) = match Operator::ALL.into_iter().find(|operator| operator.key() == key) {
            Some(operator) => fields.require(key, |members| self.combined(operator, members, depth))?,
            None if key == "source" => self.derived(fields, depth)?,
            None if key == "ics" => {
                Feed::read(fields, self.limits).map(|(feed, dates)| (Form::Feed(feed), dates))?
            }
            None if key == "fiscal" => {
                Fiscal::read(fields).map(|fiscal| (Form::Fiscal(fiscal), fiscal.dates()))?
            }
            None => fields.require(key, |value| self.basic(key, value, start))?,
        };
        Ok(Tree::new(form, dates, Bounds { start, end, covers: fields.read("covers", read_covers)? }))
    }

    fn combined(&self, operator: Operator, members: &Value, depth: usize) -> Result<(Form, Dates)> {
        let members = members.items(|member| self.calendar(member, depth))?;
        if members.is_empty() && matches!(operator, Operator::Intersection | Operator::Difference) {
            return Err(error!(Invalid, "\"{}\" needs at least one calendar", operator.key()));
        }
        let dates = Dates::combined(operator, members.iter().map(|member| member.dates.clone()).collect());
        Ok((Form::Combined(operator, members), dates))
    }

    fn basic(&self, key: &str, value: &Value, start: Option<Day>) -> Result<(Form, Dates)> {
        Ok(match key {
            "dates" => {
                let ranges = value.items(read_days)?;
                let dates = Dates::listed(ranges.iter().copied().map(half_open).collect());
                (Form::Listed(ranges), dates)
            }
            "weekdays" => {
                let weekdays = value.items(read_weekday)?.iter().fold(0, |all, weekday| all | 1 << weekday);
                (Form::Weekdays(weekdays), Dates::weekdays(weekdays))
            }
            "easter" => {
                let days = value.integer(-366..=366)? as i32;
                (Form::Easter(days), Dates::easter(days))
            }
            _ => {
                let recurrence = Recurrence::from_value(value, None, self.limits)?;
                if start.is_none() {
                    recurrence.check_needs_no_start()?;
                }
                let (zone, mut budget) =
                    (recurrence.zone().unwrap_or(Zone::UTC), Budget::new(self.limits.steps));
                let times =
                    recurrence.compile(start.map(start_of), zone, Policy::SHIFT_FIRST, &mut budget)?;
                (Form::Rule(recurrence), Dates::of_walls(times.into_walls(zone)))
            }
        })
    }

    fn derived(&self, fields: Fields, depth: usize) -> Result<(Form, Dates)> {
        let source = fields.require("source", |source| self.calendar(source, depth))?;
        let change = fields
            .one_of(&["reschedule", "offset", "nth"])
            .map_err(|error| error.with_hint("nest them: one calendar can be the source of another"))?;
        for (key, partner) in
            [("along", "offset"), ("per", "nth")].into_iter().filter(|(_, partner)| change != Some(partner))
        {
            fields.only_with(key, &format!("\"{partner}\""))?;
        }
        let dates = source.dates.clone();
        Ok(match change {
            None => (Form::Same(source), dates),
            Some("offset") => {
                let along = fields.read("along", |along| self.calendar(along, depth))?;
                let along = along.unwrap_or_else(|| Tree::of_weekdays(0x7f));
                let steps = fields.require("offset", |steps| steps.integer(-MOST_DAYS..=MOST_DAYS))?;
                let dates = dates.offset(steps, along.dates.clone());
                (Form::Offset { source, steps, along }, dates)
            }
            Some("nth") => {
                let most = if matches!(fields.get("per"), Some(Value::Map(_))) { MOST_DAYS } else { 366 };
                let positions = fields.require("nth", |positions| read_positions(positions, most))?;
                let per = fields.require("per", |per| self.per(per, depth))?;
                let dates = dates.nth_per(positions.clone(), &per);
                (Form::Nth { source, positions, per }, dates)
            }
            Some(key) => {
                let reschedule = fields.require(key, |reschedule| self.reschedule(reschedule, depth))?;
                let dates = reschedule.mover().landings(dates);
                (Form::Moved(source, reschedule), dates)
            }
        })
    }

    fn per(&self, value: &Value, depth: usize) -> Result<Per> {
        if let Value::Map(_) = value {
            let fields = Fields::new(value, &["starts"])?;
            return fields.require("starts", |starts| self.calendar(starts, depth)).map(Per::Starts);
        }
        Ok(Per::Civil(Period::ALL[value.choice("a period", &Period::NAMES)?]))
    }
}

/// An inclusive range of days as a half-open span.
pub(crate) fn half_open((first, last): (Day, Day)) -> (i64, i64) {
    (first.into(), i64::from(last) + 1)
}

fn read_day(value: &Value) -> Result<Day> {
    match value {
        Value::Text(text) => parse_day(text),
        Value::Time(time) if time.kind == Kind::Date => Ok(day_of(time.storable()?.millis)),
        _ => Err(value
            .expected("a date such as \"2027-01-04\"")
            .with_hint("a calendar has dates, with no time or zone")),
    }
}

/// A date or an inclusive range, as its first and last day.
fn read_days(value: &Value) -> Result<(Day, Day)> {
    if let Value::Text(text) = value { parse_days(text) } else { read_day(value).map(|day| (day, day)) }
}

fn read_covers(value: &Value) -> Result<(Day, Day)> {
    parse_days(value.text().map_err(|error| error.with_hint("write it as \"2026-01-01/2027-12-31\""))?)
}

/// Two letters or more of a weekday's name.
pub(crate) fn read_weekday(value: &Value) -> Result<usize> {
    let Value::Text(text) = value else {
        return Err(value
            .expected("a weekday's name, such as \"mon\"")
            .with_hint("systems disagree on the numbers"));
    };
    let word = trim(text);
    WEEKDAY_NAMES.iter().position(|name| word.len() >= 2 && strip_prefix(name, word).is_some()).ok_or_else(
        || {
            error!(Invalid, "{} is not a weekday", quoted(word))
                .suggesting(word, &["mon", "tue", "wed", "thu", "fri", "sat", "sun"])
        },
    )
}

/// Each once: those from the start in order, then those from the end.
fn read_positions(value: &Value, most: i64) -> Result<Vec<i64>> {
    let positions = sorted(value.items(|position| match position.integer(-most..=most)? {
        0 => Err(error!(OutOfRange, "there is no 0th date").with_hint("the first is 1 and the last is -1")),
        position => Ok(position),
    })?);
    if positions.is_empty() {
        return Err(error!(Invalid, "\"nth\" needs at least one position"));
    }
    let (from_end, from_start) = positions.split_at(positions.partition_point(|position| *position < 0));
    Ok([from_start, from_end].concat())
}
