#![no_main]

use kalends::{Duration, Zone};
use kalends_fuzz::{accepted, document, grammar::generate, schedule, target};

target!(|random| generate("interval", random), |text, random| {
    schedule::check(text.into(), random);
    let Some(duration) = accepted(Duration::from_value(&document(text))) else { return };
    assert_eq!(Duration::from_value(&duration.into()).unwrap(), duration);
    let instant = schedule::instant(Zone::UTC, random);
    assert!(duration.add_to(instant, &Zone::UTC) >= instant);
    schedule::check_in_a_zone(
        [("every", document(text)), ("start", generate("time", random).into())],
        random,
    );
});
