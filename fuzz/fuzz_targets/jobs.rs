#![no_main]

use kalends::engine::Engine;
use kalends_fuzz::{engine, grammar::generate, target};

target!(|random| generate("jobs", random), |text, random| {
    let (mut fresh, now) = (Engine::new(engine::options()), engine::start(random));
    engine::add_jobs(&mut fresh, text, now);
    engine::check(fresh, now, random);
});
