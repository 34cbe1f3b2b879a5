//! The laws of the engine, checked over a random history.

use std::collections::HashSet;

use fastrand::Rng;
use kalends::engine::{Engine, Options, Run};
use kalends::import::load_jobs;
use kalends::{Value, Zone};
use serde_json::json;

use crate::schedule::{DAY, at, instant};
use crate::{accepted, document, grammar, limits};

/// Monday 4 January 2027, near which the fixtures and most generated state lie.
const PRESENT: i64 = 1_799_020_800_000;

pub fn options() -> Options {
    Options::default().limits(limits())
}

pub fn start(random: &mut Rng) -> i64 {
    if random.u8(..4) == 0 { instant(Zone::UTC, random) } else { PRESENT }
}

pub fn event(random: &mut Rng) -> Value {
    let data =
        json!({"n": random.u8(..3), "text": "Aé-😀 1", "list": [3, -1.5, "a", null, [1, [2]], {"key": "k"}]});
    let (id, kind) = (random.u8(..30).to_string(), format!("t{}", random.u8(..3)));
    document(&json!({"specversion": "1.0", "id": id, "source": "/", "type": kind, "data": data}).to_string())
}

pub fn add_jobs(engine: &mut Engine, text: &str, now: i64) {
    for job in accepted(load_jobs(text, None, &limits())).unwrap_or_default() {
        accepted(engine.add(&job, at(now)));
    }
}

/// The state of an engine that has been in use.
pub fn generate_snapshot(random: &mut Rng) -> String {
    let mut engine = Engine::new(options());
    add_jobs(&mut engine, &grammar::generate("jobs", random), PRESENT);
    drive(&mut engine, PRESENT, random);
    engine.snapshot().unwrap()
}

/// Uses the engine, and checks that what it then stores comes back the same.
pub fn check(mut engine: Engine, now: i64, random: &mut Rng) {
    drive(&mut engine, now, random);
    let snapshot = engine.snapshot().unwrap();
    let mut restored =
        Engine::restore(&snapshot, options()).unwrap_or_else(|error| panic!("{error}: {snapshot}"));
    let again = restored.snapshot().unwrap();
    // With nothing cached, the small budget may not be enough to prove again that a schedule has ended.
    assert!(again == snapshot || snapshot.contains("\"retired\""), "{snapshot} came back as {again}");
    let mut loaded = Engine::new(options());
    loaded.load(restored.changes().unwrap()).unwrap();
    assert_eq!(loaded.snapshot().unwrap(), again);
}

fn drive(engine: &mut Engine, mut now: i64, random: &mut Rng) {
    let ids: Vec<String> = engine.jobs().iter().map(|job| job.id().to_owned()).collect();
    let (mut running, mut delivered) = (Vec::<Run>::new(), HashSet::<(String, _, _)>::new());
    // Their ids may run again.
    let mut rebased = HashSet::new();
    for _ in 0..random.usize(1..30) {
        let Some(id) = random.choice(&ids) else { return };
        now = match random.u8(..16) {
            0 => now - random.i64(0..DAY),
            1..4 => engine.next_wake().map_or(now, |wake| wake.max(now)),
            _ => now + (random.i64(0..30 * DAY) >> random.u8(..32)),
        };
        let time = at(now);
        match random.u8(..24) {
            0 => _ = accepted(engine.pause(id, time)),
            1..3 => _ = accepted(engine.resume(id, time)),
            3 => _ = accepted(engine.trigger(id, time)),
            4 => _ = accepted(engine.backfill(id, at(now - random.i64(0..DAY)), time, time)),
            5 => engine.recover(time, None).unwrap(),
            6 => _ = engine.materialize(time, None).unwrap(),
            7 => rebased.extend(engine.rebase(time).unwrap()),
            8 if random.bool() => _ = engine.remove(id, time).unwrap(),
            9 => {
                // A job that has been gone for seven days starts its ids afresh.
                delivered.retain(|(job, ..)| engine.get(job).is_some());
                add_jobs(engine, &grammar::generate("jobs", random), now);
            }
            8 | 10 | 11 => _ = accepted(engine.emit(event(random), time)),
            12..17 if !running.is_empty() => {
                let run = running.swap_remove(random.usize(..running.len()));
                engine.finish(&run.ticket, time, random.bool().then_some("failed")).unwrap();
            }
            _ => {
                for run in engine.tick(time, Some(random.usize(..20))).unwrap() {
                    let attempt = (run.ticket.job().to_owned(), run.ticket.id(), run.ticket.attempt());
                    assert!(
                        rebased.contains(run.ticket.job()) || delivered.insert(attempt),
                        "twice: {run:?}"
                    );
                    running.push(run);
                }
            }
        }
        engine.notices();
    }
}
