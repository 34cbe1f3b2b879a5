//! Whatever `convert` writes has the same occurrences.

use fastrand::Rng;
use kalends::{DIALECTS, ErrorCode, Schedule, Value};

use crate::cases::{run, text};
use crate::random;
use crate::support::{DAY, HOUR, at, millis, value};

fn targets() -> impl Iterator<Item = &'static str> {
    DIALECTS.into_iter().chain(["rrule"])
}

/// The runs at a change of clocks and long after it, and how many there are in a year.
fn sample(schedule: &Schedule, change: i64) -> (Vec<i64>, u64) {
    let starts = [change - 60 * DAY, change - 2 * HOUR, change, millis("2027-02-20"), millis("2051-10-25")];
    let runs = starts.iter().flat_map(|start| schedule.take_epochs(40, at(*start)).unwrap()).collect();
    (runs, schedule.count(at(change - 60 * DAY), at(change + 305 * DAY)).unwrap())
}

/// The text alone, as the target system would run it in this zone.
fn native(text: &str, target: &str, source: &Schedule) -> Schedule {
    let dialect = if target == "rrule" { Value::Null } else { target.into() };
    Schedule::builder(text).timezone(source.zone()).key("dialect", dialect).build().unwrap()
}

#[test]
fn conversion_cases() {
    run(&["target"], |case| {
        match Schedule::new(value(&case["schedule"])).unwrap().convert(text(&case["target"])) {
            Ok(conversion) => {
                assert_eq!(conversion.text, case["gives"]);
                let codes: Vec<&str> =
                    conversion.warnings.iter().map(|warning| warning.code.as_str()).collect();
                assert_eq!(codes, if case["changes_dst"] == true { &["dst_policy"][..] } else { &[] });
            }
            Err(error) => {
                assert_eq!(error.code(), ErrorCode::Unsupported);
                assert!(error.message().contains(text(&case["loses"])), "{error}");
            }
        }
    });
}

#[test]
fn a_conversion_keeps_every_occurrence_and_reports_a_change_of_dst_policy() {
    let mut random = Rng::with_seed(7);
    let (mut converted, mut warned) = (0, 0);
    for _ in 0..400 {
        let (source, change) = random::schedule(&mut random);
        // The `dst` key cannot say Debian cron's rule for a gap of a whole day.
        let change =
            if source.zone().to_string() == "Pacific/Apia" { millis("2020-04-04T14:00Z") } else { change };
        let expected = sample(&source, change);
        for target in targets() {
            let conversion = match source.convert(target) {
                Ok(conversion) => conversion,
                Err(error) => {
                    assert!(error.message().contains("would lose"), "{source:?} to {target}: {error}");
                    continue;
                }
            };
            assert_eq!(sample(&conversion.schedule, change), expected, "{source:?} to {conversion:?}");
            if conversion.warnings.is_empty() {
                let ahead =
                    source.zone().next_transition(millis("2031-01-01")).unwrap_or(millis("2031-01-01"));
                let alone = native(&conversion.text, target, &source);
                assert_eq!(sample(&alone, ahead), sample(&source, ahead), "{source:?} to {conversion:?}");
            }
            converted += 1;
            warned += conversion.warnings.len();
        }
    }
    assert!(converted > 800 && warned > 50, "{converted} conversions, {warned} warnings");
}

#[test]
fn plain_expressions_go_through_every_notation_and_back() {
    let mut random = Rng::with_seed(8);
    for _ in 0..150 {
        let mut fields = [(0, 59), (0, 23), (1, 28), (1, 12), (0, 6)]
            .map(|(least, most)| random::cron_field(&mut random, least, most).0);
        fields[if random.bool() { 2 } else { 4 }] = "*".to_owned();
        let source = Schedule::new(fields.join(" ")).unwrap();
        let through = |schedule: Schedule, target| schedule.convert(target).unwrap().schedule;
        let back = through(targets().fold(source.clone(), through), "unix");
        assert_eq!(sample(&back, 100 * DAY), sample(&source, 100 * DAY), "{source:?} to {back:?}");
    }
}
