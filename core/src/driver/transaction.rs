//! The steps of one transaction, from what goes into its pass to the write that ends it.

use std::collections::{BTreeMap, HashSet};

use super::history::Recall;
use super::pages::Pages;
use super::pass::{Decision, Pass, Work};
use super::protocol::{Claim, Found, Reason, Reply, Request, Storage, Written};
use super::refresh::Refresh;
use super::time::{Deadline, Now};
use super::{Cancellation, Driver};
use crate::engine::{NoticeKind, Record, RunRecord};
use crate::error::error;
use crate::time::{MINUTE, SECOND};
use crate::{Error, Result};

/// A store that says nothing for this long is down.
pub(super) const SILENCE: i64 = 30 * SECOND;
/// Opening may migrate a large store.
const OPENING_SILENCE: i64 = 10 * MINUTE;
/// The most calls, and jobs of each kind, that one transaction takes.
const PAGE: usize = 500;
/// The same in a Durable Object, whose calls may have only 10 ms of CPU.
const SMALL_PAGE: usize = 10;

/// What the store was last asked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stage {
    Nothing,
    Chore {
        closes: bool,
    },
    Load,
    Open,
    Lock,
    Survey,
    Choose,
    Recall,
    Fetch,
    /// From here on, a failure leaves it in doubt whether the store has the changes.
    Write,
    End,
    /// It is ending with nothing written, since the worker has lost its place.
    Evicted,
}

pub(super) struct Transaction {
    pub stage: Stage,
    /// When it began.
    pub began: Now,
    pub deadline: Deadline,
    /// Set once it has been given up, though the host has yet to settle it.
    pub silence: Option<Error>,
    pub pass: Pass,
    pub found: Found,
    pages: Pages,
    pub decision: Option<Decision>,
    /// What a store that is read in pages said of the write.
    pub reply: Option<Written>,
    pub refresh: Option<Refresh>,
    /// The job and key of each record that an owned store was given.
    pub written: Vec<(String, String)>,
}

impl Transaction {
    pub fn new(now: Now) -> Self {
        let (silence, pass, found, pages, decision, reply, refresh, written) = Default::default();
        let (stage, deadline) = (Stage::Nothing, Deadline::after(SILENCE, now));
        Self { stage, began: now, deadline, silence, pass, found, pages, decision, reply, refresh, written }
    }

    pub fn is_overdue(&self, now: Now) -> bool {
        self.silence.is_none() && self.deadline.has_passed(now)
    }
}

impl Driver {
    pub(super) fn is_silent(&self) -> bool {
        self.transaction.is_some() && !self.is_busy()
    }

    pub(super) fn is_doing_chore(&self) -> bool {
        self.transaction.as_ref().is_some_and(|transaction| matches!(transaction.stage, Stage::Chore { .. }))
    }

    pub(super) fn is_reading(&self) -> bool {
        let reads = |it: &Transaction| it.pass.is_read_only && it.stage != Stage::Open;
        self.transaction.as_ref().is_some_and(reads)
    }

    pub(super) fn page_size(&self) -> usize {
        if self.config.is_alarmed { SMALL_PAGE } else { PAGE }
    }

    /// The store is migrating, and may take much longer over this step than over others.
    pub(super) fn allow_migration(&mut self, now: Now) {
        self.transaction
            .iter_mut()
            .for_each(|transaction| transaction.deadline = Deadline::after(OPENING_SILENCE, now));
    }

    /// Takes the store's reply to the last request, and gives the next, or `None` if there is no more to do. The
    /// first call of a transaction has no reply to give.
    ///
    /// # Errors
    /// The transaction must be rolled back, and settled with this error.
    pub fn step(&mut self, reply: Reply, now: Now) -> Result<Option<Request>> {
        let Some(mut transaction) = self.transaction.take() else { return Ok(None) };
        let next = transaction
            .silence
            .clone()
            .map_or_else(|| self.advance(&mut transaction, reply, self.local(now)), Err);
        if let Ok(Some((stage, _))) = &next {
            (transaction.stage, transaction.deadline) = (*stage, Deadline::after(SILENCE, now));
        }
        self.transaction = Some(transaction);
        Ok(next?.map(|(_, request)| request))
    }

