//! A short cut for the commonest schedule: cron's fields, and at most a zone.
//!
//! Going round the [`Spec`](super::spec::Spec) takes a quarter of the instructions off a build.

use super::source::{Implied, Source, read_cron};
use super::{Form, Written, form};
use crate::points::{Set, Zoned};
use crate::{Limits, Value, Zone};

/// `None` for anything else, and for any fault, which the long way then names.
pub(super) fn compile(written: &Written, limits: &Limits) -> Option<(Set, Zone)> {
    let mut text = written.text.as_deref();
    let mut zone = None;
    for (key, value) in &written.keys {
        match (key.as_str(), value) {
            ("cron", Value::Text(cron)) if text.is_none() => text = Some(cron),
            ("timezone", Value::Text(name)) if zone.is_none() => zone = Some(name),
            _ => return None,
        }
    }
    let is_limited = limits.interval.is_some() || limits.check_depth(1).is_err();
    let text = text.filter(|text| !is_limited && form::recognise(text) == Form::Cron)?;
    let (Source::Cron(cron), Implied { zone: None, .. }) = read_cron(text, None, None, limits).ok()? else {
        return None;
    };
    let zone = zone.map_or(Some(Zone::UTC), |name| Zone::find(name))?;
    Some((Zoned::of(cron.walls(), zone, cron.default_dst()), zone))
}
