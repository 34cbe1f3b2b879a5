//! The names that calendar programs give to zones, such as `(UTC+01:00) Amsterdam, Berlin` or `Eastern Time`.

use crate::text::{rsplit_once, split, split_once, split_where, split_while, strip_prefix, trim};
use crate::time::{Zone, parse_offset, windows_zones, zones};

/// Abbreviations that mean one zone. Others, such as CST and IST, do not.
const ABBREVIATIONS: [(&str, &str); 12] = [
    ("PST", "PST8PDT"),
    ("PDT", "PST8PDT"),
    ("MDT", "MST7MDT"),
    ("CDT", "CST6CDT"),
    ("EDT", "EST5EDT"),
    ("CEST", "Europe/Berlin"),
    ("JST", "Asia/Tokyo"),
    ("KST", "Asia/Seoul"),
    ("HKT", "Asia/Hong_Kong"),
    ("SGT", "Asia/Singapore"),
    ("MSK", "Europe/Moscow"),
    ("BRT", "America/Sao_Paulo"),
];

/// The bundled zone at the end of a path such as `/mozilla.org/20050126_1/Europe/Berlin`.
pub(super) fn at_end_of_path(name: &str) -> Option<Zone> {
    std::iter::successors(Some(name), |tail| Some(split_once(tail, b'/')?.1)).take(8).find_map(Zone::find)
}

/// The standard offset that a display name starts with, and the rest of it.
pub(super) fn split_offset(name: &str) -> (Option<i64>, &str) {
    let inside = name.strip_prefix('(').unwrap_or(name);
    let Some(rest) = strip_prefix(inside, "UTC").or_else(|| strip_prefix(inside, "GMT")) else {
        return (None, name);
    };
    let rest = trim(rest);
    let (offset, rest) = split_while(rest, |byte| b"+-.:0123456789".contains(byte));
    let offset = if offset.is_empty() { Some(0) } else { parse_offset(&offset.replace('.', ":")) };
    (offset, trim(rest.strip_prefix(')').unwrap_or(rest)))
}

/// The zone that a name stands for, though it is no zone's own.
pub(super) fn recognise(name: &str) -> Option<Zone> {
    let (offset, rest) = split_offset(name);
    if rest.is_empty() {
        return offset.map(Zone::fixed);
    }
    let abbreviated = ABBREVIATIONS.iter().find(|(short, _)| short.eq_ignore_ascii_case(rest));
    let (whole, region) = (letters(rest), region(rest));
    let of_windows = |is_meant: &dyn Fn(&str, &str) -> bool| {
        windows_zones()
            .find(|(name, display, _)| is_meant(name, display))
            .and_then(|(.., zone)| Zone::find(zone))
    };
    let named = |text: &str, part: fn(&str) -> &str| {
        let wanted = letters(text);
        zones().find(|zone| is_spelt(part(zone), &wanted)).and_then(Zone::find)
    };
    let mut cities =
        split_where(rest, |byte| b",;:/()".contains(&byte)).take(12).filter(|city| city.len() > 3);
    abbreviated
        .and_then(|(_, name)| Zone::find(name))
        .or_else(|| at_end_of_path(rest))
        .or_else(|| named(rest, |zone| zone))
        .or_else(|| of_windows(&|_, display| is_spelt(display, &whole)))
        .or_else(|| of_windows(&|name, _| is_spelt(name, &region)))
        .or_else(|| {
            cities.find_map(|city| {
                let zone = named(city, |zone| rsplit_once(zone, b'/').map_or(zone, |(_, city)| city));
                zone.filter(|zone| offset.is_none_or(|offset| offset == zone.standard_offset()))
            })
        })
}

/// Windows' name for what comes before "Standard", "Daylight" or "Time", as in `Pacific Time (US & Canada)`.
fn region(name: &str) -> String {
    let ends_it = |word: &&str| {
        ["standard", "daylight", "summer", "time"].iter().any(|end| end.eq_ignore_ascii_case(word))
    };
    split(name, b' ').take_while(|word| !ends_it(word)).map(letters).collect::<String>() + "standardtime"
}

/// Its ASCII letters and digits, in lower case. Programs differ in the rest.
fn letters(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

fn is_spelt(text: &str, letters: &str) -> bool {
    text.bytes()
        .filter(u8::is_ascii_alphanumeric)
        .map(|letter| letter.to_ascii_lowercase())
        .eq(letters.bytes())
}
