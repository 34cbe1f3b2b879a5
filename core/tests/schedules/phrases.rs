//! English in: the tables of phrases, the keys beside one, and reading our own descriptions back.

use fastrand::Rng;
use kalends::{ErrorCode, HourCycle, Result, Schedule};
use serde_json::{Value as Json, json};

use crate::cases::{check_error, run, text};
use crate::random::{self, pick};
use crate::support::{DAY, HOUR, at, millis, runs, schedule, value};

fn read(phrase: &str, keys: Json) -> Result<Schedule> {
    let keys = keys.as_object().unwrap().iter();
    keys.fold(Schedule::builder(phrase), |builder, (key, item)| builder.key(key, value(item)))
        .build_from_text()
}

fn read_case(case: &Json) -> Result<Schedule> {
    let dates = ["01-18", "03-26", "05-31", "07-05", "12-24", "12-31"].map(|date| format!("2027-{date}"));
    read(text(&case["phrase"]), json!({"start": "2027-01-04", "calendars": {"holidays": {"dates": dates}}}))
}

#[test]
fn phrases_have_their_meanings() {
    run(&["phrase", "means"], |case| {
        let read = read_case(case).unwrap_or_else(|error| panic!("{}: {error}", case["id"]));
        let [found, meant] = [read, schedule(case["means"].clone())].map(|schedule| {
            (runs(&schedule, 200, "2026-01-01"), schedule.count(at(0), at(millis("2030-01-01"))).unwrap())
        });
        assert_eq!(found, meant, "{}", case["id"]);
    });
}

#[test]
fn refusals_point_at_words_and_have_a_hint() {
    run(&["phrase", "error"], |case| {
        let error = read_case(case).unwrap_err();
        check_error(case, "code", &error);
        let words = &text(&case["phrase"])[error.span().unwrap()];
        assert!(case.get("at").is_none_or(|at| at == words), "{}: {words:?}", case["id"]);
        assert!(error.hint().is_some(), "{}", case["id"]);
    });
}

#[test]
fn documents_are_plain() {
    for (phrase, document) in [
        ("weekdays at 9:30am", json!({"cron": "30 9 * * MON-FRI"})),
        ("every working day at 9am", json!({"cron": "0 9 * * MON-FRI"})),
        ("every 15 minutes except in August", json!({"cron": "*/15 * * 1-7,9-12 *"})),
        ("first and last Friday of the month", json!({"cron": "0 0 * * FRI#1,5L"})),
        (
            "last day of each quarter, Paris time",
            json!({"cron": "0 0 L 3,6,9,12 *", "timezone": "Europe/Paris"}),
        ),
        (
            "Saturdays at 8am and 12:30pm",
            json!({"times": ["08:00", "12:30"], "calendar": {"weekdays": ["sat"]}}),
        ),
        ("every 45 minutes", json!({"every": "45m"})),
        ("17 June 2027 at 9am", json!({"at": "2027-06-17T09:00"})),
    ] {
        assert_eq!(Schedule::from_text(phrase).unwrap(), schedule(document), "{phrase}");
    }
}

#[test]
fn keys_join_the_phrase() {
    let first_two = |phrase, keys| runs(&read(phrase, keys).unwrap(), 2, "2027-01-01");
    assert_eq!(
        first_two("daily at 9am starting 1 March 2027", json!({"start": "2027-01-04T12:00[Asia/Tokyo]"})),
        ["2027-03-01T09:00:00+09:00", "2027-03-02T09:00:00+09:00"]
    );
    assert_eq!(
        first_two("every other day", json!({"start": "2027-01-04T12:34:56Z"})),
        ["2027-01-06T00:00:00+00:00", "2027-01-08T00:00:00+00:00"]
    );
    assert_eq!(
        first_two(
            "daily at 9am in Tokyo until 2027-05-01",
            json!({"timezone": "asia/tokyo", "end": "2027-05-01"})
        ),
        ["2027-01-01T09:00:00+09:00", "2027-01-02T09:00:00+09:00"]
    );
    // The phrase has a calendar of its own, and both apply.
    assert_eq!(
        first_two(
            "every other day except 8 January 2027",
            json!({"start": "2027-01-06", "calendar": "weekdays"})
        ),
        ["2027-01-06T00:00:00+00:00", "2027-01-12T00:00:00+00:00"]
    );
}

