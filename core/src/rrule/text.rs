//! A recurrence set from its lines, and back to text.

use super::lines::{Line, events, is_property, leading_name};
use super::rule::Rule;
use super::set::Recurrence;
use super::stamp::Stamp;
use crate::Limits;
use crate::error::{Result, error};
use crate::text::{split_while, trim};

/// Whether text with no key to say so is a rule or iCalendar lines.
pub(crate) fn looks_like_rule(text: &str) -> bool {
    let (name, rest) = split_while(text, u8::is_ascii_alphabetic);
    let starts_with_part =
        !name.is_empty() && trim(rest).starts_with('=') && !name.eq_ignore_ascii_case("TZ");
    starts_with_part || leading_name(text).is_some_and(|name| is_property(name) || rest.contains('='))
}

impl Recurrence {
    /// Reads a bare rule, iCalendar lines, or one whole event.
    pub(crate) fn parse(text: &str, limits: &Limits) -> Result<Self> {
        let (outside, events) = events(text, &["VEVENT", "VTODO", "VJOURNAL"])?;
        if events.len() > 1 {
            return Err(error!(Unsupported, "the text holds {} events, but a schedule is one", events.len())
                .with_hint(
                    "give each event as a member of \"union\", or use a calendar {ics: text} for their dates",
                ));
        }
        let mut recurrence = Self { rules: Vec::with_capacity(1), ..Self::default() };
        for (lines, in_component) in
            [(&outside, false)].into_iter().chain(events.iter().map(|event| (event, true)))
        {
            for line in lines {
                recurrence.add_line(line, in_component, limits)?;
            }
        }
        if recurrence.rules.is_empty() && recurrence.dates.is_empty() && recurrence.start.is_none() {
            return Err(error!(Syntax, "the text has no RRULE, RDATE or DTSTART")
                .with_hint("write a rule such as FREQ=DAILY;BYHOUR=9")
                .at(text, text));
        }
        Ok(recurrence)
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
                dates.push(start);
                end.map_or(Ok(()), |end| start.length_to(end).map(drop))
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
