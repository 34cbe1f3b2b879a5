//! Writing days and times as cron fields, rule parts and calendars.

use super::cadence::Unit;
use super::clock::HOUR;

use super::picks::{
    ALL_DAYS, ALL_MONTHS, ANY_DAY, Class, Days, Direction, Pick, QUARTER_STARTS, WEEKDAYS, WEEKEND,
};
use crate::Value;
use crate::time::civil::{WEEKDAY_NAMES, bits};
use crate::time::write_days;

fn join(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(",")
}

/// The values in a mask, with runs of three or more as ranges.
fn ranges(mut mask: u64, name: &dyn Fn(u32) -> String) -> String {
    join(std::iter::from_fn(|| {
        let first = (mask != 0).then(|| mask.trailing_zeros())?;
        let length = Some((mask >> first).trailing_ones()).filter(|length| *length > 2).unwrap_or(1);
        mask &= !(((1 << length) - 1) << first);
        Some(if length == 1 { name(first) } else { format!("{}-{}", name(first), name(first + length - 1)) })
    }))
}

fn weekday_name(day: u32, letters: usize) -> String {
    WEEKDAY_NAMES[day as usize][..letters].to_ascii_uppercase()
}

/// Times of day that are every combination of some hours, minutes and seconds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid([u64; 3]);

impl Grid {
    /// The grids that make up these seconds of the day, which are in order.
    pub fn covering(seconds: &[u32]) -> Vec<Self> {
        let of_minute = |seconds: &[u32]| {
            let mask = seconds.iter().fold(0, |mask, second| mask | 1 << (second % 60));
            Self([1 << (seconds[0] / HOUR), 1 << (seconds[0] / 60 % 60), mask])
        };
        let mut grids: Vec<Self> =
            seconds.chunk_by(|one, other| one / 60 == other / 60).map(of_minute).collect();
        for (joined, kept) in [(1, 0), (0, 1)] {
            for grid in std::mem::take(&mut grids) {
                match grids.iter_mut().find(|known| (known.0[kept], known.0[2]) == (grid.0[kept], grid.0[2]))
                {
                    Some(known) => known.0[joined] |= grid.0[joined],
                    None => grids.push(grid),
                }
            }
        }
        grids
    }

    /// A field that begins with `*` keeps its rhythm across DST, so fixed times have none.
    pub fn cron(self, is_step: bool) -> String {
        let field = |mask: u64, size: u32| {
            let (first, last) = (mask.trailing_zeros(), mask.ilog2());
            let step = (mask >> first >> 1).trailing_zeros() + 1;
            let is_even =
                is_step && first < last && bits(mask).eq((first as i32..=last as i32).step_by(step as usize));
            match step {
                1 if is_even && last - first + 1 == size => "*".to_owned(),
                2.. if is_even && first == 0 && last + step == size => format!("*/{step}"),
                2.. if is_even && mask.count_ones() > 2 => format!("{first}-{last}/{step}"),
                _ => ranges(mask, &|value| value.to_string()),
            }
        };
        let [hours, minutes, seconds] = self.0;
        let seconds = if seconds == 1 { String::new() } else { field(seconds, 60) + " " };
        format!("{seconds}{} {}", field(minutes, 60), field(hours, 24))
    }

    /// Every part is written, or the rule would take it from the time of its start.
    pub fn rule(self) -> String {
        let [hours, minutes, seconds] = self.0.map(|mask| join(bits(mask).map(|value| value.to_string())));
        format!(";BYHOUR={hours};BYMINUTE={minutes};BYSECOND={seconds}")
    }
}

/// The same days as places in a month, if every quarter or year has them in the same month.
fn by_month(pick: &Pick) -> Option<Pick> {
    let Days::Nth(places, Class::Week(mask)) = &pick.days else { return Some(pick.clone()) };
    let starts = match pick.period {
        Some(Unit::Quarter) => QUARTER_STARTS,
        Some(Unit::Year) => 1,
        Some(Unit::Week) => return None,
        _ => return Some(pick.clone()),
    };
    let ends = if starts == 1 { 1 << 11 } else { starts << 2 };
    let within = 1..=4 * mask.count_ones() as i32;
    let months = match () {
        () if places.iter().all(|nth| within.contains(nth)) => starts,
        () if places.iter().all(|nth| within.contains(&-nth)) => ends,
        () => return None,
    };
    Some(Pick { days: pick.days.clone(), period: Some(Unit::Month), months: months & pick.months })
        .filter(|pick| pick.months != 0)
}

