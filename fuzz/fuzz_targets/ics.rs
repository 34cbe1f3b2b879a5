#![no_main]

use kalends::{Calendar, Value, parse_date};
use kalends_fuzz::{answer, calendar, grammar::generate, law, limits, schedule, target};
use serde_json::json;

fn feed(text: &str, keys: &serde_json::Value) -> Value {
    let mut document = keys.clone();
    document["ics"] = text.into();
    serde_json::from_value(document).unwrap()
}

target!(|random| generate("export", random).replace("\\n", "\n"), |text, random| {
    let keys = match random.u8(..4) {
        0 => json!({"timezone": generate("zone", random)}),
        1 => json!({"invalid": "skip", "without": {"summary": "closed"}}),
        _ => json!({}),
    };
    calendar::check(feed(text, &keys), random);
    schedule::check_in_a_zone([("rrule", text.into())], random);
    schedule::check(text.into(), random);

    let [start, end] = ["2027-01-01", "2027-05-01"].map(|date| parse_date(date).unwrap());
    let build = |text: &str, keys| Calendar::with_limits(feed(text, keys), limits());
    let text = text.replace('\r', "");
    let Ok(calendar) = build(&text, &keys) else { return };
    let Some(dates) = answer(calendar.between(start, end)) else { return };
    answer(calendar.lint());
    law!(
        build(&text.replace('\n', "\r\n"), &keys).and_then(|other| other.between(start, end)),
        dates,
        "CRLF"
    );
    if let Some(exported) = answer(calendar.to_ics(start, end, Some(&text))) {
        law!(build(&exported, &json!({})).and_then(|other| other.between(start, end)), dates, "exported");
    }
});
