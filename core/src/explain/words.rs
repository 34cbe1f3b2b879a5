//! Putting text together. Templates are filled at run time, so that a phrase can be a constant.

use crate::time::Time;
use crate::time::civil::{bits, day_of, to_date};

/// Fills a template's `{0}`, `{1}` and so on. Braces in the parts stay as they are.
macro_rules! say {
    ($template:expr $(, $part:expr)+ $(,)?) => {
        $crate::explain::words::fill($template, &[$(&$part),+])
    };
}
pub(super) use say;

#[inline(never)]
pub(super) fn fill(template: &str, parts: &[&str]) -> String {
    let mut text = String::new();
    let mut rest = template;
    while let Some(open) = rest.as_bytes().windows(3).position(|bytes| bytes[0] == b'{' && bytes[2] == b'}') {
        text.push_str(&rest[..open]);
        text.push_str(parts[usize::from(rest.as_bytes()[open + 1] - b'0')]);
        rest = &rest[open + 3..];
    }
    text + rest
}

#[inline(never)]
pub(super) fn number(value: i64) -> String {
    value.to_string()
}

/// A wall time's date, as ISO text.
pub(super) fn iso_date(wall: i64) -> String {
    Time::from(to_date(day_of(wall))).to_string()
}

/// Items with `between` between them, and `before_last` before the last.
#[inline(never)]
pub(super) fn join(items: &[String], between: &str, before_last: &str) -> String {
    let mut text = String::new();
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            text.push_str(if index + 1 == items.len() { before_last } else { between });
        }
        text.push_str(item);
    }
    text
}

/// Says one value.
pub(super) type Namer<'a> = &'a dyn Fn(i64) -> String;

/// Each value's name. A run of at least `shortest` values is one item, made by the template `range`.
#[inline(never)]
pub(super) fn ranges(values: &[i64], shortest: usize, range: &str, name: Namer) -> Vec<String> {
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

pub(super) fn names(values: &[i64], name: Namer) -> Vec<String> {
    ranges(values, usize::MAX, "", name)
}

/// The runs of consecutive values.
pub(super) fn runs(values: &[i64]) -> impl Iterator<Item = &[i64]> {
    values.chunk_by(|value, next| value + 1 == *next)
}

/// The positions of a mask's bits.
#[inline(never)]
pub(super) fn values(mask: u64) -> Vec<i64> {
    bits(mask).map(i64::from).collect()
}

/// The distance between neighbours, if there are some and it is always the same.
pub(super) fn step(values: &[i64]) -> Option<i64> {
    let step = values.get(1)? - values[0];
    values.windows(2).all(|pair| pair[1] - pair[0] == step).then_some(step)
}
