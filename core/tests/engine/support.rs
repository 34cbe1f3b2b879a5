//! A short way to drive an engine.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use kalends::engine::{Engine, Options, Record, Run, Status};
use kalends::{Time, Value, Zone};
pub use serde_json::{Value as Json, json};

pub fn value(json: &Json) -> Value {
    serde_json::from_str(&json.to_string()).unwrap()
}

/// ISO text, or a time of day on Monday 4 January 2027 in UTC.
pub fn at(text: &str) -> Time {
    if text.contains('T') { text.parse() } else { format!("2027-01-04T{text}Z").parse() }.unwrap()
}

pub fn millis(text: &str) -> i64 {
    at(text).epoch_millis(&Zone::UTC).unwrap()
}

/// Run ids without the usual date: `j@09:00:00`.
pub fn ids(runs: &[Run]) -> Vec<String> {
    runs.iter().map(|run| run.ticket.id().replace("2027-01-04T", "").replace('Z', "")).collect()
}

pub fn event(id: &str, kind: &str) -> Value {
    value(&json!({"specversion": "1.0", "id": id, "source": "/test", "type": kind}))
}

pub const NOTHING: [&str; 0] = [];

#[derive(Default)]
pub struct Rig(pub Engine);

impl Rig {
    /// An engine with the job `j`, added at 09:00.
    pub fn with(job: Json) -> Self {
        Self::configured(Options::default(), job)
    }

    pub fn configured(options: Options, job: Json) -> Self {
        let mut rig = Self(Engine::new(options));
        rig.put(job, "09:00");
        rig
    }

    /// Adds a job, whose id is `j` unless it has one.
    pub fn put(&mut self, mut job: Json, now: &str) -> Status {
        job.as_object_mut().unwrap().entry("id").or_insert("j".into());
        self.add(&value(&job), at(now)).unwrap()
    }

    pub fn runs(&mut self, now: &str) -> Vec<Run> {
        self.tick(at(now), None).unwrap()
    }

    pub fn ids(&mut self, now: &str) -> Vec<String> {
        ids(&self.runs(now))
    }

    pub fn only(&mut self, now: &str) -> Run {
        let [run] = self.runs(now).try_into().expect("exactly one run");
        run
    }

    pub fn succeed(&mut self, run: &Run, now: &str) -> bool {
        self.finish(&run.ticket, at(now), None).unwrap()
    }

    pub fn fail(&mut self, run: &Run, now: &str) -> bool {
        self.finish(&run.ticket, at(now), Some("boom")).unwrap()
    }

    /// Starts and finishes runs at one instant until there are none.
    pub fn drain(&mut self, now: &str) -> Vec<String> {
        let mut started = Vec::new();
        while let runs @ [_, ..] = &*self.runs(now) {
            runs.iter().for_each(|run| assert!(self.succeed(run, now)));
            started.extend(ids(runs));
        }
        started
    }

    /// The notices as `kind count`.
    pub fn told(&mut self) -> Vec<String> {
        self.notices()
            .iter()
            .map(|notice| format!("{} {}", notice.kind.as_str(), notice.count.unwrap()))
            .collect()
    }

    pub fn restart(&mut self, now: &str) {
        self.0 = Engine::restore(&self.snapshot().unwrap(), Options::default()).unwrap();
        self.recover(at(now), None).unwrap();
    }
}

impl Deref for Rig {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.0
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Engine {
        &mut self.0
    }
}

#[derive(Default)]
pub struct Store(pub BTreeMap<(String, String), Record>);

impl Store {
    pub fn commit(&mut self, records: Vec<Record>) {
        for record in records {
            let key = (record.job.clone(), record.key.clone());
            match record.value {
                Some(_) => self.0.insert(key, record),
                None => self.0.remove(&key),
            };
        }
    }

    pub fn records(&self) -> Vec<Record> {
        self.0.values().cloned().collect()
    }

    pub fn open(&self, options: Options) -> Engine {
        let mut engine = Engine::new(options);
        engine.load(self.records()).unwrap();
        engine
    }
}
