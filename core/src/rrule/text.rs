//! A recurrence set from its lines, and back to text.

use super::lines::{Line, events, is_cancelled, is_property, leading_name, property};
use super::rule::Rule;
use super::set::Recurrence;
use super::stamp::Stamp;
use crate::error::{Result, error};
use crate::points::sorted;
use crate::text::{has, split_while, trim};
use crate::time::civil::day_of;
use crate::time::{DAY, Duration, Zone};
use crate::{Limits, Value};

/// Whether text with no key to say so is a rule or iCalendar lines.
pub(crate) fn looks_like_rule(text: &str) -> bool {
    let (name, rest) = split_while(text, u8::is_ascii_alphabetic);
    let starts_with_part =
        !name.is_empty() && trim(rest).starts_with('=') && !name.eq_ignore_ascii_case("TZ");
    starts_with_part || leading_name(text).is_some_and(|name| is_property(name) || has(rest, b'='))
}

/// How long an event lasts, by its DTEND or DURATION. One that ends before it starts takes no time.
fn length_of(event: &[Line], start: Option<Stamp>) -> Result<Option<Duration>> {
    let find = |name: &str| event.iter().find(|line| line.is(name));
    let Some((start, end)) = start.zip(find("DTEND")) else {
        return find("DURATION").map(|line| line.read(str::parse)).transpose();
    };
    let length = start.length_until(&Stamp::from_line(end)?).unwrap_or_default();
    let is_whole_days = start.is_date && length.millis() % DAY == 0;
    Ok(Some(if is_whole_days { Duration::from_days(day_of(length.millis())) } else { length }))
}

impl Recurrence {
    /// Reads text, a list of lines, or an object of one rule's parts.
    pub(crate) fn from_value(value: &Value, limits: &Limits) -> Result<Self> {
        match value {
            Value::Text(text) => Self::parse(text, limits),
            Value::List(_) => Self::parse(&value.items(Value::text)?.join("\n"), limits),
            Value::Map(_) => Ok(Self { rules: vec![Rule::from_parts(value, limits)?], ..Self::default() }),
            other => Err(other.expected("a rule, as text, a list of lines or an object of parts")),
        }
    }

    /// Reads a bare rule, iCalendar lines, or one whole event with its changed instances.
    pub(crate) fn parse(text: &str, limits: &Limits) -> Result<Self> {
        let (outside, events) = events(text, &["VEVENT", "VTODO", "VJOURNAL"])?;
        let uid = events.first().and_then(|event| property(event, "UID"));
        let is_change = |event: &&Vec<Line>| {
            events.len() > 1 && property(event, "UID") == uid && property(event, "RECURRENCE-ID").is_some()
        };
        let mut series = events.iter().filter(|event| !is_change(event));
        let event = series.next();
        if series.next().is_some() {
            return Err(error!(Unsupported, "the text holds {} events, but a schedule is one", events.len())
                .with_hint(
                    "give each event as a member of \"union\", or use a calendar {ics: text} for their dates",
                ));
        }
        let mut recurrence = Self { rules: Vec::with_capacity(1), ..Self::default() };
        for (lines, in_component) in [(&outside, false)].into_iter().chain(event.map(|event| (event, true))) {
            for line in lines {
                recurrence.add_line(line, in_component, limits)?;
            }
            recurrence.length = length_of(lines, recurrence.start)?.or(recurrence.length);
        }
        if events.len() > 1 {
            recurrence.change_instances(&mut events.iter().filter(is_change))?;
        }
        if recurrence.rules.is_empty() && recurrence.dates.is_empty() && recurrence.start.is_none() {
            return Err(error!(Syntax, "the text has no RRULE, RDATE or DTSTART")
                .with_hint("write a rule such as FREQ=DAILY;BYHOUR=9")
                .at(text, text));
        }
        Ok(recurrence)
    }

    /// Turns moved and cancelled instances into RDATEs and EXDATEs.
    fn change_instances(&mut self, changes: &mut dyn Iterator<Item = &Vec<Line>>) -> Result<()> {
        let zone = self.zone().unwrap_or(Zone::UTC);
        let mut taken = Vec::new();
        for change in changes {
            for line in change {
                if line.has_parameter("RANGE", "THISANDFUTURE") {
                    let error = error!(Unsupported, "a schedule cannot follow RANGE=THISANDFUTURE");
                    return Err(
                        line.fault(error.with_hint("end the rule there with UNTIL, and start another"))
                    );
                } else if line.is("RECURRENCE-ID") {
                    self.exdates.push(Stamp::from_line(line)?);
                } else if line.is("DTSTART") && !is_cancelled(change) {
                    let start = Stamp::from_line(line)?;
                    taken.push(self.place_of(&start, zone));
                    let length = length_of(change, Some(start))?.filter(|own| Some(*own) != self.length);
                    self.dates.push(Stamp { length, ..start });
                }
            }
        }
        // An EXDATE would also remove the instance that now stands in its place.
        let taken = sorted(taken);
        let mut exdates = std::mem::take(&mut self.exdates);
        exdates.retain(|date| taken.binary_search(&self.place_of(date, zone)).is_err());
        self.exdates = exdates;
        Ok(())
    }

    /// What tells one instance from another: its date in an all-day series, and otherwise its instant.
    fn place_of(&self, stamp: &Stamp, zone: Zone) -> i64 {
        if self.is_all_day() { stamp.day().into() } else { stamp.instant(zone) }
    }

    /// Takes what a line says about recurrence, if anything.
    pub(crate) fn add_line(&mut self, line: &Line, in_component: bool, limits: &Limits) -> Result<()> {
        let is_rule = line.is("RRULE") || (line.is_bare_rule() && !in_component);
        if is_rule || line.is("EXRULE") {
            limits.check_expression(line.value()?)?;
            if is_rule { &mut self.rules } else { &mut self.exrules }.push(line.read(Rule::parse)?);
        } else if line.is("RDATE") || line.is("EXDATE") {
            let dates = if line.is("RDATE") { &mut self.dates } else { &mut self.exdates };
            Stamp::each_in_line(line, &mut |start, end| {
                let length = end.map(|end| start.length_to(end)).transpose()?;
                dates.push(Stamp { length: length.filter(|_| line.is("RDATE")), ..start });
                Ok(())
            })?;
        } else if !line.is("DTSTART") {
            line.check_name(in_component)?;
        } else if self.start.replace(Stamp::from_line(line)?).is_some() {
            return Err(line.fault(error!(Invalid, "DTSTART is given twice")));
        }
        Ok(())
    }

    /// The set as a stored document has it: only the lines that matter, unfolded.
    pub(crate) fn canonical_text(&self) -> String {
        let mut lines: Vec<String> = self.start.iter().map(|start| start.to_line("DTSTART")).collect();
        lines.extend(self.rules.iter().map(|rule| format!("RRULE:{}", rule.text)));
        lines.extend(self.exrules.iter().map(|rule| format!("EXRULE:{}", rule.text)));
        for (name, dates) in [("RDATE", &self.dates), ("EXDATE", &self.exdates)] {
            for alike in dates.chunk_by(|one, other| Stamp { wall: other.wall, ..*one } == *other) {
                let values: Vec<String> = alike.iter().map(Stamp::value).collect();
                lines.push(alike[0].heading(name) + &values.join(","));
            }
        }
        match (&lines[..], &self.rules[..]) {
            ([_], [only]) => only.text.clone(),
            _ => lines.join("\n"),
        }
    }
}
