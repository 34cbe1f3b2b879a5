//! The attempts whose handlers are running, each in a slot, and the ends that have yet to be stored.

use std::collections::{BTreeMap, BTreeSet};

use smol_str::SmolStr;

use super::effects::{AttemptId, CallId, Cancellation, Effect};
use super::time::Now;
use crate::Error;
use crate::engine::history::failure_text;
use crate::engine::{Cause, Ending, Notice, NoticeKind, Run, RunOutcome, RunRecord, Ticket};

/// How an attempt ended.
#[derive(Clone, Debug)]
pub(super) struct End {
    pub ticket: Ticket,
    pub worker: SmolStr,
    pub ending: Ending,
    pub time: i64,
    /// `None` if it never began.
    pub record: Option<RunRecord>,
}

/// A notice, with the error behind it.
type News = (Notice, Option<Error>);

struct Live {
    ticket: Ticket,
    worker: SmolStr,
    /// The steady time at which it began.
    began: i64,
    /// The steady time of its timeout.
    expires: Option<i64>,
    record: RunRecord,
    is_alone: bool,
    is_signalled: bool,
}

#[derive(Default)]
pub(super) struct Attempts {
    /// Oldest first.
    live: BTreeMap<AttemptId, Live>,
    timeouts: BTreeSet<(i64, AttemptId)>,
    /// Steady time that the host spent in callbacks while no handler could run.
    excused: i64,
    started: AttemptId,
    /// In order, each with what there is to tell of it once it is stored or cannot be.
    pub ends: Vec<(End, Option<News>)>,
}

impl Attempts {
    pub fn count(&self) -> usize {
        self.live.len()
    }

    pub fn is_empty(&self) -> bool {
        self.live.is_empty()
    }

    pub fn has_backfill(&self) -> bool {
        self.live.values().any(|live| live.record.cause == Cause::Backfill)
    }

    /// Such an attempt is the only one.
    pub fn has_one_alone(&self) -> bool {
        self.live.values().next().is_some_and(|live| live.is_alone)
    }

    /// The steady time at which the oldest began.
    pub fn oldest(&self) -> Option<i64> {
        self.live.values().next().map(|live| live.began)
    }

    pub fn tickets(&self) -> impl Iterator<Item = (AttemptId, &Ticket, &SmolStr)> {
        self.live.iter().map(|(id, live)| (*id, &live.ticket, &live.worker))
    }

    /// The steady time of the next timeout.
    pub fn next_timeout(&self) -> Option<i64> {
        self.timeouts.first().map(|(time, _)| time + self.excused)
    }

    pub fn excuse(&mut self, millis: i64) {
        self.excused += millis.max(0);
    }

    /// Its timeout counts from here, so a slow commit takes nothing from it.
    pub fn start(
        &mut self,
        run: Run,
        record: RunRecord,
        worker: &SmolStr,
        round: Option<CallId>,
        now: Now,
    ) -> Effect {
        self.started += 1;
        let expires = run.deadline.map(|deadline| now.steady - self.excused + (deadline - run.start));
        self.timeouts.extend(expires.map(|time| (time, self.started)));
        let live = Live {
            ticket: run.ticket.clone(),
            worker: worker.clone(),
            began: now.steady,
            expires,
            record,
            is_alone: run.alone,
            is_signalled: false,
        };
        self.live.insert(self.started, live);
        Effect::Start(self.started, Box::new(run), round)
    }

    /// Takes back a run whose start was stored, or may have been, and whose handler was never called.
    pub fn unstart(&mut self, run: &Run, worker: &SmolStr) {
        let end = End {
            ticket: run.ticket.clone(),
            worker: worker.clone(),
            ending: Ending::Unstarted,
            time: run.start,
            record: None,
        };
        // Each failed try of an outage gives the same runs again.
        if !self.ends.iter().any(|(other, _)| {
            other.ending == end.ending && (&other.ticket, &other.worker) == (&end.ticket, worker)
        }) {
            self.ends.push((end, None));
        }
    }

