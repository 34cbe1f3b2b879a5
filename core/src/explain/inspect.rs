//! The parts of a schedule's text, for editors. Nothing here needs the text to be valid.

use std::ops::Range;

use super::words::{Words, number, say};
use crate::Limits;
use crate::cron::{Dialect, Feature, Unit, split_fields};
use crate::rrule::PARTS;
use crate::schedule::{Form, recognise};
use crate::text::{is_blank, span_of, split, split_while, strip_prefix, trim};

/// What kind of schedule a text is, and where its parts are: see [`inspect`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inspection {
    /// `cron`, `macro`, `rate`, `rrule`, `time`, `duration` or `interval`; `None` for other text.
    pub form: Option<&'static str>,
    /// The parts, in the order of the text.
    pub fields: Vec<InspectedField>,
}

/// One part of a schedule's text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InspectedField {
    /// Such as `day of week` or `BYDAY`.
    pub name: &'static str,
    /// Its half-open range of bytes.
    pub span: Range<usize>,
    /// What may be written there.
    pub help: String,
}

const DURATION: &str = "a duration such as PT2H30M, 90m or 2 days";
const TIME: &str = "an ISO 8601 time such as 2027-01-04T09:00, with an offset or without";
const FROM_END: &str = "1 to {0}, or -1 to -{0} from the end";
/// For each of a rule's [`PARTS`]: a template, and the largest value.
const PART_HELP: [(&str, &str); PARTS.len()] = [
    ("YEARLY, MONTHLY, WEEKLY, DAILY, HOURLY, MINUTELY or SECONDLY", ""),
    ("1 or more: the periods from one that runs to the next", ""),
    ("the number of occurrences", ""),
    ("the last moment, such as 20271231 or 20271231T170000Z", ""),
    ("0 to {0}", "60"),
    ("0 to {0}", "59"),
    ("0 to {0}", "23"),
    ("{0}; 2MO is the second Monday and -1FR the last Friday", "MO, TU, WE, TH, FR, SA or SU"),
    (FROM_END, "31"),
    (FROM_END, "366"),
    (FROM_END, "53"),
    ("1 to {0}", "12"),
    ("which of each period's occurrences to keep: 1 is the first and -1 the last", ""),
    ("the first day of the week: {0}", "MO, TU, WE, TH, FR, SA or SU"),
    ("GREGORIAN", ""),
    ("OMIT, BACKWARD or FORWARD, for a day that a month lacks", ""),
];

/// Finds the form and the fields of schedule text, even while it is being typed.
///
/// An unknown `dialect` counts as the default one. Build the [`Schedule`](crate::Schedule) to learn whether
/// the text has an error.
///
/// ```
/// let inspection = kalends::inspect("0 9 ? * 2", Some("aws"));
/// assert_eq!(inspection.form, Some("cron"));
/// assert_eq!((inspection.fields[4].name, inspection.fields[4].span.clone()), ("day of week", 8..9));
/// ```
pub fn inspect(text: &str, dialect: Option<&str>) -> Inspection {
    let end = (0..=Limits::DEFAULT.expression).rfind(|end| text.is_char_boundary(*end)).unwrap_or(0);
    let mut reader = Reader { text: &text[..end], fields: Vec::new() };
    let body = trim(reader.text);
    let form = match recognise(body) {
        Form::Cron => {
            let dialect = dialect.and_then(|name| Dialect::from_value(&name.into()).ok());
            Some(reader.cron(body, dialect.unwrap_or(Dialect::Unix)))
        }
        Form::Rule => Some(reader.rule()),
        Form::Time => Some(reader.add("time", body, TIME)),
        Form::Duration => Some(reader.add("duration", body, DURATION)),
        Form::RepeatingInterval => Some(reader.repeating_interval(body)),
        Form::Misplaced => None,
    };
    Inspection { form, fields: reader.fields }
}

struct Reader<'a> {
    text: &'a str,
    fields: Vec<InspectedField>,
}

