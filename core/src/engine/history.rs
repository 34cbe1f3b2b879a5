//! What a scheduler's history says of one attempt, or of runs that never started. The serde forms are stored.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::definition::Definition;
use super::events::Event;
use super::ids::{Cause, Outcome};
use super::notices::NoticeKind;
use super::run::Run;
use super::stored::{State, Task, VERSION, is_default, optional_date, parse, seal, unseal};
use crate::{Result, Zone};

/// How much of an error's message is stored.
pub(super) const ERROR_BYTES: usize = 2000;
/// How much of each end of a stack is stored. JavaScript has the nearest frames first, and Python last.
const STACK_BYTES: usize = 3000;

/// How an attempt stands.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
#[strum(serialize_all = "snake_case")]
pub enum RunOutcome {
    Running,
    Succeeded,
    Failed,
    Timeout,
    Replaced,
    Cancelled,
    /// By a crash or a stop.
    Interrupted,
    Skipped,
}

impl RunOutcome {
    /// Every outcome.
    pub const ALL: [Self; 8] = [
        Self::Running,
        Self::Succeeded,
        Self::Failed,
        Self::Timeout,
        Self::Replaced,
        Self::Cancelled,
        Self::Interrupted,
        Self::Skipped,
    ];

    /// The lower-case name that every language uses.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl From<Outcome> for RunOutcome {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Succeeded => Self::Succeeded,
            Outcome::Failed => Self::Failed,
            Outcome::Timeout => Self::Timeout,
            Outcome::Replaced => Self::Replaced,
            Outcome::Cancelled => Self::Cancelled,
        }
    }
}

/// Why runs were skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum SkipReason {
    Overlap,
    Catchup,
    Grace,
    Paused,
    Removed,
}

impl SkipReason {
    /// Every reason.
    pub const ALL: [Self; 5] = [Self::Overlap, Self::Catchup, Self::Grace, Self::Paused, Self::Removed];

    /// The kind of notice that tells of it, whose name it shares.
    pub fn kind(self) -> NoticeKind {
        match self {
            Self::Overlap => NoticeKind::Overlap,
            Self::Catchup => NoticeKind::Catchup,
            Self::Grace => NoticeKind::Grace,
            Self::Paused => NoticeKind::Paused,
            Self::Removed => NoticeKind::Removed,
        }
    }
}

/// The runs that one skipped record stands for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    /// Why.
    pub reason: SkipReason,
    /// How many, unless counting them passed the search limit.
    pub count: Option<u64>,
    /// The time of the last.
    pub last: i64,
}

/// One line of the history. The fields that a [`Run`] has mean the same. Times are epoch milliseconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct RunRecord {
    /// Orders the history. A store gives it, and keeps it beside the rest.
    #[serde(skip)]
    pub number: u64,
    pub id: String,
    pub job: SmolStr,
    pub handler: SmolStr,
    #[serde(with = "zone_name")]
    pub zone: Zone,
    pub cause: Cause,
    /// How many attempts the run had had by then, this one included.
    pub attempt: u32,
    pub time: i64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub previous: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default", with = "optional_date")]
    pub origin: Option<NaiveDate>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub input: Vec<Event>,
    /// The payload that it was triggered with, which a rerun needs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) payload: Option<Box<str>>,
    /// `None` if it stands for no attempt, but for something that waited and was dropped.
    #[serde(default, skip_serializing_if = "is_default")]
    pub start: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub end: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub worker: Option<SmolStr>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub error: Option<String>,
    pub outcome: RunOutcome,
    #[serde(default, skip_serializing_if = "is_default")]
    pub skipped: Option<Skipped>,
}

impl RunRecord {
    /// An attempt that has just started.
    pub(crate) fn started(run: &Run, worker: &SmolStr) -> Self {
        Self {
            number: 0,
            id: run.ticket.id(),
            job: run.ticket.job.clone(),
            handler: run.handler().into(),
            zone: run.zone(),
            cause: run.cause,
            attempt: run.ticket.attempt,
            time: run.time,
            previous: run.previous,
            origin: run.origin,
            input: run.input.clone(),
            payload: run.own_payload.clone(),
            start: Some(run.start),
            end: None,
            worker: Some(worker.clone()),
            error: None,
            outcome: RunOutcome::Running,
            skipped: None,
        }
    }

    /// A run that the engine ends, whether or not it is in progress.
    pub(super) fn ended(
        job: &Definition,
        task: &Task,
        input: Vec<Event>,
        outcome: RunOutcome,
        end: i64,
    ) -> Self {
        Self {
            number: 0,
            id: task.key.id(&job.id),
            job: job.id.clone(),
            handler: job.handler().into(),
            zone: job.zone(),
            cause: task.cause,
            attempt: task.attempt,
            time: task.time,
            previous: task.previous,
            origin: task.origin,
            input,
            payload: task.payload.clone(),
            start: if let State::Running { start, .. } = task.state { Some(start) } else { None },
            end: Some(end),
            worker: task.worker().cloned(),
            error: None,
            outcome,
            skipped: None,
        }
    }

    /// When it entered the history.
    pub(crate) fn began(&self) -> i64 {
        self.start.or(self.end).unwrap_or(self.time)
    }

    pub(crate) fn to_text(&self) -> Result<String> {
        seal(VERSION, self)
    }

    pub(crate) fn from_text(number: u64, text: &str) -> Result<Self> {
        let record: Self = parse(&format!("run {number}"), unseal(text)?.1)?;
        let last = record.skipped.map(|skipped| skipped.last);
        super::stored::check_times([Some(record.time), record.previous, record.start, record.end, last])?;
        Ok(Self { number, ..record })
    }
}

pub(super) fn head(text: &str, bytes: usize) -> &str {
    &text[..(0..=bytes.min(text.len())).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0)]
}

/// A failure's text for the history: its message, and then its stack.
pub(crate) fn failure_text(message: &str, stack: &str) -> String {
    // V8 starts a stack with the error's name and message.
    let name = stack.find(message).map(|at| &stack[..at]);
    let name = name.filter(|name| (name.is_empty() || name.ends_with(": ")) && !name.contains('\n'));
    let (message, stack) = name.map_or((message, stack), |name| stack.split_at(name.len() + message.len()));
    let message = head(message, ERROR_BYTES);
    let stack = stack.trim_start_matches('\n').trim_end();
    let tail = (stack.len().saturating_sub(STACK_BYTES)..).find(|&start| stack.is_char_boundary(start));
    match tail.filter(|&tail| tail > STACK_BYTES) {
        _ if stack.is_empty() => message.to_owned(),
        Some(tail) => format!("{message}\n{}\n…\n{}", head(stack, STACK_BYTES), &stack[tail..]),
        None => format!("{message}\n{stack}"),
    }
}

mod zone_name {
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::Zone;

    pub fn serialize<S: Serializer>(zone: &Zone, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(zone)
    }

    /// It only says how to show the times, so one that a later release added costs no record.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Zone, D::Error> {
        Ok(Zone::named(&String::deserialize(deserializer)?).unwrap_or(Zone::UTC))
    }
}