    /// The handler has returned, or failed. `now.wall` is the engine's time.
    pub fn ended(
        &mut self,
        id: AttemptId,
        failure: Option<(Error, String)>,
        is_interrupted: bool,
        now: Now,
        is_frozen: bool,
    ) {
        let Some(mut live) = self.take(id) else { return };
        if live.expires.is_some_and(|expires| expires + self.excused < now.steady) {
            return self.time_out(live, now, is_frozen);
        }
        match failure {
            None => self.record(live, Ending::Succeeded, now.wall, None),
            Some(_) if live.is_signalled || is_interrupted => {
                self.record(live, Ending::Released, now.wall, None)
            }
            Some((error, stack)) => {
                live.record.error = Some(failure_text(error.message(), &stack));
                let mut notice = live.notice(NoticeKind::Threw, now.wall);
                notice.because(error.message());
                self.record(
                    live,
                    Ending::Failed(error.message().to_owned()),
                    now.wall,
                    Some((notice, Some(error))),
                );
            }
        }
    }

    pub fn expire(&mut self, now: Now, is_frozen: bool, effects: &mut Vec<Effect>) {
        while let Some(&(_, id)) = self.timeouts.first().filter(|(time, _)| time + self.excused <= now.steady)
        {
            if let Some(live) = self.give_up(id, Cancellation::Timeout, effects) {
                self.time_out(live, now, is_frozen);
            }
        }
    }

    /// It ended at its deadline, however late that was noticed.
    fn time_out(&mut self, live: Live, now: Now, is_frozen: bool) {
        let late =
            live.expires.filter(|_| !is_frozen).map_or(0, |expires| now.steady - self.excused - expires);
        let time = (now.wall - late).max(live.record.began().min(now.wall));
        let notice = live.notice(NoticeKind::Timeout, now.wall);
        self.record(live, Ending::TimedOut, time, Some((notice, None)));
    }

    /// Asks every handler to end, and still listens for how it does.
    pub fn signal_all(&mut self, effects: &mut Vec<Effect>) {
        for (id, live) in self.live.iter_mut().filter(|(_, live)| !live.is_signalled) {
            live.is_signalled = true;
            effects.push(Effect::Cancel(*id, Cancellation::Stopped));
        }
    }

    /// Frees every slot, and has the runs delivered again.
    pub fn release_all(&mut self, why: Cancellation, wall: i64, effects: &mut Vec<Effect>) {
        while let Some(live) = self.live.keys().next().copied().and_then(|id| self.give_up(id, why, effects))
        {
            self.record(live, Ending::Released, wall, None);
        }
    }

    /// Frees the slot of an attempt that the store no longer has, and returns the record of its start.
    pub fn cancel(
        &mut self,
        id: AttemptId,
        why: Cancellation,
        effects: &mut Vec<Effect>,
    ) -> Option<RunRecord> {
        self.give_up(id, why, effects).map(|live| live.record)
    }

    fn give_up(&mut self, id: AttemptId, why: Cancellation, effects: &mut Vec<Effect>) -> Option<Live> {
        let live = self.take(id)?;
        effects.extend((!live.is_signalled).then_some(Effect::Cancel(id, why)));
        effects.push(Effect::Abandon(id));
        Some(live)
    }

    fn take(&mut self, id: AttemptId) -> Option<Live> {
        let live = self.live.remove(&id)?;
        live.expires.inspect(|&time| _ = self.timeouts.remove(&(time, id)));
        Some(live)
    }

    fn record(&mut self, live: Live, ending: Ending, time: i64, news: Option<News>) {
        let outcome = match ending {
            Ending::Succeeded => RunOutcome::Succeeded,
            Ending::Failed(_) => RunOutcome::Failed,
            Ending::TimedOut => RunOutcome::Timeout,
            _ => RunOutcome::Interrupted,
        };
        let record = Some(RunRecord { outcome, end: Some(time), ..live.record });
        self.ends.push((End { ticket: live.ticket, worker: live.worker, ending, time, record }, news));
    }
}

impl Live {
    fn notice(&self, kind: NoticeKind, time: i64) -> Notice {
        let mut notice = Notice::new(kind, Some(self.ticket.job()), time);
        notice.about(self.ticket.clone(), self.record.time);
        notice
    }
}
