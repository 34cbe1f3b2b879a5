//! Seeded histories of the driver that every host runs, over an owned, a paged and a shared store.
//!
//! They mix commits that fail, hang or lose their answer, crashes between any two effects, runs that kill their
//! process, lost leases, stops, steps of the clock, edits, backfills, reruns and cancellations. The [`oracle`] checks
//! the delivery promise, and the [`ledger`] that the history tells the truth.

mod ledger;
mod oracle;
mod store;
mod world;

use std::collections::BTreeSet;

use fastrand::Rng;
use kalends::driver::{Retention, Storage};
use oracle::{Account, Fate};
use world::{Errand, Luck, MINUTE, World};

use crate::support::{Json, json, millis};

const JOBS: [&str; 3] = ["a", "b", "c"];
/// Its runs come from pairs of events, which agree on their `order`.
const PAIRS: &str = "pairs";

fn policies(random: &mut Rng, id: &str) -> Json {
    let overlap = random.choice(["skip", "skip", "allow", "queue", "replace"]);
    let mut job =
        json!({"id": id, "overlap": overlap, "handler": if random.u8(..4) == 0 { "late" } else { "early" }});
    for (key, policy) in [
        ("catchup", json!("latest")),
        ("grace", json!("12m")),
        ("timeout", json!("8m")),
        ("retry", json!({"attempts": 3, "delay": "4m"})),
        ("jitter", json!("2m")),
    ] {
        if random.u8(..if key == "retry" { 2 } else { 4 }) == 0 {
            job[key] = policy;
        }
    }
    job
}

fn event(id: &str, kind: &str, order: &str) -> Errand {
    Errand::Emit(json!({"specversion": "1.0", "source": "/", "id": id, "type": kind, "subject": order}))
}

struct History {
    world: World,
    /// The orders of which each half has been sent.
    halves: [BTreeSet<u8>; 2],
    /// Since when nothing can run.
    down_since: Option<i64>,
}

impl History {
    fn new(seed: u64, verbose: bool) -> Self {
        let storage = [Storage::Owned, Storage::Paged, Storage::Shared][(seed % 3) as usize];
        let mut world = World::new(Rng::with_seed(seed), storage, millis("2027-03-14T06:30Z"), verbose);
        world.oracle.has_steady_clock = world.random.u8(..4) > 0;
        if world.random.u8(..4) == 0 {
            world.retention = Retention { keep: "50m".parse().unwrap(), count: 4 };
        }
        world.processes = (0..=seed % 3).map(|_| world.spawn()).collect();
        let mut history = Self { world, halves: Default::default(), down_since: None };
        for id in JOBS.into_iter().chain([PAIRS]) {
            let mut policies = policies(&mut history.world.random, id);
            if id == PAIRS {
                let halves = json!([{"with": {"type": "0"}}, {"with": {"type": "1"}}]);
                policies["on"] = json!({"all": halves, "correlate": {"order": {"from": "subject"}}});
            }
            history.world.oracle.accounts.insert(id.into(), Account::new(policies));
            history.edit(id, id != PAIRS);
        }
        history.finish_transactions();
        history
    }

    fn edit(&mut self, id: &'static str, has_schedule: bool) {
        let world = &mut self.world;
        let is_edit = |errand: &Errand| matches!(errand, Errand::Add(job) if job["id"] == id);
        // With two edits under way, either could be the last.
        if world
            .processes
            .iter()
            .flat_map(|process| process.errands.values())
            .chain(&world.failed)
            .any(is_edit)
        {
            return;
        }
        let mut job = world.oracle.accounts[id].policies.clone();
        if has_schedule {
            let sources =
                [json!({"cron": "*/5 * * * *"}), json!({"cron": "15,45 1-3 * * *"}), json!({"every": "7m"})];
            job["schedule"] = world.random.choice(sources).unwrap();
            job["schedule"]["timezone"] = "America/New_York".into();
        }
        let at = world.random.usize(..world.processes.len());
        world.ask(at, Errand::Add(job));
    }

