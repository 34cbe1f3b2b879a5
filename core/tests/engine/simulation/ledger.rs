//! An account, kept apart from the engine's own, of what each job should run and what became of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::RangeInclusive;

use kalends::engine::{Abort, Cause, Notice, NoticeKind, Run, Status, Ticket};
use kalends::{Schedule, Time};

use crate::support::{Json, value};

/// A call that the host committed.
pub enum Step {
    Added(Json),
    Removed(&'static str),
    Paused(&'static str, bool),
    Requested(Vec<String>),
    Emitted(String, Vec<String>),
    Ticked(Vec<Run>),
    Finished { ticket: Ticket, failed: bool, counted: bool },
    Released(Ticket),
    Recovered,
    Rebased,
    Nothing,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let named = |ticket: &Ticket| format!("{} ({})", ticket.id(), ticket.attempt());
        match self {
            Self::Added(job) => write!(f, "add {job}"),
            Self::Removed(job) => write!(f, "remove {job}"),
            Self::Paused(job, paused) => write!(f, "{} {job}", if *paused { "pause" } else { "resume" }),
            Self::Requested(ids) => write!(f, "request {ids:?}"),
            Self::Emitted(event, ids) => write!(f, "emit {event}: {ids:?}"),
            Self::Ticked(runs) => {
                write!(f, "tick {:?}", runs.iter().map(|run| named(&run.ticket)).collect::<Vec<_>>())
            }
            Self::Finished { ticket, failed, .. } => write!(f, "finish {}, failed: {failed}", named(ticket)),
            Self::Released(ticket) => write!(f, "release {}", named(ticket)),
            Self::Recovered => write!(f, "recover"),
            Self::Rebased => write!(f, "rebase"),
            Self::Nothing => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Stage {
    #[default]
    Waiting,
    Running,
    Ended,
}

#[derive(Debug, Default)]
struct Life {
    stage: Stage,
    attempt: u32,
    failures: u64,
    /// The nominal time of a scheduled or `after` run.
    time: Option<i64>,
    /// A rebase has allowed its id to come round again.
    rebased: bool,
}

#[derive(Default)]
struct Account {
    /// Null while the job is removed.
    document: Json,
    paused: bool,
    /// The present schedule, and the time after which each of its occurrences must be accounted for.
    schedule: Option<(Schedule, i64)>,
    /// Every schedule that it has had, and the time after which its occurrences may run.
    schedules: Vec<(Schedule, i64)>,
    due: BTreeSet<i64>,
    dropped: Vec<RangeInclusive<i64>>,
    events: BTreeSet<String>,
    /// How many more `t` than `u` events wait for their partner.
    unpaired: i64,
    runs: BTreeMap<String, Life>,
}

#[derive(Default)]
pub struct Ledger {
    accounts: BTreeMap<String, Account>,
    /// The latest time that the clock has shown.
    peak: i64,
    kinds: BTreeSet<&'static str>,
}

impl Account {
    fn define(&mut self, document: Json, now: i64, peak: i64) {
        if let Some((schedule, since)) = self.schedule.take().filter(|(_, since)| *since < now) {
            let [start, end] = [since + 1, now + 1].map(Time::from_epoch_millis);
            self.due.extend(schedule.epochs(start, end).unwrap());
        }
        if let Some(schedule) =
            document.get("schedule").map(|schedule| Schedule::new(value(schedule)).unwrap())
        {
            // Time that the clock has shown before may already have been dealt with.
            self.schedule = Some((schedule.clone(), peak));
            self.schedules.push((schedule, now));
        }
        assert!(self.unpaired == 0 || document["on"].get("all").is_some(), "waiting events were lost");
        if document.get("on").is_none() {
            self.events.clear();
        }
        self.document = document;
    }

    /// Whether the event should start a run.
    fn receive(&mut self, event: &str) -> bool {
        let (is_t, on) = (event.starts_with('t'), &self.document["on"]);
        if on.get("all").is_none() {
            return is_t && !on.is_null() && self.events.insert(event.to_owned());
        }
        let before = self.unpaired.abs();
        if self.events.insert(event.to_owned()) {
            self.unpaired += if is_t { 1 } else { -1 };
        }
        self.unpaired.abs() < before
    }

    fn count(&self, stage: Stage) -> usize {
        self.runs.values().filter(|life| life.stage == stage).count()
    }

    fn start(&mut self, run: &Run, now: i64) {
        let id = run.ticket.id();
        assert!(!self.paused && !self.document.is_null(), "{id} started in a paused or removed job");
        assert!(self.document["overlap"] == "allow" || self.count(Stage::Running) == 0, "{id} overlaps");
        if matches!(run.cause, Cause::Schedule | Cause::After) && run.ticket.attempt() == 1 {
            assert!(
                !self.dropped.iter().any(|span| span.contains(&run.time)),
                "{id} was reported as dropped"
            );
            let earlier = self.runs.insert(id.clone(), Life { time: Some(run.time), ..Life::default() });
            assert!(
                earlier.is_none_or(|life| life.rebased && life.stage == Stage::Ended),
                "{id} started again"
            );
            let gives = |(schedule, since): &(Schedule, i64)| {
                // A one-time job may be added late.
                let allowance =
                    if schedule.count(Time::from_epoch_millis(0), Time::from_epoch_millis(now + 1)).unwrap()
                        == 1
                    {
                        12 * 60_000 + 1
                    } else {
                        0
                    };
                run.time > *since - allowance && schedule.matches(Time::from_epoch_millis(run.time)).unwrap()
            };
            assert!(run.cause == Cause::After || self.schedules.iter().any(gives), "{id} is no occurrence");
        }
        assert!(run.time <= now || run.ticket.attempt() > 1, "{id} started early");
        let life = self.runs.get_mut(&id).expect("a run that nobody asked for");
        assert_eq!((life.stage, life.attempt + 1), (Stage::Waiting, run.ticket.attempt()), "{id}");
        (life.stage, life.attempt) = (Stage::Running, run.ticket.attempt());
    }

    /// Whether that was the run's last try.
    fn fail(&mut self, ticket: &Ticket) -> bool {
        let life = self.runs.get_mut(&ticket.id()).unwrap();
        life.failures += 1;
        let last = life.failures >= self.document["retry"]["attempts"].as_u64().unwrap_or(1);
        life.stage = if last { Stage::Ended } else { Stage::Waiting };
        last
    }

    fn hear(&mut self, notice: &Notice, aborts: &[Abort]) {
        if notice.kind == NoticeKind::Expired {
            let count = notice.count.unwrap().cast_signed();
            assert!(count <= self.unpaired.abs());
            self.unpaired -= count * self.unpaired.signum();
        } else if let Some(ticket) = &notice.run {
            let life = self.runs.get_mut(&ticket.id()).unwrap();
            if matches!(notice.kind, NoticeKind::Timeout | NoticeKind::Replaced) {
                let stops =
                    |abort: &Abort| abort.ticket == *ticket && abort.reason.as_str() == notice.kind.as_str();
                assert_eq!(life.stage == Stage::Running, aborts.iter().any(stops));
            }
            assert!(notice.kind != NoticeKind::Replaced || life.time.is_some(), "a request was replaced");
            life.stage = Stage::Ended;
            if notice.kind == NoticeKind::Timeout {
                self.fail(ticket);
            }
        } else if let (Some(first), Some(last), true) =
            (notice.first, notice.last, !matches!(notice.kind, NoticeKind::Clock | NoticeKind::Edited))
        {
            let permitted = match notice.kind {
                NoticeKind::Overlap => self.document["overlap"] == "skip",
                NoticeKind::Catchup => self.document.get("catchup").is_some(),
                NoticeKind::Grace => self.document.get("grace").is_some() && last < notice.time - 12 * 60_000,
                NoticeKind::Paused => self.paused,
                _ => notice.kind == NoticeKind::Removed,
            };
            assert!(permitted, "no policy allows: {notice}");
            self.dropped.push(first..=last);
        }
    }

    fn rebase(&mut self, now: i64) {
        self.due.retain(|&time| time <= now);
        self.dropped.iter_mut().for_each(|span| *span = *span.start()..=now.min(*span.end()));
        self.schedule.iter_mut().chain(&mut self.schedules).for_each(|(_, since)| *since = now.min(*since));
        self.runs.values_mut().for_each(|life| life.rebased |= life.time > Some(now));
    }
}

impl Ledger {
    fn account(&mut self, job: &str) -> &mut Account {
        self.accounts.entry(job.to_owned()).or_default()
    }

    pub fn record(&mut self, now: i64, step: &Step, notices: &[Notice], aborts: &[Abort]) {
        self.peak = self.peak.max(now);
        let peak = self.peak;
        if let Step::Recovered = step {
            let lives = self.accounts.values_mut().flat_map(|account| account.runs.values_mut());
            lives.filter(|life| life.stage == Stage::Running).for_each(|life| life.stage = Stage::Waiting);
        }
        for notice in notices {
            self.kinds.insert(notice.kind.as_str());
            self.account(notice.job.as_ref().unwrap()).hear(notice, aborts);
        }
        match step {
            Step::Added(job) => self.account(job["id"].as_str().unwrap()).define(job.clone(), now, peak),
            Step::Removed(job) => {
                let account = self.account(job);
                let reported = notices.iter().rfind(|notice| notice.kind == NoticeKind::Removed);
                assert!(
                    reported.and_then(|notice| notice.count).unwrap_or(0)
                        >= account.count(Stage::Waiting) as u64
                );
                let waiting = account.runs.values_mut().filter(|life| life.stage == Stage::Waiting);
                waiting.for_each(|life| life.stage = Stage::Ended);
                account.define(Json::Null, now, peak);
                account.paused = false;
            }
            Step::Paused(job, paused) => self.account(job).paused = *paused,
            Step::Requested(ids) => self.request(ids),
            Step::Emitted(event, ids) => {
                for (job, account) in &mut self.accounts {
                    let wanted = account.receive(event);
                    assert_eq!(ids.iter().filter(|id| id.starts_with(job)).count(), usize::from(wanted));
                }
                self.request(ids);
            }
            Step::Ticked(runs) => {
                assert!(runs.is_sorted_by_key(|run| (run.time, run.ticket.job())));
                runs.iter().for_each(|run| self.account(run.ticket.job()).start(run, now));
            }
            Step::Finished { ticket, failed, counted } => self.finish(ticket, *failed, *counted, notices),
            Step::Released(ticket) => {
                let account = self.account(ticket.job());
                let life = account.runs.get_mut(&ticket.id()).unwrap();
                if !account.document.is_null() {
                    assert_eq!(std::mem::take(&mut life.stage), Stage::Running);
                }
            }
            Step::Rebased => {
                self.peak = now;
                self.accounts.values_mut().for_each(|account| account.rebase(now));
            }
            Step::Recovered | Step::Nothing => {}
        }
    }

    fn request(&mut self, ids: &[String]) {
        for id in ids {
            let earlier =
                self.account(id.split('#').next().unwrap()).runs.insert(id.clone(), Life::default());
            assert!(earlier.is_none(), "{id} was issued twice");
        }
    }

    fn finish(&mut self, ticket: &Ticket, failed: bool, counted: bool, notices: &[Notice]) {
        let account = self.account(ticket.job());
        let reported = notices.iter().any(|notice| notice.kind == NoticeKind::Failed);
        let life = account.runs.get_mut(&ticket.id()).unwrap();
        let current = (life.stage == Stage::Running || reported) && life.attempt == ticket.attempt();
        assert_eq!(counted, current, "{ticket:?}");
        if counted && failed {
            assert_eq!(account.fail(ticket), reported);
        } else if counted {
            life.stage = Stage::Ended;
        }
    }

    pub fn compare(&self, statuses: &[Status]) {
        for status in statuses {
            let account = &self.accounts[status.id()];
            let counts = (account.count(Stage::Running), account.count(Stage::Waiting));
            assert_eq!((status.running.len(), status.waiting), counts, "{}", status.id());
            let alive = status.paused || status.next.is_some() || counts != (0, 0);
            assert!(alive || account.document.get("after").is_none(), "{} has stopped", status.id());
        }
    }

    /// Checks that everything due was finished or reported, and returns the kinds of notice seen.
    pub fn close(self) -> BTreeSet<&'static str> {
        for (job, account) in &self.accounts {
            assert_eq!(account.count(Stage::Ended), account.runs.len(), "{:?}", account.runs);
            let ran: BTreeSet<_> = account.runs.values().filter_map(|life| life.time).collect();
            for time in account.due.difference(&ran) {
                let reported = account.dropped.iter().any(|span| span.contains(time));
                assert!(reported, "{job} lost {}", Time::from_epoch_millis(*time));
            }
        }
        self.kinds
    }
}
