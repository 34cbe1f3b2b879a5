//! RFC 5545 recurrence rules: iCalendar lines, then rules, then the patterns that cron's evaluator runs.

mod compile;
mod days;
mod lines;
mod parts;
mod periods;
mod positioned;
mod rule;
mod set;
mod stamp;
mod strided;
mod text;
mod vtimezone;

pub(crate) use compile::{clock, walls};
pub(crate) use lines::{Line, events, is_cancelled, property};
pub(crate) use rule::{Frequency, PARTS, Rule, Skip, WEEKDAYS};
pub(crate) use set::Recurrence;
pub(crate) use stamp::Stamp;
pub(crate) use text::looks_like_rule;
