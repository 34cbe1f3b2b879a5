//! One filter: the tests under `with`, and the keys under `correlate`.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};

use super::budget::Budget;
use super::digest::Digest;
use super::event::{CONTENT_TYPE, Event, read_instant};
use super::jq::{self, Program, Val};
use super::json::{entries, field, scalar_text};
use super::pattern::{Pattern, literal_prefix};
use crate::document::Fields;
use crate::error::error;
use crate::{ErrorCode, Limits, Result, Value};

/// The most that one trigger's compiled patterns and programs may hold, in bytes.
const MAX_COMPILED: usize = 8 << 20;

/// The values by which events belong together, by name.
pub(crate) type Keys = BTreeMap<String, Digest>;

#[derive(Debug)]
pub(super) struct Filter {
    /// Cheapest first, so that jq runs, and can fail, only on events that pass the others.
    tests: Vec<Test>,
    pub correlations: Vec<Correlation>,
}

#[derive(Debug)]
struct Test {
    /// An attribute, then any keys inside it.
    path: Vec<String>,
    expected: Expected,
}

#[derive(Debug)]
enum Expected {
    Text(String),
    Equal(Value),
    Instant(DateTime<Utc>),
    Pattern(String, Pattern),
    Jq(Program),
}

#[derive(Debug)]
pub(super) struct Correlation {
    pub name: String,
    from: Program,
    expect: Option<Expected>,
    /// Whether the other events of a set must agree with this value.
    pub binds: bool,
}

/// Text that must stand at a path in any event that a filter matches.
pub(super) struct Clue<'a> {
    pub path: &'a [String],
    pub text: String,
    /// The text only starts the value.
    pub partial: bool,
}

/// Compiles the filters of one trigger, within one allowance.
pub(super) struct Compiler<'a> {
    limits: &'a Limits,
    compiled: usize,
}

impl<'a> Compiler<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self { limits, compiled: 0 }
    }

    pub fn filter(&mut self, document: &Value) -> Result<Filter> {
        let fields = Fields::new(document, &["with", "correlate"])?;
        let mut tests = fields.require("with", |with| self.attributes(with))?;
        tests.sort_by(|left, right| (left.cost(), &left.path).cmp(&(right.cost(), &right.path)));
        let correlations = fields.read("correlate", |correlate| self.correlations(correlate))?;
        Ok(Filter { tests, correlations: correlations.unwrap_or_default() })
    }

    fn attributes(&mut self, with: &Value) -> Result<Vec<Test>> {
        let mut tests = Vec::new();
        for (name, expected) in entries(with)? {
            self.add_tests(vec![name.clone()], expected, &mut tests)
                .map_err(|error| error.under_key(name))?;
        }
        Ok(tests)
    }

    fn add_tests(&mut self, path: Vec<String>, expected: &Value, tests: &mut Vec<Test>) -> Result<()> {
        self.hold(path.iter().map(|key| key.len() + size_of::<String>()).sum())?;
        let expected = match expected {
            Value::Map(members) => {
                return members.iter().try_for_each(|(key, member)| {
                    let path = [path.as_slice(), std::slice::from_ref(key)].concat();
                    self.add_tests(path, member, tests).map_err(|error| error.under_key(key))
                });
            }
            Value::Text(text) if jq::is_wrapped(text) => Expected::Jq(self.program(text)?),
            Value::Text(text) => match (path == ["time"]).then(|| read_instant(text)) {
                Some(Ok(instant)) => Expected::Instant(instant),
                _ => self.text(text)?,
            },
            other => Expected::Equal(other.clone()),
        };
        tests.push(Test { path, expected });
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<Expected> {
        self.limits.check_expression(text)?;
        let Some(pattern) = Pattern::for_whole(text)? else { return Ok(Expected::Text(text.into())) };
        self.hold(pattern.size)?;
        Ok(Expected::Pattern(text.into(), pattern))
    }

    pub fn correlations(&mut self, correlate: &Value) -> Result<Vec<Correlation>> {
        let read = |(name, item): &(String, Value)| {
            self.correlation(name, item).map_err(|error| error.under_key(name))
        };
        entries(correlate)?.map(read).collect()
    }

    fn correlation(&mut self, name: &str, document: &Value) -> Result<Correlation> {
        let fields = Fields::new(document, &["from", "expect"])?;
        let from = fields.require("from", |from| match from.text()? {
            // A bare word names an attribute.
            word if is_word(word) => self.program(&format!(".{word}")),
            text => self.program(text),
        })?;
        let expect = fields.read("expect", |expect| match expect {
            Value::Text(text) if jq::is_wrapped(text) => self.program(text).map(Expected::Jq),
            Value::Text(text) => Ok(Expected::Text(text.clone())),
            other => Ok(Expected::Equal(other.clone())),
        })?;
        let binds = matches!(expect, None | Some(Expected::Jq(_)));
        Ok(Correlation { name: name.into(), from, expect, binds })
    }

    pub fn program(&mut self, text: &str) -> Result<Program> {
        self.limits.check_expression(text)?;
        let program = Program::new(text)?;
        self.hold(program.size)?;
        Ok(program)
    }

    fn hold(&mut self, bytes: usize) -> Result<()> {
        self.compiled += bytes;
        if self.compiled > MAX_COMPILED {
            return Err(error!(TooLarge, "the compiled filters are over the limit of {MAX_COMPILED} bytes"));
        }
        Ok(())
    }
}

