//! The parts of a schedule's text, for editors. Nothing here needs the text to be valid.

use std::ops::Range;

use crate::cron::{Dialect, Feature, Field, Term, Unit, split_fields};
use crate::language::{Meaning, key, mean};
use crate::points::sorted;
use crate::rrule::PARTS;
use crate::schedule::{Form, recognise};
use crate::text::{is_blank, span_of, split, split_while, strip_one_of, strip_prefix, trim};
use crate::{Limits, Locale, TextForm};

/// What kind of schedule a text is, and where its parts are: see [`inspect`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inspection {
    /// `None` for text that is no schedule.
    pub form: Option<TextForm>,
    /// The parts, in the order of the text.
    pub fields: Vec<InspectedField>,
}

/// One part of a schedule's text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InspectedField {
    /// Such as `day of week` or `BYDAY`, in every language.
    pub name: &'static str,
    /// The name for people to read.
    pub label: String,
    /// Its half-open range of bytes.
    pub span: Range<usize>,
    /// What may be written there.
    pub help: String,
    /// What a cron field selects, ascending and numbered as in its dialect. `None` for other fields, and for
    /// one with an error, `L`, `W`, `#` or `H`.
    pub values: Option<Vec<i64>>,
}

/// The fields that are neither cron's nor a rule's, in the order of [`key::LABELS`].
#[derive(Clone, Copy)]
enum Part {
    Time,
    Duration,
    Zone,
    Macro,
    Count,
    Start,
    End,
}

/// Finds the form and the fields of schedule text, even while it is being typed.
///
/// Build the [`Schedule`](crate::Schedule) to learn whether the text has an error.
///
/// ```
/// use kalends::{Dialect, TextForm};
///
/// let inspection = kalends::inspect("0 9 ? * 2", Some(Dialect::Aws));
/// assert_eq!(inspection.form, Some(TextForm::Cron));
/// assert_eq!((inspection.fields[4].name, inspection.fields[4].span.clone()), ("day of week", 8..9));
/// ```
pub fn inspect(text: &str, dialect: Option<Dialect>) -> Inspection {
    inspect_in(text, dialect, Locale::ENGLISH)
}

/// As [`inspect`], with the labels and the help in this language.
pub fn inspect_in(text: &str, dialect: Option<Dialect>, locale: Locale) -> Inspection {
    let mut reader = Reader::new(text, locale);
    let form = reader.expression(dialect);
    match form {
        Some(TextForm::Rrule) => reader.rule(),
        Some(TextForm::Interval) => reader.repeating_interval(),
        _ => {}
    }
    Inspection { form, fields: reader.fields }
}

/// As [`inspect_in`], but a rule or a repeating interval has no fields.
pub fn inspect_expression(text: &str, dialect: Option<Dialect>, locale: Locale) -> Inspection {
    let mut reader = Reader::new(text, locale);
    Inspection { form: reader.expression(dialect), fields: reader.fields }
}

