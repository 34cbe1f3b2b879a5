//! Event triggers: which CloudEvents start a job's runs.
//!
//! A [`Trigger`] is a compiled `on` document. A [`Listener`] adds what one job remembers, and the
//! [`Index`] finds the listeners that an [`Event`] might concern.

mod budget;
mod digest;
mod event;
mod filter;
mod index;
mod jq;
mod json;
mod listener;
mod pattern;
mod recent;
mod sets;
mod storable;
mod stored;
mod trigger;

#[cfg(test)]
mod tests;

pub(crate) use digest::Digest;
pub use event::Event;
pub(crate) use filter::is_bare_expression;
pub(crate) use index::Index;
pub(crate) use json::{field, make_plain, scalar_text};
pub(crate) use listener::Listener;
pub(crate) use storable::check_storable;
pub(crate) use stored::KEY_PREFIX;
pub(crate) use trigger::Trigger;
