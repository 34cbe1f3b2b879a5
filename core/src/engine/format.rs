//! The stored form of a job, which is permanent: see "State format" in docs/engine.md.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::backlog::{Source, Span};
use super::events::{KEY_PREFIX, Listener};
use super::job::{Ended, Job, Next};
use super::reader::Reader;
use super::run::{Cause, RunKey};
use super::tasks::{OwnRecord, Task};
use super::work::Stall;
use super::{Event, LATEST};
use crate::document::to_padded_json;
use crate::time::DAY;
use crate::{Error, ErrorCode, Result, Value};

/// The key of the record that every job has.
pub(super) const MAIN_KEY: &str = "job";
const REQUEST_PREFIX: &str = "request/";
const RUN_PREFIX: &str = "run/";
/// The first millisecond of the year 1, less a day for zones and bounds that lie just outside.
const EARLIEST: i64 = crate::time::EARLIEST - DAY;
/// Holds the deepest schedule that any limits allow, which serde_json's own limit of 128 does not.
const DEEPEST: usize = 280;

/// One job's records by key, without their version.
pub(super) type Pieces = BTreeMap<String, Box<RawValue>>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Main {
    /// How many records the job has, this one included, so that a missing one is noticed.
    records: usize,
    document: Box<RawValue>,
    cursor: i64,
    /// When the next `after` run is due. A schedule's next occurrence is worked out afresh.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    delayed: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    latest: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    announced: Option<i64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    announced_before: Vec<i64>,
    #[serde(default, skip_serializing_if = "is_default")]
    requested: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    paused: Option<i64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    gaps: Vec<(i64, i64)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    retired: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default")]
    removed: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    backlog: Vec<Owed>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    running: Vec<Task>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    resting: Vec<Task>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    last: Option<Box<Ended>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cursor_stall: Option<Box<Stall>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    backlog_stall: Option<Box<Stall>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "lowercase")]
enum Owed {
    Span {
        first: i64,
        last: i64,
        /// Absent if it is the job's present one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        schedule: Option<Value>,
    },
    After {
        time: i64,
        previous: Option<i64>,
    },
}

/// An event, manual or backfill run, from when it is queued until it ends.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    cause: Cause,
    time: i64,
    events: usize,
}

/// A started run that has a record of its own.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Started<T> {
    Running(T),
    Resting(T),
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(super) fn corrupt(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Invalid, format!("the stored state is corrupt: {why}"))
}

pub(super) fn piece(value: &impl Serialize) -> Result<Box<RawValue>> {
    to_padded_json(value)
        .map_err(|error| Error::new(ErrorCode::Invalid, format!("cannot be stored: {error}")))
}

fn parse<T: DeserializeOwned>(key: &str, piece: &RawValue) -> Result<T> {
    if nesting(piece.get()) > DEEPEST {
        return Err(corrupt(format!("the record {key:?} is nested too deeply")));
    }
    let mut reader = serde_json::Deserializer::from_str(piece.get());
    reader.disable_recursion_limit();
    T::deserialize(&mut reader).map_err(|error| corrupt(format!("in the record {key:?}, {error}")))
}

