//! The languages, and finding one by its tag.

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

use super::packs::{EDITION, PACKS, TAGS};
use crate::error::{Error, Result, error};
use crate::text::{digits, quoted, split, split_once, split_while, trim};

/// A language for descriptions, warnings, field help and errors. The default is English.
///
/// Only a program that calls [`named`](Self::named) holds the other languages' packs.
///
/// ```
/// use kalends::{Locale, Schedule};
///
/// let german = Locale::named("de-AT")?;
/// assert_eq!(Schedule::new("*/5 * * * *")?.describe(german), "Alle 5 Minuten");
/// # Ok::<(), kalends::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
pub struct Locale(pub(super) &'static [&'static str]);

impl Locale {
    /// English.
    pub const ENGLISH: Self = Self(&[]);

    /// The tags of the languages.
    pub const TAGS: [&str; TAGS.len()] = TAGS;

    /// The language of a tag in any letter case: `pt-BR` and `pt_br.UTF-8` are `pt`.
    ///
    /// # Errors
    /// `Unsupported`, naming the languages that there are.
    pub fn named(tag: &str) -> Result<Self> {
        static READ: [OnceLock<Vec<&str>>; TAGS.len()] = [const { OnceLock::new() }; TAGS.len()];
        let (language, _) = split_while(trim(tag), u8::is_ascii_alphanumeric);
        let index = TAGS.iter().position(|known| known.eq_ignore_ascii_case(language)).ok_or_else(|| {
            error!(Unsupported, "unknown locale {}; the locales are {}", quoted(tag), TAGS.join(", "))
        })?;
        Ok(Self(READ[index].get_or_init(|| split(PACKS[index], b'\n').collect())))
    }

    /// Its language, such as `pt`.
    pub fn tag(self) -> &'static str {
        self.0.get(1).unwrap_or(&"en")
    }

    /// Each language's pack, in the order of [`TAGS`](Self::TAGS), for a host that ships them apart.
    #[doc(hidden)]
    pub fn packs() -> &'static [&'static str] {
        &PACKS
    }

    /// Takes one of those packs for good. Its seal shows that it is whole, and has this release's messages.
    #[doc(hidden)]
    pub fn from_pack(pack: String) -> Result<Self> {
        const CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);
        match split_once(&pack, b'\n') {
            Some((seal, rest)) if digits(seal) == Some((CRC.checksum(rest.as_bytes()) ^ EDITION).into()) => {
                Ok(Self(split(pack.leak(), b'\n').collect::<Vec<_>>().leak()))
            }
            _ => Err(error!(Invalid, "the locale's pack is damaged, or from another release of Kalends")),
        }
    }
}

impl FromStr for Locale {
    type Err = Error;

    fn from_str(tag: &str) -> Result<Self> {
        Self::named(tag)
    }
}

impl PartialEq for Locale {
    fn eq(&self, other: &Self) -> bool {
        self.tag() == other.tag()
    }
}

impl Eq for Locale {}

impl fmt::Debug for Locale {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.tag())
    }
}
