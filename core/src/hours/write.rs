//! Hours documents as they are stored and compared.

use super::read::{DaySpans, HoursSpec};
use crate::calendar::canonical;
use crate::document::Value;
use crate::time::civil::{WEEKDAY_NAMES, bits};
use crate::time::{DAY, write_days, write_time_of_day};

impl HoursSpec<'_> {
    /// One spelling for each document, with code calendars left in place.
    pub(crate) fn document(&self) -> Value {
        let open = match &self.by_weekdays()[..] {
            [] => Value::List(Vec::new()),
            [(0x7f, spans)] => write_spans(spans),
            groups => Value::Map(
                groups.iter().map(|(days, spans)| (write_weekdays(*days), write_spans(spans))).collect(),
            ),
        };
        let overrides = self.overrides.iter().map(|(days, spans)| (write_days(*days), write_spans(spans)));
        let keys = [
            ("open", Some(open)),
            ("timezone", self.named_zone.map(Value::from)),
            ("calendars", self.fields.get("calendars").map(canonical)),
            ("calendar", self.fields.get("calendar").map(canonical)),
            ("overrides", Some(Value::Map(overrides.collect()))),
        ];
        let says_something = |value: &Value| !matches!(value, Value::Map(entries) if entries.is_empty());
        Value::map(keys.into_iter().filter_map(|(key, value)| Some((key, value.filter(says_something)?))))
    }

    /// The weekdays that have the same spans, and those spans. Monday is bit 0, and closed days are left out.
    pub(crate) fn by_weekdays(&self) -> Vec<(u8, &DaySpans)> {
        let mut groups: Vec<(u8, &DaySpans)> = Vec::new();
        for (weekday, spans) in self.week.iter().enumerate().filter(|(_, spans)| !spans.is_empty()) {
            match groups.iter_mut().find(|(_, known)| *known == spans) {
                Some((weekdays, _)) => *weekdays |= 1 << weekday,
                None => groups.push((1 << weekday, spans)),
            }
        }
        groups
    }
}

fn write_weekdays(weekdays: u8) -> String {
    let name = |weekday: i32| WEEKDAY_NAMES[weekday as usize][..3].to_ascii_lowercase();
    let weekdays: Vec<i32> = bits(weekdays.into()).collect();
    let runs = weekdays.chunk_by(|weekday, next| weekday + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{}-{}", name(*first), name(*last)),
        _ => name(run[0]),
    });
    runs.collect::<Vec<_>>().join(",")
}

fn write_spans(spans: &DaySpans) -> Value {
    let write = |&(start, end): &(i64, i64)| {
        let end = if end == DAY { "24:00".to_owned() } else { write_time_of_day(end) };
        Value::Text(format!("{}-{end}", write_time_of_day(start)))
    };
    if let [only] = &spans[..] { write(only) } else { Value::list(spans.iter().map(write)) }
}
