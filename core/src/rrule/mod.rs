//! RFC 5545 recurrence rules: iCalendar lines, then rules, then the patterns that cron's evaluator runs.

mod compile;
mod days;
mod event;
mod file;
mod lines;
mod parts;
mod pasted;
mod periods;
mod positioned;
mod revisions;
mod rule;
mod set;
mod stamp;
mod strided;
mod text;
mod vtimezone;
mod zone_names;

pub(crate) use compile::{clock, walls};
pub(crate) use event::{Event, EventReader};
pub(crate) use file::{Component, File, placed};
pub(crate) use lines::{is_property, properties};
pub(crate) use revisions::{Change, Series};
pub(crate) use rule::{Frequency, PARTS, Rule, Skip, WEEKDAYS};
pub(crate) use set::Recurrence;
pub(crate) use stamp::Stamp;
pub(crate) use text::looks_like_rule;
pub(crate) use vtimezone::{FileZone, InFileZone};