#[test]
fn keys_that_are_missing_or_disagree_are_refused() {
    use ErrorCode::{Invalid, UnknownCalendar};
    for (phrase, keys, code, words) in [
        ("every other Friday", json!({}), Invalid, "every other"),
        ("daily, 5 times", json!({}), Invalid, "5 times"),
        ("daily for 2 weeks", json!({"start": "2027-01-04T23:00Z"}), Invalid, "for 2 weeks"),
        ("daily except holidays", json!({}), UnknownCalendar, "except holidays"),
        ("daily at 9am Tokyo time", json!({"timezone": "Europe/Paris"}), Invalid, "Tokyo time"),
        ("daily until 1 May 2027", json!({"end": "2027-06-01"}), Invalid, "until 1 May 2027"),
        ("daily from 1 May 2027", json!({"end": "2027-04-01"}), Invalid, "from 1 May 2027"),
        ("daily, 5 times", json!({"start": "2027-01-04", "limit": 6}), Invalid, "5 times"),
        ("on 1 May 2026", json!({"start": "2027-01-04"}), Invalid, "on 1 May 2026"),
        ("Mon 9am, Tue 10am", json!({"dst": {"gap": "skip"}}), Invalid, "Mon 9am"),
    ] {
        let error = read(phrase, keys).unwrap_err();
        assert_eq!((error.code(), &phrase[error.span().unwrap()]), (code, words), "{phrase}");
    }
    assert_eq!(read("daily", json!({"cron": "* * * * *"})).unwrap_err().path(), Some("cron"));
}

#[test]
fn text_has_a_limit() {
    assert!(Schedule::from_text(&format!("{:1000}", "daily")).is_ok());
    assert_eq!(Schedule::from_text(&format!("{:1001}", "daily")).unwrap_err().code(), ErrorCode::TooLarge);
}

#[test]
fn the_order_of_clauses_changes_nothing() {
    const CLAUSES: [&str; 5] = [
        "daily|business days|Mon-Fri|every other Friday|on the 1st and 15th|monthly on the 25th|every March 14|\
         last working day of the month|first Monday of each quarter|every 3 days|on day 5 of each month",
        "at 9am|17:00|noon|at 9 and 5pm|at 17|every 20 minutes|hourly at :15|every 2 hours from 9 to 5|at 0900",
        "|||except holidays|except in August|but not on Sundays|except December 25|except 2027-02-09|in June|\
         or the next working day if it is a holiday|or the Friday before if it's a weekend|only on weekdays",
        "|||starting 1 March 2027|until March 31, 2028|from 2027-02-01 to 2027-11-30|for 10 occurrences|for 9 months",
        "|||UTC|New York time|Europe/Paris|in Tokyo|UTC+2",
    ];
    let random = &mut Rng::with_seed(16);
    let runs_of = |phrase: &str| Some(runs(&read_case(&json!({"phrase": phrase})).ok()?, 100, "2027-01-01"));
    let mut compared = 0;
    for _ in 0..500 {
        let clauses = CLAUSES.map(|choices| pick(random, &choices.split('|').collect::<Vec<_>>()));
        let mut clauses: Vec<&str> = clauses.into_iter().filter(|clause| !clause.is_empty()).collect();
        let in_order = clauses.join(", ");
        random.shuffle(&mut clauses);
        let shuffled = clauses.join(pick(random, &[" ", ", "]));
        if let (Some(meant), Some(found)) = (runs_of(&in_order), runs_of(&shuffled)) {
            assert_eq!(found, meant, "{shuffled}");
            compared += 1;
        }
    }
    assert!(compared >= 400, "only {compared} of 500 were read in both orders");
}