struct Reader<'a> {
    text: &'a str,
    locale: Locale,
    fields: Vec<InspectedField>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, locale: Locale) -> Self {
        let end = (0..=Limits::DEFAULT.expression).rfind(|end| text.is_char_boundary(*end)).unwrap_or(0);
        Self { text: &text[..end], locale, fields: Vec::new() }
    }

    /// Finds the form, and reads the fields of those that a cron expression can stand for.
    fn expression(&mut self, dialect: Option<Dialect>) -> Option<TextForm> {
        let body = trim(self.text);
        Some(match recognise(body) {
            Form::Cron => self.cron(body, dialect.unwrap_or(Dialect::Unix)),
            Form::Time => self.time(body),
            Form::Duration => {
                self.add(Part::Duration, body, key::HELP_DURATION.into());
                TextForm::Duration
            }
            Form::Rule => TextForm::Rrule,
            Form::RepeatingInterval => TextForm::Interval,
            Form::Misplaced => return None,
        })
    }

    fn push(
        &mut self,
        name: &'static str,
        label: Meaning,
        text: &str,
        help: Meaning,
        values: Option<Vec<i64>>,
    ) {
        let (label, help) = (self.locale.render(&label), self.locale.render(&help));
        self.fields.push(InspectedField { name, label, span: span_of(self.text, text), help, values });
    }

    fn add(&mut self, part: Part, text: &str, help: Meaning) {
        let name = ["time", "duration", "zone", "macro", "count", "start", "end"][part as usize];
        self.push(name, key::LABELS[part as usize].into(), text, help, None);
    }

    fn time(&mut self, text: &str) -> TextForm {
        self.add(Part::Time, text, key::HELP_TIME.into());
        TextForm::Time
    }

    fn cron(&mut self, mut body: &str, mut dialect: Dialect) -> TextForm {
        if strip_prefix(body, "CRON_TZ=").or(strip_prefix(body, "TZ=")).is_some() {
            let (prefix, rest) = body.split_at(body.find(is_blank).unwrap_or(body.len()));
            self.add(Part::Zone, prefix, key::HELP_ZONE.into());
            body = trim(rest);
        }
        if body.starts_with('@') {
            let (name, rest) = body.split_at(body.find(is_blank).unwrap_or(body.len()));
            let help = match dialect {
                Dialect::CronParser => {
                    any_of("@yearly @monthly @weekly @daily @hourly @minutely @secondly @weekdays @weekends")
                }
                _ => mean!(key::HELP_MACROS, "@yearly, @monthly, @weekly, @daily, @hourly"),
            };
            self.add(Part::Macro, name, help);
            if !rest.is_empty() {
                self.add(Part::Duration, trim(rest), key::HELP_DURATION.into());
            }
            return TextForm::Macro;
        }
        let (wrapper, rest) = split_while(body, u8::is_ascii_alphabetic);
        if let Some(inside) = trim(rest).strip_prefix('(').filter(|_| wrapper.len() > 1) {
            (body, dialect) = (trim(inside.strip_suffix(')').unwrap_or(inside)), Dialect::Aws);
            if wrapper.eq_ignore_ascii_case("at") {
                return self.time(body);
            } else if wrapper.eq_ignore_ascii_case("rate") {
                self.add(Part::Duration, body, key::HELP_RATE.into());
                return TextForm::Rate;
            }
        }
        let (words, count) = split_fields(body, dialect);
        let layouts = dialect.layouts();
        let layout =
            layouts.iter().find(|layout| layout.len() >= count).unwrap_or(&layouts[layouts.len() - 1]);
        for (unit, word) in layout.iter().zip(&words).take(count) {
            let field = Field { unit: *unit, text: word, dialect, seed: None, longest_month: 31 };
            self.push(unit.name(), unit.label(), word, cron_help(*unit, dialect), selected(field));
        }
        TextForm::Cron
    }

    fn rule(&mut self) {
        let (mut rest, mut is_in_zone, mut starts_line) = (self.text, false, true);
        while !rest.is_empty() {
            let (word, after) = split_while(rest, |byte| byte.is_ascii_alphanumeric() || *byte == b'-');
            let up_to =
                |ends: &[u8]| rest.bytes().position(|byte| ends.contains(&byte)).unwrap_or(rest.len());
            let is_word = |name: &&str| name.eq_ignore_ascii_case(word);
            let mut end = rest.len() - after.len();
            is_in_zone = (is_in_zone || strip_prefix(rest, "BEGIN:VTIMEZONE").is_some())
                && strip_prefix(rest, "END:VTIMEZONE").is_none();
            // A file's zones have rules of their own, and a SUMMARY may say anything.
            let is_other_property = starts_line
                && !word.is_empty()
                && strip_one_of(after, b":;").is_some()
                && !["BEGIN", "END", "RRULE", "EXRULE", "DTSTART", "RDATE", "EXDATE"]
                    .iter()
                    .chain(&PARTS)
                    .any(is_word);
            if is_other_property {
                end = unfolded_length(rest);
            } else if is_in_zone && !word.is_empty() {
            } else if let Some(index) = PARTS.iter().position(is_word) {
                end = up_to(b";\r\n");
                self.push(
                    PARTS[index],
                    PARTS[index].into(),
                    trim(&rest[..end]),
                    part_help(PARTS[index]),
                    None,
                );
            } else if let Some(name) = ["DTSTART", "RDATE", "EXDATE"].into_iter().find(is_word) {
                // The next property may follow on the same line, but a zone's name may hold spaces.
                let value = up_to(b":\r\n");
                end = value + split_while(&rest[value..], |byte| !byte.is_ascii_whitespace()).0.len();
                self.push(name, name.into(), &rest[..end], mean!(key::HELP_STAMP, name), None);
            } else if word.is_empty() {
                end = rest.chars().next().map_or(0, char::len_utf8);
            }
            starts_line = rest[..end].ends_with(['\r', '\n']);
            rest = &rest[end..];
        }
    }

    fn repeating_interval(&mut self) {
        for (index, part) in split(trim(self.text), b'/').take(3).enumerate() {
            match index {
                0 => self.add(Part::Count, part, key::HELP_REPEATS.into()),
                _ if strip_prefix(part, "P").is_some() => {
                    self.add(Part::Duration, part, key::HELP_DURATION.into())
                }
                1 => self.add(Part::Start, part, key::HELP_TIME.into()),
                _ => self.add(Part::End, part, key::HELP_TIME.into()),
            }
        }
    }
}

