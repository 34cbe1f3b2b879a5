use ::rrule::{NWeekday, RRule, RRuleSet, Tz};

use crate::rrule::Stamp;
use crate::time::{Time, Zone};
use crate::{Error, Schedule};

/// The same rules and dates, read as RFC 5545 has them where that crate departs from it.
///
/// A start in that crate's `Local` zone is taken with the offset that it has.
///
/// ```
/// let set: rrule::RRuleSet = "DTSTART;TZID=Europe/Berlin:20270104T090000\nRRULE:FREQ=WEEKLY;COUNT=2".parse().unwrap();
/// let last = kalends::Schedule::try_from(&set)?.prev("2030-01-01".parse::<kalends::Time>()?)?;
/// assert_eq!(last.unwrap().to_rfc3339(), "2027-01-11T09:00:00+01:00");
/// # Ok::<(), kalends::Error>(())
/// ```
impl TryFrom<&RRuleSet> for Schedule {
    type Error = Error;

    // The crate's own text loses negative month days and the zones of UNTIL, RDATE and EXDATE.
    fn try_from(set: &RRuleSet) -> Result<Self, Error> {
        let start = set.get_dt_start();
        let wall = start.naive_local().and_utc().timestamp() * 1_000;
        let zone = match start.timezone() {
            Tz::Tz(zone) => Zone::named(zone.name())?,
            Tz::Local(_) => Zone::fixed(wall - start.timestamp() * 1_000),
        };
        let mut lines = vec![Stamp { is_utc: false, ..Stamp::in_zone(wall, zone) }.to_line("DTSTART")];
        for (name, rules) in [("RRULE", set.get_rrule()), ("EXRULE", set.get_exrule())] {
            lines.extend(rules.iter().map(|rule| format!("{name}:{}", rule_text(rule))));
        }
        for (name, dates) in [("RDATE", set.get_rdate()), ("EXDATE", set.get_exdate())] {
            lines.extend(dates.iter().map(|date| format!("{name}:{}", Time::from(date))));
        }
        // That crate does not count DTSTART among the dates of a set with no rule.
        if set.get_rrule().is_empty() {
            lines.push("RRULE:FREQ=DAILY;COUNT=0".to_owned());
        }
        Self::new(lines.join("\n"))
    }
}

fn rule_text(rule: &RRule) -> String {
    fn part<T: ToString>(name: &str, values: impl IntoIterator<Item = T>) -> String {
        let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
        if values.is_empty() { String::new() } else { format!(";{name}={}", values.join(",")) }
    }
    let letters = |weekday: chrono::Weekday| weekday.to_string()[..2].to_owned();
    let weekday = |weekday: &NWeekday| match *weekday {
        NWeekday::Every(weekday) => letters(weekday),
        NWeekday::Nth(nth, weekday) => format!("{nth}{}", letters(weekday)),
    };
    [
        format!(
            "FREQ={};INTERVAL={};WKST={}",
            rule.get_freq(),
            rule.get_interval(),
            letters(rule.get_week_start())
        ),
        part("COUNT", rule.get_count()),
        part("UNTIL", rule.get_until().map(Time::from)),
        part("BYMONTH", rule.get_by_month()),
        part("BYWEEKNO", rule.get_by_week_no()),
        part("BYYEARDAY", rule.get_by_year_day()),
        part("BYMONTHDAY", rule.get_by_month_day().iter().copied().chain(negative_month_days(rule))),
        part("BYDAY", rule.get_by_weekday().iter().map(weekday)),
        part("BYHOUR", rule.get_by_hour()),
        part("BYMINUTE", rule.get_by_minute()),
        part("BYSECOND", rule.get_by_second()),
        part("BYSETPOS", rule.get_by_set_pos()),
        // Written so that the rule is refused, not read without it.
        part("BYEASTER", rule.to_string().split(';').find_map(|part| part.strip_prefix("BYEASTER="))),
    ]
    .concat()
}

/// Validation moves these to a field that only the `Debug` text shows.
fn negative_month_days(rule: &RRule) -> Vec<i8> {
    let text = format!("{rule:?}");
    let list = text.split("by_n_month_day: [").nth(1).and_then(|rest| rest.split(']').next());
    list.unwrap_or_default().split(", ").filter_map(|day| day.parse().ok()).collect()
}
