//! Zones, by IANA name, offset, city or everyday name.

use super::clauses::Clause;
use super::cursor::{Cursor, Found, need};
use super::refusal::Why;
use super::vocabulary::is_one_of;
use super::words::{Kind, Word};
use crate::zones;

/// Names that are not a zone's city, with `_` for a space.
const NAMES: &[(&str, &str)] = &[
    ("UTC", "utc gmt z zulu coordinated_universal universal greenwich_mean"),
    ("America/New_York", "et us_eastern eastern new_york_city nyc boston washington_dc miami atlanta"),
    ("America/Chicago", "ct us_central central dallas houston austin"),
    ("America/Denver", "mt us_mountain mountain"),
    ("America/Los_Angeles", "pt us_pacific pacific la san_francisco seattle california"),
    ("America/Anchorage", "alaska"),
    ("America/Phoenix", "arizona"),
    ("Pacific/Honolulu", "hawaii"),
    ("Europe/London", "uk british"),
    ("Europe/Dublin", "ireland irish"),
    ("Europe/Paris", "france french"),
    ("Europe/Berlin", "germany german central_european munich frankfurt"),
    ("Asia/Kolkata", "india_standard india indian_standard new_delhi delhi mumbai bangalore bengaluru"),
    ("Asia/Shanghai", "china_standard china beijing"),
    ("Asia/Tokyo", "japan_standard japan jst"),
    ("Asia/Seoul", "korea kst"),
    ("Asia/Singapore", "sgt"),
    ("Asia/Hong_Kong", "hkt"),
    ("Pacific/Auckland", "new_zealand nz"),
];

/// Each is used for several zones, or all year for a zone that it names in only one season.
const ABBREVIATIONS: &str = "est edt cst cdt mst mdt pst pdt ist bst cet cest eet eest wet west aest aedt acst awst ast adt nzst nzdt sst gst";

/// Last parts of IANA names that are ordinary words, or better known as some other place.
const NOT_CITIES: &str = "act center central christmas cordoba east easter eastern general jersey knox marion midway \
                          monticello mountain north oral pacific petersburg reunion san_juan san_luis south stanley \
                          victoria virgin wake west georgia la_rioja merida cayman";
const AREAS: &str = "Africa America Asia Atlantic Australia Europe Indian Pacific";

pub(super) fn zone(cursor: &mut Cursor) -> Found<Clause> {
    cursor.eat("in the timezone|in timezone|timezone|tz|in the|in");
    let word = need!(cursor.peek());
    // With no "UTC" before it, "-05:00" is the end of a range.
    if cursor.sees("+")
        && matches!(cursor.ahead().get(1).map(|word| word.kind), Some(Kind::Clock { width: 2, .. }))
    {
        return Ok(offset(cursor)?.map(Clause::Zone));
    }
    let name = if word.kind == Kind::ZoneName {
        cursor.skip(1);
        let Some(name) = zones().find(|name| name.eq_ignore_ascii_case(&word.written)) else {
            return word.span.refuse(Why::UnknownZone);
        };
        name.to_owned()
    } else {
        word.span
            .refuse_if(is_one_of(&word.written, ABBREVIATIONS), Why::Ambiguous("New York time", "UTC-5"))?;
        let (length, name) =
            need!((1..=3).rev().find_map(|length| Some((length, named(cursor.ahead().get(..length)?)?))));
        cursor.skip(length);
        let offset = if name == "UTC" { cursor.attempt(offset)? } else { None };
        offset.unwrap_or_else(|| name.to_owned())
    };
    cursor.eat("local time|time|timezone");
    Ok(Some(Clause::Zone(name)))
}

fn named(words: &[Word]) -> Option<&'static str> {
    let name = words.iter().map(|word| word.written.as_str()).collect::<Vec<_>>().join("_");
    let everyday = NAMES.iter().find(|(_, names)| is_one_of(&name, names)).map(|(zone, _)| *zone);
    everyday.or_else(|| {
        let is_city = |zone: &&str| {
            let (area, city) = (zone.split('/').next(), zone.rsplit('/').next());
            city.is_some_and(|city| city.eq_ignore_ascii_case(&name))
                && area.is_some_and(|area| is_one_of(area, AREAS))
        };
        // Where two names have one city, they are one zone.
        zones().filter(is_city).last().filter(|_| !is_one_of(&name, NOT_CITIES))
    })
}

/// The "+2" or "-05:30" after "UTC".
fn offset(cursor: &mut Cursor) -> Found<String> {
    let first = cursor.span();
    let sign = need!(["+", "-"].into_iter().find(|sign| cursor.eat(sign)));
    let (hours, minutes) = need!(cursor.take(|word| match word.kind {
        Kind::Number { value, width: 1 | 2 } => Some((value, 0)),
        Kind::Number { value, width: 4 } => Some((value / 100, value % 100)),
        // "UTC+5.30" and "UTC+5.75" are not the same notation.
        Kind::Clock { hour, minute, second: 0, .. } if word.written.contains(':') => Some((hour, minute)),
        _ => None,
    }));
    cursor.since(first).refuse_if(hours > 14 || minutes > 59, Why::Impossible("UTC+05:30"))?;
    Ok(Some(format!("{sign}{hours:02}:{minutes:02}")))
}
