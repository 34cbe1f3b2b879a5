use ::cron::TimeUnitSpec;

use crate::{Error, Schedule, Value};

/// The document of a `cron` crate schedule, to which [`Schedule::builder`] can add a zone.
///
/// That crate numbers Sunday 1, needs both day fields to match, skips a gap and fires on both passes of a
/// fold. The document says all that, so the occurrences are the same, except that these go on past 2100.
impl From<&::cron::Schedule> for Value {
    fn from(schedule: &::cron::Schedule) -> Self {
        let weekdays = list(schedule.days_of_week(), 1);
        let mut fields = [
            list(schedule.seconds(), 0),
            list(schedule.minutes(), 0),
            list(schedule.hours(), 0),
            list(schedule.days_of_month(), 0),
            list(schedule.months(), 0),
            "*".to_owned(),
            list(schedule.years(), 0),
        ];
        let mut keys = Vec::new();
        // Two restricted day fields would mean "either", so then a calendar holds the weekdays.
        if fields[3] == "*" {
            fields[5] = weekdays;
        } else if weekdays != "*" {
            let names = schedule
                .days_of_week()
                .iter()
                .map(|day| crate::time::civil::WEEKDAY_NAMES[(day as usize + 5) % 7]);
            keys.push(("calendar", Value::map([("weekdays", Value::list(names))])));
        }
        keys.push(("cron", fields.join(" ").into()));
        keys.push(("dst", Value::map([("gap", "skip".into()), ("fold", "both".into())])));
        Value::map(keys)
    }
}

/// The schedule in UTC.
///
/// ```
/// let sundays: cron::Schedule = "0 0 9 * * 1".parse().unwrap();
/// let next = kalends::Schedule::try_from(&sundays)?.next("2027-01-01".parse::<kalends::Time>()?)?;
/// assert_eq!(next.unwrap().to_rfc3339(), "2027-01-03T09:00:00+00:00");
/// # Ok::<(), kalends::Error>(())
/// ```
impl TryFrom<&::cron::Schedule> for Schedule {
    type Error = Error;

    fn try_from(schedule: &::cron::Schedule) -> Result<Self, Error> {
        Self::new(schedule)
    }
}

fn list(field: &impl TimeUnitSpec, less: u32) -> String {
    if field.is_all() {
        return "*".to_owned();
    }
    field.iter().map(|value| (value - less).to_string()).collect::<Vec<_>>().join(",")
}
