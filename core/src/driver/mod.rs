//! The protocol of every host, once: tick, commit, start, finish, back off, recover, stop.
//!
//! A [`Driver`] never waits and does no I/O. A host tells it what has happened, asks it for [`Effect`]s with
//! [`poll`](Driver::poll), performs those, and sleeps for as long as [`sleep`](Driver::sleep) says. This module
//! serves the two packages; it is no part of the public Rust API. docs/architecture.md has the map.

mod attempts;
mod calls;
mod committing;
mod effects;
mod handlers;
mod history;
mod lifecycle;
mod log;
mod pages;
mod pass;
mod protocol;
mod refresh;
mod session;
pub mod sql;
mod time;
mod transaction;

use std::collections::VecDeque;

use attempts::Attempts;
pub use calls::{Call, Job, RunId};
use committing::{Doubted, Outage};
pub use effects::{Answer, AttemptId, CallId, Cancellation, Effect};
use handlers::Handlers;
use history::History;
pub use history::{Filter, Retention};
use lifecycle::{Stop, Wish};
use log::Log;
pub use protocol::{
    Basis, Claim, Extra, Found, Journal, KeyRange, Outlook, Pruning, Reason, Reply, Request, Route, RunQuery,
    RunRow, STEP_BACK, Storage, Survey, Surveyed, Want, Write, Written,
};
use refresh::Refresh;
use session::Session;
pub use time::{Now, Sleep};
use transaction::Transaction;

use crate::engine::events::Digest;
pub use crate::engine::groups::{Group, Synced};
pub use crate::engine::history::{RunOutcome, RunRecord, SkipReason, Skipped};
use crate::engine::instants::{EARLIEST, LATEST, earliest};
pub use crate::engine::listing::Listing;
use crate::engine::{CLOCK_TOLERANCE, Engine, Event, Notice, NoticeKind, Options, Presence, Run};
use crate::time::{DAY, HOUR, SECOND};
use crate::{Error, Limits, Result, Value};

/// Timers miss a suspend and a step of the clock, so a worker looks at the time this often.
const LONGEST_SLEEP: i64 = 30 * SECOND;
/// About the longest that a batch of pruning takes, in milliseconds. None begins this close to a run.
const PRUNING_TIME: i64 = 60;

/// How a host differs from the others.
#[derive(Clone, Debug)]
pub struct Config {
    /// Where the jobs are.
    pub storage: Storage,
    /// The most attempts in progress at once.
    pub concurrency: usize,
    /// Random text that no other process has. Worker names and idempotency keys come from it.
    pub seed: String,
    /// Notices go to a log, and so are merged.
    pub logs: bool,
    /// The clock says when it steps, so it need not be looked at in between.
    pub trusts_timers: bool,
    /// How often, in real time, to look for what other processes have changed.
    pub poll: Option<i64>,
    /// It is a Durable Object: always started, woken by one alarm, and short of time in each call.
    pub is_alarmed: bool,
    /// Its jobs are added anew each time that it is woken.
    pub is_stateless: bool,
    /// It is the command line, which has none of the program's calendars and makes no store.
    pub is_visitor: bool,
    /// How much history it keeps, if any.
    pub history: Option<Retention>,
}

impl Config {
    /// A plain host's.
    pub fn new(storage: Storage, seed: impl Into<String>) -> Self {
        let (logs, trusts_timers, poll, is_alarmed, is_stateless, is_visitor) = Default::default();
        Self {
            storage,
            concurrency: 10,
            seed: seed.into(),
            logs,
            trusts_timers,
            poll,
            is_alarmed,
            is_stateless,
            is_visitor,
            history: Some(Retention::default()),
        }
    }
}

/// All of a scheduler that outlives a transaction.
pub struct Driver {
    config: Config,
    engine: Engine,
    has_calendars: bool,
    effects: Vec<Effect>,
    log: Log,
    handlers: Handlers,
    attempts: Attempts,
    history: History,
    /// How many calls and sessions there have been.
    counts: (CallId, u64),
    /// The steady time of the first poll, and the wall time of the latest.
    seen: Option<(i64, i64)>,

