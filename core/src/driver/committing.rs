//! What follows a transaction: its decision takes effect, or is taken back and tried again later.

use std::collections::{BTreeMap, HashSet};

use smol_str::SmolStr;

use super::calls::Call;
use super::effects::{Answer, Cancellation, Effect};
use super::pass::{Decision, Pass, Work};
use super::protocol::{Found, Outlook, Reason, Request, Storage};
use super::time::Now;
use super::transaction::{SILENCE, Stage, Transaction};
use super::{Driver, StoreState};
use crate::engine::stored::STORE_RECORD;
use crate::engine::{Notice, NoticeKind, Outcome, RunOutcome, RunRecord, Texts};
use crate::error::error;
use crate::time::SECOND;
use crate::{Error, Result};

const FIRST_RETRY: i64 = SECOND;
const LONGEST_RETRY: i64 = 30 * SECOND;
/// How long to leave due jobs that another process has locked.
const CONTENDED: i64 = 20;

pub(super) struct Outage {
    /// The steady time of the next try. Calls try at once, and do not put it off.
    pub retry: i64,
    wait: i64,
    pub is_nudged: bool,
    /// How many ends there were at the last failure.
    pub tried: usize,
    is_reported: bool,
}

/// What a commit that failed may have stored all the same.
#[derive(Default)]
pub(super) struct Doubted {
    /// For an owned store, its records as they should be, which the next commit writes over it.
    pub repairs: BTreeMap<SmolStr, Texts>,
    /// For other stores, by job, its main record before and its notices, which hold if that has changed.
    pub notices: BTreeMap<String, (Option<String>, Vec<Notice>)>,
}

fn main_record<'a>(found: &'a Found, job: &str) -> Option<&'a String> {
    found.jobs.iter().find(|(_, id, _)| id == job).map(|(.., main)| main)
}

impl Driver {
    /// Ends the transaction: it was committed, or failed and has been rolled back as far as that is known.
    pub fn settle(&mut self, outcome: Result<()>, now: Now) {
        let (Some(mut transaction), now) = (self.transaction.take(), self.local(now)) else { return };
        match (outcome, transaction.stage) {
            // It has been taken back already, whatever became of it.
            _ if transaction.silence.is_some() => {}
            (outcome, Stage::Chore { closes }) => {
                if let Some(stop) = self.stop.as_mut().filter(|_| closes) {
                    stop.error = stop.error.take().or(outcome.err());
                }
            }
            (Err(error), _) => self.fail(&mut transaction, &error, now),
            (Ok(()), Stage::Load) => self.answer_starters(&Ok(())),
            (Ok(()), Stage::Evicted) => self.put_back(std::mem::take(&mut transaction.pass)),
            (Ok(()), _) => self.commit(&mut transaction, now),
        }
        if transaction.stage == (Stage::Chore { closes: true }) {
            self.store = StoreState { basis: self.store.basis.take(), ..StoreState::default() };
            self.doubted.repairs.clear();
            self.engine.clear();
        } else if matches!(self.config.storage, Storage::Paged | Storage::Shared) {
            self.engine.clear();
        }
    }

    /// The store has said nothing for too long. Nothing more goes to it until this transaction is settled.
    pub(super) fn give_up_on_store(&mut self, now: Now) {
        let Some(mut transaction) = self.transaction.take() else { return };
        let seconds = ((now.steady - transaction.began.steady).max(now.real - transaction.began.real)
            / SECOND)
            .min(SILENCE / SECOND);
        let error = error!(StoreFailed, "the store has not answered for {seconds} seconds");
        transaction.silence = Some(error.clone());
        if !matches!(transaction.stage, Stage::Chore { .. }) {
            self.fail(&mut transaction, &error, self.local(now));
        }
        self.transaction = Some(transaction);
        self.effects.push(Effect::Disconnect);
    }

    /// What cannot wait for a store that is down: the news of attempts, and calls to one that is silent.
    pub(super) fn tend_outage(&mut self, now: Now) {
        if self.outage.is_some() {
            self.tell_ends(self.attempts.ends.len(), now);
        }
        if let Some(silence) = self.transaction.as_ref().and_then(|transaction| transaction.silence.as_ref())
        {
            self.effects
                .extend(self.calls.drain(..).map(|(call, _)| Effect::Answer(call, Err(silence.clone()))));
        }
    }

