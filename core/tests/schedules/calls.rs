//! The rows of the case tables that call one method.

use kalends::chrono::{DateTime, FixedOffset, NaiveDate};
use kalends::{Calendar, HourCycle, Hours, Result, Schedule};
use serde_json::{Value as Json, json};

use crate::cases::{check_error, run, text};
use crate::support::{at, date, time, value};

fn utc(time: DateTime<FixedOffset>) -> String {
    at(time.timestamp_millis()).to_string()
}

fn pairs(pairs: Vec<(DateTime<FixedOffset>, DateTime<FixedOffset>)>) -> Json {
    pairs.into_iter().map(|(first, second)| json!([utc(first), utc(second)])).collect()
}

fn of_hours(hours: &Hours, method: &str, args: &Json) -> Result<Json> {
    let time = |index: usize| time(text(&args[index]));
    Ok(match method {
        "describe" => json!(hours.describe(HourCycle::H24)),
        "contains" => json!(hours.contains(time(0))?),
        "next_open" => json!(hours.next_open(time(0))?.map(utc)),
        "next_close" => json!(hours.next_close(time(0))?.map(utc)),
        "add" => json!(hours.add(time(0), Hours::amount(&value(&args[1]))?)?.map(utc)),
        "elapsed" => json!(hours.elapsed(time(0), time(1))?.num_milliseconds()),
        "between" => pairs(hours.between(time(0), time(1))?),
        "free" => {
            let busy = args[0].as_array().unwrap().iter().map(|schedule| Schedule::new(value(schedule)));
            pairs(hours.free(&busy.collect::<Result<Vec<_>>>()?, time(1), time(2), None)?)
        }
        other => panic!("hours have no {other}"),
    })
}

fn of_schedule(schedule: &Schedule, method: &str, args: &Json) -> Result<Json> {
    let time = |index: usize| time(text(&args[index]));
    Ok(match method {
        "next" => json!(schedule.next(time(0))?.map(utc)),
        "prev" => json!(schedule.prev(time(0))?.map(utc)),
        "take" => schedule.take(args[0].as_u64().unwrap() as usize, time(1))?.into_iter().map(utc).collect(),
        "between" => schedule.between(time(0), time(1))?.into_iter().map(utc).collect(),
        "count" => json!(schedule.count(time(0), time(1))?),
        "matches" => json!(schedule.matches(time(0))?),
        "window" => json!(schedule.window(time(0))?.map(|bound| bound.map(utc))),
        "spans" => pairs(schedule.spans(time(0), time(1))?),
        "conflicts" => pairs(schedule.conflicts(&Schedule::new(value(&args[0]))?, time(1), time(2))?),
        "skip" => json!(schedule.skip(time(0))?),
        "move" => json!(schedule.move_to(time(0), time(1))?),
        "restore" => json!(schedule.restore(time(0))?),
        "split" => json!(schedule.split(time(0))?),
        "with_timezone" => json!(schedule.with_timezone(text(&args[0]).parse()?)?),
        "shifted" => json!(schedule.shifted(value(&args[0]))?),
        "parts" => json!(schedule.parts()?),
        other => panic!("a schedule has no {other}"),
    })
}

fn of_calendar(calendar: &Calendar, method: &str, args: &Json) -> Result<Json> {
    let date = |index: usize| date(text(&args[index]));
    let written = |date: Option<NaiveDate>| json!(date.map(|date| date.to_string()));
    Ok(match method {
        "contains" => json!(calendar.contains(date(0))?),
        "next" => written(calendar.next(date(0))?),
        "prev" => written(calendar.prev(date(0))?),
        "add" => written(calendar.add(date(0), args[1].as_i64().unwrap())?),
        "roll" => written(calendar.roll(date(0), value(&args[1]))?),
        "count" => json!(calendar.count(date(0), date(1))?),
        "distance" => json!(calendar.distance(date(0), date(1))?),
        "between" => calendar.between(date(0), date(1))?.into_iter().map(Some).map(written).collect(),
        other => panic!("a calendar has no {other}"),
    })
}

/// The answers of the object, and of one rebuilt from its stored document.
fn answers(case: &Json) -> [Result<Json>; 2] {
    macro_rules! both {
        ($kind:ty, $key:literal, $ask:ident) => {{
            let built = <$kind>::new(value(&case[$key])).unwrap();
            let rebuilt: $kind = serde_json::from_str(&serde_json::to_string(&built).unwrap()).unwrap();
            assert_eq!(built, rebuilt);
            [built, rebuilt].map(|object| $ask(&object, text(&case["call"]), &case["args"]))
        }};
    }
    match (case.get("hours"), case.get("schedule")) {
        (Some(_), _) => both!(Hours, "hours", of_hours),
        (_, Some(_)) => both!(Schedule, "schedule", of_schedule),
        _ => both!(Calendar, "calendar", of_calendar),
    }
}

#[test]
fn calls() {
    run(&["call"], |case| {
        for answer in answers(case) {
            match case.get("fails") {
                Some(_) => check_error(case, "fails", &answer.unwrap_err()),
                None => assert_eq!(answer.unwrap(), case["expect"], "{}", case["id"]),
            }
        }
    });
}
