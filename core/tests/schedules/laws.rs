//! What holds for every schedule.

use kalends::{Schedule, Value};

use crate::support::at;

/// Checks every query against `expected`, all the occurrences from `from` up to, not including, `to`.
pub fn agree(schedule: &Schedule, from: i64, to: i64, expected: &[i64]) {
    let context = format!("{schedule:?} from {} to {}", at(from), at(to));
    let listed = schedule.epochs(at(from), at(to)).unwrap_or_else(|error| panic!("{context}: {error}"));
    if listed != expected {
        let index = listed.iter().zip(expected).take_while(|(one, other)| one == other).count();
        let show = |instants: &[i64]| instants.get(index).map(|instant| at(*instant).to_string());
        panic!("{context}: occurrence {index} is {:?}, not {:?}", show(&listed), show(expected));
    }
    assert!(expected.is_sorted_by(|one, next| one < next), "{context}: not increasing");
    assert_eq!(schedule.count(at(from), at(to)).unwrap(), expected.len() as u64, "{context}: count");
    assert_eq!(schedule.take_epochs(expected.len(), at(from - 1)).unwrap(), expected, "{context}: take");

    let mut random = fastrand::Rng::with_seed(from as u64);
    let near = random.choose_multiple(expected, 12).into_iter().flat_map(|run| [run - 1, *run, run + 1]);
    let anywhere: Vec<i64> = (0..12).map(|_| random.i64(from..to)).collect();
    for probe in near.chain(anywhere).filter(|probe| (from..to).contains(probe)) {
        let (earlier, rest) = expected.split_at(expected.partition_point(|run| *run < probe));
        let context = format!("{context}, at {}", at(probe));
        assert_eq!(schedule.matches(at(probe)).unwrap(), rest.first() == Some(&probe), "{context}: matches");
        assert_eq!(schedule.count(at(from), at(probe)).unwrap(), earlier.len() as u64, "{context}: count");
        assert_eq!(schedule.count(at(probe), at(to)).unwrap(), rest.len() as u64, "{context}: count");
        // Past the ends of the span a search may go on for long, and nothing is known of its answer.
        if let Some(next) = rest.iter().find(|run| **run > probe) {
            assert_eq!(schedule.next_epoch(at(probe)).unwrap(), Some(*next), "{context}: next");
        }
        if let Some(last) = earlier.last() {
            assert_eq!(schedule.prev_epoch(at(probe)).unwrap(), Some(*last), "{context}: prev");
        }
    }
}

/// Rebuilds the schedule from its document as JSON text, and checks that the two are equal.
pub fn round_trip(schedule: &Schedule) -> Schedule {
    let text = serde_json::to_string(&schedule.to_document().unwrap()).unwrap();
    let rebuilt = Schedule::new(serde_json::from_str::<Value>(&text).unwrap()).unwrap();
    assert_eq!(&rebuilt, schedule);
    rebuilt
}
