//! Starting, running what is due, and stopping. These take effect in the order that they are called.

use super::Driver;
use super::effects::{Answer, CallId, Cancellation, Effect};
use super::protocol::{Request, Storage};
use super::session::{Round, Session};
use super::time::{Deadline, Now, Sleep};
use crate::engine::instants::instant;
use crate::engine::{Notice, NoticeKind};
use crate::error::error;
use crate::time::{MINUTE, SECOND};
use crate::{Error, Result, Time};

/// The real time that the last commit is given once a stop's own has run out.
const LAST_COMMIT: i64 = 2 * SECOND;

pub(super) enum Wish {
    Start,
    /// With the time to stand still at, if one was given.
    RunDue(Option<i64>),
}

pub(super) struct Stop {
    calls: Vec<CallId>,
    /// When to signal the handlers, to give up on them, and in real time to give up on the store.
    signal: Option<Deadline>,
    give_up: Option<Deadline>,
    leave: Option<i64>,
    /// Why the last changes could not be stored.
    pub error: Option<Error>,
    /// Only the letting go of the store is left.
    is_closing: bool,
}

impl Stop {
    pub fn limit(&self, sleep: &mut Sleep, now: Now) {
        self.signal.into_iter().chain(self.give_up).for_each(|deadline| sleep.until(deadline, now));
        sleep.really_at_most(self.leave.map(|time| time - now.real));
    }
}

impl Driver {
    /// Runs jobs as they fall due. It is answered once the store is open and this worker may run its jobs.
    pub fn start(&mut self) -> CallId {
        let id = self.next_call();
        self.wishes.push_back((id, Wish::Start));
        id
    }

    /// Runs everything that is due, and is answered once those runs have ended. Given a time, the
    /// engine's stands still at it meanwhile.
    ///
    /// # Errors
    /// `OutOfRange` for a time outside the years 1 to 9999.
    pub fn run_due(&mut self, time: Option<Time>) -> Result<CallId> {
        let (time, id) = (time.map(instant).transpose()?, self.next_call());
        self.wishes.push_back((id, Wish::RunDue(time)));
        Ok(id)
    }

    /// Starts nothing more, signals the handlers after `grace`, gives them `timeout` more, stores what is left and
    /// closes the store. A `start` or `run_due` that is still waiting gives way.
    pub fn stop(&mut self, grace: i64, timeout: i64, now: Now) -> CallId {
        let id = self.next_call();
        self.effects.extend(self.wishes.drain(..).map(|(call, _)| Effect::Answer(call, Ok(Answer::Done))));
        if let Some(session) = &mut self.session {
            session.is_stopping = true;
            self.effects
                .extend(session.starters.drain(..).map(|call| Effect::Answer(call, Ok(Answer::Done))));
        }
        let (signal, give_up) =
            (Deadline::after(grace, now), Deadline::after(grace.saturating_add(timeout), now));
        match &mut self.stop {
            Some(stop) => {
                stop.calls.push(id);
                stop.signal = stop.signal.map(|other| other.min(signal));
                stop.give_up = stop.give_up.map(|other| other.min(give_up));
            }
            None => {
                let (signal, give_up) = (Some(signal), Some(give_up));
                self.stop = Some(Stop {
                    calls: vec![id],
                    signal,
                    give_up,
                    leave: None,
                    error: None,
                    is_closing: false,
                });
            }
        }
        id
    }

    /// Whether it is started, stopping or inside a `run_due`.
    pub fn is_active(&self) -> bool {
        self.session.is_some() || self.stop.is_some() || !self.wishes.is_empty()
    }

    pub(super) fn advance_lifecycle(&mut self, now: Now) {
        self.advance_stop(self.local(now));
        self.advance_round(self.local(now));
        let is_through = self.is_silent() || self.chores.is_empty() && !self.is_doing_chore();
        if is_through && let Some(stop) = self.stop.take_if(|stop| stop.is_closing) {
            let outcome = || stop.error.clone().map_or(Ok(Answer::Done), Err);
            self.farewells.extend(stop.calls.iter().map(|&call| (call, outcome())));
        }
        if is_through {
            self.effects.extend(self.farewells.drain(..).map(|(call, answer)| Effect::Answer(call, answer)));
            self.grant_wishes(now);
        }
    }

    fn grant_wishes(&mut self, now: Now) {
        while self.stop.is_none() && self.session.as_ref().is_none_or(|session| session.round.is_none()) {
            let Some((call, wish)) = self.wishes.pop_front() else { return };
            match (wish, &mut self.session, self.transaction.as_ref().and_then(|it| it.silence.clone())) {
                (Wish::Start, Some(session), _) if !session.starters.is_empty() => {
                    session.starters.push(call)
                }
                (Wish::Start, Some(_), _) => self.effects.push(Effect::Answer(call, Ok(Answer::Done))),
                (Wish::RunDue(_), Some(_), _) => {
                    let error = error!(Invalid, "the scheduler is already running its jobs as they fall due");
                    self.effects.push(Effect::Answer(
                        call,
                        Err(error.with_hint("stop it first, or do not start it")),
                    ));
                }
                (_, None, Some(silence)) => self.effects.push(Effect::Answer(call, Err(silence))),
                (Wish::Start, None, None) => self.begin_session(None).starters.push(call),
                (Wish::RunDue(time), None, None) => {
                    let (cutoff, is_frozen) = (time.unwrap_or(self.local(now).wall), time.is_some());
                    self.begin_session(Some(Round { call, cutoff, is_frozen, has_run: false, error: None }));
                }
            }
        }
    }

