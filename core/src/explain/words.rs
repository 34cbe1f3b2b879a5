//! Putting together text that is not translated: reasons, notations and paths.

use std::ops::{Add, AddAssign, Deref};

use crate::language::Meaning;
use crate::time::civil::{bits, day_of, to_date};
use crate::time::{Time, write_time_of_day};

/// Text in the making, which numbers, meanings and optional parts convert to.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Words(String);

macro_rules! words_from {
    ($($source:ty => $convert:expr,)+) => {$(
        impl From<$source> for Words {
            fn from(source: $source) -> Self {
                Self($convert(source))
            }
        }
    )+};
}

words_from! {
    String => std::convert::identity,
    &str => str::to_owned,
    &Words => |words: &Words| words.0.clone(),
    Option<Words> => |words: Option<Words>| words.map(String::from).unwrap_or_default(),
    i64 => |number: i64| number.to_string(),
    Meaning => |meaning: Meaning| meaning.in_english(),
}

impl From<Words> for Meaning {
    fn from(words: Words) -> Self {
        String::from(words).into()
    }
}

impl From<Words> for String {
    fn from(words: Words) -> Self {
        words.0
    }
}

impl Deref for Words {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<T: Into<Words>> AddAssign<T> for Words {
    fn add_assign(&mut self, more: T) {
        self.0.push_str(&more.into());
    }
}

impl<T: Into<Words>> Add<T> for Words {
    type Output = Self;

    fn add(mut self, more: T) -> Self {
        self += more;
        self
    }
}

/// Fills a template's `{0}`, `{1}` and so on. Braces in the parts stay as they are.
macro_rules! say {
    ($template:expr, $first:expr $(,)?) => {
        $crate::explain::words::fill_one($template, $first.into())
    };
    ($template:expr, $first:expr, $second:expr $(,)?) => {
        $crate::explain::words::fill_two($template, $first.into(), $second.into())
    };
    ($template:expr $(, $part:expr)+ $(,)?) => {
        $crate::explain::words::fill($template, &[$($part.into()),+])
    };
}
pub(super) use say;

pub(super) fn fill_one(template: &str, only: Words) -> Words {
    fill(template, &[only])
}

pub(super) fn fill_two(template: &str, first: Words, second: Words) -> Words {
    fill(template, &[first, second])
}

pub(super) fn fill(template: &str, parts: &[Words]) -> Words {
    let mut text = Words::default();
    let mut rest = template;
    while let Some(open) = rest.as_bytes().windows(3).position(|bytes| bytes[0] == b'{' && bytes[2] == b'}') {
        text += &rest[..open];
        text += &parts[usize::from(rest.as_bytes()[open + 1] - b'0')];
        rest = &rest[open + 3..];
    }
    text + rest
}

pub(super) fn number(value: i64) -> Words {
    value.into()
}

/// A wall time's date, as ISO text.
pub(super) fn iso_date(wall: i64) -> Words {
    Time::from(to_date(day_of(wall))).to_string().into()
}

/// A wall time's time of day, on the 24-hour clock.
pub(super) fn time_of_day(wall: i64) -> Words {
    write_time_of_day(wall).into()
}

/// Items with `between` between them, and `before_last` before the last.
pub(super) fn join(items: &[Words], between: &str, before_last: &str) -> Words {
    let mut text = Words::default();
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            text += if index + 1 == items.len() { before_last } else { between };
        }
        text += item;
    }
    text
}

/// Says one value.
pub(super) type Namer<'a> = &'a dyn Fn(i64) -> Words;

/// Each value's name. A run of at least `shortest` values is one item, made by the template `range`.
pub(super) fn ranges(values: &[i64], shortest: usize, range: &str, name: Namer) -> Vec<Words> {
    let mut items = Vec::new();
    for run in runs(values) {
        if run.len() >= shortest {
            items.push(say!(range, name(run[0]), name(run[run.len() - 1])));
        } else {
            run.iter().for_each(|value| items.push(name(*value)));
        }
    }
    items
}

/// Each value's name.
pub(super) fn names(values: &[i64], name: Namer) -> Vec<Words> {
    each(values.len(), &|index| name(values[index]))
}

/// What `name` makes of each index below `count`.
pub(super) fn each(count: usize, name: &dyn Fn(usize) -> Words) -> Vec<Words> {
    (0..count).map(name).collect()
}

/// The runs of consecutive values.
pub(super) fn runs(values: &[i64]) -> impl Iterator<Item = &[i64]> {
    values.chunk_by(|value, next| value + 1 == *next)
}

/// The positions of a mask's bits.
pub(super) fn values(mask: u64) -> Vec<i64> {
    bits(mask).map(i64::from).collect()
}

/// The distance between neighbours, if there are some and it is always the same.
pub(super) fn step(values: &[i64]) -> Option<i64> {
    let step = values.get(1)? - values[0];
    values.windows(2).all(|pair| pair[1] - pair[0] == step).then_some(step)
}
