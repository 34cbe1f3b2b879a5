//! Seeded histories of a user's own host on a virtual clock, with crashes, clock steps, edits, duplicate events and DST.
//!
//! The host follows the documented protocol, and the [`Ledger`] checks what it commits against the delivery
//! promise. The driver, which the packages' hosts use, has histories of its own.

mod ledger;

use std::collections::BTreeSet;

use fastrand::Rng;
use kalends::engine::{Engine, Options, Record, Run};
use kalends::{ErrorCode, Time};

use crate::support::{Json, Store, event, json, millis, value};
use ledger::{Ledger, Step};

const JOBS: [&str; 3] = ["a", "b", "c"];
const MINUTE: i64 = 60_000;
/// Shortly before New York's gap, Berlin's fold and Lord Howe's half-hour fold.
const STARTS: [(&str, &str); 3] = [
    ("2027-03-14T06:00Z", "America/New_York"),
    ("2027-10-30T23:30Z", "Europe/Berlin"),
    ("2027-04-03T14:00Z", "Australia/Lord_Howe"),
];

struct Host {
    random: Rng,
    zone: &'static str,
    now: i64,
    engine: Engine,
    store: Store,
    /// Follows the engine by loading only its changes.
    replica: Engine,
    unreplicated: Vec<Record>,
    /// Dispatched and not finished, whether or not the engine still counts them.
    dispatched: Vec<Run>,
    ledger: Ledger,
    verbose: bool,
}

fn options() -> Options {
    Options::default().handlers(JOBS)
}

impl Host {
    fn new(seed: u64, verbose: bool) -> Self {
        let mut random = Rng::with_seed(seed);
        let (start, zone) = random.choice(STARTS).unwrap();
        let (engine, replica) = (Engine::new(options()), Engine::default());
        let (store, unreplicated, dispatched, ledger) = Default::default();
        Self {
            random,
            zone,
            now: millis(start),
            engine,
            store,
            replica,
            unreplicated,
            dispatched,
            ledger,
            verbose,
        }
    }

    fn time(&self) -> Time {
        Time::from_epoch_millis(self.now)
    }

    fn chance(&mut self, one_in: u32) -> bool {
        self.random.u32(..one_in) == 0
    }

    fn job(&mut self, id: &str) -> Json {
        let mut job = json!({"id": id});
        let once = Time::from_epoch_millis(self.now + 20 * MINUTE).to_string();
        let sources =
            [json!({"cron": "*/5 * * * *"}), json!({"cron": "15,45 1-3 * * *"}), json!({"every": "7m"})];
        let more = [json!({"rrule": "FREQ=HOURLY;BYMINUTE=0,10,30"}), json!({"at": once})];
        match self.random.u32(..8) {
            0 => {}
            1 | 2 => job["after"] = self.random.choice(["3m", "25m"]).into(),
            _ => {
                job["schedule"] = self.random.choice([&sources[..], &more[..]].concat()).unwrap();
                job["schedule"]["timezone"] = self.zone.into();
            }
        }
        job["overlap"] = self.random.choice(["skip", "allow", "queue", "replace"]).into();
        for (key, policy) in [
            ("on", json!({"one": {"with": {"type": "t"}}})),
            ("on", json!({"all": [{"with": {"type": "t"}}, {"with": {"type": "u"}}], "within": "30m"})),
            ("catchup", json!("latest")),
            ("grace", json!("12m")),
            ("batch", json!(2)),
            ("timeout", json!("8m")),
            ("retry", json!({"attempts": 3, "delay": "2m"})),
            ("jitter", json!("6m")),
        ] {
            if self.chance(3) {
                job[key] = policy;
            }
        }
        job
    }

    fn move_clock(&mut self) {
        self.now = match self.random.u32(..20) {
            0 => self.now - self.random.i64(0..40 * MINUTE),
            1 => self.now + self.random.i64(0..90 * MINUTE),
            2..6 => {
                self.engine.next_wake().map_or(self.now, |wake| wake.clamp(self.now, self.now + 60 * MINUTE))
            }
            6..14 => self.now + self.random.i64(0..4 * MINUTE),
            _ => self.now,
        };
    }

