//! Reads the records of format version 1.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    Ended, HIGHEST_NUMBER, MAIN_KEY, Main, Pieces, Point, Promise, Rest, Stall, State, Stretch, Task,
    check_times, corrupt, optional_date, take,
};
use crate::engine::events::{Digest, Event, Fit};
use crate::engine::ids::{Cause, RunKey};
use crate::{Result, Value};

/// What version 2 files under keys of its own.
#[derive(Default)]
pub(in crate::engine) struct Unfiled {
    pub tasks: Vec<(Box<Task>, Vec<Event>)>,
    pub seen: BTreeMap<u64, Vec<Digest>>,
    /// By order of arrival.
    pub members: BTreeMap<u64, Member>,
}

/// An event in a partial set.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::engine) struct Member {
    pub set: u64,
    pub opened: i64,
    pub fit: Fit,
    pub event: Event,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct OldMain {
    records: usize,
    document: Box<RawValue>,
    cursor: Option<i64>,
    delayed: Option<i64>,
    latest: Option<i64>,
    announced: Option<i64>,
    announced_before: Vec<i64>,
    requested: u64,
    paused: Option<i64>,
    gaps: Vec<(i64, i64)>,
    retired: Option<i64>,
    removed: bool,
    backlog: Vec<Owed>,
    running: Vec<OldTask>,
    resting: Vec<OldTask>,
    last: Option<Box<Ended>>,
    cursor_stall: Option<Box<Stall>>,
    backlog_stall: Option<Box<Stall>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "lowercase")]
enum Owed {
    Span { first: i64, last: i64, schedule: Option<Value> },
    After { time: i64, previous: Option<i64> },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OldTask {
    key: RunKey,
    cause: Cause,
    time: i64,
    previous: Option<i64>,
    #[serde(with = "optional_date")]
    origin: Option<NaiveDate>,
    attempt: u32,
    failures: u32,
    crashes: u32,
    start: i64,
    deadline: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Started {
    Running(OldTask),
    Resting(OldTask),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    cause: Cause,
    time: i64,
    events: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Heard {
    Seen(Vec<Digest>),
    Waiting(Member),
}

pub(in crate::engine) fn read(mut pieces: Pieces) -> Result<(Main, Unfiled)> {
    let found = pieces.len();
    let old: OldMain = take(&mut pieces, MAIN_KEY)?;
    if old.records != found {
        return Err(corrupt(format!("the job should have {} records and has {found}", old.records)));
    }
    let mut started: Vec<_> = old.running.into_iter().map(Started::Running).collect();
    started.extend(old.resting.into_iter().map(Started::Resting));
    let mut unfiled = Unfiled { tasks: tasks(started, old.requested, &mut pieces)?, ..Unfiled::default() };
    for key in pieces.keys().cloned().collect::<Vec<_>>() {
        match (number(&key, "on/seen/"), number(&key, "on/waiting/"), take(&mut pieces, &key)) {
            (Some(number), _, Ok(Heard::Seen(page))) => _ = unfiled.seen.insert(number, page),
            (_, Some(number), Ok(Heard::Waiting(member))) => _ = unfiled.members.insert(number, member),
            _ => return Err(corrupt(format!("the record {key:?} belongs to nothing"))),
        }
    }
    check_times(unfiled.members.values().map(|member| Some(member.opened)))?;
    let cursor = old.cursor.ok_or_else(|| corrupt("the job has no cursor"))?;
    let main = Main {
        requested: old.requested,
        document: old.document,
        cursor,
        defined: old.latest.unwrap_or(cursor),
        next: old.delayed.map(|time| Promise::At(Point::Plain(time))),
        latest: old.latest.map(Point::Plain),
        previous: old.latest.filter(|_| !old.removed),
        paused: old.paused,
        gaps: old.gaps,
        cursor_stall: old.cursor_stall,
        backlog: old.backlog.into_iter().map(stretch).collect(),
        backlog_stall: old.backlog_stall,
        last: old.last,
        announced: old.announced,
        announced_before: old.announced_before,
        removed: old.removed,
        ended: old.retired.is_some(),
        retired: old.retired,
        ..Main::default()
    };
    Ok((main, unfiled))
}

fn number(key: &str, prefix: &str) -> Option<u64> {
    let number = key.strip_prefix(prefix)?.parse().ok()?;
    (number < HIGHEST_NUMBER && key == format!("{prefix}{number}")).then_some(number)
}

fn stretch(owed: Owed) -> Stretch {
    match owed {
        Owed::Span { first, last, schedule } => Stretch { first, last, schedule, ..Stretch::default() },
        Owed::After { time, previous } => {
            Stretch { first: time, last: time, previous, after: true, ..Stretch::default() }
        }
    }
}

fn tasks(
    mut started: Vec<Started>,
    requested: u64,
    pieces: &mut Pieces,
) -> Result<Vec<(Box<Task>, Vec<Event>)>> {
    let mut tasks = BTreeMap::new();
    for key in pieces.keys().cloned().collect::<Vec<_>>() {
        if key.starts_with("run/") {
            started.push(take(pieces, &key)?);
        } else if let Some(number) = number(&key, "request/").filter(|number| *number <= requested) {
            let Request { cause, time, events } = take(pieces, &key)?;
            let input = (0..events).map(|index| take(pieces, &format!("input/{number}/{index}")));
            let task = Task::new(RunKey::Request(number), cause, time, time);
            tasks.insert(task.key, (task, input.collect::<Result<Vec<Event>>>()?));
        }
    }
    for task in started.into_iter().map(task) {
        let input = match (tasks.remove(&task.key), task.key) {
            (None, RunKey::At(_)) => Vec::new(),
            (Some((request, input)), _) if matches!(request.state, State::Queued { .. }) => input,
            _ => return Err(corrupt("a run is there twice, or has no request")),
        };
        tasks.insert(task.key, (task, input));
    }
    tasks.into_values().map(|(task, input)| task.check().map(|()| (task, input))).collect()
}

fn task(started: Started) -> Box<Task> {
    let (state, old) = match started {
        Started::Running(old) => {
            (State::Running { start: old.start, deadline: old.deadline, worker: None }, old)
        }
        Started::Resting(old) => {
            let why = if old.start > old.time { Rest::Failed } else { Rest::Interrupted };
            (State::Resting { until: old.start, why }, old)
        }
    };
    let OldTask { key, cause, time, previous, origin, attempt, failures, crashes, .. } = old;
    Box::new(Task {
        previous,
        origin,
        attempt,
        failures,
        crashes,
        state,
        ..*Task::new(key, cause, time, time)
    })
}
