//! Random edits of random series, against a plain list.

use std::collections::BTreeMap;

use fastrand::Rng;
use kalends::{ErrorCode, Hours, Schedule, Stage, Time, WarningCode, Zone};
use serde_json::{Value as Json, json};

use crate::laws;
use crate::random::{self, pick};
use crate::support::{DAY, HOUR, MINUTE, at, value, wall};

const ZONES: [&str; 4] = ["America/New_York", "Europe/Berlin", "Asia/Kolkata", "Australia/Lord_Howe"];

fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("KALENDS_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

/// A wall time in the zone, or an instant.
fn written(random: &mut Rng, zone: Zone, instant: i64) -> String {
    if random.bool() { zone.format(instant)[..19].to_owned() } else { at(instant).to_string() }
}

fn source(random: &mut Rng, zone: Zone, start: i64) -> Json {
    const RULES: [&str; 8] = [
        "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU",
        "FREQ=DAILY;INTERVAL=3",
        "FREQ=DAILY;BYHOUR=1,2,14",
        "FREQ=MONTHLY",
        "FREQ=MONTHLY;BYMONTHDAY=31;RSCALE=GREGORIAN;SKIP=BACKWARD",
        "FREQ=MONTHLY;RSCALE=GREGORIAN;SKIP=FORWARD",
        "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1,-1",
        "FREQ=HOURLY;INTERVAL=7",
    ];
    let stamp = |instant: i64| zone.format(instant)[..19].replace(['-', ':'], "");
    let mut rule = if random.u8(..4) == 0 { random::rule(random) } else { pick(random, &RULES).to_owned() };
    rule += &match random.u8(..4) {
        0 | 1 => format!(";COUNT={}", random.u8(1..40)),
        2 => format!(";UNTIL={}", at(start + random.i64(1..200) * DAY).to_string().replace(['-', ':'], "")),
        _ => String::new(),
    };
    let [one, other] = [(); 2].map(|()| start + random.i64(-3..30) * DAY);
    match random.u8(..12) {
        0 | 1 => json!({"cron": pick(random, &["30 2 * * *", "30 1,2 * * SUN", "0 */5 * * *", "0 9 L * *"])}),
        2..5 => json!({"rrule": rule}),
        5 => json!({"rrule": [format!("DTSTART;TZID={zone}:{}", stamp(start)), format!("RRULE:{rule}")]}),
        6 => json!({"rrule": [
            format!("DTSTART;TZID={zone}:{}", stamp(start)),
            format!("RRULE:{rule}"),
            format!("EXDATE:{}", stamp(one)),
            format!("RDATE:{}", at(other + HOUR)),
        ]}),
        7 | 8 => json!({"every": pick(random, &["7h", "1d", "2w", "1mo", "P1DT5H", "P1M1D"])}),
        9 => json!({"times": ["01:30", "02:15", "14:00"]}),
        10 if random.bool() => json!({"opens": {"open": {"fri-sun": "02:30-09:00"}}}),
        10 => {
            json!({"at": [written(random, zone, one), written(random, zone, other + HOUR), at(start).to_string()]})
        }
        _ => json!({"union": ["0 9 * * MON", {"every": "3d", "start": written(random, zone, one)}]}),
    }
}

/// A series that starts shortly before a change of clocks, and a half-open span that holds all of it.
fn series(random: &mut Rng) -> (Schedule, (i64, i64)) {
    loop {
        let (zone, change) = random::transition(random);
        let start = change - random.i64(0..35) * DAY + random.i64(-4..6) * 30 * MINUTE;
        let mut document = source(random, zone, start);
        document["timezone"] = json!(zone.to_string());
        document[pick(random, &["start", "start", "start", "anchor"])] = json!(written(random, zone, start));
        document["end"] = json!(written(random, zone, start + 150 * DAY));
        let day = zone.format(start + random.i64(0..20) * DAY);
        let extras = [
            ("limit", json!(random.u8(1..30))),
            ("calendar", json!({"weekdays": ["mon", "tue", "thu", "sat"]})),
            ("reschedule", json!({"skip": "weekends", "by": pick(random, &["preceding", "following"])})),
            ("offset", json!(pick(random, &["-2d", "90m"]))),
            ("except", json!([day[..10], "0 14 * * WED"])),
            ("dst", json!({"gap": pick(random, &["skip", "next"]), "fold": pick(random, &["both", "last"])})),
        ];
        for (key, extra) in extras.into_iter().filter(|_| random.u8(..6) == 0) {
            document[key] = extra;
        }
        let span = (start - 60 * DAY, start + 200 * DAY);
        if let Ok(schedule) = Schedule::new(value(&document))
            && (2..700).contains(&schedule.count(at(span.0), at(span.1)).unwrap())
        {
            return (schedule, span);
        }
    }
}

/// Where each original time now stands, if anywhere.
struct Model(BTreeMap<i64, Option<i64>>);

impl Model {
    fn times(&self) -> Vec<i64> {
        let mut times: Vec<i64> = self.0.values().flatten().copied().collect();
        times.sort_unstable();
        times.dedup();
        times
    }

    fn edit(&mut self, time: i64, fate: impl Fn(i64) -> Option<i64>) {
        let stands = self.0.values().any(|now| *now == Some(time));
        for (was, now) in &mut self.0 {
            if if stands { *now == Some(time) } else { *was == time } {
                *now = fate(*was);
            }
        }
    }
}

fn edited(random: &mut Rng) -> (Schedule, (i64, i64), Model) {
    let (mut schedule, span) = series(random);
    let originals = schedule.epochs(at(span.0), at(span.1)).unwrap();
    let mut model = Model(originals.iter().map(|time| (*time, Some(*time))).collect());
    // A few neighbours, so that edits meet.
    let near = &originals[random.usize(..originals.len().min(40))..];
    let near = &near[..near.len().min(6)];
    for _ in 0..random.u8(..12) {
        let was = pick(random, near);
        let time = model.0[&was].filter(|_| random.bool()).unwrap_or(was);
        let to =
            if random.u8(..4) == 0 { pick(random, near) } else { was + random.i64(-400..400) * 30 * MINUTE };
        let (changed, fate): (_, &dyn Fn(i64) -> Option<i64>) = match random.u8(..5) {
            0 | 1 => (schedule.skip(at(time)), &|_| None),
            2 | 3 => (schedule.move_to(at(time), at(to)), &|_| Some(to)),
            _ => (schedule.restore(at(time)), &Some),
        };
        schedule = changed.unwrap_or_else(|error| panic!("{schedule:?} at {}: {error}", at(time)));
        model.edit(time, fate);
        if random.bool() {
            schedule = laws::round_trip(&schedule);
        }
    }
    (schedule, span, model)
}

fn listed(schedule: &Schedule, (from, to): (i64, i64)) -> Vec<i64> {
    laws::round_trip(schedule).epochs(at(from), at(to)).unwrap()
}

fn stale_overrides(schedule: &Schedule) -> bool {
    let warnings = schedule.lint(at(0)).unwrap();
    warnings.iter().any(|warning| {
        warning.code == WarningCode::StaleException && warning.path.as_deref() == Some("overrides")
    })
}

#[test]
fn edits_add_up() {
    for seed in rounds(150) {
        let random = &mut Rng::with_seed(seed);
        let (schedule, span, model) = edited(random);
        let times = model.times();
        laws::agree(&schedule, span.0, span.1, &times);
        assert!(!stale_overrides(&schedule), "{schedule:?}");
        let backwards =
            schedule.iter_back(at(span.1)).take(times.len()).map(|time| time.unwrap().timestamp_millis());
        assert!(backwards.eq(times.iter().rev().copied()), "{schedule:?}");
        let never = span.0 + 1_234;
        assert_eq!(schedule.skip(at(never)).unwrap_err().code(), ErrorCode::Invalid);

        for (was, now) in model.0.iter().filter(|(was, now)| **now != Some(**was)) {
            let explained = schedule.explain(at(*was)).unwrap();
            assert!(explained.matches || explained.code == Stage::Overrides, "{schedule:?}: {explained:?}");
            let Some(now) =
                now.filter(|now| model.0.values().filter(|other| **other == Some(*now)).count() == 1)
            else {
                continue;
            };
            let row = &schedule.preview(1, at(now - 1)).unwrap()[0];
            assert_eq!(
                schedule.restore(row.time).unwrap().matches(at(*was)).ok(),
                Some(true),
                "{schedule:?}"
            );
            assert!(row.note.as_ref().unwrap().starts_with("Moved from"), "{schedule:?}");
        }
        if let Ok(converted) = schedule.convert("rrule") {
            assert_eq!(listed(&converted.schedule, span), times, "{schedule:?}");
        }
    }
}

#[test]
fn the_halves_make_the_whole() {
    for seed in rounds(250) {
        let random = &mut Rng::with_seed(seed);
        let (mut schedule, span, model) = edited(random);
        let mut times = model.times();
        // A half is split again.
        for _ in 0..2 {
            let edges: Vec<i64> = model
                .0
                .iter()
                .filter(|(was, now)| **now != Some(**was))
                .flat_map(|(was, now)| [*was, now.unwrap_or(*was)])
                .collect();
            let cut = match random.u8(..4) {
                0 | 1 if !edges.is_empty() => pick(random, &edges) + pick(random, &[0, 0, 1, -HOUR, DAY]),
                2 if !times.is_empty() => pick(random, &times[..times.len().min(40)]),
                _ => random.i64(span.0..span.1),
            };
            let context = format!("seed {seed}: {schedule:?} at {}", at(cut));
            let (before, after) =
                schedule.split(at(cut)).unwrap_or_else(|error| panic!("{context}: {error}"));
            let (early, late) = times.split_at(times.partition_point(|time| *time < cut));
            assert_eq!(listed(&before, span), early, "{context} gives {before:?}");
            assert_eq!(listed(&after, span), late, "{context} gives {after:?}");
            assert!(!stale_overrides(&before) && !stale_overrides(&after), "{context}: {before:?} {after:?}");
            (schedule, times) = if random.bool() { (before, early.to_vec()) } else { (after, late.to_vec()) };
        }
    }
}

#[test]
fn another_zone_keeps_the_wall_times() {
    let mut compared = 0;
    for seed in rounds(400) {
        let random = &mut Rng::with_seed(seed);
        let (schedule, span, model) = edited(random);
        let (old, new) = (schedule.zone(), Zone::named(pick(random, &ZONES)).unwrap());
        let moved = schedule.with_timezone(new).unwrap();
        assert_eq!(moved.zone(), new);
        // Elapsed time, and the wall times that either zone skips or repeats, have no counterpart.
        let document = serde_json::to_value(&schedule).unwrap();
        let is_elapsed = ["every", "offset"]
            .iter()
            .any(|key| document[key].as_str().is_some_and(|text| text.contains('T')));
        let is_near_change = |zone: Zone, wall: i64| {
            let instant = Time::wall(
                kalends::chrono::DateTime::from_timestamp_millis(wall).unwrap().naive_utc(),
                false,
            )
            .epoch_millis(&zone)
            .unwrap();
            zone.next_transition(instant - 3 * HOUR).is_some_and(|change| change < instant + 3 * HOUR)
        };
        let (mut walls, originals) = ([model.times(), listed(&moved, span)], model.0.keys());
        for (times, zone) in walls.iter_mut().zip([old, new]) {
            times.iter_mut().for_each(|time| *time = wall(zone, *time));
        }
        let mut all = originals.map(|time| wall(old, *time)).chain(walls.concat());
        let loses_a_day = old.to_string().starts_with("Pacific");
        if is_elapsed
            || loses_a_day
            || document.get("dst").is_some()
            || all.any(|wall| {
                [wall, wall + 2 * DAY]
                    .iter()
                    .any(|wall| is_near_change(old, *wall) || is_near_change(new, *wall))
            })
        {
            continue;
        }
        assert_eq!(walls[0], walls[1], "{schedule:?} gives {moved:?}");
        compared += 1;
    }
    assert!(compared > 80, "only {compared} were compared");
}

#[test]
fn reminders_follow_the_edits() {
    for seed in rounds(150) {
        let random = &mut Rng::with_seed(seed);
        let (schedule, span, model) = edited(random);
        let minutes = pick(random, &[-15, -1_440, 90]);
        let expected: Vec<i64> = model.times().iter().map(|time| time + minutes * MINUTE).collect();
        let shifted = laws::round_trip(&schedule.shifted(format!("{minutes}m")).unwrap());
        laws::agree(&shifted, span.0, span.1, &expected);
        assert_eq!(shifted.zone(), schedule.zone());
    }
}

/// An edited series with a length, or a union of two with different ones; and its spans.
fn busy(random: &mut Rng, (from, to): (i64, i64)) -> (Schedule, Vec<(i64, i64)>) {
    let (mut members, mut ends) = (Vec::new(), BTreeMap::new());
    for _ in 0..random.u8(1..3) {
        let source = json!({"every": pick(random, &["50m", "5h", "1d", "3d"]), "timezone": pick(random, &ZONES), "start": at(from - random.i64(0..100) * HOUR).to_string()});
        let minutes = pick(random, &[0, 10, 60, 300, 2_000]);
        let lasting = if minutes > 0 { json!(format!("{minutes}m")) } else { Json::Null };
        let mut member = Schedule::builder(value(&source)).key("lasting", value(&lasting)).build().unwrap();
        let times = member.take_epochs(3, at(from)).unwrap();
        member =
            member.skip(at(times[0])).unwrap().move_to(at(times[2]), at(times[1] + 30 * MINUTE)).unwrap();
        for start in member.epochs(at(from - 9 * DAY), at(to)).unwrap() {
            let end = ends.entry(start).or_insert(start);
            *end = (start + minutes * MINUTE).max(*end);
        }
        members.push(serde_json::to_value(&member).unwrap());
    }
    let document = if members.len() == 1 { members.remove(0) } else { json!({"union": members}) };
    (Schedule::new(value(&document)).unwrap(), ends.into_iter().collect())
}

#[test]
fn spans_conflicts_and_free_time_equal_brute_force() {
    for seed in rounds(200) {
        let random = &mut Rng::with_seed(seed);
        let from = (random::transition(random).1 / HOUR - random.i64(0..100)) * HOUR;
        let to = from + random.i64(1..1_500) * 10 * MINUTE;
        let [(one, own), (other, others)] = [(); 2].map(|()| busy(random, (from, to)));
        let meet = |spans: &[(i64, i64)]| {
            let start = spans.iter().map(|span| span.0).max().unwrap();
            spans.iter().all(|span| start < span.1.max(span.0 + 1))
        };
        let context = format!("{one:?} and {other:?} from {} to {}", at(from), at(to));

        let inside: Vec<_> = own.iter().copied().filter(|span| meet(&[*span, (from, to)])).collect();
        assert_eq!(one.span_epochs(at(from), at(to)).unwrap(), inside, "{context}");

        let pairs = own.iter().flat_map(|span| others.iter().map(move |rival| (*span, *rival)));
        let pairs = pairs.filter(|(span, rival)| meet(&[*span, *rival, (from, to)]));
        let expected: Vec<_> = pairs.map(|(span, rival)| (span.0, rival.0)).collect();
        assert_eq!(one.conflict_epochs(&other, at(from), at(to)).unwrap(), expected, "{context}");

        let hours = Hours::new(value(
            &json!({"open": ["08:00-12:00", "20:00-03:00"], "timezone": pick(random, &ZONES)}),
        ))
        .unwrap();
        let (step, shortest) = (5 * MINUTE, pick(random, &[0, 30, 120]) * MINUTE);
        let is_taken = |time: i64| own.iter().chain(&others).any(|span| (span.0..span.1).contains(&time));
        let free: Vec<i64> = (from..to)
            .step_by(step as usize)
            .filter(|time| hours.contains(at(*time)).unwrap() && !is_taken(*time))
            .collect();
        let runs =
            free.chunk_by(|time, next| time + step == *next).map(|run| (run[0], run[run.len() - 1] + step));
        let expected: Vec<_> = runs.filter(|(start, end)| end - start >= shortest).collect();
        let lasting = Some(kalends::Duration::from_millis(shortest as u64));
        let found = hours.free(&[one, other], at(from), at(to), lasting).unwrap();
        let found: Vec<_> =
            found.iter().map(|(start, end)| (start.timestamp_millis(), end.timestamp_millis())).collect();
        assert_eq!(found, expected, "{context}");
    }
}
