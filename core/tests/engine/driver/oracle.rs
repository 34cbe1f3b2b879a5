//! The delivery promise, checked from outside: by what handlers, callers and the log were given.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use kalends::engine::{Cause, Notice, NoticeKind, Run};
use kalends::{Schedule, Time};

use crate::support::Json;

/// How an attempt stands, as its handler knows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Running,
    Succeeded,
    /// It threw or timed out.
    Failed,
    Replaced,
    Cancelled,
    /// It was given back.
    Released,
    Crashed,
}

#[derive(Debug)]
pub struct Attempt {
    pub run: Run,
    pub process: usize,
    pub fate: Fate,
    pub end: i64,
    /// Its end may never be stored: its worker crashed, stopped in an outage or was taken for dead first.
    pub may_be_lost: bool,
    /// Its end has been stored.
    pub is_saved: bool,
}

#[derive(Default)]
pub struct Account {
    pub policies: Json,
    /// Each schedule that it has had, and the stretch in which it surely had it.
    schedules: Vec<(Schedule, RangeInclusive<i64>)>,
    /// The ids that callers were given.
    promised: BTreeSet<String>,
    /// The ids that a notice has ended, and the stretches that one has dropped.
    ended: BTreeSet<String>,
    dropped: Vec<RangeInclusive<i64>>,
    /// Up to this time, notices may have been lost with a doubtful commit.
    pub unheard: i64,
    /// A write has failed in a store where another's could be taken for it, so a notice may be false.
    pub may_be_misreported: bool,
}

#[derive(Default)]
pub struct Oracle {
    pub accounts: BTreeMap<String, Account>,
    pub attempts: Vec<Attempt>,
    by_id: BTreeMap<String, Vec<usize>>,
    /// The stretches in which nothing could have run.
    pub downtime: Vec<RangeInclusive<i64>>,
    /// The runs that a caller has tried to cancel, each with whether it was told that it had.
    pub cancelled: BTreeMap<String, bool>,
    pub has_steady_clock: bool,
    pub met: BTreeSet<&'static str>,
}

impl Account {
    pub fn new(policies: Json) -> Self {
        Self { policies, ..Self::default() }
    }

    fn occurrences(&self) -> impl Iterator<Item = i64> {
        self.schedules.iter().filter(|(_, stretch)| !stretch.is_empty()).flat_map(|(schedule, stretch)| {
            let [start, end] = [*stretch.start(), stretch.end() + 1].map(Time::from_epoch_millis);
            schedule.epochs(start, end).unwrap()
        })
    }
}

