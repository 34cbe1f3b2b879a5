#![no_main]

use kalends::engine::Engine;
use kalends_fuzz::{accepted, engine, target};

target!(engine::generate_snapshot, |text, random| {
    if let Some(restored) = accepted(Engine::restore(text, engine::options())) {
        engine::check(restored, engine::start(random), random);
    }
});
