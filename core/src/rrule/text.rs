//! A recurrence set from its lines, and back to text.

use super::file::File;
use super::lines::{Line, is_property, leading_name};
use super::rule::Rule;
use super::set::Recurrence;
use super::stamp::Stamp;
use crate::error::{Result, error};
use crate::language::key;
use crate::text::{has, split_while, trim};
use crate::{Limits, Value, Zone};

/// Whether text with no key to say so is a rule or iCalendar lines.
pub(crate) fn looks_like_rule(text: &str) -> bool {
    let (name, rest) = split_while(text, u8::is_ascii_alphabetic);
    let starts_with_part =
        !name.is_empty() && trim(rest).starts_with('=') && !name.eq_ignore_ascii_case("TZ");
    starts_with_part || leading_name(text).is_some_and(|name| is_property(name) || has(rest, b'='))
}

impl Recurrence {
    /// Reads text, a list of lines, or an object of one rule's parts. `zone` is the document's `timezone`.
    pub(crate) fn from_value(value: &Value, zone: Option<Zone>, limits: &Limits) -> Result<Self> {
        match value {
            Value::Text(text) => Self::parse(text, zone, limits),
            Value::List(_) => Self::parse(&value.items(Value::text)?.join("\n"), zone, limits),
            Value::Map(_) => Ok(Self { rules: vec![Rule::from_parts(value, limits)?], ..Self::default() }),
            other => Err(other.expected("a rule, as text, a list of lines or an object of parts")),
        }
    }

    /// Reads a bare rule, iCalendar lines, or one whole event with its changed instances.
    pub(crate) fn parse(text: &str, zone: Option<Zone>, limits: &Limits) -> Result<Self> {
        let mut file = File::read(text, &["VEVENT", "VTODO", "VJOURNAL"])?;
        // Lines that have a length, or a zone of the text's own, are an event but for its BEGIN and END.
        let is_of_event = |line: &Line| line.is("DTEND") || line.is("DURATION") || line.file_zone().is_some();
        if file.events.is_empty() && file.outside.iter().any(is_of_event) {
            file.gather_loose_lines()?;
        }
        let mut recurrence = match file.events.is_empty() {
            true => Self { rules: Vec::with_capacity(1), ..Self::default() },
            false => file.recurrence(zone, limits)?,
        };
        for line in &file.outside {
            recurrence.add_line(line, false, limits)?;
        }
        if recurrence.rules.is_empty() && recurrence.dates.is_empty() && recurrence.start.is_none() {
            return Err(error!(Syntax, key::NO_RULE).hinting(key::NO_RULE_HINT).at(text, text));
        }
        Ok(recurrence)
    }

    /// Takes what a line says about recurrence, if anything.
    pub(crate) fn add_line(&mut self, line: &Line, in_component: bool, limits: &Limits) -> Result<()> {
        let is_rule = line.is("RRULE") || (line.is_bare_rule() && (!in_component || line.is("FREQ")));
        if is_rule || line.is("EXRULE") {
            limits.check_expression(line.value()?)?;
            let read = if in_component { Rule::parse_exported } else { Rule::parse };
            self.rules_mut(!is_rule).push(line.read(read)?);
        } else if line.is("RDATE") || line.is("EXDATE") {
            let dates = if line.is("RDATE") { &mut self.dates } else { &mut self.exdates };
            Stamp::each_in_line(line, &mut |date| {
                dates.push(date);
                Ok(())
            })?;
        } else if !line.is("DTSTART") {
            line.check_name(in_component)?;
        } else if self
            .start
            .replace(Stamp::from_line(line)?)
            .is_some_and(|old| !in_component || Some(old) != self.start)
        {
            return Err(line.fault(error!(Invalid, key::GIVEN_TWICE, "DTSTART")));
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
        if let Some((zone, start)) = self.file_zone.as_ref().zip(self.start) {
            lines[0] = format!("DTSTART;TZID=\"{}\":{}", zone.name, start.value());
            return zone.definition.clone() + &lines.join("\n");
        }
        match (&lines[..], &self.rules[..]) {
            ([_], [only]) => only.text.clone(),
            _ => lines.join("\n"),
        }
    }
}
