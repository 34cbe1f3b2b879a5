//! The laws of calendars.

use fastrand::Rng;
use kalends::chrono::{DateTime, NaiveDate};
use kalends::{Calendar, Value, Zone};

use crate::schedule::{DAY, FIRST, LAST, instant};
use crate::{accepted, answer, law, limits, stored};

fn date(instant: i64) -> NaiveDate {
    DateTime::from_timestamp_millis(instant.clamp(FIRST, LAST)).unwrap().date_naive()
}

pub fn check(document: Value, random: &mut Rng) {
    let Some(calendar) = accepted(Calendar::with_limits(document, limits())) else { return };
    let Some(rebuilt) = answer(Calendar::with_limits(stored(&calendar.to_document().unwrap()), limits()))
    else {
        return;
    };
    assert_eq!(rebuilt, calendar);

    let from = instant(Zone::UTC, random) - 30 * DAY;
    let to = from + random.i64(31..900) * DAY;
    let (start, end) = (date(from), date(to));
    let Some(listed) = answer(calendar.between(start, end)) else { return };
    let context = format!("from {start} to {end}");
    assert!(
        listed.is_sorted_by(|one, next| one < next) && listed.iter().all(|day| (start..end).contains(day))
    );
    law!(calendar.count(start, end), listed.len() as u64, "{context}");
    law!(calendar.freeze(start, end).and_then(|frozen| frozen.between(start, end)), listed, "{context}");

    // The copy has cached no years, so it also shows that the order of queries makes no difference.
    let anywhere = [(); 3].map(|()| date(random.i64(from..to)));
    for probe in random.choose_multiple(listed.iter().copied(), 3).into_iter().chain(anywhere) {
        let earlier = &listed[..listed.partition_point(|day| *day < probe)];
        let later = &listed[listed.partition_point(|day| *day <= probe)..];
        if probe < end {
            law!(rebuilt.contains(probe), listed.contains(&probe), "{context}, at {probe}");
        }
        for (sign, steps, farthest) in [(-1, earlier.len(), earlier.first()), (1, later.len(), later.last())]
        {
            if farthest.is_some() {
                law!(rebuilt.add(probe, sign * steps as i64), farthest.copied(), "{context}, at {probe}");
            }
        }
    }
    answer(calendar.add(start, random.i64(..) >> random.u8(..64)));
}
