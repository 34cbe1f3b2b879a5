#![no_main]

use kalends::{ErrorCode, Schedule, Value};
use kalends_fuzz::{accepted, grammar::generate, limits, schedule, target};

target!(|random| generate("phrase", random), |text, random| {
    let holidays = Value::map([("holidays", Value::map([("rrule", "FREQ=MONTHLY;BYMONTHDAY=1,25".into())]))]);
    let keys = [("start", "2027-01-04".into()), ("calendars", holidays), ("calendar", "weekdays".into())];
    let keys: Vec<_> = keys.into_iter().filter(|_| random.u8(..3) > 0).collect();
    let read = |text: &str| {
        let builder = Schedule::builder(text).limits(limits());
        keys.iter().fold(builder, |builder, (key, value)| builder.key(*key, value.clone())).build_from_text()
    };
    let outcome = read(text);
    // The grammar refuses whatever the reader of documents would, since only it can point at the words.
    if let Err(error) = &outcome
        && !matches!(error.code(), ErrorCode::TooLarge | ErrorCode::SearchLimit)
    {
        assert!(error.span().is_some() && error.hint().is_some() && error.text() == Some(text), "{error:?}");
    }
    let Some(read_first) = accepted(outcome) else { return };
    if text.len() < 400 {
        let retyped = format!("\u{feff} {}\r\n", text.to_ascii_uppercase().replace(' ', " \t"));
        assert_eq!(read(&retyped).unwrap(), read_first);
    }
    if random.u8(..8) == 0 {
        schedule::check(read_first.to_document().unwrap(), random);
    }
});
