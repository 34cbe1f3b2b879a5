//! A short cut for the commonest schedule: cron's fields, and at most a zone.
//!
//! Going round the [`Spec`](super::spec::Spec) takes a quarter of the instructions off a build.

use super::{Form, Written, form};
use crate::cron::{self, Expression};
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
    limits.check_expression(text).ok()?;
    let Ok((Expression::Fields(cron), None)) = &cron::parse(text, None, None) else { return None };
    let zone = zone.map_or(Some(Zone::UTC), |name| Zone::find(name))?;
    Some((Zoned::of(cron.walls(), zone, cron.default_dst()), zone))
}