/// The sort of schedule that people keep, where `random::schedule` makes the hardest.
fn everyday(random: &mut Rng) -> Schedule {
    let times =
        pick(random, &["0 9", "30 17", "0 0", "15 6,18", "*/15 *", "0 */2", "*/10 9-17", "5 *", "0 8-18/2"]);
    let days = pick(
        random,
        &[
            "* * *", "* * 1-5", "* * 0,6", "1 * *", "1,15 * *", "L * *", "LW * *", "* * 2#2", "* 6-8 5L",
            "4 7 *", "15W * *", "13 * 5",
        ],
    );
    let rule = pick(
        random,
        &[
            "DAILY",
            "WEEKLY",
            "WEEKLY;BYDAY=MO,SU",
            "MONTHLY",
            "MONTHLY;BYDAY=-2TH",
            "MONTHLY;BYMONTHDAY=31",
            "YEARLY",
        ],
    );
    let start = format!("2027-{:02}-{:02}", random.u8(1..=12), random.u8(1..=28));
    let mut document = match random.u8(..8) {
        0..4 => json!({"cron": format!("{times} {days}")}),
        4 | 5 => {
            json!({"rrule": format!("FREQ={rule};INTERVAL={};BYHOUR=9", random.u8(1..4)), "start": start})
        }
        6 => {
            json!({"every": pick(random, &["45m", "5h", "2d", "1w", "1mo"]), "start": format!("{start}T09:00")})
        }
        _ => json!({"union": [format!("{times} {days}"), "0 11 * * 6"]}),
    };
    let working = json!({"difference": ["weekdays", "holidays"]});
    let keys = [
        ("timezone", json!(pick(random, &["Europe/Paris", "America/New_York", "Asia/Kolkata"]))),
        ("calendar", json!(pick(random, &["weekdays", "weekends", "holidays"]))),
        ("calendar", json!({"source": working, "nth": pick(random, &[1, -1]), "per": "month"})),
        ("calendar", working),
        (
            "reschedule",
            json!({"skip": pick(random, &["weekends", "holidays"]), "by": pick(random, &["following", "preceding"])}),
        ),
        (
            "except",
            json!([pick(random, &["2027-12-27", "2027-12-20/2027-12-31", "0 9 1 * *", "2027-12-06T09:00"])]),
        ),
        ("start", json!(start)),
        ("end", json!("2028-03-01")),
    ];
    for (key, item) in keys.into_iter().filter(|_| random.u8(..6) == 0) {
        document[key] = item;
    }
    document["calendars"] = calendars();
    schedule(document)
}

fn calendars() -> Json {
    json!({"holidays": {"rrule": "FREQ=MONTHLY;BYMONTHDAY=1,11,26"}})
}

/// Whether its description is read, and then to the same runs.
fn reads_back(schedule: &Schedule, from: i64, random: &mut Rng) -> bool {
    let description = schedule.describe(pick(random, &[HourCycle::H12, HourCycle::H24]));
    let Ok(read) = read(&description, json!({"calendars": calendars()})) else { return false };
    // A description leaves out the DST policy that its source has by default.
    let is_clear = |run: &i64| {
        schedule.zone().next_transition(run - DAY - HOUR).is_none_or(|change| change > run + 3 * HOUR)
    };
    for after in [from - 400 * DAY, from, from + 100 * DAY] {
        let [meant, found] = [schedule, &read].map(|schedule| schedule.take_epochs(120, at(after)).unwrap());
        let horizon =
            [&meant, &found].iter().filter_map(|runs| runs.get(119).copied()).min().unwrap_or(i64::MAX);
        let [meant, found] = [meant, found]
            .map(|runs| runs.into_iter().filter(|run| *run <= horizon && is_clear(run)).collect::<Vec<_>>());
        assert_eq!(found, meant, "{description}: {schedule:?}");
    }
    true
}

#[test]
fn descriptions_read_back_to_the_same_runs_or_are_refused() {
    let random = &mut Rng::with_seed(16);
    let everyday = (0..300).filter(|_| reads_back(&everyday(random), millis("2027-12-01"), random)).count();
    let hard = (0..600).filter(|_| {
        let (schedule, change) = random::schedule(random);
        reads_back(&schedule, change, random)
    });
    let hard = hard.count();
    assert!(everyday >= 140 && hard >= 270, "only {everyday} of 300 and {hard} of 600 were read");
}