    calls: VecDeque<(CallId, Call)>,
    /// The `start` and `run_due` calls that wait their turn.
    wishes: VecDeque<(CallId, Wish)>,
    session: Option<Session>,
    stop: Option<Stop>,
    /// The alarm has rung, so the next pass may start runs.
    has_rung: bool,

    store: StoreState,
    transaction: Option<Transaction>,
    /// Requests that let go of the store, and the answers that wait for them.
    chores: VecDeque<Request>,
    farewells: Vec<(CallId, Result<Answer>)>,
    outage: Option<Outage>,
    doubted: Doubted,
    refresh: Refresh,
}

/// What is known of the store since it was last closed.
#[derive(Default)]
struct StoreState {
    /// It must be closed.
    is_open: bool,
    /// Its records are loaded, or its tables have been checked.
    is_ready: bool,
    /// Its records have been loaded, and not yet brought up to date.
    has_outdated: bool,
    /// Its records have been loaded, and may hold the attempts of a dead process.
    has_strays: bool,
    /// The last transaction only read.
    has_just_read: bool,
    /// What this process works out wake times from.
    basis: Option<String>,
}

impl Driver {
    /// A driver that is not started, unless it [`is_alarmed`](Config::is_alarmed).
    pub fn new(options: Options, config: Config) -> Self {
        let has_calendars = !options.calendars.is_empty();
        let options = options.durable(config.storage != Storage::Memory);
        let Config { is_stateless, is_visitor, .. } = config;
        let engine = Engine::driven(options, Presence { is_stateless, is_visitor, ..Presence::default() });
        let mut driver = Self::around(engine, has_calendars, config);
        if driver.config.is_alarmed {
            driver.begin_session(None);
        }
        driver
    }

    fn around(mut engine: Engine, has_calendars: bool, config: Config) -> Self {
        engine.presence().salt = Digest::of_texts([&config.seed]).short();
        let mut log = Log::default();
        log.merges = config.logs;
        let (effects, handlers, attempts, counts, seen, calls, wishes, session, stop) = Default::default();
        let (has_rung, store, transaction, chores, farewells, outage, doubted, refresh) = Default::default();
        Self {
            history: History::new(config.history),
            config,
            engine,
            has_calendars,
            effects,
            log,
            handlers,
            attempts,
            counts,
            seen,
            calls,
            wishes,
            session,
            stop,
            has_rung,
            store,
            transaction,
            chores,
            farewells,
            outage,
            doubted,
            refresh,
        }
    }

    /// This is the child of a fork. It keeps the handlers, and jobs that are only in memory; all else was the
    /// parent's.
    pub fn forked(&mut self, seed: String) {
        let (mut engine, handlers) = (std::mem::take(&mut self.engine), std::mem::take(&mut self.handlers));
        if self.config.storage != Storage::Memory {
            engine.clear();
        }
        let is_heard = self.history.is_heard;
        *self = Self {
            handlers,
            ..Self::around(engine, self.has_calendars, Config { seed, ..self.config.clone() })
        };
        (self.store.has_strays, self.history.is_heard) = (true, is_heard);
    }

    /// The limits that it was built with.
    pub fn limits(&self) -> Limits {
        self.engine.limits()
    }

    /// Reads a job's document, for [`Call::Add`], and gives its handler's name. With `has_handler`, the host must
    /// register a handler under that name at once.
    ///
    /// # Errors
    /// Whatever is wrong with the document.
    pub fn read_job(&mut self, document: &Value, has_handler: bool) -> Result<(Job, String)> {
        let job = self.engine.prepare(document)?;
        let handler = job.shared_handler().unwrap_or(job.id()).to_string();
        self.handlers.share(job.shared_handler());
        if has_handler {
            self.gain_handler(&handler, job.shared_handler().is_none());
        }
        Ok((Job(job), handler))
    }

    /// Reads an event, for [`Call::Emit`].
    ///
    /// # Errors
    /// Whatever is wrong with it.
    pub fn read_event(&self, event: Value) -> Result<Event> {
        Event::new(event, &self.limits())
    }