    fn advance(
        &mut self,
        transaction: &mut Transaction,
        reply: Reply,
        now: Now,
    ) -> Result<Option<(Stage, Request)>> {
        match (transaction.stage, reply) {
            (Stage::Nothing, _) => return self.begin(transaction, now),
            (Stage::Load, Reply::Records(records)) => self.take_records(records, now),
            (Stage::Open, _) => {
                self.store.is_ready = true;
                return Ok(Some(self.approach(transaction, now)));
            }
            (Stage::Lock, _) => {
                self.session.iter_mut().for_each(|session| session.is_locked = true);
                return Ok(Some(self.approach(transaction, now)));
            }
            (Stage::Survey, Reply::Surveyed(surveyed)) => {
                transaction.pass.surveyed = surveyed;
                return Ok(Some((Stage::Choose, Request::Choose(Box::new(transaction.pass.want(now.wall))))));
            }
            (Stage::Choose, Reply::Found(found)) if found.is_evicted => return Ok(Some(self.evict(now))),
            (Stage::Choose, Reply::Found(found)) => {
                self.take_found(transaction, found, now);
                return self.decide_paged(transaction, now).map(Some);
            }
            (Stage::Fetch, Reply::Fetched(fetched)) => {
                transaction.pages.take(&mut self.engine, fetched, now.wall);
                return self.decide_paged(transaction, now).map(Some);
            }
            (Stage::Recall, Reply::Recalled(rows)) => {
                let read =
                    |(number, time, text): (_, _, String)| Ok((time, RunRecord::from_text(number, &text)?));
                transaction.pass.recall.take(rows.into_iter().map(read).collect::<Result<_>>()?);
                return self.decide_paged(transaction, now).map(Some);
            }
            (Stage::Write, Reply::Written(written)) => transaction.reply = Some(written),
            (Stage::Chore { .. } | Stage::Write | Stage::End | Stage::Evicted, _) => {}
            (stage, _) => {
                return Err(error!(StoreFailed, "the store gave the wrong kind of answer to {stage:?}"));
            }
        }
        Ok(None)
    }

    fn begin(&mut self, transaction: &mut Transaction, now: Now) -> Result<Option<(Stage, Request)>> {
        if let Some(chore) = self.chores.pop_front() {
            return Ok(Some((Stage::Chore { closes: matches!(chore, Request::Close) }, chore)));
        }
        let storage = self.config.storage;
        self.store.is_open = storage != Storage::Memory;
        if storage == Storage::Owned && !self.store.is_ready {
            return Ok(Some((Stage::Load, Request::Load)));
        }
        transaction.pass = self.gather(now);
        if !transaction.pass.is_paged() {
            return self.decide_whole(transaction, now);
        }
        // A Durable Object's storage can be wiped at any time.
        if !self.store.is_ready || self.config.is_alarmed {
            return Ok(Some((Stage::Open, Request::Open)));
        }
        Ok(Some(self.approach(transaction, now)))
    }

    /// The next step towards having the jobs of a store that is open.
    fn approach(&mut self, transaction: &Transaction, now: Now) -> (Stage, Request) {
        let session =
            self.session.as_mut().filter(|_| transaction.pass.work.is_some() && !self.config.is_alarmed);
        if let Some(session) = session.filter(|session| !session.is_locked) {
            session.has_locked = true;
            (Stage::Lock, Request::Lock(session.worker.to_string()))
        } else if let Some(survey) = transaction.pass.calls.iter().find_map(|(_, call)| call.survey(now.wall))
        {
            (Stage::Survey, Request::Survey(survey))
        } else {
            (Stage::Choose, Request::Choose(Box::new(transaction.pass.want(now.wall))))
        }
    }

    /// Takes what is waiting into a pass. Reads go by themselves, so that they lock nothing.
    fn gather(&mut self, now: Now) -> Pass {
        let is_read_next = self.calls.front().is_some_and(|(_, call)| call.is_read());
        // A read sees the ends that came before it, and a stream of reads holds up no run.
        let is_write_first = self.outage.is_none() && self.has_unsaved() || self.store.has_just_read;
        let is_read_only = is_read_next && !(is_write_first && self.has_work(now));
        self.store.has_just_read = is_read_only;

        let mut pass = Pass { storage: self.config.storage, is_read_only, ..Pass::default() };
        (pass.has_fixed_handlers, pass.has_history) = (self.config.is_alarmed, self.history.is_on());
        while pass.calls.len() < PAGE
            && !pass.calls.last().is_some_and(|(_, call)| call.is_wide())
            && self.calls.front().is_some_and(|(_, call)| {
                call.is_read() == is_read_only && (pass.calls.is_empty() || !call.is_wide())
            })
        {
            pass.calls.extend(self.calls.pop_front());
        }
        pass.recall = Recall::new(pass.calls.first().and_then(|(_, call)| call.filter()));
        if !is_read_only {
            pass.ends = self.attempts.ends.iter().map(|(end, _)| end.clone()).collect();
            pass.doubted = self.doubted.notices.keys().cloned().collect();
            pass.work = self.gather_work(now);
        }
        pass
    }

