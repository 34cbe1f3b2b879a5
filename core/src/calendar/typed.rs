//! The commonest calendars from typed values. Each has the document that [`Calendar::new`] would take.

use chrono::{NaiveDate, Weekday};

use super::Calendar;
use crate::Value;
use crate::error::Result;

impl Calendar {
    /// The calendar of these dates.
    ///
    /// # Errors
    /// `OutOfRange` for a date outside years 1 to 9999.
    pub fn from_dates(dates: impl IntoIterator<Item = NaiveDate>) -> Result<Self> {
        Self::new(Value::map([("dates", Value::list(dates))]))
    }

    /// Every date that falls on one of these weekdays.
    ///
    /// ```
    /// use kalends::{Calendar, chrono::Weekday, parse_date};
    ///
    /// let weekend = Calendar::from_weekdays([Weekday::Fri, Weekday::Sat]);
    /// assert_eq!(weekend.next(parse_date("2027-01-02")?)?, Some(parse_date("2027-01-08")?));
    /// # Ok::<(), kalends::Error>(())
    /// ```
    pub fn from_weekdays(weekdays: impl IntoIterator<Item = Weekday>) -> Self {
        let weekdays: chrono::WeekdaySet = weekdays.into_iter().collect();
        let names = weekdays.iter(Weekday::Mon).map(|weekday| weekday.to_string().to_ascii_lowercase());
        Self::new(Value::map([("weekdays", Value::list(names))])).expect("each is the name of a weekday")
    }
}