/// The greatest depth of brackets in valid JSON text.
fn nesting(json: &str) -> usize {
    let (mut depth, mut deepest, mut in_text) = (0, 0, false);
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_text = !in_text,
            b'[' | b'{' if !in_text => depth += 1,
            b']' | b'}' if !in_text => depth -= 1,
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

fn take<T: DeserializeOwned>(pieces: &mut Pieces, key: &str) -> Result<T> {
    parse(key, &pieces.remove(key).ok_or_else(|| corrupt(format!("the record {key:?} is missing")))?)
}

fn keys_under(prefix: &str, pieces: &Pieces) -> Vec<String> {
    pieces.keys().filter(|key| key.starts_with(prefix)).cloned().collect()
}

/// The keys of a request's records: its own, then one for each of its events.
pub(super) fn request_keys(task: &Task) -> Vec<String> {
    let Some(number) = task.request_number() else { return Vec::new() };
    let events = (0..task.input.len()).map(|index| event_key(number, index));
    [format!("{REQUEST_PREFIX}{number}")].into_iter().chain(events).collect()
}

pub(super) fn run_key(task: &Task) -> String {
    format!("{RUN_PREFIX}{}", task.key.id(""))
}

fn event_key(request: u64, index: usize) -> String {
    format!("input/{request}/{index}")
}

/// How many records the job has, according to its main one.
pub(super) fn record_count(main: &RawValue) -> Result<usize> {
    #[derive(Deserialize)]
    struct Count {
        records: usize,
    }
    parse::<Count>(MAIN_KEY, main).map(|count| count.records)
}

impl Job {
    /// Every record.
    pub fn to_pieces(&self) -> Result<Pieces> {
        let mut pieces = self.own_pieces(true)?;
        for (key, stored) in self.listener.iter().flat_map(|listener| listener.records()) {
            pieces.insert(key, piece(&stored)?);
        }
        Ok(pieces)
    }

    /// The main record, and those of `all` requests and runs or only of the changed ones.
    pub fn own_pieces(&self, all: bool) -> Result<Pieces> {
        let (tasks, saved) = (&self.work.tasks, if all { 0 } else { self.saved_requests });
        let mut pieces = Pieces::from([(MAIN_KEY.to_owned(), piece(&self.to_main()?)?)]);
        for task in tasks.all().filter(|task| task.request_number() > Some(saved)) {
            let request = piece(&Request { cause: task.cause, time: task.time, events: task.input.len() });
            let values = [request].into_iter().chain(task.input.iter().map(piece));
            for (key, value) in request_keys(task).into_iter().zip(values) {
                pieces.insert(key, value?);
            }
        }
        for started in tasks.running().map(Started::Running).chain(tasks.resting().map(Started::Resting)) {
            let (Started::Running(task) | Started::Resting(task)) = started;
            if task.own_record.is_some_and(|record| all || record.changed) {
                pieces.insert(run_key(task), piece(&started)?);
            }
        }
        Ok(pieces)
    }

    fn to_main(&self) -> Result<Main> {
        let (work, definition) = (&*self.work, &self.definition);
        let requests = work.tasks.all().filter(|task| task.request_number().is_some());
        let is_inline = |task: &&Task| task.own_record.is_none();
        let owed = |span: &Span| {
            Ok(match &span.source {
                Source::After { previous } => Owed::After { time: span.first, previous: *previous },
                Source::Schedule(schedule) => {
                    let earlier =
                        Some(schedule).filter(|&schedule| Some(schedule) != definition.schedule.as_ref());
                    let schedule = earlier.map(|schedule| definition.storable(schedule)).transpose()?;
                    Owed::Span { first: span.first, last: span.last, schedule }
                }
            })
        };
        Ok(Main {
            records: 1
                + work.tasks.started().filter(|task| !is_inline(task)).count()
                + requests.map(|task| 1 + task.input.len()).sum::<usize>()
                + self.listener.as_ref().map_or(0, |listener| listener.record_count()),
            document: definition.to_json()?.to_owned(),
            cursor: self.cursor,
            delayed: self.next.time().filter(|_| definition.schedule.is_none()),
            latest: self.latest,
            announced: self.announced,
            announced_before: work.announced_before.clone(),
            requested: self.requested,
            paused: self.paused,
            gaps: work.gaps.iter().copied().collect(),
            retired: self.retired,
            removed: self.removed,
            backlog: work.backlog.iter().map(owed).collect::<Result<_>>()?,
            running: work.tasks.running().filter(is_inline).cloned().collect(),
            resting: work.tasks.resting().filter(is_inline).cloned().collect(),
            last: self.last.clone(),
            cursor_stall: work.cursor_stall.clone(),
            backlog_stall: work.backlog_stall.clone(),
        })
    }

    /// The inverse of [`Self::to_pieces`].
    pub fn from_pieces(id: &str, mut pieces: Pieces, reader: &mut Reader) -> Result<Self> {
        let found = pieces.len();
        let main: Main = take(&mut pieces, MAIN_KEY)?;
        if main.records != found {
            return Err(corrupt(format!("the job should have {} records and has {found}", main.records)));
        }
        if main.requested >= 1 << 53 {
            return Err(corrupt("the count of requests is out of range"));
        }
        let definition = Arc::new(reader.definition(&parse(MAIN_KEY, &main.document)?)?);
        if definition.id != id {
            return Err(corrupt(format!("the record holds the job {:?}", definition.id)));
        }
        let mut job = Self {
            latest: main.latest,
            announced: main.announced,
            requested: main.requested,
            saved_requests: main.requested,
            paused: main.paused,
            retired: main.retired,
            removed: main.removed,
            last: main.last,
            next: if definition.schedule.is_some() { Next::Unknown } else { main.delayed.into() },
            ..Self::blank(definition, main.cursor)
        };
        for owed in main.backlog {
            let span = owed.into_span(&job, reader)?;
            job.work.backlog.push_back(span);
        }
        job.read_tasks(main.running, main.resting, &mut pieces)?;
        job.read_listener(pieces)?;
        let work = &mut *job.work;
        (work.gaps, work.announced_before) = (main.gaps.into(), main.announced_before);
        (work.cursor_stall, work.backlog_stall) = (main.cursor_stall, main.backlog_stall);
        job.check_times()?;

        if let Some(schedule) = job.definition.schedule.as_ref().filter(|_| job.work.cursor_stall.is_none()) {
            job.next = Next::after(schedule, job.cursor);
        }
        job.settle(job.cursor);
        Ok(job)
    }

    fn read_tasks(
        &mut self,
        mut running: Vec<Task>,
        mut resting: Vec<Task>,
        pieces: &mut Pieces,
    ) -> Result<()> {
        for key in keys_under(RUN_PREFIX, pieces) {
            let (list, task) = match take::<Started<Task>>(pieces, &key)? {
                Started::Running(task) => (&mut running, task),
                Started::Resting(task) => (&mut resting, task),
            };
            if run_key(&task) != key {
                return Err(corrupt(format!("the record {key:?} holds another run")));
            }
            list.push(Task { own_record: Some(OwnRecord { stored: true, changed: false }), ..task });
        }
        let mut requests = BTreeMap::new();
        for key in keys_under(REQUEST_PREFIX, pieces) {
            let number = key[REQUEST_PREFIX.len()..].parse().ok().filter(|number| {
                (1..=self.requested).contains(number) && key == format!("{REQUEST_PREFIX}{number}")
            });
            let number = number.ok_or_else(|| corrupt(format!("the record {key:?} is of no request")))?;
            let request: Request = take(pieces, &key)?;
            let mut task = Task::new(RunKey::Request(number), request.cause, request.time);
            let events = (0..request.events).map(|index| take::<Event>(pieces, &event_key(number, index)));
            task.input = events.collect::<Result<_>>()?;
            requests.insert(number, task);
        }
        let started = running.into_iter().map(|task| (task, true));
        for (mut task, is_running) in started.chain(resting.into_iter().map(|task| (task, false))) {
            if let Some(number) = task.request_number() {
                let request = requests.remove(&number);
                task.input = request.ok_or_else(|| corrupt(format!("request {number} has no record")))?.input;
            }
            let (tasks, start) = (&mut self.work.tasks, task.start);
            if tasks.has_started(task.key) {
                return Err(corrupt(format!("the run {} is there twice", task.key.id(&self.definition.id))));
            }
            if is_running { tasks.run(Box::new(task)) } else { tasks.rest(Box::new(task), start) }
        }
        self.work.tasks.requests.extend(requests.into_values());
        self.work.tasks.mark_stored();
        Ok(())
    }

    fn read_listener(&mut self, pieces: Pieces) -> Result<()> {
        let listens = self.definition.on.is_some();
        if let Some(key) = pieces.keys().find(|key| !(listens && key.starts_with(KEY_PREFIX))) {
            return Err(corrupt(format!("the record {key:?} belongs to nothing")));
        }
        let Some(trigger) = self.definition.on.clone() else { return Ok(()) };
        let records = pieces.into_iter().map(|(key, piece)| parse(&key, &piece).map(|stored| (key, stored)));
        self.listener = Some(Box::new(Listener::restore(trigger, records.collect::<Result<_>>()?)?));
        Ok(())
    }

    /// Refuses times that no engine could have stored, before any sum is done on them.
    fn check_times(&self) -> Result<()> {
        let work = &*self.work;
        let of_key = |key| if let RunKey::At(time) = key { Some(time) } else { None };
        let mut times = vec![Some(self.cursor), self.next.time(), self.latest, self.announced, self.paused];
        times.push(self.retired);
        times.extend(work.gaps.iter().flat_map(|&(from, to)| [Some(from), Some(to)]));
        times.extend(work.cursor_stall.iter().chain(&work.backlog_stall).map(|stall| Some(stall.until)));
        times.extend(self.last.iter().flat_map(|last| [of_key(last.key), Some(last.time), Some(last.end)]));
        for task in work.tasks.all() {
            times.extend([of_key(task.key), Some(task.time), task.previous, Some(task.start), task.deadline]);
        }
        for span in &work.backlog {
            let previous = if let Source::After { previous } = span.source { previous } else { None };
            times.extend([Some(span.first), Some(span.last), previous]);
        }
        if let Some(time) = times.into_iter().flatten().find(|time| !(EARLIEST..=LATEST + DAY).contains(time))
        {
            return Err(corrupt(format!("the time {time} is outside the years 1 to 9999")));
        }
        let bounds = work.backlog.iter().flat_map(|span| [span.first, span.last]);
        if !bounds.chain([self.cursor]).is_sorted() {
            return Err(corrupt("the backlog is out of order"));
        }
        Ok(())
    }
}

impl Owed {
    fn into_span(self, job: &Job, reader: &mut Reader) -> Result<Span> {
        Ok(match self {
            Self::After { time, previous } => {
                Span { first: time, last: time, source: Source::After { previous } }
            }
            Self::Span { first, last, schedule } => {
                let earlier = schedule.map(|schedule| reader.schedule(&schedule)).transpose()?;
                let schedule = earlier.or_else(|| job.definition.schedule.clone());
                let schedule = schedule.ok_or_else(|| corrupt("a backlog has no schedule"))?;
                Span { first, last, source: Source::Schedule(schedule) }
            }
        })
    }
}

/// A date as `YYYY-MM-DD`.
pub(super) mod optional_date {
    use chrono::NaiveDate;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(date: &Option<NaiveDate>, serializer: S) -> Result<S::Ok, S::Error> {
        date.map(|date| date.to_string()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<NaiveDate>, D::Error> {
        let text = Option::<String>::deserialize(deserializer)?;
        text.map(|text| crate::parse_date(&text)).transpose().map_err(serde::de::Error::custom)
    }
}
