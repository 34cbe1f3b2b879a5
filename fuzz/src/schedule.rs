//! The laws of schedules.

use fastrand::Rng;
use kalends::{Schedule, Time, Value, Zone};

use crate::{accepted, answer, explain, grammar, law, limits, series, stored};

pub const DAY: i64 = 86_400_000;
pub const YEAR: i64 = 365 * DAY;
/// The first and last milliseconds of the years 1 to 9999.
pub const FIRST: i64 = -62_135_596_800_000;
pub const LAST: i64 = 253_402_300_799_999;

pub fn at(instant: i64) -> Time {
    Time::from_epoch_millis(instant.clamp(FIRST, LAST))
}

/// An instant near the present, an end of time, or a change of clocks.
pub fn instant(zone: Zone, random: &mut Rng) -> i64 {
    let recent = random.i64(40 * YEAR..60 * YEAR);
    let near = random.i64(0..YEAR) >> random.u8(..36);
    match random.u8(..8) {
        0 => FIRST + near,
        1 => LAST - near,
        2 => random.i64(FIRST..=LAST),
        3 => recent,
        4 => zone.next_transition(random.i64(-130 * YEAR..60 * YEAR)).unwrap_or(recent) - near % (2 * DAY),
        _ => zone.next_transition(recent).unwrap_or(recent) - near % (2 * DAY),
    }
}

/// Checks a source with these keys, in a zone of the grammar's.
pub fn check_in_a_zone<'a>(keys: impl IntoIterator<Item = (&'a str, Value)>, random: &mut Rng) {
    let zone = (random.u8(..4) > 0).then(|| ("timezone", grammar::generate("zone", random).into()));
    check(Value::map(keys.into_iter().chain(zone)), random);
}

pub fn check(document: Value, random: &mut Rng) {
    if let Value::Text(text) = &document {
        explain::check_text(text, random);
    }
    let build = |document| Schedule::builder(document).limits(limits()).build();
    let Some(schedule) = accepted(build(document)) else { return };
    let document = stored(&schedule.to_document().unwrap());
    let context = serde_json::to_string(&document).unwrap();
    let Some(rebuilt) = answer(build(document)) else { return };
    assert_eq!(rebuilt, schedule);

    let after = instant(schedule.zone(), random);
    let (wanted, context) = (random.usize(1..60), format!("{context} after {}", at(after)));
    if let Some(listed) = answer(schedule.take_epochs(wanted, at(after))) {
        law!(rebuilt.take_epochs(wanted, at(after)), listed, "{context}");
        let end = if listed.len() < wanted { LAST } else { listed[wanted - 1] + 1 };
        queries_agree(&schedule, after, end, &listed, random, &context);
        series::check(&schedule, &listed, random, &context);
    }
    if let Some(Some(last)) = answer(schedule.prev_epoch(at(after))) {
        law!(schedule.epochs(at(last), at(after)), [last], "{context}");
    }
    counts_add_up(&schedule, random, &context);
    explain::check(&schedule, after, random, &context);
}

/// `listed` is every occurrence strictly between `after` and `end`.
fn queries_agree(schedule: &Schedule, after: i64, end: i64, listed: &[i64], random: &mut Rng, context: &str) {
    assert!(
        listed.is_sorted_by(|one, next| one < next) && listed.iter().all(|run| *run > after),
        "{context}"
    );
    if listed.last() == Some(&LAST) || after + 1 >= end {
        return;
    }
    law!(schedule.epochs(at(after + 1), at(end)), listed, "{context}");
    law!(schedule.count(at(after + 1), at(end)), listed.len() as u64, "{context}");
    if let Some(previews) = answer(schedule.preview(listed.len().min(3), at(after))) {
        assert!(previews.iter().zip(listed).all(|(shown, run)| shown.time.timestamp_millis() == *run));
    }
    let near = random.choose_multiple(listed, 2).into_iter().flat_map(|run| [run - 1, *run, run + 1]);
    for probe in near.chain([random.i64(after..end)]).filter(|probe| (after + 1..end).contains(probe)) {
        let (earlier, rest) = listed.split_at(listed.partition_point(|run| *run < probe));
        let time = at(probe);
        law!(schedule.matches(time), rest.first() == Some(&probe), "{context}, at {time}");
        law!(schedule.count(time, at(end)), rest.len() as u64, "{context}, at {time}");
        if let Some(next) = rest.iter().find(|run| **run > probe) {
            law!(schedule.next_epoch(time), Some(*next), "{context}, at {time}");
        }
        if let Some(last) = earlier.last() {
            law!(schedule.prev_epoch(time), Some(*last), "{context}, at {time}");
        }
    }
}

/// Long spans are counted by other arithmetic than short ones.
fn counts_add_up(schedule: &Schedule, random: &mut Rng, context: &str) {
    let mut cuts = [(); 3].map(|()| instant(schedule.zone(), random));
    cuts.sort_unstable();
    let [start, middle, end] = cuts.map(at);
    let Some(first) = answer(schedule.count(start, middle)) else { return };
    let Some(second) = answer(schedule.count(middle, end)) else { return };
    law!(schedule.count(start, end), first + second, "{context}, {start} to {middle} to {end}");
    if first < 2_000 {
        law!(
            schedule.epochs(start, middle).map(|runs| runs.len() as u64),
            first,
            "{context}, {start} to {middle}"
        );
    }
}
