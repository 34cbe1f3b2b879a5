//! Runs the engine scenarios of the case tables.

use std::collections::{BTreeSet, HashMap};

use kalends::engine::{Engine, Options, Run, Ticket};
use kalends::import::load_jobs;
use kalends::{Limits, Result, Time};

use crate::support::{Json, at, json, value};

#[derive(Default)]
struct Scenario {
    engine: Engine,
    latest: HashMap<String, Ticket>,
    kinds: BTreeSet<&'static str>,
}

fn iso(time: i64) -> String {
    Time::from_epoch_millis(time).to_string()
}

fn each(runs: &[Run], field: impl Fn(&Run) -> Json) -> Json {
    runs.iter().map(field).collect()
}

/// The runs in the form that `expected` has.
fn described(runs: &[Run], expected: &Json) -> Json {
    let Some(wanted) = expected.as_object() else { return each(runs, |run| run.ticket.id().into()) };
    let id = |run: Option<&Run>| run.map(|run| run.ticket.id());
    let times = each(runs, |run| iso(run.time).into());
    let all =
        json!({"count": runs.len(), "first": id(runs.first()), "last": id(runs.last()), "times": times});
    wanted.keys().map(|key| (key.clone(), all[key].clone())).collect()
}

impl Scenario {
    /// Takes a step, and returns what happened in the step's own form.
    fn take(&mut self, step: &Json) -> Result<Json> {
        let text = |value: &Json| value.as_str().unwrap().to_owned();
        let (engine, now, mut seen) = (&mut self.engine, at(&text(&step["now"])), step.clone());
        for (key, given) in step.as_object().unwrap() {
            match key.as_str() {
                "add" => _ = engine.add(&value(given), now)?,
                "load" => {
                    for job in load_jobs(value(given), None, &Limits::default())? {
                        engine.add(&job, now)?;
                    }
                }
                "emit" => _ = engine.emit(value(given), now)?,
                "pause" => _ = engine.pause(&text(given), now)?,
                "resume" => _ = engine.resume(&text(given), now)?,
                "trigger" => _ = engine.trigger(&text(given), now)?,
                "remove" => _ = engine.remove(&text(given), now)?,
                "rebase" => _ = engine.rebase(now)?,
                "backfill" => {
                    engine.backfill(&text(&given[0]), at(&text(&given[1])), at(&text(&given[2])), now)?;
                }
                "finish" => _ = engine.finish(&self.latest[&text(given)], now, step["error"].as_str())?,
                "restart" => {
                    *engine = Engine::restore(&engine.snapshot()?, Options::default())?;
                    engine.recover(now, None)?;
                }
                "tick" => {
                    let runs = engine.tick(now, None)?;
                    self.latest.extend(runs.iter().map(|run| (run.ticket.id(), run.ticket.clone())));
                    seen[key] = described(&runs, given);
                    if let Some(attempts) = seen.get_mut("attempts") {
                        *attempts = each(&runs, |run| run.ticket.attempt().into());
                    }
                    if let Some(inputs) = seen.get_mut("inputs") {
                        *inputs = each(&runs, |run| run.input.iter().map(|event| event.id()).collect());
                    }
                }
                "materialize" => seen[key] = described(&engine.materialize(now, None)?, given),
                "wake" => seen[key] = engine.next_wake().map(iso).into(),
                "notices" => {
                    let expected: BTreeSet<_> = given.as_array().unwrap().iter().map(text).collect();
                    if !expected.iter().eq(&self.kinds) {
                        seen[key] = json!(self.kinds);
                    }
                }
                "now" => {}
                "error" if step.get("finish").is_some() => {}
                "attempts" | "inputs" if step.get("tick").is_some() => {}
                _ => panic!("unknown step {key}"),
            }
        }
        self.kinds.extend(engine.notices().iter().map(|notice| notice.kind.as_str()));
        Ok(seen)
    }
}

#[test]
fn every_scenario_goes_as_its_table_says() {
    let cases: Vec<_> =
        crate::tables::cases().into_iter().filter(|case| case.get("steps").is_some()).collect();
    assert!(!cases.is_empty());
    for case in cases {
        let mut scenario = Scenario::default();
        for step in case["steps"].as_array().unwrap() {
            let seen = scenario.take(step).map_err(|error| error.to_string());
            assert_eq!(seen.as_ref(), Ok(step), "{}", case["id"]);
        }
    }
}