    fn gather_work(&mut self, now: Now) -> Option<Work> {
        let (page, is_paged) =
            (self.page_size(), matches!(self.config.storage, Storage::Paged | Storage::Shared));
        let may_tick = !self.config.is_alarmed || std::mem::take(&mut self.has_rung);
        // An object that is woken again with the same calendars cannot read what it could not before.
        let reader = self.config.is_alarmed.then(|| self.basis(now.wall));
        let session = self.session.as_mut().filter(|session| session.is_enrolled || !session.is_ending())?;
        let mut room = session.room(self.config.concurrency, &self.attempts, now);
        room.slots = if self.config.is_alarmed { room.slots.min(page) } else { room.slots };
        let is_polled = session.next_poll.is_some_and(|time| time <= now.real);
        let is_ticking = may_tick && !session.is_ending();

        let (changed, has_handler) =
            (&self.handlers.changed, |name: &&smol_str::SmolStr| self.engine.has_handler(name));
        let offered: Vec<_> = match session.is_enrolled {
            _ if !is_paged => Vec::new(),
            true => changed.iter().filter(has_handler).map(ToString::to_string).collect(),
            false => self.engine.handler_names().map(ToString::to_string).collect(),
        };
        let is_shared = self.config.storage == Storage::Shared;
        let claim = Claim {
            worker: session.worker.to_string(),
            reader: reader.unwrap_or_else(|| session.worker.to_string()),
            enrol: !session.is_enrolled,
            offered,
            retracted: changed.iter().filter(|name| !has_handler(name)).map(ToString::to_string).collect(),
            now: now.wall,
            alarms: if is_ticking { page } else { 0 },
            starts: if is_ticking && room.slots > 0 { room.slots.max(session.width).min(1 << 20) } else { 0 },
            through: room.through.min(now.wall),
            alone: is_ticking && room.slots > 0 && self.attempts.is_empty(),
            sweep: match self.config.storage {
                Storage::Memory | Storage::Owned => self.store.has_strays,
                _ => !session.is_enrolled || is_shared && is_ticking && (session.must_sweep || is_polled),
            },
        };

        // The time since the last pass was downtime, at least for the jobs of a new handler.
        let presence = self.engine.presence();
        if self.outage.is_some() || !changed.is_empty() || !session.is_enrolled && !self.config.is_alarmed {
            presence.up_since = now.wall;
        }
        // What asks for a pass from now on asks for another.
        let check_clock =
            std::mem::take(&mut session.must_check_clock) && (session.is_enrolled || !self.config.is_alarmed);
        (session.is_stale, session.must_sweep) = (false, session.must_sweep && !claim.sweep);
        if is_polled || session.next_poll.is_none() {
            session.next_poll = self.config.poll.map(|poll| now.real + poll);
        }
        self.handlers.changed.clear();
        let refresh = self.refresh.after.clone().filter(|_| is_ticking).map(|after| (after, page));
        // A commit that seemed to fail may have cancelled one too.
        let is_watching = std::mem::take(&mut session.must_watch) || is_polled || self.outage.is_some();
        let watched =
            self.attempts.tickets().filter(|_| is_watching).map(|(_, ticket, _)| ticket.job().to_owned());
        Some(Work {
            claim,
            room: is_ticking.then_some(room),
            check_clock,
            watched: watched.collect(),
            refresh,
        })
    }

    fn basis(&mut self, now: i64) -> String {
        self.store.basis.get_or_insert_with(|| self.engine.basis(now).to_string()).clone()
    }

    fn take_records(&mut self, records: Vec<Record>, now: Now) {
        self.engine.clear();
        self.engine.load_each(records, now.wall);
        self.handlers.share(self.engine.shared_handlers());
        (self.store.is_ready, self.store.has_outdated, self.store.has_strays) = (true, true, true);
        self.tell_once(self.engine.unreadable_jobs(now.wall), now);
    }

