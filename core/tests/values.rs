//! Whatever `add` or `emit` accepts loads again unchanged, and the rest is refused at that call.
#![cfg(feature = "engine")]

use fastrand::Rng;
use kalends::engine::{Engine, Options};
use kalends::import::load_jobs;
use kalends::{ErrorCode, Limits, Time, Value};

const RESERVED: &str = "$serde_json::private::RawValue";
const TEXTS: [&str; 10] = [
    "",
    "a",
    "\0",
    "__proto__",
    RESERVED,
    "$serde_json::private::Number",
    "\"$serde_json::private::RawValue\":",
    "\\\"\n\u{2028}",
    "\u{feff}😀",
    "18446744073709551616",
];
const INTEGERS: [i64; 5] = [0, -1, (1 << 53) + 1, i64::MIN, i64::MAX];
const FLOATS: [f64; 8] = [-0.0, 1.0, 0.1, 5e-324, 1e19, f64::MAX, f64::INFINITY, f64::NAN];

fn now() -> Time {
    Time::from_epoch_millis(1_800_000_000_000)
}

fn json(value: &Value) -> String {
    serde_json::to_string(value).unwrap()
}

fn nested(value: Value, levels: usize) -> Value {
    (0..levels).fold(value, |inner, _| Value::List(vec![inner]))
}