    /// Reads the arguments of `runs`, for [`Call::Runs`].
    ///
    /// # Errors
    /// Whatever is wrong with them.
    pub fn read_filter(&self, filter: &Value) -> Result<Filter> {
        Filter::read(filter, self.engine.zone())
    }

    /// The host wants every [`Effect::Record`] from now on.
    pub fn listen(&mut self) {
        self.history.is_heard = true;
    }

    /// Queues a call. It is answered once it is committed, or has failed.
    pub fn call(&mut self, call: Call) -> CallId {
        let id = self.next_call();
        self.calls.push_back((id, call));
        id
    }

    /// The host has a handler of this name from now on.
    pub fn handle(&mut self, name: &str) {
        self.gain_handler(name, false);
    }

    fn gain_handler(&mut self, name: &str, is_own: bool) {
        if self.handlers.gain(name, is_own, &mut self.engine)
            && let Some(session) = &mut self.session
        {
            self.handlers.changed.insert(name.into());
            session.is_stale = true;
        }
    }

    /// A handler has returned, or has failed with this error and stack. `is_interrupted` says that the failure came
    /// of the host's shutting down.
    pub fn ended(
        &mut self,
        attempt: AttemptId,
        failure: Option<(Error, String)>,
        is_interrupted: bool,
        now: Now,
    ) {
        let (now, is_interrupted) = (self.local(now), is_interrupted && self.stop.is_some());
        self.attempts.ended(attempt, failure, is_interrupted, now, self.is_frozen());
    }

    /// The notice that the handler of an abandoned attempt cannot be stopped.
    pub fn stuck(&self, run: &Run, now: Now) -> Notice {
        let mut notice = Notice::new(NoticeKind::Stuck, Some(run.ticket.job()), self.local(now).wall);
        notice.about(run.ticket.clone(), run.time);
        notice
    }

    /// A callback has kept every handler from running for this long, which is charged to none of them.
    pub fn excuse(&mut self, millis: i64) {
        self.attempts.excuse(millis);
    }

    /// A timer that the host set for [`sleep`](Self::sleep) has fired.
    pub fn ring(&mut self, now: Now) {
        self.has_rung = true;
        if self.transaction.as_ref().is_some_and(|transaction| transaction.is_overdue(now)) {
            self.give_up_on_store(now);
        }
    }

    /// Anything may have changed, so the next pass comes at once and looks at everything. With `retries`, it does
    /// not wait for the back-off either.
    pub fn nudge(&mut self, retries: bool) {
        if let Some(session) = &mut self.session {
            (session.is_stale, session.must_sweep, session.must_watch) = (true, true, true);
        }
        self.outage.iter_mut().for_each(|outage| outage.is_nudged |= retries);
    }

    /// Whether a transaction is under way that has not been given up.
    pub fn is_busy(&self) -> bool {
        self.transaction.as_ref().is_some_and(|transaction| transaction.silence.is_none())
    }

    /// What the host must do now.
    pub fn poll(&mut self, now: Now) -> Vec<Effect> {
        self.watch_clock(self.local(now));
        self.log.flush(now.steady, &mut self.effects);
        self.attempts.expire(self.local(now), self.is_frozen(), &mut self.effects);
        loop {
            self.tend_outage(self.local(now));
            self.advance_lifecycle(now);
            if self.transaction.is_some() || !self.wants_transaction(self.local(now)) {
                break;
            }
            self.transaction = Some(Transaction::new(now));
            if self.config.storage != Storage::Memory {
                self.effects.push(Effect::Transact);
                break;
            }
            let outcome = self.step(Reply::Done, now).map(drop);
            self.settle(outcome, now);
        }
        self.has_rung &= self.transaction.is_some();
        std::mem::take(&mut self.effects)
    }