impl Oracle {
    fn of_run<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = &'a Attempt> {
        self.by_id.get(&run.ticket.id()).into_iter().flatten().map(|&number| &self.attempts[number])
    }

    fn is_suspect(&self, run: &Run) -> bool {
        let earlier = self.of_run(run).filter(|attempt| attempt.run.ticket.attempt() < run.ticket.attempt());
        earlier.filter(|attempt| attempt.fate == Fate::Crashed && !attempt.may_be_lost).count() >= 2
    }

    /// From `now`, the job may have another schedule, or none.
    pub fn unsettle(&mut self, job: &str, now: i64) {
        for (_, stretch) in &mut self.accounts.get_mut(job).unwrap().schedules {
            *stretch = *stretch.start()..=(now - 1).min(*stretch.end());
        }
    }

    pub fn define(&mut self, job: &str, schedule: Schedule, peak: i64) {
        self.accounts.get_mut(job).unwrap().schedules.push((schedule, peak + 1..=i64::MAX));
    }

    pub fn promise(&mut self, ids: Vec<String>) {
        for id in ids {
            let account = self.accounts.get_mut(id.split('#').next().unwrap()).unwrap();
            assert!(account.promised.insert(id), "an id was given twice");
        }
    }

    /// Its successor may start before its own worker has heard.
    pub fn cancel(&mut self, id: &str) {
        self.cancelled.entry(id.into()).or_default();
        for &number in self.by_id.get(id).into_iter().flatten() {
            self.attempts[number].may_be_lost = true;
        }
    }

    /// The ids of the latest attempts, and of each job's requests.
    pub fn known_ids(&self) -> Vec<String> {
        let started = self.attempts.iter().rev().take(3).map(|attempt| attempt.run.ticket.id());
        started.chain(self.accounts.values().filter_map(|account| account.promised.last().cloned())).collect()
    }

    /// Each job's occurrences, in the stretches in which it surely had a schedule.
    pub fn occurrences(&self) -> impl Iterator<Item = (&String, i64)> {
        self.accounts.iter().flat_map(|(job, account)| account.occurrences().map(move |time| (job, time)))
    }

    /// Returns the attempt's index.
    pub fn start(&mut self, run: Run, process: usize, concurrency: usize) -> usize {
        let (id, account) = (run.ticket.id(), &self.accounts[run.ticket.job()]);
        let is_repeat = run.ticket.attempt() > 1 || run.cause == Cause::Rerun;
        assert!(run.time <= run.start || is_repeat, "{id} started early");
        assert_ne!(self.cancelled.get(&id), Some(&true), "{id} was cancelled");
        let was_dropped = account.dropped.iter().any(|span| span.contains(&run.time));
        assert!(
            !was_dropped || run.cause != Cause::Schedule || account.unheard > 0 || account.may_be_misreported,
            "{id} was reported as dropped"
        );
        for earlier in self.of_run(&run) {
            assert_ne!(earlier.run.ticket, run.ticket, "an attempt started twice");
            assert_eq!(earlier.run.key(), run.key(), "{id} changed its key");
            let is_over = matches!(earlier.fate, Fate::Running | Fate::Succeeded | Fate::Replaced);
            assert!(
                !is_over || earlier.may_be_lost,
                "{id} came again after {:?} on a live worker",
                earlier.fate
            );
        }
        let tries = account.policies["retry"]["attempts"].as_u64().unwrap_or(1) as usize;
        let failures =
            self.of_run(&run).filter(|attempt| attempt.fate == Fate::Failed && !attempt.may_be_lost);
        assert!(failures.count() < tries, "{id} was tried too often");

        let live = || self.attempts.iter().filter(|attempt| attempt.fate == Fate::Running);
        let overlaps = live().any(|other| other.run.ticket.job() == run.ticket.job() && !other.may_be_lost);
        assert!(!overlaps || account.policies["overlap"] == "allow", "{id} overlaps");
        let beside: Vec<_> = live().filter(|other| other.process == process).collect();
        assert!(beside.len() < concurrency, "{id} has no slot");
        assert!(beside.is_empty() || !self.is_suspect(&run), "{id} should be alone");
        assert!(
            !beside.iter().any(|other| self.is_suspect(&other.run)),
            "{id} joined a run that should be alone"
        );
        self.met.extend(self.is_suspect(&run).then_some("alone"));
        let may_be_lost = self.cancelled.contains_key(&id);
        self.by_id.entry(id).or_default().push(self.attempts.len());
        self.attempts.push(Attempt {
            run,
            process,
            fate: Fate::Running,
            end: i64::MAX,
            may_be_lost,
            is_saved: false,
        });
        self.attempts.len() - 1
    }

    pub fn hear(&mut self, notice: &Notice) {
        self.met.insert(notice.kind.as_str());
        let Some(job) = &notice.job else { return };
        let policies = &self.accounts[job].policies;
        let permitted = match notice.kind {
            NoticeKind::Overlap => policies["overlap"] == "skip" && self.was_busy(job, notice),
            NoticeKind::Catchup => policies.get("catchup").is_some(),
            NoticeKind::Grace => policies.get("grace").is_some(),
            NoticeKind::Replaced => policies["overlap"] == "replace",
            kind => kind != NoticeKind::Error,
        };
        assert!(permitted, "nothing allows: {notice}");
        let account = self.accounts.get_mut(job).unwrap();
        match (notice.kind, &notice.run) {
            // A handler that a stop has signalled is not signalled again.
            (NoticeKind::Timeout, Some(run)) => {
                self.attempts.iter_mut().rfind(|it| it.run.ticket == *run).unwrap().fate = Fate::Failed;
            }
            (NoticeKind::Failed | NoticeKind::Replaced, Some(run)) => _ = account.ended.insert(run.id()),
            (NoticeKind::Overlap | NoticeKind::Catchup | NoticeKind::Grace | NoticeKind::Paused, _) => {
                account.dropped.push(notice.first.unwrap()..=notice.last.unwrap());
            }
            _ => {}
        }
    }

    /// Whether, at both ends of the notice, a run other than a backfill was alive, or waited to retry in uptime.
    fn was_busy(&self, job: &str, notice: &Notice) -> bool {
        let own = || {
            self.attempts.iter().filter(|it| it.run.ticket.job() == job && it.run.cause != Cause::Backfill)
        };
        let is_busy = |time: i64| {
            let is_up = !self.downtime.iter().any(|stretch| stretch.contains(&time));
            let waits = |failed: &Attempt| {
                !self.of_run(&failed.run).any(|it| {
                    it.run.ticket.attempt() > failed.run.ticket.attempt()
                        && it.run.start < time
                        && !it.may_be_lost
                })
            };
            own().any(|it| {
                (it.run.start..=it.end).contains(&time)
                    || is_up && it.fate == Fate::Failed && it.end <= time && waits(it)
            })
        };
        !self.has_steady_clock || notice.first.into_iter().chain(notice.last).all(is_busy)
    }

    /// Checks that everything due has run to its end, or been reported.
    pub fn close(&self) {
        for (job, account) in &self.accounts {
            let tries = account.policies["retry"]["attempts"].as_u64().unwrap_or(1) as usize;
            let is_over = |id: &str| {
                let attempts = self.by_id.get(id).into_iter().flatten().map(|&number| &self.attempts[number]);
                let attempts: Vec<_> = attempts.collect();
                let count =
                    |fates: &[Fate]| attempts.iter().filter(|attempt| fates.contains(&attempt.fate)).count();
                let is_unheard = attempts.first().is_some_and(|first| first.run.time <= account.unheard);
                count(&[Fate::Succeeded]) > 0
                    || count(&[Fate::Failed]) >= tries
                    || account.ended.contains(id)
                    || self.cancelled.contains_key(id)
                    || is_unheard
            };
            let started = self.by_id.keys().filter(|id| id.starts_with(job.as_str()));
            account.promised.iter().chain(started).for_each(|id| assert!(is_over(id), "{id} never ended"));
            for time in account.occurrences() {
                let is_dropped =
                    time <= account.unheard || account.dropped.iter().any(|span| span.contains(&time));
                let id = format!("{job}@{}", Time::from_epoch_millis(time));
                assert!(is_dropped || is_over(&id), "{id} was lost");
            }
        }
    }
}