fn random(rng: &mut Rng, depth: usize) -> Value {
    let text = |rng: &mut Rng| rng.choice(TEXTS).unwrap();
    match rng.usize(..if depth < 3 { 12 } else { 6 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => rng.choice(INTEGERS).unwrap().into(),
        3 => rng.choice(FLOATS).unwrap().into(),
        4 => f64::from_bits(rng.u64(..)).into(),
        5 => text(rng).into(),
        6 => nested(random(rng, 3), rng.usize(90..102)),
        7 => Value::List((0..rng.usize(..4)).map(|_| random(rng, depth + 1)).collect()),
        _ => Value::map((0..rng.usize(..4)).map(|_| (text(rng), random(rng, depth + 1)))),
    }
}

fn event(kind: &str, data: Value) -> Value {
    let attributes = [("specversion", "1.0"), ("id", kind), ("source", "/test"), ("type", kind)];
    Value::map(attributes.map(|(name, text)| (name, text.into())).into_iter().chain([("data", data)]))
}

fn of_type(kind: &str) -> Value {
    Value::map([("with", Value::map([("type", kind.into())]))])
}

fn job(id: &str, strategy: &str, filters: Vec<Value>, payload: Value) -> Value {
    Value::map([("id", id.into()), ("on", Value::map([(strategy, filters.into())])), ("payload", payload)])
}

/// A job with this constant in its shared `correlate`, which is stored once for each filter.
fn expecting(name: &str, constant: Value, filters: usize) -> Value {
    let correlate = Value::map([(name, Value::map([("from", ".a".into()), ("expect", constant)]))]);
    let on = Value::map([("any", vec![of_type("other"); filters].into()), ("correlate", correlate)]);
    Value::map([("id", "expecting".into()), ("on", on)])
}

/// The engine after a restart from its snapshot, and after one from its records.
fn restarted(engine: &mut Engine) -> kalends::Result<[Engine; 2]> {
    let mut loaded = Engine::default();
    loaded.load(engine.changes()?)?;
    Ok([Engine::restore(&engine.snapshot()?, Options::default())?, loaded])
}

#[test]
fn what_is_accepted_loads_again_unchanged() {
    let mut accepted = 0;
    for seed in 0..600 {
        let (rng, mut engine) = (&mut Rng::with_seed(seed), Engine::default());
        let (payload, first) = (Value::list([random(rng, 0)]), event("first", random(rng, 0)));
        let filter = Value::map([("with", Value::map([("type", "other".into()), ("data", random(rng, 0))]))]);
        _ = engine.add(&job("filtering", "any", vec![filter], Value::Null), now());
        _ = engine.add(&expecting(rng.choice(TEXTS).unwrap(), random(rng, 0), 2), now());
        _ = engine.add(&job(rng.choice(TEXTS).unwrap(), "any", vec![of_type("other")], Value::Null), now());
        // One job keeps the event as a request, and the other in a partial set.
        let jobs = [("queued", vec![of_type("first")]), ("waiting", vec![of_type("first"), of_type("last")])];
        let added = jobs.map(|(id, filters)| engine.add(&job(id, "all", filters, payload.clone()), now()));
        let given =
            if rng.bool() || json(&first).contains("null") { first.clone() } else { json(&first).into() };
        let is_taken = added.iter().all(Result::is_ok) && engine.emit(given, now()).is_ok();
        accepted += usize::from(is_taken);

        let documents =
            |engine: &Engine| engine.jobs().iter().map(|job| json(&job.document())).collect::<Vec<_>>();
        for mut copy in restarted(&mut engine).unwrap_or_else(|error| panic!("seed {seed}: {error}")) {
            assert_eq!(documents(&copy), documents(&engine), "seed {seed}");
            if is_taken {
                copy.emit(event("last", Value::Null), now()).unwrap();
                let runs = copy.tick(now(), None).unwrap();
                let seen =
                    runs.iter().map(|run| (json(run.input[0].value()), run.payload().unwrap().to_owned()));
                assert_eq!(seen.collect::<Vec<_>>(), vec![(json(&first), json(&payload)); 2], "seed {seed}");
            }
        }
    }
    assert!((300..600).contains(&accepted), "{accepted} of the cases were accepted");
}

#[test]
fn a_job_that_would_not_load_again_is_refused() {
    let padded = Value::map([("", 0.into()), ("", 0.into()), (RESERVED, 1.into())]);
    let cases = [
        (job(RESERVED, "any", Vec::new(), Value::Null), ErrorCode::Invalid),
        (job("padded", "any", Vec::new(), padded), ErrorCode::Invalid),
        (expecting(RESERVED, 1.into(), 1), ErrorCode::Invalid),
        (expecting("deep", nested(1.into(), 97), 1), ErrorCode::TooLarge),
        (expecting("long", "x".repeat(1000).into(), 20), ErrorCode::TooLarge),
        (job("times", "any", Vec::new(), vec![Value::from(now()); 1000].into()), ErrorCode::TooLarge),
    ];
    let mut limits = Limits::default();
    limits.document = 10_000;
    for (index, (job, code)) in cases.into_iter().enumerate() {
        let mut engine = Engine::new(Options::default().limits(limits));
        assert_eq!(
            engine.add(&job, now()).map(drop).map_err(|error| error.code()),
            Err(code),
            "case {index}"
        );
    }
}

#[test]
fn an_integer_in_text_keeps_its_digits_or_is_refused() {
    let emit = |number: &str| {
        let text = json(&event("t", Value::list(["N"]))).replace("\"N\"", number);
        Engine::default().emit(text.into(), now()).map(drop)
    };
    let load = |text: String| load_jobs(text, None, &Limits::default());
    let yaml = |number: &str| load(format!("id: a\npayload:\n- {number}"));
    let fault = |error: kalends::Error| (error.code(), error.path().unwrap().to_owned());
    let at = |path: &str| (ErrorCode::OutOfRange, path.to_owned());

    for number in ["9223372036854775808", "-9223372036854775809", "18446744073709551617", &"7".repeat(60)] {
        assert_eq!(fault(emit(number).unwrap_err()), at("data[0]"));
        assert_eq!(fault(load(format!(r#"{{"id":"a","payload":{number}}}"#)).unwrap_err()), at("payload"));
        assert_eq!(fault(yaml(number).unwrap_err()), at("payload[0]"));
    }
    for number in ["0x8000000000000000", "+9_223_372_036_854_775_808"] {
        assert_eq!(fault(yaml(number).unwrap_err()), at("payload[0]"));
    }
    for number in ["9223372036854775807", "-9223372036854775808"] {
        assert_eq!(json(&yaml(number).unwrap()[0]), format!(r#"{{"id":"a","payload":[{number}]}}"#));
    }
    for floats in ["1e30", "9223372036854775808.5", r#"1e21, "1000000000000000000000""#] {
        emit(floats).unwrap();
    }
}