/// The length of the first line, with those that are folded onto it.
fn unfolded_length(text: &str) -> usize {
    let ends_line = |pair: &[u8]| b"\r\n".contains(&pair[0]) && !pair[1].is_ascii_whitespace();
    text.as_bytes().windows(2).position(ends_line).unwrap_or(text.len())
}

fn selected(field: Field) -> Option<Vec<i64>> {
    let (mut values, mut is_plain) = (Vec::new(), true);
    // Where Sunday has two numbers, it is given the smaller.
    let has_two_sundays = field.unit == Unit::Weekday && !field.dialect.sunday_is_one();
    let read = field.terms(&mut |_, term| match term {
        Term::Range { from, to, step } => {
            let numbers = field.values(from, to, step);
            values.extend(numbers.map(|value| i64::from(if has_two_sundays { value % 7 } else { value })));
            // Each of a long list's items may have thousands of years.
            if field.unit == Unit::Year {
                values = sorted(std::mem::take(&mut values));
            }
        }
        _ => is_plain = false,
    });
    (read.is_ok() && is_plain).then(|| sorted(values))
}

/// One of these words, which have spaces between them.
fn any_of(words: &str) -> Meaning {
    key::OR.join(split(words, b' ').map(Meaning::from).collect())
}

/// `name` is one of a rule's [`PARTS`].
fn part_help(name: &str) -> Meaning {
    let weekdays = || any_of("MO TU WE TH FR SA SU");
    let range = |least: i64, most: i64| mean!(key::HELP_RANGE, least, most);
    let from_end = |most: i64| mean!(key::HELP_FROM_END, most);
    match name {
        "FREQ" => any_of("YEARLY MONTHLY WEEKLY DAILY HOURLY MINUTELY SECONDLY"),
        "INTERVAL" => key::HELP_INTERVAL.into(),
        "COUNT" => key::HELP_COUNT.into(),
        "UNTIL" => key::HELP_UNTIL.into(),
        "BYSECOND" => range(0, 60),
        "BYMINUTE" => range(0, 59),
        "BYHOUR" => range(0, 23),
        "BYDAY" => mean!(key::HELP_BYDAY, weekdays()),
        "BYMONTHDAY" => from_end(31),
        "BYYEARDAY" => from_end(366),
        "BYWEEKNO" => from_end(53),
        "BYMONTH" => range(1, 12),
        "BYSETPOS" => key::HELP_BYSETPOS.into(),
        "WKST" => mean!(key::HELP_WKST, weekdays()),
        "SKIP" => mean!(key::HELP_SKIP, any_of("OMIT BACKWARD FORWARD")),
        _ => "GREGORIAN".into(),
    }
}

fn cron_help(unit: Unit, dialect: Dialect) -> Meaning {
    let (least, most) = dialect.range(unit);
    let names = match (unit, least, most) {
        (Unit::Month, ..) => "JAN-DEC".into(),
        (Unit::Day, ..) if dialect == Dialect::Apscheduler => "last".into(),
        (Unit::Weekday, ..) if dialect == Dialect::Apscheduler => mean!(key::HELP_MONDAY, "MON-SUN"),
        (Unit::Weekday, 0, 7) => mean!(key::HELP_SUNDAYS, "SUN-SAT"),
        (Unit::Weekday, ..) => mean!(key::HELP_SUNDAY, "SUN-SAT", least),
        _ => Meaning::default(),
    };
    let mut help = String::from("* , - /");
    let is_day = matches!(unit, Unit::Day | Unit::Weekday);
    for (applies, feature, marks) in [
        (is_day, Feature::QuestionMark, " ?"),
        (is_day, Feature::Specials, if unit == Unit::Day { " L" } else { " L #" }),
        (unit == Unit::Day, Feature::NearestWeekday, " W"),
        (true, Feature::Hash, " H"),
    ] {
        help += if applies && dialect.has(feature) { marks } else { "" };
    }
    mean!(key::HELP_CRON, least, most, names, help)
}