/// The three last fields of a cron expression, if it can say these days.
pub(super) fn cron_days(pick: &Pick) -> Option<[String; 3]> {
    let pick = by_month(pick)?;
    let any = || "*".to_owned();
    let (days, weekdays, months) = match &pick.days {
        Days::All(ANY_DAY) => (any(), any(), pick.months),
        Days::All(Class::Week(mask)) => {
            (any(), ranges((*mask).into(), &|day| weekday_name(day, 3)), pick.months)
        }
        Days::Nth(places, ANY_DAY) => {
            let mask = places.iter().filter(|nth| **nth > 0).fold(0, |mask, nth| mask | 1 << nth);
            let from_start = (mask != 0).then(|| ranges(mask, &|day| day.to_string()));
            let from_end = places.iter().filter(|nth| **nth < 0).map(|nth| match nth {
                -1 => "L".to_owned(),
                _ => format!("L{}", nth + 1),
            });
            (join(from_start.into_iter().chain(from_end)), any(), pick.months)
        }
        Days::Nth(places, Class::Week(WEEKDAYS)) if places == &[-1] => ("LW".to_owned(), any(), pick.months),
        Days::Nth(places, Class::Week(mask))
            if mask.count_ones() == 1 && places.iter().all(|nth| *nth >= -1) =>
        {
            let day = mask.trailing_zeros();
            let item = |nth: &i32| match nth {
                -1 => format!("{}L", (day + 1) % 7),
                _ => format!("{}#{nth}", weekday_name(day, 3)),
            };
            (any(), join(places.iter().map(item)), pick.months)
        }
        Days::Rolled(source, Direction::Nearest, Class::Week(WEEKDAYS)) if pick.months == ALL_MONTHS => {
            let source = by_month(source)?;
            let Days::Nth(places, ANY_DAY) = &source.days else { return None };
            let [day @ 1..=31] = places[..] else { return None };
            (format!("{day}W"), any(), source.months)
        }
        _ => return None,
    };
    let months =
        if months == ALL_MONTHS { any() } else { ranges(months.into(), &|month| (month + 1).to_string()) };
    Some([days, months, weekdays])
}

pub(super) fn rule_months(months: u16) -> String {
    let list = join(bits(months.into()).map(|month| (month + 1).to_string()));
    if months == ALL_MONTHS { String::new() } else { format!(";BYMONTH={list}") }
}

/// The day parts of a rule, if it can say these days. Places are those in a month.
pub(super) fn rule_days(pick: &Pick) -> Option<String> {
    let pick = by_month(pick)?;
    let days = match &pick.days {
        Days::All(Class::Week(mask)) => {
            format!("BYDAY={}", join(bits((*mask).into()).map(|day| weekday_name(day as u32, 2))))
        }
        Days::Nth(places, ANY_DAY) => format!("BYMONTHDAY={}", join(places.iter().map(i32::to_string))),
        Days::Nth(places, Class::Week(mask)) if mask.count_ones() == 1 => {
            let day = weekday_name(mask.trailing_zeros(), 2);
            format!("BYDAY={}", join(places.iter().map(|nth| format!("{nth}{day}"))))
        }
        _ => return None,
    };
    Some(format!("{};{days}", rule_months(pick.months)))
}

/// Joins calendars by `union`, `intersection` or `difference`.
pub(super) fn combined(operation: &str, mut calendars: Vec<Value>) -> Option<Value> {
    if calendars.len() > 1 { Some(Value::map([(operation, calendars.into())])) } else { calendars.pop() }
}

pub(super) fn class_calendar(class: Class) -> Value {
    match class {
        ANY_DAY => "all".into(),
        Class::Week(WEEKDAYS) => "weekdays".into(),
        Class::Week(WEEKEND) => "weekends".into(),
        Class::Week(mask) => {
            let names = bits(mask.into()).map(|day| weekday_name(day as u32, 3).to_ascii_lowercase());
            Value::map([("weekdays", Value::list(names))])
        }
        Class::Working => Value::map([("difference", Value::list(["weekdays", "holidays"]))]),
        Class::Holiday => "holidays".into(),
    }
}

pub(super) fn off_calendar(weekdays: u8, holidays: bool) -> Value {
    let classes = [(weekdays != 0).then_some(Class::Week(weekdays)), holidays.then_some(Class::Holiday)];
    combined("union", classes.into_iter().flatten().map(class_calendar).collect()).unwrap_or(Value::Null)
}

pub(super) fn reschedule(skip: Value, direction: Direction) -> Value {
    Value::map([("skip", skip), ("by", ["following", "preceding", "nearest"][direction as usize].into())])
}

pub(super) fn calendar(pick: &Pick) -> Value {
    let in_months = || Value::map([("rrule", format!("FREQ=DAILY{}", rule_months(pick.months)).into())]);
    let days = match (&pick.days, rule_days(pick)) {
        (Days::All(ANY_DAY), _) if pick.months != ALL_MONTHS => return in_months(),
        (Days::All(class), _) => class_calendar(*class),
        (_, Some(parts)) => return Value::map([("rrule", format!("FREQ=MONTHLY{parts}").into())]),
        (Days::Nth(places, class), None) => {
            let per = match pick.period {
                Some(Unit::Week) => "week",
                Some(Unit::Quarter) => "quarter",
                Some(Unit::Year) => "year",
                _ => "month",
            };
            let nth = if let [nth] = places[..] { nth.into() } else { Value::list(places.iter().copied()) };
            Value::map([("source", class_calendar(*class)), ("nth", nth), ("per", per.into())])
        }
        (Days::Dates(first, last), None) => {
            Value::map([("dates", Value::list([write_days((*first, *last))]))])
        }
        (Days::Offset(source, steps, class), None) => Value::map([
            ("source", calendar(source)),
            ("offset", (*steps).into()),
            ("along", class_calendar(*class)),
        ]),
        (Days::Rolled(source, direction, class), None) => {
            let skip = off_calendar(ALL_DAYS & !pick.weekdays(), *class == Class::Working);
            Value::map([("source", calendar(source)), ("reschedule", reschedule(skip, *direction))])
        }
    };
    if pick.months == ALL_MONTHS {
        days
    } else {
        Value::map([("intersection", vec![days, in_months()].into())])
    }
}