    /// How long the host may sleep, if nothing happens meanwhile.
    pub fn sleep(&self, now: Now) -> Sleep {
        let (mut sleep, now) = (Sleep::default(), self.local(now));
        sleep.at_most(self.attempts.next_timeout().map(|time| time - now.steady));
        self.stop.iter().for_each(|stop| stop.limit(&mut sleep, now));
        if let Some(transaction) = self.transaction.as_ref().filter(|_| self.is_busy()) {
            sleep.until(transaction.deadline, now);
        }
        let Some(session) = &self.session else { return sleep };
        if let Some(outage) = self.outage.as_ref().filter(|_| self.transaction.is_none()) {
            sleep.at_most(Some(outage.retry - now.steady));
        } else if self.transaction.is_none() {
            sleep.at_most(self.time_to_work(session, now));
            sleep.really_at_most(
                session.next_poll.filter(|_| !session.is_ending()).map(|time| time - now.real),
            );
        }
        if self.config.is_alarmed {
            // An object that is evicted in mid-run must be woken to deliver it again, and a deployment wakes none.
            sleep.at_most((!self.attempts.is_empty()).then_some(LONGEST_SLEEP));
            sleep.at_most(session.outlook.held.then_some(HOUR));
            // Whole days keep the alarm the same from call to call. The platform cannot hold a far one.
            let longest = if self.has_calendars { DAY } else { 365 * DAY } - now.wall.rem_euclid(DAY);
            sleep.clock = sleep.clock.map(|delay| delay.min(longest));
        } else {
            sleep.at_most(self.log.next_flush().map(|time| time - now.steady));
            sleep.at_most((!self.config.trusts_timers).then_some(LONGEST_SLEEP));
        }
        sleep
    }

    /// How long until the session needs a pass.
    fn time_to_work(&self, session: &Session, now: Now) -> Option<i64> {
        let is_polled = session.next_poll.is_some_and(|time| time <= now.real);
        if !session.is_ending() && (session.is_stale || is_polled || self.refresh.after.is_some()) {
            return Some(0);
        }
        let room = session.room(self.config.concurrency, &self.attempts, now);
        let jobs =
            session.time_to_work(room, &self.attempts, now).filter(|&wait| wait > 0 || !session.is_contended);
        // An attempt's end brings a pass, as does each poll, so pruning needs none of its own meanwhile.
        let is_idle =
            self.attempts.is_empty() && !session.is_ending() && jobs.is_none_or(|wait| wait > PRUNING_TIME);
        earliest(jobs, self.history.time_to_prune(self.config.is_alarmed, now.wall).filter(|_| is_idle))
    }

    fn wants_transaction(&self, now: Now) -> bool {
        !self.chores.is_empty() || !self.calls.is_empty() || self.has_work(now)
    }

    /// Whether there is a reason for a pass other than a call.
    fn has_work(&self, now: Now) -> bool {
        if self.needs_last_try() {
            return true;
        }
        let Some(session) = &self.session else { return false };
        let is_awake = self.has_rung || !self.config.is_alarmed;
        match &self.outage {
            _ if !session.starters.is_empty() => true,
            Some(outage) => is_awake && (outage.is_nudged || outage.retry <= now.steady),
            None => {
                self.has_unsaved()
                    || is_awake && self.time_to_work(session, now).is_some_and(|wait| wait <= 0)
            }
        }
    }

    fn has_unsaved(&self) -> bool {
        !self.attempts.ends.is_empty() || !self.doubted.repairs.is_empty()
    }

    fn watch_clock(&mut self, now: Now) {
        let (born, before) = self.seen.unwrap_or((now.steady, now.wall));
        self.seen = Some((born, now.wall));
        if let Some(session) = self.session.as_mut().filter(|_| now.wall < before - CLOCK_TOLERANCE) {
            (session.is_stale, session.must_check_clock) = (true, true);
        }
    }

    fn is_frozen(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.frozen_at().is_some())
    }

    /// The present, with the wall time as the engine is to have it.
    fn local(&self, now: Now) -> Now {
        let frozen = self.session.as_ref().and_then(Session::frozen_at);
        Now { wall: frozen.unwrap_or(now.wall).clamp(EARLIEST + DAY, LATEST - 1), ..now }
    }

    fn next_call(&mut self) -> CallId {
        self.counts.0 += 1;
        self.counts.0
    }
}
