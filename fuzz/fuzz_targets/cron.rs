#![no_main]

use kalends::DIALECTS;
use kalends_fuzz::{explain, grammar::generate, schedule, target};

target!(|random| generate("cron", random), |text, random| {
    explain::check_text(text, random);
    schedule::check_in_a_zone([("cron", text.into()), ("seed", "seed".into())], random);
    for dialect in random.choose_multiple(DIALECTS, 2) {
        schedule::check_in_a_zone([("cron", text.into()), ("dialect", dialect.into())], random);
    }
});