    fn commit(&mut self, transaction: &mut Transaction, now: Now) {
        let (Some(mut decision), pass) = (transaction.decision.take(), std::mem::take(&mut transaction.pass))
        else {
            return;
        };
        if !pass.is_read_only {
            if pass.storage == Storage::Owned {
                self.engine.commit();
                self.doubted.repairs.clear();
            }
            (self.outage, self.store.has_outdated) = (None, false);
            self.refresh = transaction.refresh.take().unwrap_or_default();
            self.history.commit(&mut decision.entries, transaction.reply.as_ref(), now.wall);
            self.history.tell_ends(&mut decision.entries, &mut self.effects);
            self.cancel_lost(now);
        }
        if pass.is_paged() {
            self.handlers.share_loaded(&self.engine);
        }
        let complaint = pass.work.as_ref().and_then(|work| {
            let outlook = if pass.is_paged() {
                transaction.reply.take().map(|reply| reply.outlook)
            } else {
                Some(self.engine.outlook())
            };
            self.note_work(&pass, work, &transaction.found, outlook.unwrap_or_default(), now);
            self.start_runs(work, &mut decision, now)
        });

        self.tell_ends(pass.ends.len(), now);
        self.attempts.ends.drain(..pass.ends.len());
        self.tell_once(decision.unreadable, now);
        self.tell(decision.notices.into_iter().chain(complaint), now);
        self.release_handlers(&pass, &decision.answers, &decision.expired);
        self.effects.extend(
            pass.calls.iter().zip(decision.answers).map(|((call, _), answer)| Effect::Answer(*call, answer)),
        );
        if pass.work.is_some() {
            self.answer_starters(&Ok(()));
        }
    }

    /// Signals the attempts that the store no longer has.
    fn cancel_lost(&mut self, now: Now) {
        let lost = self
            .attempts
            .tickets()
            .filter(|(_, ticket, worker)| self.engine.has_attempt(ticket, worker) == Some(false));
        for (id, fate) in
            lost.map(|(id, ticket, _)| (id, self.engine.fate(ticket, now.wall))).collect::<Vec<_>>()
        {
            let (why, outcome, end) = match fate {
                Some((Outcome::Replaced, end)) => (Cancellation::Replaced, RunOutcome::Replaced, end),
                Some((Outcome::Cancelled, end)) => (Cancellation::Cancelled, RunOutcome::Cancelled, end),
                _ => (Cancellation::Lost, RunOutcome::Interrupted, now.wall),
            };
            if let Some(started) = self.attempts.cancel(id, why, &mut self.effects) {
                self.history.tell(|| RunRecord { outcome, end: Some(end), ..started }, &mut self.effects);
            }
        }
    }

    /// Takes in what a worker's pass has shown of the store.
    fn note_work(&mut self, pass: &Pass, work: &Work, found: &Found, outlook: Outlook, now: Now) {
        self.store.has_strays &= !work.claim.sweep;
        let (page, Some(session)) = (self.page_size(), &mut self.session) else { return };
        (session.outlook, session.is_enrolled) = (outlook, true);
        let Some(room) = work.room.filter(|_| pass.is_paged()) else { return };
        let asked = Now { wall: work.claim.now, ..now };
        session.is_contended = pass.storage == Storage::Shared
            && found.due().next().is_none()
            && pass.calls.is_empty()
            && pass.ends.is_empty()
            && session.time_to_work(room, &self.attempts, asked).is_some_and(|wait| wait <= 0);
        if session.is_contended {
            session.next_poll = Some(now.real + CONTENDED);
        }
        // Orphans that only had to be deleted may be followed by more.
        if found.chosen(Reason::Orphan).any(|id| self.engine.routing(id).is_none()) {
            (session.is_stale, session.must_sweep) = (true, true);
        }
        session.width =
            if pass.is_truncated(found) && room.slots > 0 { (work.claim.starts * 2).min(page) } else { 0 };
    }

