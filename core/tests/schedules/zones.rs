//! The packed zone data, against a TZif reader and chrono-tz.

use jiff_core::Timestamp;
use jiff_core::tz::tzif::TimeZone as Tzif;
use kalends::chrono::{DateTime, Offset, TimeZone};
use kalends::{Zone, zones};

use crate::support::{DAY, millis};

fn transitions(zone: Zone, from: &str, to: &str) -> impl Iterator<Item = i64> {
    let to = millis(to);
    let all =
        std::iter::successors(zone.next_transition(millis(from)), move |last| zone.next_transition(*last));
    all.take_while(move |transition| *transition < to)
}

#[test]
fn offsets_are_those_of_the_tzif_files() {
    for name in zones() {
        let zone = Zone::named(name).unwrap();
        let file = Tzif::parse(zone.tzif().unwrap()).unwrap();
        for (from, to) in
            [("1800-01-01", "2110-01-01"), ("2395-01-01", "2500-01-01"), ("9990-01-01", "9999-12-01")]
        {
            let edges = transitions(zone, from, to).flat_map(|transition| [transition - 1_000, transition]);
            for instant in edges.chain((millis(from)..millis(to)).step_by(170 * DAY as usize)) {
                let expected = file.to_offset(Timestamp::from_second(instant / 1_000).unwrap()).seconds();
                assert_eq!(zone.offset_at(instant).seconds, expected, "{name} at {}", zone.format(instant));
            }
        }
    }
}

#[test]
fn offsets_agree_with_chrono_tz_from_1970_to_2024() {
    let differs = |theirs: &chrono_tz::Tz| {
        let zone = Zone::try_from(*theirs).unwrap();
        let edges = transitions(zone, "1970-01-01", "2025-01-01").flat_map(|change| [change - 1_000, change]);
        edges.chain([0]).any(|instant| {
            let utc = DateTime::from_timestamp_millis(instant).unwrap().naive_utc();
            theirs.offset_from_utc_datetime(&utc).fix().local_minus_utc() != zone.offset_at(instant).seconds
        })
    };
    let differing: Vec<&str> =
        chrono_tz::TZ_VARIANTS.into_iter().filter(differs).map(|zone| zone.name()).collect();
    // The tz database has revised these since 2025b, the release that chrono-tz holds.
    let revised = "America/Bogota America/Ensenada America/Santa_Isabel America/Tijuana Asia/Tehran \
        Europe/Chisinau Europe/Tiraspol Iran Mexico/BajaNorte";
    assert_eq!(differing.join(" "), revised);
}

#[test]
fn names_are_found_as_people_write_them() {
    for (written, name) in [
        (" america/new_york\r\n", "America/New_York"),
        ("\u{feff}EUROPE/KYIV", "Europe/Kyiv"),
        ("Pacific Standard Time", "America/Los_Angeles"),
        ("utc", "UTC"),
        ("Z", "UTC"),
        ("+0530", "+05:30"),
        ("UTC-3", "-03:00"),
    ] {
        assert_eq!(Zone::named(written).unwrap().to_string(), name);
    }
    for name in zones() {
        assert_eq!(Zone::named(&name.to_uppercase()).unwrap().iana_name(), Some(name));
    }
}
