#![no_main]

use kalends_fuzz::{grammar::generate, schedule, target};

target!(|random| generate("rrule", random).replace("\\n", "\n"), |text, random| {
    schedule::check(text.into(), random);
    schedule::check_in_a_zone([("rrule", text.into()), ("start", generate("time", random).into())], random);
});