    /// Returns a notice if some other run has waited long for a slot.
    fn start_runs(&mut self, work: &Work, decision: &mut Decision, now: Now) -> Option<Notice> {
        let (runs, worker) = (std::mem::take(&mut decision.runs), SmolStr::from(&work.claim.worker));
        let Some(session) = self.session.as_mut().filter(|session| !session.is_stopping) else {
            runs.iter().for_each(|run| self.attempts.unstart(run, &worker));
            return None;
        };
        let room = work.room?;
        // Only when the jobs that were read gave too few runs is it worth reading more.
        session.width = if runs.len() < room.slots { session.width } else { 0 };
        let complaint = session.note_slots(room, &runs, self.attempts.has_backfill(), now);
        session.round.iter_mut().for_each(|round| round.has_run |= !runs.is_empty());
        let round = session.round.as_ref().map(|round| round.call);
        for (run, record) in runs.into_iter().zip(decision.entries.started.drain(..)) {
            self.log.forget(run.ticket.job());
            self.history.tell(|| record.clone(), &mut self.effects);
            self.effects.push(self.attempts.start(run, record, &worker, round, now));
        }
        complaint
    }

    fn release_handlers(&mut self, pass: &Pass, answers: &[Result<Answer>], expired: &[SmolStr]) {
        let removed = pass.calls.iter().zip(answers).flat_map(|((_, call), answer)| match (call, answer) {
            (Call::Remove(id), _) => std::slice::from_ref(id),
            (_, Ok(Answer::Synced(synced))) => &synced.removed,
            _ => &[],
        });
        let gone: Vec<_> = removed.map(String::as_str).chain(expired.iter().map(SmolStr::as_str)).collect();
        let coming = self.calls.iter().filter(|_| !gone.is_empty()).flat_map(|(_, call)| call.added());
        let coming: HashSet<_> = coming.map(|job| job.id().as_str()).collect();
        for job in gone {
            self.log.forget(job);
            if !coming.contains(job)
                && self.engine.get(job).is_none()
                && self.handlers.release(job, &mut self.engine)
            {
                self.handlers.changed.extend(self.session.as_ref().map(|_| job.into()));
                self.effects.push(Effect::Forget(job.to_owned()));
            }
        }
    }

    fn fail(&mut self, transaction: &mut Transaction, error: &Error, now: Now) {
        let mut pass = std::mem::take(&mut transaction.pass);
        if pass.storage == Storage::Owned {
            self.engine.rollback(now.wall);
        }
        self.store.is_ready &= !pass.is_paged();
        let mut calls = std::mem::take(&mut pass.calls);
        match transaction.stage {
            Stage::Write => self.doubt(transaction, &pass),
            Stage::Load => {
                calls.extend(self.calls.drain(..));
                self.chores.push_back(Request::Close);
            }
            // The host could not even begin it. What asked for it would ask again at once.
            Stage::Nothing if calls.is_empty() && pass.work.is_none() => {
                calls.extend(self.calls.drain(..));
                // One that is only slow to begin must still let go of the store.
                if transaction.silence.is_none() {
                    self.chores.pop_front();
                }
            }
            _ => {}
        }
        let is_last_try =
            self.attempts.is_empty() && pass.ends.len() >= self.attempts.ends.len() && !pass.is_read_only;
        let (was_read, was_starting) =
            (pass.is_read_only, self.session.as_ref().is_some_and(|it| !it.starters.is_empty()));
        self.put_back(pass);

        if let Some(stop) = self.stop.as_mut().filter(|_| is_last_try) {
            stop.error = Some(error.clone());
        }
        if !was_read {
            self.note_outage(error, transaction.began, now, was_starting);
        }
        self.effects.extend(calls.into_iter().map(|(call, _)| Effect::Answer(call, Err(error.clone()))));
        if was_starting && !was_read {
            self.answer_starters(&Err(error.clone()));
            self.end_session();
        }
    }

