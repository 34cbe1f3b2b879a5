#![no_main]

use kalends_fuzz::{document, grammar::generate, schedule, target};

target!(|random| generate("schedule", random), |text, random| schedule::check(document(text), random));
