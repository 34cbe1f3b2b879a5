//! The `on` document: read, checked and compiled.

use std::collections::BTreeSet;
use std::ops::{Deref, Range};
use std::sync::Arc;

use super::digest::Digest;
use super::filter::{Compiler, Filter};
use super::jq::Program;
use super::json::{self, entries, field};
use crate::document::Fields;
use crate::error::error;
use crate::{Duration, Error, Limits, Result, Value};

/// Giving each event of a set its own filter takes up to the cube of this.
const MAX_ALL: usize = 100;
const MAX_ANY: usize = 1000;

/// A job's compiled `on`. Clones share one copy.
#[derive(Clone, Debug)]
pub(crate) struct Trigger(Arc<Compiled>);

#[derive(Debug)]
pub(crate) struct Compiled {
    /// The canonical document, but for `within`.
    document: Vec<(String, Value)>,
    /// The main filters, then those of `until`.
    pub(super) filters: Vec<Filter>,
    /// Where each filter stands in the canonical document.
    places: Vec<Place>,
    /// How many of `filters` are the main ones.
    pub main: usize,
    pub mode: Mode,
    pub within: Option<Duration>,
    pub(super) limits: Limits,
}

/// What it takes to start a run.
#[derive(Debug)]
pub(crate) enum Mode {
    /// Any one event.
    Each,
    /// An event for every filter.
    All,
    /// Events are collected until this holds for their list.
    UntilTrue(Program),
    /// Events are collected until others come that fill any, or all, of the closing filters.
    UntilEvents { all: bool },
}

#[derive(Clone, Copy, Debug)]
struct Place {
    strategy: &'static str,
    index: usize,
}

/// A strategy's filters, compiled and as canonical documents.
struct Strategy {
    name: &'static str,
    filters: Vec<Filter>,
    documents: Vec<Value>,
    /// An `until` that stood beside the filters under `events`.
    until: Option<Value>,
}

impl Trigger {
    pub fn new(on: &Value, limits: &Limits) -> Result<Self> {
        on.measure(limits, 0, &mut 0)?;
        let mut on = on.clone();
        json::make_plain(&mut on, 0)?;
        let fields = Fields::new(&on, &["one", "any", "all", "events", "until", "correlate", "within"])?;

        let mut compiler = Compiler::new(limits);
        let correlate = fields.read("correlate", |shared| compiler.correlations(shared).map(|_| shared))?;
        let mut reader = Reader { compiler, correlate };
        let mut strategy = reader.strategy(fields)?;
        let within = fields.read("within", read_within)?;
        let mut compiled = Compiled {
            document: vec![strategy.entry()],
            main: strategy.filters.len(),
            places: strategy.places().collect(),
            mode: if strategy.name == "all" { Mode::All } else { Mode::Each },
            filters: std::mem::take(&mut strategy.filters),
            within,
            limits: *limits,
        };
        match (fields.get("until"), &strategy.until) {
            (None, None) => {}
            (Some(until), None) => reader.until(until, strategy.name, &mut compiled)?,
            (None, Some(until)) => {
                reader
                    .until(until, strategy.name, &mut compiled)
                    .map_err(|error| error.under_key("events"))?;
            }
            (Some(_), Some(_)) => return Err(error!(Invalid, "\"until\" is given twice").under_key("until")),
        }
        bind_shared_names(&mut compiled.filters);
        Ok(Self(Arc::new(compiled)))
    }

    /// The canonical document, which rebuilds an equal trigger.
    pub fn to_document(&self) -> Value {
        let within = self.within.map(|within| ("within".into(), Value::Text(within.to_string())));
        Value::Map(self.document.iter().cloned().chain(within).collect())
    }

    /// The event types that can matter to this trigger, sorted; `None` if any type might.
    pub fn types(&self) -> Option<Vec<String>> {
        let exact_type = |filter: &Filter| {
            filter.clues().find(|clue| clue.path == ["type"] && !clue.partial).map(|clue| clue.text)
        };
        let types: Option<BTreeSet<_>> = self.filters.iter().map(exact_type).collect();
        types.map(Vec::from_iter)
    }

    /// Whether events that waited under `other` mean the same under this trigger.
    pub fn has_filters_of(&self, other: &Self) -> bool {
        let digest = |trigger: &Self| Digest::of(&Value::Map(trigger.document.clone()));
        Arc::ptr_eq(&self.0, &other.0) || digest(self) == digest(other)
    }

    /// The filters that a set must fill, each with an event of its own.
    pub fn slots(&self) -> Range<usize> {
        match self.mode {
            Mode::All => 0..self.main,
            _ => self.main..self.filters.len(),
        }
    }

    /// Gives an error of one filter its path in the job.
    pub(super) fn locate(&self, filter: usize, error: Error) -> Error {
        let Place { strategy, index } = self.places[filter];
        let error = if strategy == "one" { error } else { error.under_index(index) }.under_key(strategy);
        if filter < self.main { error } else { error.under_key("until") }.under_key("on")
    }
}

impl Deref for Trigger {
    type Target = Compiled;

    fn deref(&self) -> &Compiled {
        &self.0
    }
}

impl PartialEq for Trigger {
    fn eq(&self, other: &Self) -> bool {
        self.within == other.within && self.has_filters_of(other)
    }
}

