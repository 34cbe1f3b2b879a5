//! Event triggers: which CloudEvents concern a job.
//!
//! A [`Trigger`] is a compiled `on` document, and the [`Index`] finds the triggers that an [`Event`] might
//! match. What a job remembers of earlier events is its inbox's business.

mod budget;
mod digest;
mod event;
mod filter;
mod index;
mod jq;
mod json;
mod matching;
mod pattern;
mod storable;
mod trigger;

#[cfg(test)]
mod tests;

pub(crate) use digest::Digest;
pub use event::Event;
pub(crate) use filter::{Keys, is_bare_expression};
pub(crate) use index::{Index, address_of};
pub(crate) use json::{field, make_plain, scalar_text};
pub(crate) use matching::{Fit, Matched, assign};
pub(crate) use storable::check_storable;
pub(crate) use trigger::{Mode, Trigger};
