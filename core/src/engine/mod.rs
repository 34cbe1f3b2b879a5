//! What must run now.

#[allow(dead_code, unused_imports)]
pub(crate) mod events;

pub use events::Event;
