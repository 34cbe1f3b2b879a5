//! Saying things in any language: a tree of [`Meaning`], which a [`Locale`]'s pack renders.
//!
//! The packs are in `core/locales`, and `en.txt` declares every message and its parameters.

mod locale;
#[allow(dead_code, reason = "the compiler of packs uses the rest")]
mod marks;
mod meaning;
mod render;
mod wording;

pub use locale::Locale;
pub(crate) use meaning::{Joiner, Key, Meaning, mean};
pub use wording::translate_error;
pub(crate) use wording::{parameters, wording};

/// The messages of `en.txt`.
pub(crate) mod key {
    use super::{Joiner, Key};

    include!(concat!(env!("OUT_DIR"), "/keys.rs"));
}

/// What the build made of the packs.
mod packs {
    include!(concat!(env!("OUT_DIR"), "/packs.rs"));
}
