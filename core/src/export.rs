//! Occurrences and dates as an iCalendar file (RFC 5545) that calendar programs import or subscribe to.

use chrono::NaiveDate;
use crc::{CRC_32_ISO_HDLC, Crc, Digest, NoTable};

use crate::error::Result;
use crate::rrule::Stamp;
use crate::time::civil::{Day, END_DAY, day_of};
use crate::time::{DAY, END};
use crate::{Calendar, Limits, Schedule, Time, Value, Zone};

/// The most bytes in a line, before its line break.
const LINE: usize = 75;
static CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

impl Schedule {
    /// A file with one event for each occurrence from `start` up to `end`, to the second. An event's UID
    /// outlives skips, moves and a change of length.
    ///
    /// ```
    /// use kalends::{Schedule, Time};
    ///
    /// let standup = Schedule::builder("0 9 * * MON").key("lasting", "15m").build()?;
    /// let file = standup.to_ics("2027-01-04".parse::<Time>()?, "2027-01-05".parse::<Time>()?, Some("Standup"))?;
    /// assert!(file.contains("DTSTART:20270104T090000Z\r\nDTEND:20270104T091500Z\r\nSUMMARY:Standup\r\n"));
    /// # Ok::<(), kalends::Error>(())
    /// ```
    ///
    /// # Errors
    /// `TooLarge` if the file would be longer than a document may be by default, or by this schedule's limits.
    pub fn to_ics(
        &self,
        start: impl Into<Time>,
        end: impl Into<Time>,
        summary: Option<&str>,
    ) -> Result<String> {
        let (start, zone) = (start.into(), self.zone());
        let mut file = Writer::new(start.epoch_millis(&zone)?, zone, summary, self.limits());
        feed(&mut file.series, &self.to_live_document(), true);
        let mut runs = Vec::new();
        for time in self.epochs(start, end)? {
            file.check_room(runs.len())?;
            runs.push((self.original_of(time)?, time));
        }
        let mut by_original = runs.clone();
        by_original.sort_unstable();
        for (original, time) in runs {
            let (end, is_all_day) = self.end_of(time)?;
            let times = match is_all_day {
                true => [time, end].map(|instant| date(day_of(zone.wall(instant)))),
                false => [time, end].map(|instant| Stamp::of_time(Time::from_epoch_millis(instant))),
            };
            // A union's members may have been due together before one of them was moved.
            let twins = by_original.partition_point(|run| *run < (original, time))
                - by_original.partition_point(|run| run.0 < original);
            file.add(&format!("{original}-{twins}"), times);
        }
        Ok(file.finish())
    }
}

impl Calendar {
    /// A file with one all-day event for each date from `start` up to, not including, `end`.
    ///
    /// # Errors
    /// As for [`Schedule::to_ics`].
    pub fn to_ics(&self, start: NaiveDate, end: NaiveDate, summary: Option<&str>) -> Result<String> {
        let mut file = Writer::new(Time::from(start).millis, Zone::UTC, summary, self.limits());
        let days = self.days(start, end)?;
        file.check_room(days.len())?;
        for day in days {
            file.add(&date(day).value(), [date(day), date((day + 1).min(END_DAY - 1))]);
        }
        Ok(file.finish())
    }
}

fn date(day: Day) -> Stamp {
    Stamp::of_time(Time::of_day(day))
}

/// Digests what tells one series from another, alike in every language and release.
fn feed(digest: &mut Digest<u32, NoTable>, value: &Value, is_series: bool) {
    match value {
        Value::Text(text) => digest.update(text.as_bytes()),
        Value::Integer(number) => digest.update(&number.to_le_bytes()),
        Value::List(items) => items.iter().for_each(|item| feed(digest, item, is_series)),
        Value::Map(entries) => {
            let may_change = ["overrides", "lasting", "end", "limit", "except", "calendars"];
            for (key, item) in
                entries.iter().filter(|(key, _)| !(is_series && may_change.contains(&key.as_str())))
            {
                digest.update(key.as_bytes());
                feed(digest, item, is_series && key == "union");
            }
        }
        _ => {}
    }
}

struct Writer {
    text: String,
    /// The lines that every event has alike.
    stamp: String,
    summary: String,
    series: Digest<'static, u32, NoTable>,
    limits: Limits,
}

impl Writer {
    /// The core has no clock, so the start of the span stands in for the time of writing.
    fn new(start: i64, zone: Zone, summary: Option<&str>, limits: Limits) -> Self {
        let mut text = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//Kalends//Kalends//EN\r\n".to_owned();
        // With this, a reader knows each event's local date.
        if let Some(name) = zone.iana_name().filter(|_| zone != Zone::UTC) {
            text += &format!("X-WR-TIMEZONE:{name}\r\n");
        }
        let mut series = CRC.digest();
        series.update(summary.unwrap_or_default().as_bytes());
        let stamp = Stamp::of_time(Time::from_epoch_millis(start.clamp(0, END - DAY))).to_line("DTSTAMP");
        let limits = Limits { document: limits.document.max(Limits::DEFAULT.document), ..limits };
        Self { text, stamp, summary: summary.map(summary_line).unwrap_or_default(), series, limits }
    }

    fn check_room(&self, events: usize) -> Result<()> {
        const EVENT: usize = 150;
        self.limits.check_document_size(events.saturating_mul(EVENT + self.summary.len()))
    }

    fn add(&mut self, id: &str, [start, end]: [Stamp; 2]) {
        let (series, stamp, summary) = (self.series.clone().finalize(), &self.stamp, &self.summary);
        let end = if end.wall > start.wall { end.to_line("DTEND") + "\r\n" } else { String::new() };
        let start = start.to_line("DTSTART");
        self.text += &format!(
            "BEGIN:VEVENT\r\nUID:{series}-{id}@kalends\r\n{stamp}\r\n{start}\r\n{end}{summary}END:VEVENT\r\n"
        );
    }

    fn finish(self) -> String {
        self.text + "END:VCALENDAR\r\n"
    }
}

/// Escaped, so that no text can end the line, and folded between characters.
fn summary_line(summary: &str) -> String {
    let (mut line, mut start) = ("SUMMARY:".to_owned(), 0);
    let mut letters = summary.chars().peekable();
    while let Some(letter) = letters.next() {
        let (escape, letter) = match letter {
            '\r' if letters.peek() == Some(&'\n') => continue,
            '\r' | '\n' | '\u{85}' | '\u{2028}' | '\u{2029}' => ("\\", 'n'),
            '\\' | ';' | ',' => ("\\", letter),
            '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{7f}' => continue,
            _ => ("", letter),
        };
        if line.len() - start + escape.len() + letter.len_utf8() > LINE {
            line += "\r\n ";
            start = line.len() - 1;
        }
        line += escape;
        line.push(letter);
    }
    line + "\r\n"
}