fn is_word(text: &str) -> bool {
    text.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// Whether text with no `${ }` is surely meant as jq. Many names, such as `error.paid`, compile too.
pub(crate) fn is_bare_expression(text: &str) -> bool {
    // `.*paid` is a regular expression.
    let is_path = text.trim_start().strip_prefix('.').is_some_and(|rest| !rest.starts_with(['*', '+', '?']));
    !jq::is_wrapped(text)
        && match Program::new(text) {
            Ok(_) => is_path || text.contains(['(', '=', '<', '>', ' ']),
            Err(error) => is_path && error.code() != ErrorCode::Syntax,
        }
}

/// The value at a path in an event.
pub(super) fn value_at<'a>(event: &'a Event, path: &[String]) -> Option<&'a Value> {
    let (name, keys) = path.split_first()?;
    keys.iter().try_fold(event.attribute(name)?, |value, key| field(value, key))
}

impl Filter {
    /// The event's correlation keys, if it passes this filter.
    pub fn check(&self, event: &Event, budget: &Budget) -> Result<Option<Keys>> {
        for test in &self.tests {
            let located = |error: crate::Error| {
                test.path.iter().rfold(error, |error, key| error.under_key(key)).under_key("with")
            };
            if !test.passes(event, budget).map_err(located)? {
                return Ok(None);
            }
        }
        let mut keys = Keys::new();
        for correlation in &self.correlations {
            let key = correlation.key(event, budget);
            match key.map_err(|error| error.under_key(&correlation.name).under_key("correlate"))? {
                Some(key) if correlation.binds => _ = keys.insert(correlation.name.clone(), key),
                Some(_) => {}
                None => return Ok(None),
            }
        }
        Ok(Some(keys))
    }

    pub fn clues(&self) -> impl Iterator<Item = Clue<'_>> {
        // An event may match a content type that it does not spell out.
        self.tests.iter().filter(|test| test.path != [CONTENT_TYPE]).filter_map(|test| {
            let (text, partial) = match &test.expected {
                Expected::Text(text) => (text.clone(), false),
                Expected::Equal(Value::Integer(number)) if !test.is_attribute() => {
                    (number.to_string(), false)
                }
                Expected::Pattern(source, _) => (literal_prefix(source).into(), true),
                _ => return None,
            };
            Some(Clue { path: &test.path, text, partial })
        })
    }
}

impl Test {
    fn cost(&self) -> u8 {
        match self.expected {
            Expected::Text(_) | Expected::Equal(_) | Expected::Instant(_) => 0,
            Expected::Pattern(..) => 1,
            Expected::Jq(_) => 2,
        }
    }

    /// Attributes may have travelled as headers, so they compare by their text; data keeps its types.
    fn is_attribute(&self) -> bool {
        self.path[0] != "data"
    }

    fn passes(&self, event: &Event, budget: &Budget) -> Result<bool> {
        if let Expected::Jq(program) = &self.expected {
            let path = if program.reads_data { &[] } else { self.path.as_slice() };
            let input = path.iter().fold(event.for_jq().clone(), |value, key| jq::member(&value, key));
            return program.holds(input, budget);
        }
        let actual = value_at(event, &self.path).unwrap_or(&Value::Null);
        self.expected.accepts(actual, self.is_attribute(), budget)
    }
}

impl Expected {
    fn accepts(&self, actual: &Value, by_text: bool, budget: &Budget) -> Result<bool> {
        let text = scalar_text(actual).filter(|_| by_text || matches!(actual, Value::Text(_)));
        Ok(match (self, text) {
            (Self::Text(expected), Some(text)) => *expected == text,
            (Self::Instant(expected), Some(text)) => read_instant(&text).is_ok_and(|time| time == *expected),
            (Self::Pattern(source, pattern), Some(text)) => {
                *source == text || pattern.is_match(&text, budget)?
            }
            (Self::Equal(expected), Some(text)) if by_text => {
                serde_json::from_str(&text).is_ok_and(|actual| Digest::of(expected) == Digest::of(&actual))
            }
            (Self::Equal(expected), _) => Digest::of(expected) == Digest::of(actual),
            _ => false,
        })
    }
}

impl Correlation {
    fn key(&self, event: &Event, budget: &Budget) -> Result<Option<Digest>> {
        let Some(found) = self.extract(event, budget).map_err(|error| error.under_key("from"))? else {
            return Ok(None);
        };
        let value = jq::to_value(&found);
        let accepted = match &self.expect {
            None => true,
            Some(Expected::Jq(program)) => {
                let input = if program.reads_data { event.for_jq() } else { &found };
                let answer =
                    program.first(input.clone(), budget).map_err(|error| error.under_key("expect"))?;
                answer.is_some_and(|answer| answer == found || answer == Val::Bool(true))
            }
            Some(constant) => constant.accepts(&value, true, budget)?,
        };
        Ok(accepted.then(|| Digest::of(&value)))
    }

    /// Reads the whole event, or else its data: published workflows do both.
    fn extract(&self, event: &Event, budget: &Budget) -> Result<Option<Val>> {
        let from_data = || self.from.first(jq::member(event.for_jq(), "data"), budget);
        match self.from.first(event.for_jq().clone(), budget) {
            Ok(None) if self.from.reads_data => Ok(from_data().unwrap_or(None)),
            Ok(None) => from_data(),
            // `.room | ascii_downcase` fails on the null that the whole event gives it.
            Err(error) if !self.from.reads_data => from_data().map_err(|_| error),
            answer => answer,
        }
    }
}