    fn finish_transactions(&mut self) {
        while (0..self.world.processes.len()).any(|at| self.world.step(at, Luck::Good)) {}
    }

    fn call(&mut self, at: usize) {
        let (id, world) = (JOBS[self.world.random.usize(..3)], &mut self.world);
        let errand = match world.random.u8(..24) {
            0..3 => return self.edit(id, true),
            3..6 => world.failed.pop().unwrap_or(Errand::Get(id)),
            6 => Errand::Pause(id, true),
            7..10 => Errand::Pause(id, false),
            10..12 => Errand::Trigger(id),
            12..14 => Errand::Backfill(id, world.random.bool()),
            kind @ 20.. => match world.random.choice(world.oracle.known_ids()) {
                Some(run) if kind > 20 => Errand::Cancel(run),
                // A second run of a pair would look like a repeat.
                Some(run) if !run.starts_with(PAIRS) => Errand::Rerun(run),
                _ => Errand::Get(id),
            },
            _ => {
                let (half, order) = (world.random.usize(..2), world.random.u8(..6));
                self.halves[half].insert(order);
                let name = if order == 0 && half == 0 { "poison" } else { "event" };
                event(&format!("{name}-{half}-{order}"), &half.to_string(), &order.to_string())
            }
        };
        world.ask(at, errand);
    }

    fn act(&mut self) {
        let world = &mut self.world;
        let at = world.random.usize(..world.processes.len());
        let is_shared = world.store.storage == Storage::Shared;
        match world.random.u8(..100) {
            0..35 => {
                let most = world.random.choice([MINUTE / 6, MINUTE, 5 * MINUTE]).unwrap();
                // Back-off would spend every step of an outage.
                (0..if world.is_down { 8 } else { 1 }).for_each(|_| self.wait(most));
            }
            35..60 => {
                if let Some(attempt) = world.random.choice(world.processes[at].live.keys().copied()) {
                    let throws = world.random.u8(..3) == 0;
                    world.end_handler(at, attempt, throws);
                }
            }
            60..76 => self.call(at),
            76..86 if !world.processes[at].driver.is_active() => {
                let errand = if world.random.u8(..5) == 0 { Errand::RunDue } else { Errand::Start };
                world.ask(at, errand);
            }
            86..88 => world.ask(at, Errand::Stop),
            88..90 => world.crash(at),
            90..94 => world.is_down = !world.is_down && world.random.bool(),
            94..96 => {
                world.processes[at].driver.handle("late");
                world.turn(at);
            }
            96..99 if is_shared => {
                let victim = (world.random.u8(..4) == 0).then_some(world.processes[at].id);
                world.expire_leases(victim);
            }
            99 if !world.oracle.has_steady_clock => {
                world.now.wall += world.random.i64(-20 * MINUTE..40 * MINUTE);
                world.peak = world.peak.max(world.now.wall);
                (0..world.processes.len()).for_each(|at| world.turn(at));
            }
            _ => {}
        }
        self.serve();
    }

    /// The store mostly answers at once. What it leaves for later may be slow, or become silence.
    fn serve(&mut self) {
        let world = &mut self.world;
        for at in 0..world.processes.len() {
            while world.random.u8(..25) > 0 {
                let luck = [Luck::Refused, Luck::Unanswered].get(world.random.usize(..50)).copied();
                if !world.step(at, luck.unwrap_or(Luck::Good)) {
                    break;
                }
            }
        }
    }

    fn wait(&mut self, most: i64) {
        let world = &mut self.world;
        let before = world.now.wall;
        let is_down = world
            .processes
            .iter()
            .all(|it| it.request.is_none() && (world.is_down || !it.driver.is_active()));
        world.wait(most);
        if is_down {
            world.oracle.downtime.push(*self.down_since.get_or_insert(before) + 1..=world.now.wall - 1);
        } else {
            self.down_since = None;
        }
        if world.is_down {
            self.serve();
        }
    }