    fn call(&mut self) -> kalends::Result<Step> {
        let (id, now) = (self.random.choice(JOBS).unwrap(), self.time());
        Ok(match self.random.u32(..100) {
            0..12 => {
                let job = self.job(id);
                self.add(job)
            }
            12..14 => self.engine.remove(id, now).map(|_| Step::Removed(id))?,
            14..16 => self.engine.pause(id, now).map(|_| Step::Paused(id, true))?,
            16..21 => self.engine.resume(id, now).map(|_| Step::Paused(id, false))?,
            21..24 => Step::Requested(vec![self.engine.trigger(id, now)?]),
            24..26 => Step::Requested(self.engine.backfill(
                id,
                Time::from_epoch_millis(self.now - 20 * MINUTE),
                now,
                now,
            )?),
            26..34 => {
                let kind = self.random.choice(["t", "u"]).unwrap();
                let name = format!("{kind}{}", self.random.u32(..4));
                Step::Emitted(name.clone(), self.engine.emit(event(&name, kind), now)?)
            }
            34..36 => self.engine.materialize(now, None).map(|_| Step::Nothing)?,
            36 => self.engine.rebase(now).map(|_| Step::Rebased)?,
            37..68 if !self.dispatched.is_empty() => {
                let run = self.dispatched.swap_remove(self.random.usize(..self.dispatched.len()));
                if self.chance(10) {
                    let counted = self.engine.release(&run.ticket, now)?;
                    return Ok(if counted { Step::Released(run.ticket) } else { Step::Nothing });
                }
                let failed = self.chance(3);
                self.finish(&run, failed)
            }
            _ => {
                let limit = self.chance(4).then(|| self.random.usize(..3));
                self.tick(limit)
            }
        })
    }

    fn add(&mut self, job: Json) -> Step {
        self.engine.add(&value(&job), self.time()).unwrap();
        Step::Added(job)
    }

    fn finish(&mut self, run: &Run, failed: bool) -> Step {
        let counted = self.engine.finish(&run.ticket, self.time(), failed.then_some("boom")).unwrap();
        Step::Finished { ticket: run.ticket.clone(), failed, counted }
    }

    fn tick(&mut self, limit: Option<usize>) -> Step {
        let (now, wake) = (self.time(), self.engine.next_wake());
        let twin = self.chance(8).then(|| {
            self.replica.load(self.unreplicated.drain(..)).unwrap();
            let snapshot = self.engine.snapshot().unwrap();
            assert_eq!(self.replica.snapshot().unwrap(), snapshot);
            let mut twins = [Engine::restore(&snapshot, options()).unwrap(), self.store.open(options())];
            assert_eq!(twins.each_ref().map(|twin| twin.snapshot().unwrap()), [&*snapshot; 2]);
            assert_eq!(self.store.0.values().filter_map(|record| record.wake).min(), twins[1].next_wake());
            twins.each_mut().map(|twin| twin.tick(now, limit).unwrap())
        });
        let runs = self.engine.tick(now, limit).unwrap();
        assert!(twin.into_iter().flatten().all(|twins| twins == runs), "a restored engine ticks differently");
        assert!(runs.is_empty() || wake.is_some_and(|wake| wake <= self.now), "next_wake was late");
        assert!(
            self.engine.next_deadline().is_none_or(|deadline| deadline > self.now),
            "the host would spin"
        );
        Step::Ticked(runs)
    }

    fn commit(&mut self, step: Step) {
        let changes = self.engine.changes().unwrap();
        self.unreplicated.extend(changes.clone());
        self.store.commit(changes);
        let notices = self.engine.notices();
        if self.verbose {
            println!("{} {step}", self.time());
            notices.iter().for_each(|notice| println!("    {notice}"));
        }
        self.ledger.record(self.now, &step, &notices, &self.engine.aborts());
        self.ledger.compare(&self.engine.jobs());
        if let Step::Ticked(runs) = step {
            self.dispatched.extend(runs);
        }
    }

    /// Whatever was not committed is lost.
    fn crash(&mut self) {
        self.dispatched.clear();
        self.move_clock();
        self.engine = self.store.open(options());
        self.engine.recover(self.time(), None).unwrap();
        self.commit(Step::Recovered);
    }

    fn live(&mut self) {
        for _ in 0..70 {
            self.move_clock();
            match self.call() {
                Ok(_) if self.chance(40) => self.crash(),
                Ok(step) => self.commit(step),
                Err(error) => {
                    assert!(matches!(error.code(), ErrorCode::UnknownJob | ErrorCode::Invalid), "{error}")
                }
            }
            if self.chance(40) {
                self.crash();
            }
        }
    }

    /// Takes away every trigger, then follows `next_wake` until nothing is left.
    fn wind_down(&mut self) {
        for id in JOBS {
            let step = self.add(json!({"id": id, "overlap": "allow"}));
            self.commit(step);
            self.engine.resume(id, self.time()).unwrap();
            self.commit(Step::Paused(id, false));
        }
        for _ in 0..100 {
            for run in std::mem::take(&mut self.dispatched) {
                let step = self.finish(&run, false);
                self.commit(step);
            }
            let Some(wake) = self.engine.next_wake() else { return };
            self.now = self.now.max(wake);
            let step = self.tick(None);
            self.commit(step);
        }
        panic!("the engine never went idle");
    }
}

fn history(seed: u64, verbose: bool) -> BTreeSet<&'static str> {
    let mut host = Host::new(seed, verbose);
    host.live();
    host.wind_down();
    host.ledger.close()
}

#[test]
fn every_history_keeps_the_delivery_promise() {
    let expected = [
        "catchup", "clock", "edited", "ended", "expired", "failed", "grace", "never", "overlap", "paused",
        "removed", "replaced", "timeout",
    ];
    crate::histories::check(300, history, &expected);
}