    /// Each has a name of its own, so that it inherits no attempt from an earlier one.
    pub(super) fn begin_session(&mut self, round: Option<Round>) -> &mut Session {
        self.counts.1 += 1;
        self.outage = None;
        self.session.insert(Session::new(format!("{}-{}", self.config.seed, self.counts.1).into(), round))
    }

    pub(super) fn end_session(&mut self) {
        let Some(session) = self.session.take() else { return };
        self.log.flush_all(&mut self.effects);
        self.handlers.changed.clear();
        if session.has_locked {
            self.chores.push_back(Request::Unlock);
            // Otherwise its lease runs out.
            if self.config.storage == Storage::Shared && self.outage.is_none() {
                self.chores.push_back(Request::Withdraw(session.worker.to_string()));
            }
        }
        if let Some(Round { call, error, .. }) = session.round {
            self.farewells.push((call, error.map_or(Ok(Answer::Done), Err)));
        }
    }

    /// Whether a stop or a failed round has changes left that it has not tried to store since its last handler
    /// ended. That try does not wait for the back-off.
    pub(super) fn needs_last_try(&self) -> bool {
        let is_ending = self.stop.as_ref().is_some_and(|stop| stop.error.is_none() && !stop.is_closing)
            || self.stop.is_none()
                && self.session.as_ref().is_some_and(Session::is_ending)
                && !self.attempts.ends.is_empty();
        let is_untried = self.stop.is_some()
            || self.outage.as_ref().is_none_or(|outage| outage.tried < self.attempts.ends.len());
        let is_open = self.store.is_open || self.config.storage == Storage::Memory;
        is_ending && is_untried && is_open && self.attempts.is_empty() && self.has_unsaved()
    }

    fn advance_stop(&mut self, now: Now) {
        let Some(stop) = &mut self.stop else { return };
        if stop.signal.take_if(|signal| signal.has_passed(now)).is_some() {
            self.attempts.signal_all(&mut self.effects);
        }
        if stop.give_up.take_if(|give_up| give_up.has_passed(now)).is_some() {
            self.attempts.release_all(Cancellation::Stopped, now.wall, &mut self.effects);
            stop.leave = Some(now.real + LAST_COMMIT);
        }
        let first_call = stop.calls[0];
        if let Some(leave) = stop.leave.filter(|&leave| leave <= now.real) {
            // A store that answers, however slowly, may still be let go.
            stop.leave = Some(leave + LAST_COMMIT);
            if self.is_busy() {
                self.give_up_on_store(now);
            }
        }
        let has_earlier_calls = self.calls.front().is_some_and(|(call, _)| *call < first_call);
        let is_working = self.is_busy() || !self.is_silent() && (has_earlier_calls || self.needs_last_try());
        if !self.attempts.is_empty() || is_working || self.stop.as_ref().is_some_and(|stop| stop.is_closing) {
            return;
        }
        let silence = self.transaction.as_ref().and_then(|transaction| transaction.silence.clone());
        let has_unsaved = self.has_unsaved();
        if let Some(stop) = &mut self.stop {
            (stop.is_closing, stop.error) = (true, stop.error.take().or(silence).filter(|_| has_unsaved));
        }
        self.end_session();
        self.log.flush_all(&mut self.effects);
        self.chores.extend(self.store.is_open.then_some(Request::Close));
    }

    fn advance_round(&mut self, now: Now) {
        let Some(session) = self.session.as_ref().filter(|_| self.stop.is_none() && self.attempts.is_empty())
        else {
            return;
        };
        let Some(round) = &session.round else { return };
        let is_over = match round.error {
            Some(_) => self.is_silent() || self.transaction.is_none() && !self.needs_last_try(),
            None => {
                self.transaction.is_none()
                    && !self.has_unsaved()
                    && self.time_to_work(session, now).is_none_or(|wait| wait > 0)
            }
        };
        if !is_over {
            return;
        }
        let is_new = self.counts.1 == 1 && self.seen.is_some_and(|(born, _)| now.steady - born < MINUTE);
        if is_new
            && self.config.storage == Storage::Memory
            && !round.has_run
            && !round.is_frozen
            && self.engine.has_jobs()
        {
            let mut notice = Notice::new(NoticeKind::Never, None, now.wall);
            notice.because(
                "nothing can be due: with no store, jobs count from when this process added them; give the scheduler a store",
            );
            self.log.tell(notice, None, now.steady, &mut self.effects);
        }
        self.end_session();
    }
}
