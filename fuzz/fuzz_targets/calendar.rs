#![no_main]

use kalends_fuzz::{calendar, document, grammar::generate, target};

target!(|random| generate("calendar", random), |text, random| calendar::check(document(text), random));
