//! Calendars with `covers`: an answer is the one that the whole list gives, or else `not_covered`.

use std::fmt::Debug;

use fastrand::Rng;
use kalends::{ErrorCode, Result};
use serde_json::{Value as Json, json};

use crate::calendar_model::{Maker, date};
use crate::random::pick;
use crate::support::{DAY, HOUR, at, calendar, schedule};

/// 2027-01-01 and 2027-12-31.
const COVERED: (i32, i32) = (20_819, 21_183);

/// What `build` makes of a whole list of holidays, and of one that covers only 2027.
fn whole_and_partial(random: &mut Rng, build: fn(&mut Rng, &Json) -> Json) -> [Json; 2] {
    let near_edges = [-2, -1, 0, 1, 3].map(|days| [COVERED.0 + days, COVERED.1 + days]);
    let mut holidays = random.choose_multiple(near_edges.concat(), 5);
    holidays.extend((0..40).map(|_| random.i32(COVERED.0 - 400..COVERED.1 + 400)));
    let dates: Vec<String> = holidays.into_iter().map(|day| date(day).to_string()).collect();
    let seed = random.u64(..);
    [json!({"dates": dates}), json!({"dates": dates, "covers": "2027-01-01/2027-12-31"})]
        .map(|holidays| build(&mut Rng::with_seed(seed), &holidays))
}

fn derived(random: &mut Rng, holidays: &Json) -> Json {
    let working = json!({"difference": ["weekdays", holidays]});
    let monthly = json!({"rrule": format!("FREQ=MONTHLY;BYMONTHDAY={}", pick(random, &[1, 5, 15, 28, -1]))});
    let month_ends = json!({"source": working, "nth": -1, "per": "month"});
    match random.u8(..8) {
        0 => working,
        1 => json!({"xor": [monthly, holidays]}),
        2 => json!({"intersection": [monthly, working]}),
        3 => json!({"source": working, "nth": [2, -1], "per": pick(random, &["week", "month"])}),
        4 => json!({"source": "weekdays", "nth": pick(random, &[3, -2]), "per": {"starts": month_ends}}),
        5 => {
            json!({"source": pick(random, &[&monthly, &month_ends]), "offset": random.i32(-4..5), "along": working})
        }
        6 => json!({"source": monthly, "offset": random.i32(-1..2), "along": month_ends}),
        _ => {
            json!({"source": pick(random, &[&monthly, &month_ends]), "reschedule": reschedule(random, holidays)})
        }
    }
}

fn reschedule(random: &mut Rng, holidays: &Json) -> Json {
    let by = Maker { random, around: 0 }.way_to_move();
    json!({"skip": if by.is_string() { json!({"union": ["weekends", holidays]}) } else { holidays.clone() }, "by": by})
}

fn composed(random: &mut Rng, holidays: &Json) -> Json {
    let cron = pick(random, &["0 9 * * *", "0 23 L * *", "30 0 1,15 * *"]);
    let hours = json!({"open": pick(random, &["08:00-24:00", "22:00-10:00"]), "calendar": {"difference": ["weekdays", holidays]}});
    let mut document = match random.u8(..7) {
        0 => json!({"cron": cron, "calendar": derived(random, holidays)}),
        1 => json!({"cron": cron, "reschedule": reschedule(random, holidays)}),
        2 => json!({"union": [cron, "31h"], "reschedule": reschedule(random, holidays)}),
        3 => json!({"union": [{"cron": cron, "calendar": derived(random, holidays)}, "0 12 * * 3"]}),
        4 => json!({"cron": cron, "except": [{"cron": "*/30 * * * *", "calendar": holidays}]}),
        5 => json!({"cron": cron, "during": hours}),
        _ => json!({"closes": hours, "offset": "-10m"}),
    };
    document["timezone"] = json!(pick(random, &["UTC", "America/New_York", "Australia/Sydney"]));
    document
}

/// A day at an edge of the covered year or well inside it, and whether it is the latter.
fn probe(random: &mut Rng) -> (i32, bool) {
    match random.u8(..3) {
        0 => (COVERED.0 + 180 + random.i32(-10..10), true),
        _ => (pick(random, &[COVERED.0, COVERED.1]) + random.i32(-40..40), false),
    }
}

#[track_caller]
fn check<T: PartialEq + Debug>([whole, partial]: [Result<T>; 2], must_answer: bool, context: &str) -> usize {
    match partial {
        Ok(answer) => assert_eq!(answer, whole.unwrap(), "{context}"),
        Err(error) => {
            assert!(error.code() == ErrorCode::NotCovered && !must_answer, "{context}: {error}");
            return 1;
        }
    }
    0
}

#[test]
fn a_partial_calendar_never_answers_wrongly() {
    let (mut random, mut refused) = (Rng::with_seed(16), 0);
    for _ in 0..60 {
        let documents = whole_and_partial(&mut random, derived);
        let pair = documents.clone().map(calendar);
        for _ in 0..30 {
            let ((day, is_inside), nth) = (probe(&mut random), random.i64(-1..2));
            let (context, end) =
                (format!("{} at {}", documents[1], date(day)), date(day + random.i32(0..20)));
            let pair = pair.each_ref();
            refused += check(pair.map(|calendar| calendar.contains(date(day))), is_inside, &context);
            refused += check(pair.map(|calendar| calendar.between(date(day), end)), is_inside, &context);
            refused += check(pair.map(|calendar| calendar.add(date(day), nth)), is_inside, &context);
            refused += check(pair.map(|calendar| calendar.roll(date(day), "nearest")), is_inside, &context);
        }
    }
    assert!(refused > 300, "{refused}");
}

#[test]
fn nor_does_a_schedule_that_has_one() {
    let (mut random, mut refused) = (Rng::with_seed(17), 0);
    for _ in 0..30 {
        let documents = whole_and_partial(&mut random, composed);
        let pair = documents.clone().map(schedule);
        for _ in 0..20 {
            let (day, is_inside) = probe(&mut random);
            let time = i64::from(day) * DAY + random.i64(0..24) * HOUR;
            let (context, end) =
                (format!("{} at {}", documents[1], at(time)), at(time + random.i64(0..20) * DAY));
            let pair = pair.each_ref();
            refused += check(pair.map(|schedule| schedule.epochs(at(time), end)), is_inside, &context);
            refused += check(pair.map(|schedule| schedule.count(at(time), end)), is_inside, &context);
            refused += check(pair.map(|schedule| schedule.take_epochs(2, at(time))), false, &context);
            refused += check(pair.map(|schedule| schedule.prev_epoch(at(time))), false, &context);
            // Asking for a list needs no more than asking for each run in it.
            let next = pair[1].next_epoch(at(time)).map(Vec::from_iter).ok();
            assert_eq!(pair[1].take_epochs(1, at(time)).ok(), next, "{context}");
        }
        assert!(pair[1].lint(at(i64::from(probe(&mut random).0) * DAY)).is_ok(), "{}", documents[1]);
    }
    assert!(refused > 300, "{refused}");
}
