//! Bounds on input, answers and work.

use crate::document::{Fields, Value};
use crate::error::{Error, Result, error};
use crate::language::key;
use crate::time::Duration;

const KEYS: [&str; 10] = [
    "expression",
    "document",
    "depth",
    "results",
    "event",
    "requests",
    "sets",
    "notices",
    "steps",
    "interval",
];

/// How much input and work to accept. Limits are set in code and never read from a document, so a
/// service can take schedules from its customers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in one cron expression or one rule.
    pub expression: usize,
    /// Bytes in a document or `.ics` text.
    pub document: usize,
    /// Levels of nested schedules and calendars; 128 at most.
    pub depth: usize,
    /// Occurrences or dates in one listed answer.
    pub results: usize,
    /// Bytes in an event.
    pub event: usize,
    /// Event and manual runs waiting for one job, and likewise its backfills.
    pub requests: usize,
    /// Partial sets of events that one job holds, and events in one of them.
    pub sets: usize,
    /// Notices kept before they are merged into counts.
    pub notices: usize,
    /// Steps of work for one search.
    pub steps: u64,
    /// The shortest time allowed between two occurrences of a schedule.
    pub interval: Option<Duration>,
}

/// Limits in one word. Most schedules have the defaults, and not copying those takes a tenth off a build.
#[derive(Clone, Debug, Default)]
pub(crate) struct BoxedLimits(Option<Box<Limits>>);

impl From<Limits> for BoxedLimits {
    fn from(limits: Limits) -> Self {
        Self((limits != Limits::DEFAULT).then(|| Box::new(limits)))
    }
}

impl std::ops::Deref for BoxedLimits {
    type Target = Limits;

    #[inline]
    fn deref(&self) -> &Limits {
        self.0.as_deref().unwrap_or(&Limits::DEFAULT)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Limits {
    /// Reading and searching recurse once a level, so the nesting limit cannot be raised without end.
    pub(crate) const DEEPEST: usize = 128;

    pub(crate) const DEFAULT: Self = Self {
        expression: 16 << 10,
        document: 16 << 20,
        depth: 64,
        results: 10_000_000,
        event: 1 << 20,
        requests: 1_000,
        sets: 100_000,
        notices: 1_000,
        steps: 10_000_000,
        interval: None,
    };

    /// Reads a host's `limits` option, whose keys are this type's fields.
    ///
    /// # Errors
    /// An unknown key, or a value that is not a positive whole number (for `interval`, a duration).
    pub fn from_value(value: &Value) -> Result<Self> {
        let read = || {
            let fields = Fields::new(value, &KEYS)?;
            let mut limits = Self::DEFAULT;
            for (key, limit, most) in [
                ("expression", &mut limits.expression, i32::MAX as usize),
                ("document", &mut limits.document, i32::MAX as usize),
                ("depth", &mut limits.depth, Self::DEEPEST),
                ("results", &mut limits.results, 100_000_000),
                ("event", &mut limits.event, i32::MAX as usize),
                ("requests", &mut limits.requests, i32::MAX as usize),
                ("sets", &mut limits.sets, i32::MAX as usize),
                ("notices", &mut limits.notices, i32::MAX as usize),
            ] {
                if let Some(number) = fields.read(key, |value| value.integer(1..=most as i64))? {
                    *limit = number as usize;
                }
            }
            if let Some(steps) = fields.read("steps", |value| value.integer(1..=i64::MAX))? {
                limits.steps = steps as u64;
            }
            limits.interval = fields.read("interval", Duration::from_value)?;
            Ok(limits)
        };
        read().map_err(|error: Error| error.under_key("limits"))
    }

    /// The option that [`from_value`](Self::from_value) reads these limits from.
    pub fn to_value(&self) -> Value {
        let sizes = [
            self.expression,
            self.document,
            self.depth,
            self.results,
            self.event,
            self.requests,
            self.sets,
            self.notices,
        ];
        let numbers = sizes.map(|size| size as u64).into_iter().chain([self.steps]);
        let values = numbers.map(|number| Value::Integer(number.try_into().unwrap_or(i64::MAX)));
        Value::map(KEYS.into_iter().zip(values.chain(self.interval.map(Value::from))))
    }

    /// Refuses lists and objects nested deeper than any document within [`depth`](Self::depth) can be.
    ///
    /// # Errors
    /// `TooLarge`, which is also how a value that contains itself ends.
    pub fn check_value_depth(&self, depth: usize) -> Result<()> {
        // A level is at most an object and the list or object inside it; a leaf has a few of its own.
        self.check_depth(depth.saturating_sub(4) / 2)
    }

    /// Refuses a document of this many bytes if that is past [`document`](Self::document).
    ///
    /// # Errors
    /// `TooLarge`.
    pub fn check_document_size(&self, bytes: usize) -> Result<()> {
        check(bytes, self.document, "the document is longer than", "bytes", "document")
    }

    pub(crate) fn check_depth(&self, depth: usize) -> Result<()> {
        check(depth, self.depth.min(Self::DEEPEST), "the nesting is deeper than", "levels", "depth")
    }

    pub(crate) fn check_expression(&self, text: &str) -> Result<()> {
        if text.len() > self.expression {
            return Err(error!(TooLarge, key::TOO_LONG, self.expression));
        }
        Ok(())
    }

    pub(crate) fn check_results(&self, count: usize) -> Result<()> {
        check(count, self.results, "the answer would list more than", "results", "results")
            .map_err(|error| error.with_hint("use iter to go through them, or count for their number"))
    }
}

#[inline]
fn check(amount: usize, limit: usize, what: &str, unit: &str, key: &str) -> Result<()> {
    if amount > limit {
        return Err(error!(TooLarge, "{what} the limit of {limit} {unit} (limits.{key})"));
    }
    Ok(())
}