/// Each method returns the name of the form that it read.
impl Reader<'_> {
    #[inline(never)]
    fn add(&mut self, name: &'static str, part: &str, help: &str) -> &'static str {
        self.fields.push(InspectedField { name, span: span_of(self.text, part), help: help.to_owned() });
        name
    }

    fn cron(&mut self, mut body: &str, mut dialect: Dialect) -> &'static str {
        if strip_prefix(body, "CRON_TZ=").or(strip_prefix(body, "TZ=")).is_some() {
            let (prefix, rest) = body.split_at(body.find(is_blank).unwrap_or(body.len()));
            self.add("zone", prefix, "a time zone, as in CRON_TZ=Europe/Berlin");
            body = trim(rest);
        }
        if body.starts_with('@') {
            let (name, rest) = body.split_at(body.find(is_blank).unwrap_or(body.len()));
            let others = match dialect {
                Dialect::CronParser => "@minutely, @secondly, @weekdays or @weekends",
                _ => "or @every and a duration",
            };
            let form =
                self.add("macro", name, &say!("@yearly, @monthly, @weekly, @daily, @hourly, {0}", others));
            if !rest.is_empty() {
                self.add("duration", trim(rest), DURATION);
            }
            return form;
        }
        let (wrapper, rest) = split_while(body, u8::is_ascii_alphabetic);
        if let Some(inside) = trim(rest).strip_prefix('(').filter(|_| wrapper.len() > 1) {
            (body, dialect) = (trim(inside.strip_suffix(')').unwrap_or(inside)), Dialect::Aws);
            if wrapper.eq_ignore_ascii_case("at") {
                return self.add("time", body, TIME);
            } else if wrapper.eq_ignore_ascii_case("rate") {
                self.add("duration", body, "a whole number of minutes, hours or days");
                return "rate";
            }
        }
        let (words, count) = split_fields(body, dialect);
        let layouts = dialect.layouts();
        let layout =
            layouts.iter().find(|layout| layout.len() >= count).unwrap_or(&layouts[layouts.len() - 1]);
        for (unit, word) in layout.iter().zip(&words).take(count) {
            self.add(unit.name(), word, &cron_help(*unit, dialect));
        }
        "cron"
    }

    fn rule(&mut self) -> &'static str {
        let mut rest = self.text;
        while !rest.is_empty() {
            let (word, after) = split_while(rest, |byte| byte.is_ascii_alphanumeric() || *byte == b'-');
            let up_to =
                |ends: &[u8]| rest.bytes().position(|byte| ends.contains(&byte)).unwrap_or(rest.len());
            let is_word = |name: &&str| name.eq_ignore_ascii_case(word);
            let mut end = rest.len() - after.len();
            if let Some(index) = PARTS.iter().position(is_word) {
                end = up_to(b";\r\n");
                self.add(PARTS[index], trim(&rest[..end]), &say!(PART_HELP[index].0, PART_HELP[index].1));
            } else if let Some(name) = ["DTSTART", "RDATE", "EXDATE"].into_iter().find(is_word) {
                // The next property may follow on the same line, but a zone's name may hold spaces.
                let value = up_to(b":\r\n");
                end = value + split_while(&rest[value..], |byte| !byte.is_ascii_whitespace()).0.len();
                let help = say!("as in {0}:20270104T090000Z or {0};TZID=Europe/Berlin:20270104T090000", name);
                self.add(name, &rest[..end], &help);
            } else if word.is_empty() {
                end = rest.chars().next().map_or(0, char::len_utf8);
            }
            rest = &rest[end..];
        }
        "rrule"
    }

    fn repeating_interval(&mut self, body: &str) -> &'static str {
        for (index, part) in split(body, b'/').take(3).enumerate() {
            match index {
                0 => self.add("count", part, "R and the number of occurrences, or R alone for no end"),
                _ if strip_prefix(part, "P").is_some() => self.add("duration", part, DURATION),
                1 => self.add("start", part, TIME),
                _ => self.add("end", part, TIME),
            };
        }
        "interval"
    }
}

fn cron_help(unit: Unit, dialect: Dialect) -> Words {
    let (least, most) = dialect.range(unit);
    let names = match (unit, least, most) {
        (Unit::Month, ..) => " or JAN-DEC",
        (Unit::Day, ..) if dialect == Dialect::Apscheduler => " or last",
        (Unit::Weekday, ..) if dialect == Dialect::Apscheduler => " or MON-SUN (0 is Monday)",
        (Unit::Weekday, 1, _) => " or SUN-SAT (1 is Sunday)",
        (Unit::Weekday, _, 6) => " or SUN-SAT (0 is Sunday)",
        (Unit::Weekday, ..) => " or SUN-SAT (0 and 7 are Sunday)",
        _ => "",
    };
    let mut help = say!("{0}-{1}{2}; * , - /", number(least.into()), number(most.into()), names);
    let is_day = matches!(unit, Unit::Day | Unit::Weekday);
    for (applies, feature, marks) in [
        (is_day, Feature::QuestionMark, " ?"),
        (is_day, Feature::Specials, if unit == Unit::Day { " L" } else { " L #" }),
        (unit == Unit::Day, Feature::NearestWeekday, " W"),
        (true, Feature::Hash, " H"),
    ] {
        help += if applies && dialect.has(feature) { marks } else { "" };
    }
    help
}
