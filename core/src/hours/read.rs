//! An hours document, read and checked.

use crate::calendar::{Scope, Tree, built_in, read_weekday};
use crate::document::{Fields, Value, in_key_order};
use crate::error::{Result, error};
use crate::points::merged;
use crate::text::{quoted, split, trim};
use crate::time::civil::{Day, WEEKDAY_NAMES, bits};
use crate::time::{DAY, Zone, parse_days, parse_time_of_day, write_days};

const KEYS: [&str; 5] = ["open", "timezone", "calendars", "calendar", "overrides"];

/// Half-open spans in milliseconds since a date's midnight, in order. One that runs past midnight ends after
/// `DAY`.
pub(crate) type DaySpans = Vec<(i64, i64)>;

pub(crate) struct HoursSpec<'a> {
    pub fields: Fields<'a>,
    /// From Monday.
    pub week: [DaySpans; 7],
    /// Inclusive ranges of dates, in order and apart.
    pub overrides: Vec<((Day, Day), DaySpans)>,
    pub calendar: Option<Tree>,
    /// The zone in force, whether named here or inherited.
    pub zone: Zone,
    pub named_zone: Option<Zone>,
}

impl<'a> HoursSpec<'a> {
    /// Reads hours that stand in a schedule, `depth` levels down.
    pub(crate) fn read_nested(
        value: &'a Value,
        scope: &Scope,
        depth: usize,
        zone: Zone,
    ) -> Result<Box<Self>> {
        let keys = match value {
            Value::Map(keys) => keys,
            Value::Hours(hours) => hours.keys(),
            other => return Err(not_hours(other)),
        };
        Self::read(keys, scope, depth, zone).map(Box::new)
    }

    pub(super) fn read(keys: &'a [(String, Value)], outer: &Scope, depth: usize, zone: Zone) -> Result<Self> {
        let depth = depth + 1;
        outer.limits.check_depth(depth)?;
        let fields = Fields::of_entries(keys, &KEYS)?;
        let named = fields.read("calendars", |calendars| outer.nested(calendars, depth))?;
        let scope = named.as_ref().unwrap_or(outer);
        let named_zone = fields.read("timezone", |name| Zone::named(name.text()?))?;
        Ok(Self {
            fields,
            week: fields.require("open", read_week)?,
            overrides: fields.read("overrides", read_overrides)?.unwrap_or_default(),
            calendar: fields.read("calendar", |calendar| scope.calendar(calendar, depth))?,
            zone: named_zone.unwrap_or(zone),
            named_zone,
        })
    }
}

#[cold]
pub(super) fn not_hours(value: &Value) -> crate::Error {
    value.expected("hours").with_hint("write them as {open: {\"mon-fri\": \"09:00-17:00\"}}")
}

fn read_week(value: &Value) -> Result<[DaySpans; 7]> {
    let Value::Map(entries) = value else {
        let spans = read_spans(value)?;
        return Ok(std::array::from_fn(|_| spans.clone()));
    };
    let mut week: [DaySpans; 7] = Default::default();
    let mut keys = Vec::new();
    for (key, spans) in in_key_order(entries) {
        let read = read_spans(spans).and_then(|spans| Ok((read_weekdays(key)?, spans)));
        let (weekdays, spans) = read.map_err(|error| error.under_key(key))?;
        for weekday in bits(weekdays.into()) {
            week[weekday as usize].extend(&spans);
        }
        keys.push((key, weekdays, open_length(spans)));
    }
    check_apart(&keys, &week)?;
    Ok(week.map(in_order))
}

fn open_length(spans: DaySpans) -> i64 {
    merged(spans).iter().map(|(start, end)| end - start).sum()
}

/// Two keys that give one weekday the same hours, or one of which closes it, may each be meant to replace the
/// other. Each key comes with its weekdays and how long it keeps them open.
fn check_apart(keys: &[(&str, u8, i64)], week: &[DaySpans; 7]) -> Result<()> {
    let mut spare = week.clone().map(open_length);
    for &(key, weekdays, own) in keys {
        for weekday in bits(weekdays.into()).map(|weekday| weekday as usize) {
            spare[weekday] -= own;
            if spare[weekday] < 0 || (own == 0 && !week[weekday].is_empty()) {
                return Err(error!(Invalid, "two keys disagree about {}", WEEKDAY_NAMES[weekday])
                    .with_hint("name each weekday once, as in {\"mon-thu\": …, fri: …}")
                    .under_key(key));
            }
        }
    }
    Ok(())
}

/// `mon`, `mon-fri`, `fri-mon`, `weekends`, or several with commas between. Monday is bit 0.
fn read_weekdays(text: &str) -> Result<u8> {
    split(text, b',').try_fold(0, |all, part| {
        if let Some(weekdays) = built_in(part) {
            return Ok(all | weekdays);
        }
        let (first, last) = split_range(part).unwrap_or((part, part));
        let (first, last) = (read_weekday(&first.into())?, read_weekday(&last.into())?);
        Ok((first..=first + (last + 7 - first) % 7).fold(all, |all, weekday| all | 1 << (weekday % 7)))
    })
}

fn split_range(text: &str) -> Option<(&str, &str)> {
    text.split_once(['-', '–', '—'])
}

fn read_spans(value: &Value) -> Result<DaySpans> {
    value.items(|span| read_span(span.text().map_err(|error| error.with_hint(SPAN_HINT))?)).map(in_order)
}

const SPAN_HINT: &str = "write a span as \"09:00-17:00\", several as a list, and none as []";

fn read_span(text: &str) -> Result<(i64, i64)> {
    let (start, end) = split_range(text).filter(|(_, end)| split_range(end).is_none()).ok_or_else(|| {
        error!(Syntax, "{} is not a span of hours", quoted(trim(text))).with_hint(SPAN_HINT).at(text, text)
    })?;
    let time = |part| parse_time_of_day(part).map_err(|error| error.at(text, part));
    let (start, end) =
        (time(start)?, if matches!(trim(end), "24:00" | "24:00:00") { DAY } else { time(end)? });
    Ok((start, if end <= start { end + DAY } else { end }))
}

fn in_order(mut spans: DaySpans) -> DaySpans {
    spans.sort_unstable();
    spans.dedup();
    spans
}

fn read_overrides(value: &Value) -> Result<Vec<((Day, Day), DaySpans)>> {
    let Value::Map(entries) = value else { return Err(value.expected("an object of spans by date")) };
    let mut overrides = Vec::new();
    for (key, spans) in in_key_order(entries) {
        let read = parse_days(key).and_then(|days| Ok((days, read_spans(spans)?)));
        overrides.push(read.map_err(|error| error.under_key(key))?);
    }
    overrides.sort_unstable_by_key(|((first, _), _)| *first);
    for pair in overrides.windows(2) {
        let ((_, last), (first, _)) = (pair[0].0, pair[1].0);
        if last >= first {
            return Err(error!(Invalid, "{} has two overrides", write_days((first, first))));
        }
    }
    Ok(overrides)
}