    /// Mends everything, and follows the drivers' own timers for this long.
    fn calm(&mut self, duration: i64) {
        let end = self.world.now.steady + duration;
        while self.world.now.steady < end {
            let mut is_idle = true;
            if self.world.store.storage == Storage::Shared {
                self.world.expire_leases(None);
            }
            for at in 0..self.world.processes.len() {
                let process = &mut self.world.processes[at];
                if let Some(&attempt) = process.live.keys().next() {
                    self.world.end_handler(at, attempt, false);
                } else if at == 0 && !process.driver.is_active() {
                    process.driver.handle("late");
                    self.world.ask(at, Errand::Start);
                } else if let Some(errand) = self.world.failed.pop() {
                    self.world.ask(at, errand);
                } else if process.request.is_none() {
                    continue;
                }
                is_idle = false;
                self.finish_transactions();
            }
            if is_idle {
                self.world.wait(end - self.world.now.steady);
            }
        }
    }

    fn wind_down(&mut self) {
        (self.world.is_down, self.world.frailty) = (false, 0);
        // Another runner of a SQLite file would keep the first from starting.
        (1..self.world.processes.len()).for_each(|at| self.world.ask(at, Errand::Stop));
        self.world.processes[0].driver.handle("late");
        self.world.turn(0);
        self.calm_others();
        self.calm(MINUTE);
        JOBS.into_iter().for_each(|id| self.edit(id, false));
        self.calm(MINUTE);
        for id in JOBS {
            self.world.ask(0, Errand::Pause(id, false));
            self.finish_transactions();
        }
        self.calm(self.world.peak - self.world.now.wall + 60 * MINUTE);
    }

    fn calm_others(&mut self) {
        while self.world.processes[1..].iter().any(|process| process.driver.is_active()) {
            self.finish_transactions();
            self.world.wait(MINUTE);
        }
    }

    fn check_history(&self) {
        let World { store, oracle, processes, retention, now, .. } = &self.world;
        assert!(processes[0].announced.is_empty(), "no end was told of {:?}", processes[0].announced);
        self.world.check_history();
        if store.storage != Storage::Owned {
            store.ledger.check_against_handlers(oracle);
            // A job is trimmed by a worker that has just run it, so one that died may leave some over.
            let count = if oracle.met.contains("crash") { usize::MAX } else { retention.count };
            store.ledger.check_retention(
                count,
                now.wall - retention.keep.millis().max(retention.keep.days() * 1440 * MINUTE) - MINUTE,
            );
        }
    }

    fn check_pairs(&self) {
        if self.world.oracle.cancelled.keys().any(|id| id.starts_with(PAIRS)) {
            return;
        }
        for order in self.halves[0].intersection(&self.halves[1]) {
            let has = |run: &&kalends::engine::Run| {
                run.input.iter().filter(|event| event.id().ends_with(&format!("-{order}"))).count() == 2
            };
            let runs = self.world.oracle.attempts.iter().map(|attempt| &attempt.run).filter(has);
            assert_eq!(
                runs.map(|run| run.ticket.id()).collect::<BTreeSet<_>>().len(),
                1,
                "the order {order}"
            );
        }
    }
}

fn history(seed: u64, verbose: bool) -> BTreeSet<&'static str> {
    let mut history = History::new(seed, verbose);
    history.world.frailty = 4;
    history.world.ask(0, Errand::Start);
    // Most faults show in a short history, and a few need a long one.
    (0..if seed.is_multiple_of(5) { 120 } else { 40 }).for_each(|_| history.act());
    history.wind_down();
    history.check_pairs();
    history.check_history();
    let oracle = history.world.oracle;
    assert!(oracle.attempts.iter().all(|attempt| attempt.fate != Fate::Running));
    oracle.close();
    oracle.met
}

#[test]
fn every_history_keeps_the_delivery_promise() {
    let expected = [
        "alone",
        "cancelled",
        "catchup",
        "clock",
        "doubt",
        "edited",
        "failed",
        "grace",
        "interrupted",
        "overlap",
        "paused",
        "replaced",
        "skipped",
        "store",
        "threw",
        "timeout",
        "unhandled",
        "waiting",
    ];
    crate::histories::check(1200, history, &expected);
}
