//! What is to be said, in no language: messages whose parts are numbers, users' text and other messages.

use std::fmt;

use super::Locale;
use super::marks::BASE;
use crate::text::digits;

/// A message with `N` parts: its number, then its English.
#[derive(Clone, Copy)]
pub(crate) struct Key<const N: usize>(pub(super) &'static str);

/// A message that is a list of any length.
#[derive(Clone, Copy)]
pub(crate) struct Joiner(pub(super) &'static str);

/// One pointer, so that passing it costs the wasm few bytes. The default says nothing.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Meaning(pub(super) Option<Box<Node>>);

#[derive(Clone, PartialEq)]
pub(super) enum Node {
    Text(String),
    Number(i64),
    Message { number: usize, english: &'static str, parts: Vec<Meaning> },
}

/// A message with its parts, in the order that `en.txt` declares them.
macro_rules! mean {
    ($key:expr $(,)?) => { $crate::language::Meaning::from($key) };
    ($key:expr, $only:expr $(,)?) => { $key.of_one($only.into()) };
    ($key:expr, $first:expr, $second:expr $(,)?) => { $key.of_two($first.into(), $second.into()) };
    ($key:expr $(, $part:expr)+ $(,)?) => { $key.of([$($part.into()),+]) };
}
pub(crate) use mean;

fn message(key: &'static str, parts: Vec<Meaning>) -> Meaning {
    let digit = |index: usize| usize::from(key.as_bytes()[index] - b' ');
    Node::Message { number: digit(0) * BASE + digit(1), english: &key[2..], parts }.into()
}

impl Key<1> {
    pub(crate) fn of_one(self, only: Meaning) -> Meaning {
        message(self.0, vec![only])
    }
}

impl Key<2> {
    pub(crate) fn of_two(self, first: Meaning, second: Meaning) -> Meaning {
        message(self.0, vec![first, second])
    }
}

impl<const N: usize> Key<N> {
    pub(crate) fn of(self, parts: [Meaning; N]) -> Meaning {
        message(self.0, parts.into())
    }
}

impl Joiner {
    /// The items that say something. One alone is itself.
    pub(crate) fn join(self, mut items: Vec<Meaning>) -> Meaning {
        items.retain(|item| !item.is_empty());
        if items.len() > 1 { message(self.0, items) } else { items.pop().unwrap_or_default() }
    }

    /// What `name` makes of each index below `count`.
    pub(crate) fn each(self, count: usize, name: &dyn Fn(usize) -> Meaning) -> Meaning {
        self.join((0..count).map(name).collect())
    }

    /// Two items, either of which may say nothing.
    pub(crate) fn pair(self, first: Meaning, second: Meaning) -> Meaning {
        self.join(vec![first, second])
    }
}

impl Meaning {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Users' text for an error message, cut short if it is long.
    pub(crate) fn excerpt(text: &str) -> Self {
        match text.char_indices().nth(60) {
            Some((cut, _)) => [&text[..cut], "…"].concat().into(),
            None => text.into(),
        }
    }

    /// A number as the user wrote it, which stays text if it is too long to hold.
    pub(crate) fn numeral(text: &str) -> Self {
        let (sign, size) = text.strip_prefix('-').map_or((1, text), |size| (-1, size));
        digits(size)
            .filter(|size| *size < 1 << 53)
            .map_or_else(|| Self::excerpt(text), |size| (sign * size).into())
    }

    pub(crate) fn in_english(&self) -> String {
        Locale::ENGLISH.render(self)
    }
}

impl fmt::Debug for Meaning {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.in_english())
    }
}

macro_rules! meaning_from {
    ($($source:ty => $convert:expr,)+) => {$(
        impl From<$source> for Meaning {
            fn from(source: $source) -> Self {
                $convert(source)
            }
        }
    )+};
}

meaning_from! {
    Node => |node| Meaning(Some(Box::new(node))),
    Key<0> => |key: Key<0>| message(key.0, Vec::new()),
    String => |text| Node::Text(text).into(),
    &str => |text: &str| text.to_owned().into(),
    i64 => |number| Node::Number(number).into(),
    u32 => |number| i64::from(number).into(),
    usize => |number| (number as i64).into(),
}

impl From<Option<Meaning>> for Meaning {
    fn from(meaning: Option<Meaning>) -> Self {
        meaning.unwrap_or_default()
    }
}