struct Reader<'a> {
    compiler: Compiler<'a>,
    /// Correlations that apply to every filter.
    correlate: Option<&'a Value>,
}

impl Reader<'_> {
    fn strategy(&mut self, fields: Fields<'_>) -> Result<Strategy> {
        let Some(name) = fields.one_of(&["one", "any", "all", "events"])? else {
            return Err(error!(Invalid, "an event trigger needs \"one\", \"any\" or \"all\""));
        };
        fields.require(name, |value| match (name, value) {
            ("events", Value::Map(_)) => {
                let inner = Fields::new(value, &["one", "any", "all", "until"])?;
                Ok(Strategy { until: inner.get("until").cloned(), ..self.strategy(inner)? })
            }
            ("one", _) => Ok(Strategy::new("one", vec![self.filter(value)?])),
            ("all", _) => self.list("all", value, MAX_ALL),
            _ => self.list("any", value, MAX_ANY),
        })
    }

    fn list(&mut self, name: &'static str, list: &Value, most: usize) -> Result<Strategy> {
        let Value::List(items) = list else { return Err(list.expected("a list of filters")) };
        if items.len() > most {
            return Err(error!(TooLarge, "\"{name}\" is over the limit of {most} filters"));
        }
        let filters = match (name, items.as_slice()) {
            ("all", []) => return Err(error!(Invalid, "\"all\" needs at least one filter")),
            (_, []) => vec![self.filter(&every_event())?],
            _ => list.items(|item| self.filter(item))?,
        };
        Ok(Strategy::new(name, filters))
    }

    fn filter(&mut self, document: &Value) -> Result<(Filter, Value)> {
        let own = field(document, "correlate");
        let mut filter: Vec<_> = entries(document)?.cloned().collect();
        if let Some(shared) = self.correlate {
            let mut merged: Vec<_> = entries(shared)?.cloned().collect();
            if let Some(own) = own {
                merged.retain(|(name, _)| field(own, name).is_none());
                merged.extend(entries(own).map_err(|error| error.under_key("correlate"))?.cloned());
            }
            filter.retain(|(key, _)| key != "correlate");
            filter.push(("correlate".into(), Value::Map(merged)));
        }
        let document = Value::Map(filter);
        Ok((self.compiler.filter(&document)?, document))
    }

    fn until(&mut self, until: &Value, strategy: &str, trigger: &mut Compiled) -> Result<()> {
        let document = match until {
            _ if strategy != "any" => Err(error!(Invalid, "\"until\" can only stand beside \"any\"")),
            Value::Map(_) => self.closing_events(until, trigger),
            Value::Text(text) => self.closing_condition(text, trigger),
            Value::Bool(flag) => self.closing_condition(&flag.to_string(), trigger),
            _ => Err(error!(
                Invalid,
                "\"until\" must be a jq expression, or \"one\", \"any\" or \"all\" of some filters"
            )),
        };
        trigger.document.push(("until".into(), document.map_err(|error| error.under_key("until"))?));
        Ok(())
    }

    fn closing_condition(&mut self, text: &str, trigger: &mut Compiled) -> Result<Value> {
        trigger.mode = Mode::UntilTrue(self.compiler.program(text)?);
        Ok(text.into())
    }

    fn closing_events(&mut self, until: &Value, trigger: &mut Compiled) -> Result<Value> {
        let closing = self.strategy(Fields::new(until, &["one", "any", "all"])?)?;
        let document = Value::Map(vec![closing.entry()]);
        trigger.mode = Mode::UntilEvents { all: closing.name == "all" };
        trigger.places.extend(closing.places());
        trigger.filters.extend(closing.filters);
        Ok(document)
    }
}

impl Strategy {
    fn new(name: &'static str, filters: Vec<(Filter, Value)>) -> Self {
        let (filters, documents) = filters.into_iter().unzip();
        Self { name, filters, documents, until: None }
    }

    fn entry(&self) -> (String, Value) {
        let value = match self.documents.as_slice() {
            [only] if self.name == "one" => only.clone(),
            [only] if self.name == "any" && *only == every_event() => Value::List(Vec::new()),
            documents => Value::List(documents.to_vec()),
        };
        (self.name.into(), value)
    }

    fn places(&self) -> impl Iterator<Item = Place> {
        (0..self.filters.len()).map(|index| Place { strategy: self.name, index })
    }
}

/// A constant `expect` is only a test, unless another filter leaves that name open and so must agree with it.
fn bind_shared_names(filters: &mut [Filter]) {
    let correlations = filters.iter().flat_map(|filter| &filter.correlations);
    let open: BTreeSet<_> = correlations.filter(|key| key.binds).map(|key| key.name.clone()).collect();
    for correlation in filters.iter_mut().flat_map(|filter| &mut filter.correlations) {
        correlation.binds = open.contains(&correlation.name);
    }
}

/// The filter that `any: []` stands for.
fn every_event() -> Value {
    Value::map([("with", Value::map([]))])
}

fn read_within(value: &Value) -> Result<Duration> {
    let within = Duration::from_value(value)?;
    if within.is_zero() {
        return Err(error!(OutOfRange, "\"within\" must be longer than zero"));
    }
    Ok(within)
}