    fn take_found(&mut self, transaction: &mut Transaction, mut found: Found, now: Now) {
        let pass = &transaction.pass;
        self.resolve_doubts(&pass.doubted, &found, now);
        if pass.is_truncated(&found) {
            found.jobs.retain(|(reason, ..)| *reason != Reason::Backfill);
        }
        let added = pass.calls.iter().flat_map(|(_, call)| call.added());
        let added: HashSet<_> = added.map(|job| job.id().as_str()).collect();
        transaction.pages = Pages::new(pass.work.as_ref().map_or(0, |work| work.claim.starts));
        self.engine.set_floor(found.floor);
        let jobs: BTreeMap<_, _> = found.jobs.iter().map(|(_, id, main)| (id.as_str(), main)).collect();
        for (id, main) in jobs {
            let thorough =
                (pass.is_read_only || added.contains(id), self.log.has_told(NoticeKind::Error, id));
            transaction.pages.admit(&mut self.engine, id, main, thorough, now.wall);
        }
        transaction.found = found;
    }

    /// Its attempts may be running elsewhere by now, so it lets them all go and asks for its place again.
    fn evict(&mut self, now: Now) -> (Stage, Request) {
        self.attempts.release_all(Cancellation::Lost, now.wall, &mut self.effects);
        if let Some(session) = &mut self.session {
            (session.is_locked, session.is_enrolled) = (false, false);
        }
        (Stage::Evicted, Request::End)
    }

    fn decide(&mut self, transaction: &Transaction, now: Now) -> Decision {
        let (pass, session) =
            (&transaction.pass, self.session.as_ref().filter(|_| transaction.pass.work.is_some()));
        let presence = self.engine.presence();
        presence.worker = session.map(|session| session.worker.clone());
        presence.crowded = session.and_then(|session| session.crowded);
        if session.is_none() && !pass.is_read_only {
            presence.up_since = now.wall;
        }
        if !pass.is_read_only && (pass.is_paged() || self.store.has_outdated) {
            self.engine.touch_outdated();
        }
        pass.decide(&mut self.engine, &transaction.found, now.wall)
    }

    /// For an engine that holds every job.
    fn decide_whole(&mut self, transaction: &mut Transaction, now: Now) -> Result<Option<(Stage, Request)>> {
        self.history.recall(&mut transaction.pass.recall, now.wall);
        transaction.decision = Some(self.decide(transaction, now));
        if self.config.storage == Storage::Memory || transaction.pass.is_read_only {
            return Ok(None);
        }
        let mut jobs = self.engine.pending()?;
        for (job, texts) in &self.doubted.repairs {
            let pending = jobs.entry(job.clone()).or_default();
            texts
                .iter()
                .for_each(|(key, text)| _ = pending.entry(key.clone()).or_insert_with(|| text.clone()));
        }
        let records = self.engine.to_records(jobs)?;
        transaction.written = records.iter().map(|record| (record.job.clone(), record.key.clone())).collect();
        Ok((!records.is_empty()).then_some((Stage::Write, Request::Commit(records))))
    }

    /// Decides again and again, until the pass has had every record that it asked for.
    fn decide_paged(&mut self, transaction: &mut Transaction, now: Now) -> Result<(Stage, Request)> {
        if let Some(query) = transaction.pass.recall.query() {
            return Ok((Stage::Recall, Request::Recall(query)));
        }
        loop {
            let ranges = transaction.pages.ranges();
            if !ranges.is_empty() {
                return Ok((Stage::Fetch, Request::Fetch(ranges)));
            }
            let (decision, Transaction { pass, found, .. }) = (self.decide(transaction, now), &*transaction);
            let write =
                (!pass.is_read_only).then(|| pass.write(&self.engine, found, now.wall)).transpose()?;
            self.attempts
                .tickets()
                .for_each(|(_, ticket, worker)| _ = self.engine.has_attempt(ticket, worker));
            if transaction.pages.heed_doubts(&mut self.engine, now.wall) {
                continue;
            }
            let entries = &transaction.decision.insert(decision).entries;
            let Some(mut write) = write else { return Ok((Stage::End, Request::End)) };
            let (work, size) = (transaction.pass.work.as_ref(), self.page_size());
            write.journal = self.history.journal(entries, work.map(|_| size), now.wall)?;
            let (page, steady) =
                (work.and_then(|work| Some(work.refresh.as_ref()?.1)), work.map(|_| now.steady));
            let (basis, writes_jobs) = (self.basis(now.wall), !write.jobs.is_empty());
            let (refresh, change) = self.refresh.next(&basis, &transaction.found, page, steady, writes_jobs);
            (transaction.refresh, write.basis) = (Some(refresh), change);
            return Ok((Stage::Write, Request::Write(Box::new(write))));
        }
    }
}