    fn note_outage(&mut self, error: &Error, began: Now, now: Now, was_starting: bool) {
        let fresh =
            Outage { retry: i64::MIN, wait: FIRST_RETRY, is_nudged: false, tried: 0, is_reported: false };
        let outage = self.outage.get_or_insert(fresh);
        if outage.retry <= began.steady {
            (outage.retry, outage.wait) = (now.steady + outage.wait, (outage.wait * 2).min(LONGEST_RETRY));
        }
        (outage.is_nudged, outage.tried) = (false, self.attempts.ends.len());
        let Some(session) = &mut self.session else { return };
        // Runs wait for the store now, not for a slot.
        session.full = None;
        session.round.iter_mut().for_each(|round| _ = round.error.get_or_insert_with(|| error.clone()));
        // Whoever is starting it gets the error itself.
        if !was_starting && !std::mem::replace(&mut outage.is_reported, true) {
            let mut notice = Notice::new(NoticeKind::Store, None, now.wall);
            notice.because(error.message());
            self.log.tell(notice, Some(error.clone()), now.steady, &mut self.effects);
        }
    }

    /// Makes good a write that may have been stored although it failed.
    fn doubt(&mut self, transaction: &mut Transaction, pass: &Pass) {
        let Some(decision) = transaction.decision.take() else { return };
        if pass.is_paged() {
            let worker = pass.worker();
            decision.runs.iter().for_each(|run| self.attempts.unstart(run, &worker));
            let mut by_job: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for notice in decision.notices {
                notice.job.clone().inspect(|job| by_job.entry(job.clone()).or_default().push(notice));
            }
            for (job, notices) in by_job {
                let before = main_record(&transaction.found, &job).cloned();
                self.doubted.notices.insert(job, (before, notices));
            }
            return;
        }
        // A floor that is too high does no harm.
        for written in transaction
            .written
            .chunk_by(|first, second| first.0 == second.0)
            .filter(|it| it[0].0 != STORE_RECORD.0)
        {
            let mut stored = self.engine.stored_texts(&written[0].0).unwrap_or_default();
            let repairs = self.doubted.repairs.entry(written[0].0.as_str().into()).or_default();
            repairs.extend(written.iter().map(|(_, key)| (key.clone(), stored.remove(key))));
        }
    }

    /// Tells the notices of a failed commit, if the jobs show that it was stored after all.
    pub(super) fn resolve_doubts(&mut self, jobs: &[String], found: &Found, now: Now) {
        for job in jobs {
            let (before, notices) = self.doubted.notices.remove(job).unwrap_or_default();
            if before.as_ref() != main_record(found, job) {
                self.tell(notices, now);
            }
        }
    }

    /// Has the next pass do what this one did not.
    fn put_back(&mut self, pass: Pass) {
        pass.calls.into_iter().rev().for_each(|call| self.calls.push_front(call));
        if let Some((Work { claim, check_clock, .. }, session)) = pass.work.zip(self.session.as_mut()) {
            (session.is_stale, session.must_sweep) = (true, true);
            session.must_check_clock |= check_clock;
            self.handlers.changed.extend(claim.offered.into_iter().chain(claim.retracted).map(SmolStr::from));
        }
    }

    fn answer_starters(&mut self, outcome: &Result<()>) {
        let starters = self.session.iter_mut().flat_map(|session| session.starters.drain(..));
        self.effects
            .extend(starters.map(|call| Effect::Answer(call, outcome.clone().map(|()| Answer::Done))));
    }

    fn tell_ends(&mut self, count: usize, now: Now) {
        for (notice, cause) in self.attempts.ends.iter_mut().take(count).filter_map(|(_, news)| news.take()) {
            self.log.tell(notice, cause, now.steady, &mut self.effects);
        }
    }

    fn tell(&mut self, notices: impl IntoIterator<Item = Notice>, now: Now) {
        for notice in notices {
            let is_standing = matches!(notice.kind, NoticeKind::Unhandled | NoticeKind::CalendarEnding);
            if !is_standing || self.log.is_news(&notice) {
                self.log.tell(notice, None, now.steady, &mut self.effects);
            }
        }
    }

    pub(super) fn tell_once(&mut self, notices: Vec<Notice>, now: Now) {
        for notice in notices {
            if self.log.is_news(&notice) {
                self.log.tell(notice, None, now.steady, &mut self.effects);
            }
        }
    }
}
