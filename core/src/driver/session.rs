//! One worker, from a `start` to the stop or through one `run_due`: when it needs a pass, and what it may start.

use smol_str::SmolStr;

use super::attempts::Attempts;
use super::effects::CallId;
use super::protocol::Outlook;
use super::time::Now;
use crate::Error;
use crate::engine::instants::earliest;
use crate::engine::{Notice, NoticeKind, Room, Run, Suspects};
use crate::time::MINUTE;

/// How long a run waits for a slot before that is reported.
const LONG_WAIT: i64 = MINUTE;
/// A worker empties its slots for a run that must be alone, unless an attempt has already taken this long.
const LONGEST_DRAIN: i64 = MINUTE;

/// One `run_due`.
pub(super) struct Round {
    pub call: CallId,
    /// It ends when nothing that was due by this time is left.
    pub cutoff: i64,
    /// The caller gave that time, so it stands still.
    pub is_frozen: bool,
    pub has_run: bool,
    pub error: Option<Error>,
}

#[derive(Default)]
pub(super) struct Session {
    pub worker: SmolStr,
    /// The `start` calls that wait for the store to be ready.
    pub starters: Vec<CallId>,
    pub round: Option<Round>,
    pub is_stopping: bool,
    /// It has asked for the run lock, or its lease, and must give that back.
    pub has_locked: bool,
    /// It has that now.
    pub is_locked: bool,
    /// A pass of its own has been committed.
    pub is_enrolled: bool,
    pub outlook: Outlook,
    /// The outlook may be out of date.
    pub is_stale: bool,
    /// The next pass looks for dead workers and orphans.
    pub must_sweep: bool,
    /// The next pass looks for attempts that another process has cancelled.
    pub must_watch: bool,
    /// The next pass looks for jobs that are ahead of the clock.
    pub must_check_clock: bool,
    /// The real time at which to look for what other processes have changed.
    pub next_poll: Option<i64>,
    /// What is due is locked by others, so the outlook is no reason for a pass.
    pub is_contended: bool,
    /// How many due jobs to read, if that is more than the free slots.
    pub width: usize,
    /// Since what steady time every slot has been taken, and whether a wait for one has been reported.
    pub full: Option<(i64, bool)>,
    /// The latest stretch in which they were, some by backfills.
    pub crowded: Option<(i64, i64)>,
}

impl Session {
    pub fn new(worker: SmolStr, round: Option<Round>) -> Self {
        Self { worker, round, is_stale: true, must_sweep: true, must_check_clock: true, ..Self::default() }
    }

    pub fn frozen_at(&self) -> Option<i64> {
        self.round.as_ref().filter(|round| round.is_frozen).map(|round| round.cutoff)
    }

    /// Whether it starts no more runs.
    pub fn is_ending(&self) -> bool {
        self.is_stopping || self.round.as_ref().is_some_and(|round| round.error.is_some())
    }

    /// The steady time until which it leaves its slots empty for a run that must be alone.
    fn drain_end(&self, attempts: &Attempts, now: Now) -> Option<i64> {
        let end = attempts.oldest().filter(|_| self.outlook.alone)? + LONGEST_DRAIN;
        (end > now.steady).then_some(end)
    }

    pub fn room(&self, concurrency: usize, attempts: &Attempts, now: Now) -> Room {
        let is_closed =
            self.is_ending() || attempts.has_one_alone() || self.drain_end(attempts, now).is_some();
        Room {
            slots: if is_closed { 0 } else { concurrency.saturating_sub(attempts.count()) },
            through: self.round.as_ref().map_or(i64::MAX, |round| round.cutoff),
            backfills: true,
            suspects: if attempts.is_empty() { Suspects::Alone } else { Suspects::Wait },
        }
    }

    /// How long until the outlook calls for a pass.
    pub fn time_to_work(&self, room: Room, attempts: &Attempts, now: Now) -> Option<i64> {
        let outlook = &self.outlook;
        let from_now =
            |time: i64| (time <= now.wall || self.frozen_at().is_none()).then_some(time - now.wall);
        let mut wait = outlook.alarm.and_then(from_now);
        if room.slots > 0 {
            let start = outlook.start.as_ref().map(|(time, _)| *time).filter(|&time| time <= room.through);
            let is_ready = outlook.backfill || outlook.alone && room.suspects == Suspects::Alone;
            wait = earliest(wait, if is_ready { Some(0) } else { start.and_then(from_now) });
        } else {
            wait = earliest(wait, self.time_to_complain(now));
            wait = earliest(wait, self.drain_end(attempts, now).map(|end| end - now.steady));
        }
        wait.filter(|_| !self.is_ending())
    }

    /// How long until the first run in line has waited long for a slot.
    fn time_to_complain(&self, now: Now) -> Option<i64> {
        let (since, _) = self.full.filter(|(_, is_reported)| !is_reported)?;
        let &(start, _) = self.outlook.start.as_ref()?;
        let overdue = match &self.round {
            Some(round) if start > round.cutoff => return None,
            Some(Round { is_frozen: true, .. }) => i64::MAX,
            _ => now.wall - start,
        };
        Some(LONG_WAIT - overdue.min(now.steady - since))
    }

    /// Takes stock after a pass that could have filled `room`, and did start `runs`.
    pub fn note_slots(&mut self, room: Room, runs: &[Run], has_backfill: bool, now: Now) -> Option<Notice> {
        let is_waiting =
            self.outlook.start.as_ref().is_some_and(|(time, _)| *time <= now.wall.min(room.through));
        if runs.len() < room.slots && !is_waiting && !runs.iter().any(|run| run.alone) {
            (self.full, self.crowded) = (None, None);
            return None;
        }
        // A backfill starts only when nothing else waits.
        let is_new = runs.iter().any(|run| run.cause == crate::engine::Cause::Backfill) && !is_waiting;
        self.crowded = match self.crowded {
            _ if is_new => Some((now.wall, i64::MAX)),
            None if has_backfill => Some((now.wall, i64::MAX)),
            Some((from, to)) if !has_backfill => Some((from, to.min(now.wall))),
            crowded => crowded,
        };
        let (since, _) = *self.full.get_or_insert((now.steady, false));
        self.time_to_complain(now).filter(|&wait| wait <= 0)?;
        self.full = Some((since, true));
        let (time, job) = self.outlook.start.as_ref()?;
        let mut notice = Notice::new(NoticeKind::Waiting, Some(job), now.wall);
        notice
            .covering(*time, *time)
            .because("raise `concurrency`, or give the jobs that hold the slots a `timeout`");
        Some(notice)
    }
}
