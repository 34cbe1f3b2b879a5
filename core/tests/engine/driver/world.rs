//! Processes that each host a driver, as the packages do, around one store and one clock.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use kalends::driver::{
    Answer, Call, CallId, Cancellation, Config, Driver, Effect, Now, Reply, Request, Retention, RunOutcome,
    RunRecord, Storage,
};
use kalends::engine::{Engine, Options};
use kalends::{Error, ErrorCode, Result, Schedule, Time, Value};

use super::oracle::{Fate, Oracle};
use super::store::Store;
use crate::support::{Json, value};

pub const MINUTE: i64 = 60_000;

/// What a user asks for. One that fails is asked again until it succeeds.
#[derive(Clone, Debug)]
pub enum Errand {
    Add(Json),
    Emit(Json),
    Pause(&'static str, bool),
    Trigger(&'static str),
    /// With whether to take only what is missing.
    Backfill(&'static str, bool),
    Rerun(String),
    Cancel(String),
    Get(&'static str),
    Start,
    RunDue,
    Stop,
}

/// What becomes of a request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Luck {
    Good,
    Refused,
    /// It is carried out, and its answer is lost.
    Unanswered,
}

pub struct Process {
    pub id: usize,
    pub driver: Driver,
    /// In a transaction, its request, or `None` before the first.
    pub request: Option<Option<Request>>,
    /// The oracle's number for each attempt, and whether it has been signalled.
    pub live: BTreeMap<u64, (usize, bool)>,
    /// The attempts that had ended when the transaction began.
    saving: Vec<usize>,
    /// The jobs of the commits that were stored unknown to it, since its last that was known to be.
    doubted: Vec<String>,
    /// The attempts whose start it has been told of, and not yet their end, with their records' numbers.
    pub announced: BTreeMap<(String, u32), u64>,
    pub errands: BTreeMap<CallId, Errand>,
    /// The steady time of its timer.
    pub timer: Option<i64>,
    /// It has been told to break off its transaction.
    is_disconnected: bool,
}

pub struct World {
    pub random: Rng,
    pub now: Now,
    /// The latest time that the clock has shown.
    pub peak: i64,
    pub store: Store,
    pub oracle: Oracle,
    pub processes: Vec<Process>,
    pub failed: Vec<Errand>,
    pub concurrency: usize,
    pub retention: Retention,
    pub is_down: bool,
    /// Processes die in this many of a thousand gaps between two effects.
    pub frailty: u32,
    /// How many processes there have been, and transactions at this instant.
    counts: (usize, u32),
    pub verbose: bool,
}

pub fn failure() -> Error {
    Error::new(ErrorCode::StoreFailed, "the store is down")
}

impl World {
    pub fn new(mut random: Rng, storage: Storage, wall: i64, verbose: bool) -> Self {
        let (concurrency, now) = (random.usize(1..5), Now { wall, steady: 0, real: 0 });
        let (oracle, processes, failed, is_down, frailty, counts) = Default::default();
        Self {
            random,
            now,
            peak: wall,
            store: Store::new(storage),
            oracle,
            processes,
            failed,
            concurrency,
            retention: Retention::default(),
            is_down,
            frailty,
            counts,
            verbose,
        }
    }

    pub fn say(&self, text: impl FnOnce() -> String) {
        if self.verbose {
            println!("{} {}", Time::from_epoch_millis(self.now.wall), text());
        }
    }

    pub fn spawn(&mut self) -> Process {
        self.counts.0 += 1;
        let (id, storage) = (self.counts.0, self.store.storage);
        let poll = (storage != Storage::Owned).then_some(5 * MINUTE);
        let config = Config {
            concurrency: self.concurrency,
            trusts_timers: true,
            poll,
            history: Some(self.retention),
            ..Config::new(storage, format!("p{id}"))
        };
        let mut driver = Driver::new(Options::default(), config);
        // The rest of the handlers come later.
        driver.handle("early");
        driver.listen();
        let (request, live, saving, doubted, announced, errands, timer, is_disconnected) = Default::default();
        Process { id, driver, request, live, saving, doubted, announced, errands, timer, is_disconnected }
    }

    pub fn ask(&mut self, at: usize, errand: Errand) {
        self.say(|| format!("p{} is asked {errand:?}", self.processes[at].id));
        let (driver, wall) = (&mut self.processes[at].driver, self.now.wall);
        let call = match &errand {
            Errand::Add(job) => {
                self.oracle.unsettle(job["id"].as_str().unwrap(), wall);
                driver.read_job(&value(job), false).map(|(job, _)| driver.call(Call::Add(job))).unwrap()
            }
            Errand::Emit(event) => driver.call(Call::Emit(driver.read_event(value(event)).unwrap())),
            Errand::Pause(id, true) => driver.call(Call::Pause(id.to_string())),
            Errand::Pause(id, false) => driver.call(Call::Resume(id.to_string())),
            Errand::Trigger(id) => driver.call(Call::Trigger(id.to_string(), None, Value::Null)),
            Errand::Backfill(id, is_missing) => {
                let [start, end] = [wall - 25 * MINUTE, wall].map(Time::from_epoch_millis);
                driver.call(Call::Backfill(id.to_string(), start, end, *is_missing))
            }
            Errand::Rerun(id) => driver.call(Call::Rerun(id.clone().into())),
            Errand::Cancel(id) => {
                self.oracle.cancel(id);
                driver.call(Call::Cancel(id.clone().into()))
            }
            Errand::Get(id) => driver.call(Call::Get(id.to_string())),
            Errand::Start => driver.start(),
            Errand::RunDue => driver.run_due(None).unwrap(),
            Errand::Stop => {
                driver.stop(self.random.i64(0..2) * MINUTE, self.random.i64(0..2) * MINUTE, self.now)
            }
        };
        self.processes[at].errands.insert(call, errand);
        self.turn(at);
    }

    /// Performs a process's effects, unless it dies between two of them.
    pub fn turn(&mut self, at: usize) {
        let (id, mut dies) = (self.processes[at].id, false);
        for effect in self.processes[at].driver.poll(self.now) {
            dies |= self.random.u32(..1000) < self.frailty;
            match effect {
                // The promise is of what the log would have been given.
                Effect::Report(notice, _) => {
                    self.say(|| format!("p{id}     {notice}"));
                    self.oracle.hear(&notice);
                }
                _ if dies => {}
                effect => dies = self.perform(at, effect),
            }
        }
        let sleep = self.processes[at].driver.sleep(self.now);
        self.processes[at].timer =
            sleep.clock.into_iter().chain(sleep.real).min().map(|delay| self.now.steady + delay);
        if dies {
            self.crash(at);
        }
    }

    /// Whether it kills the process.
    fn perform(&mut self, at: usize, effect: Effect) -> bool {
        let id = self.processes[at].id;
        match effect {
            Effect::Transact => {
                self.counts.1 += 1;
                assert!(self.counts.1 < 2000, "it spins");
                assert!(self.processes[at].request.replace(None).is_none(), "two transactions at once");
            }
            Effect::Disconnect => self.processes[at].is_disconnected = true,
            Effect::Start(attempt, run, _) => {
                self.say(|| format!("p{id} starts {} ({})", run.ticket.id(), run.ticket.attempt()));
                let mut stored = Engine::default();
                stored.load(self.store.records_of(run.ticket.job())).unwrap();
                let running = stored.get(run.ticket.job()).unwrap().running;
                assert!(
                    running.iter().any(|stored| stored.ticket == run.ticket),
                    "it started before its commit"
                );
                let is_poison = run.input.first().is_some_and(|event| event.id().starts_with("poison"));
                let number = self.oracle.start(*run, id, self.concurrency);
                // Its lease may have run out in the middle of the transaction.
                self.oracle.attempts[number].may_be_lost |= self.store.storage == Storage::Shared
                    && !self.store.leases.keys().any(|worker| self.store.beating.get(&id) == Some(worker));
                self.processes[at].live.insert(attempt, (number, false));
                return is_poison;
            }
            // A transaction found the lease gone, and the handler ended before the next poll.
            Effect::Cancel(attempt, Cancellation::Lost) | Effect::Abandon(attempt)
                if !self.processes[at].live.contains_key(&attempt) => {}
            Effect::Cancel(attempt, why) => {
                self.say(|| format!("p{id} cancels attempt {attempt}: {why:?}"));
                let (number, is_signalled) = self.processes[at].live.get_mut(&attempt).unwrap();
                let (attempt, wall) = (&mut self.oracle.attempts[*number], self.now.wall);
                *is_signalled = true;
                match why {
                    Cancellation::Timeout => (attempt.fate, attempt.end) = (Fate::Failed, wall),
                    Cancellation::Replaced => (attempt.fate, attempt.end) = (Fate::Replaced, wall),
                    Cancellation::Cancelled => {
                        assert!(attempt.may_be_lost, "nobody cancelled it");
                        (attempt.fate, attempt.end) = (Fate::Cancelled, wall);
                    }
                    Cancellation::Lost => assert!(attempt.may_be_lost, "a live worker lost its run"),
                    Cancellation::Stopped => {}
                }
            }
            Effect::Abandon(attempt) => {
                let (number, _) = self.processes[at].live.remove(&attempt).unwrap();
                let attempt = &mut self.oracle.attempts[number];
                if attempt.fate == Fate::Running {
                    (attempt.fate, attempt.end) = (Fate::Released, self.now.wall);
                }
            }
            Effect::Answer(call, answer) => {
                let errand = self.processes[at].errands.remove(&call).expect("a call was answered twice");
                self.answered(at, errand, answer);
            }
            Effect::Record(record) => self.hear(at, &record),
            Effect::Report(..) | Effect::Forget(_) => {}
        }
        false
    }

    /// A process hears once of the start and the end of each of its attempts, and of others' only if they crashed.
    fn hear(&mut self, at: usize, record: &RunRecord) {
        let (announced, attempt) = (&mut self.processes[at].announced, (record.id.clone(), record.attempt));
        self.oracle.met.insert(record.outcome.as_str());
        match record.outcome {
            _ if record.start.is_none() => {}
            RunOutcome::Running => assert_eq!(announced.insert(attempt, record.number), None),
            outcome => match announced.remove(&attempt) {
                Some(number) => assert_eq!(number, record.number, "{attempt:?} changed its number"),
                None => {
                    assert!(matches!(outcome, RunOutcome::Interrupted | RunOutcome::Failed), "{record:?}")
                }
            },
        }
        assert!(record.number > 0, "{record:?} has no number");
    }

    fn answered(&mut self, at: usize, errand: Errand, answer: Result<Answer>) {
        self.say(|| {
            format!(
                "p{} answers {errand:?}: {:?}",
                self.processes[at].id,
                answer.as_ref().map(drop).map_err(Error::code)
            )
        });
        let is_store_error = matches!(&answer, Err(error) if error.code().as_str().starts_with("store_"));
        if matches!(errand, Errand::Stop) || matches!(errand, Errand::RunDue) && is_store_error {
            self.lose_what_is_unsaved(at, is_store_error);
        }
        match (answer, errand) {
            (Ok(Answer::Flag(true)), Errand::Cancel(id)) => _ = self.oracle.cancelled.insert(id, true),
            (Ok(Answer::Id(id)), _) => self.oracle.promise(vec![id]),
            (Ok(Answer::Backfilled(ids)), _) => self.oracle.promise(ids.ids()),
            (Ok(Answer::Ids(ids)), _) => self.oracle.promise(ids),
            (Ok(_), Errand::Add(job)) => {
                let schedule = job.get("schedule").map(|schedule| Schedule::new(value(schedule)).unwrap());
                schedule.into_iter().for_each(|schedule| {
                    self.oracle.define(job["id"].as_str().unwrap(), schedule, self.peak)
                });
            }
            (Err(_), errand @ (Errand::Add(_) | Errand::Emit(_))) => {
                assert!(is_store_error);
                self.failed.push(errand);
            }
            _ => {}
        }
    }

    /// With `is_gone`, the ends that the process has not stored may never be.
    fn lose_what_is_unsaved(&mut self, at: usize, is_gone: bool) {
        let Process { id, ref doubted, .. } = self.processes[at];
        doubted.iter().for_each(|job| self.oracle.accounts.get_mut(job).unwrap().unheard = self.peak);
        let unsaved = self
            .oracle
            .attempts
            .iter_mut()
            .filter(|it| it.process == id && !it.is_saved && it.fate != Fate::Running);
        unsaved.filter(|it| it.fate != Fate::Crashed).for_each(|attempt| attempt.may_be_lost |= is_gone);
    }

    pub fn end_handler(&mut self, at: usize, attempt: u64, throws: bool) {
        let (number, is_signalled) = self.processes[at].live.remove(&attempt).unwrap();
        let fate = match (throws, is_signalled) {
            (false, _) => Fate::Succeeded,
            (true, true) => Fate::Released,
            (true, false) => Fate::Failed,
        };
        self.say(|| {
            format!(
                "p{} ends {}: {fate:?}",
                self.processes[at].id,
                self.oracle.attempts[number].run.ticket.id()
            )
        });
        (self.oracle.attempts[number].fate, self.oracle.attempts[number].end) = (fate, self.now.wall);
        self.processes[at].driver.ended(
            attempt,
            throws.then(|| (Error::new(ErrorCode::Invalid, "boom"), String::new())),
            false,
            self.now,
        );
        self.turn(at);
    }

    /// Takes one step of a process's transaction. False if it has none, or must wait for a lock.
    pub fn step(&mut self, at: usize, luck: Luck) -> bool {
        let process = &mut self.processes[at];
        let (id, Some(request)) = (process.id, process.request.take()) else { return false };
        let luck = if self.is_down { Luck::Refused } else { luck };
        let reply = match request {
            None => {
                let ended = (0..)
                    .zip(&self.oracle.attempts)
                    .filter(|(_, it)| it.process == id && it.fate != Fate::Running);
                process.saving = ended.map(|(number, _)| number).collect();
                Ok(Reply::Done)
            }
            Some(request)
                if self.store.blocks(&request, id) && !process.is_disconnected && luck != Luck::Refused =>
            {
                process.request = Some(Some(request));
                return false;
            }
            Some(request) => self.carry_out(at, request, luck),
        };
        let process = &mut self.processes[at];
        match reply.and_then(|reply| process.driver.step(reply, self.now)) {
            Ok(Some(request)) => process.request = Some(Some(request)),
            outcome => {
                self.store.roll_back(id);
                process.is_disconnected = false;
                process.driver.settle(outcome.map(drop), self.now);
                self.turn(at);
            }
        }
        true
    }

    fn carry_out(&mut self, at: usize, request: Request, luck: Luck) -> Result<Reply> {
        let Process { id, is_disconnected, .. } = self.processes[at];
        let is_local = matches!(request, Request::Unlock | Request::Close);
        if !is_local && (luck == Luck::Refused || self.store.blocks(&request, id)) {
            if let Request::Write(write) = &request {
                for (job, ..) in &write.jobs {
                    self.oracle.accounts.get_mut(job).unwrap().may_be_misreported = true;
                }
            }
            self.say(|| format!("p{id} is refused"));
            return Err(failure());
        }
        let written: BTreeSet<_> = match &request {
            Request::Commit(records) => records.iter().map(|record| record.job.clone()).collect(),
            Request::Write(write) => write.jobs.iter().map(|(job, ..)| job.clone()).collect(),
            _ => BTreeSet::new(),
        };
        let reply = self.store.perform(request, id);
        if !written.is_empty() {
            self.say(|| format!("p{id} writes {written:?}: {luck:?}"));
        }
        if luck == Luck::Good && !is_disconnected {
            let saving =
                if written.is_empty() { Vec::new() } else { std::mem::take(&mut self.processes[at].saving) };
            self.processes[at].doubted.retain(|_| written.is_empty());
            saving.into_iter().for_each(|number| self.oracle.attempts[number].is_saved = true);
            return reply;
        }
        self.oracle.met.extend(written.first().map(|_| "doubt"));
        // It may have replaced one of its own runs, and cannot know until the store answers again.
        let is_replaceable = |job: &str| self.oracle.accounts[job].policies["overlap"] == "replace";
        for attempt in self.oracle.attempts.iter_mut().filter(|it| it.process == id) {
            let job = attempt.run.ticket.job();
            attempt.may_be_lost |=
                attempt.fate == Fate::Running && written.contains(job) && is_replaceable(job);
        }
        self.processes[at].doubted.extend(written);
        // It has landed after a stop gave up on it, so nothing will tell of what it dropped.
        if is_disconnected && !self.processes[at].driver.is_active() {
            self.lose_what_is_unsaved(at, false);
        }
        if is_local { reply } else { Err(failure()) }
    }

    pub fn crash(&mut self, at: usize) {
        self.say(|| format!("p{} dies", self.processes[at].id));
        self.oracle.met.insert("crash");
        self.lose_what_is_unsaved(at, true);
        let fresh = self.spawn();
        let dead = std::mem::replace(&mut self.processes[at], fresh);
        for attempt in
            self.oracle.attempts.iter_mut().filter(|it| it.process == dead.id && it.fate == Fate::Running)
        {
            (attempt.fate, attempt.end) = (Fate::Crashed, self.now.wall);
        }
        self.failed.extend(
            dead.errands.into_values().filter(|errand| matches!(errand, Errand::Add(_) | Errand::Emit(_))),
        );
        self.store.crash(dead.id);
        self.check_history();
    }

    pub fn check_history(&self) {
        if self.store.storage != Storage::Owned {
            self.store.ledger.check_against_state(self.store.records_of(""));
        }
    }

    /// Ends the leases that are not being renewed, and that of this live process.
    pub fn expire_leases(&mut self, victim: Option<usize>) {
        let Store { leases, beating, .. } = &mut self.store;
        leases.retain(|worker, (id, _)| Some(*id) != victim && beating.get(id) == Some(worker));
        let lost = self.oracle.attempts.iter_mut().filter(|it| Some(it.process) == victim && !it.is_saved);
        lost.for_each(|attempt| attempt.may_be_lost = true);
    }

    /// Lets time pass as far as the first timer, but no more than this.
    pub fn wait(&mut self, most: i64) {
        let first = self.processes.iter().filter_map(|process| process.timer).min();
        let passed = first.map_or(most, |time| (time - self.now.steady).clamp(0, most));
        self.now = Now {
            wall: self.now.wall + passed,
            steady: self.now.steady + passed,
            real: self.now.real + passed,
        };
        self.peak = self.peak.max(self.now.wall);
        self.counts.1 = if passed > 0 { 0 } else { self.counts.1 + 1 };
        assert!(self.counts.1 < 2000, "its timer spins");
        for at in 0..self.processes.len() {
            if self.processes[at].timer.take_if(|time| *time <= self.now.steady).is_some() {
                self.processes[at].driver.ring(self.now);
                self.turn(at);
            }
        }
    }
}
