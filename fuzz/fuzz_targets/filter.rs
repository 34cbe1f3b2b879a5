#![no_main]

use kalends::Value;
use kalends::engine::Engine;
use kalends_fuzz::{accepted, engine, grammar::generate, schedule::at, target};

target!(|random| generate("jq", random), |text, random| {
    let mut fresh = Engine::new(engine::options());
    let as_test = Value::map([("with", Value::map([("type", text.into())]))]);
    let key = Value::map([("key", Value::map([("from", text.into())]))]);
    let as_key = Value::map([("with", Value::map([])), ("correlate", key)]);
    for (id, filter) in [("test", as_test), ("key", as_key)] {
        accepted(fresh.add(&Value::map([("id", id.into()), ("on", Value::map([("one", filter)]))]), at(0)));
    }
    // A filter that fails is a notice.
    fresh.emit(engine::event(random), at(0)).unwrap();
});
