//! The key or the text that says when a schedule runs.

use super::form::{self, Form};
use super::origin::OriginZone;
use super::repeating::read_repeating;
use super::spec::{Place, Spec};
use crate::Limits;
use crate::calendar::Scope;
use crate::cron::{self, Cron, Dialect, Expression};
use crate::document::{Fields, Value};
use crate::error::{Result, error};
use crate::hours::{HoursSpec, Side};
use crate::language::key;
use crate::rrule::Recurrence;
use crate::text::has;
use crate::time::civil::Day;
use crate::time::{Duration, Time, Zone, parse_days, parse_time_of_day};

pub(crate) const SOURCES: [&str; 8] = ["cron", "rrule", "every", "at", "times", "union", "opens", "closes"];

pub(crate) enum Source<'a> {
    Cron(Cron<'a>),
    Rule(Recurrence),
    Every(Duration),
    At(Vec<Time>),
    /// Milliseconds since midnight.
    Times(Vec<i64>),
    Union(Vec<Spec<'a>>),
    /// The openings or the closings of some hours.
    Edges(Box<HoursSpec<'a>>, Side),
}

/// What a source's own text says, besides when it runs.
#[derive(Default)]
pub(super) struct Implied {
    pub zone: Option<Zone>,
    pub origin: OriginZone,
    /// Whether the origin's offset serves as the zone, if none is named or inherited.
    pub takes_offset: bool,
    pub anchor: Option<Time>,
    pub start: Option<Time>,
    pub limit: Option<u64>,
    pub ranges: Vec<(Day, Day)>,
    pub lasting: Option<Duration>,
}

pub(super) fn read_source<'a>(
    text: Option<&'a str>,
    fields: Fields<'a>,
    scope: &Scope,
    inner: Place,
) -> Result<(Source<'a>, Implied)> {
    let zone = inner.inherited_zone.unwrap_or(Zone::UTC);
    let zone_key = fields.get("timezone").and(inner.inherited_zone);
    let (key, form) = locate(text, fields)?;
    let dialect = fields.read("dialect", Dialect::from_value)?;
    let seed = fields.read("seed", Value::text)?;
    let read_text = |form: Form, text: &'a str| match form {
        Form::Cron => read_cron(text, dialect, seed, scope.limits),
        Form::Rule => Recurrence::parse(text, zone_key, scope.limits).map(of_rule),
        Form::RepeatingInterval => read_repeating(text, inner.inherited_zone),
        Form::Time => read_times(&text.into(), zone, inner),
        other => Ok((form::read_duration(other, text)?, Implied::default())),
    };
    if let Some((form, text)) = form.zip(text) {
        return read_text(form, text);
    }
    let key = key.unwrap_or_default();
    fields.require(key, |value| {
        let source = match (form, key) {
            (_, "rrule") => return Recurrence::from_value(value, zone_key, scope.limits).map(of_rule),
            (Some(form), _) => return read_text(form, value.text()?),
            (_, "every") => Source::Every(Duration::positive(value)?),
            (_, "at") => return read_times(value, zone, inner),
            (_, "opens" | "closes") => {
                let side = if key == "opens" { Side::Opens } else { Side::Closes };
                Source::Edges(HoursSpec::read_nested(value, scope, inner.depth, zone)?, side)
            }
            (_, "times") => Source::Times(value.items(|time| parse_time_of_day(time.text()?))?),
            _ => Source::Union(value.items(|member| Spec::read_nested(member, scope, inner))?),
        };
        Ok((source, Implied::default()))
    })
}

/// The source's key, if it is not given as text, and the form of its text, if the key does not say that.
pub(super) fn locate(text: Option<&str>, fields: Fields) -> Result<(Option<&'static str>, Option<Form>)> {
    let key = fields
        .one_of(&SOURCES)
        .map_err(|error| error.with_hint("to run on both, list them under \"union\""))?;
    let form = match (text, key) {
        (Some(text), None) => Some(form::recognise(text)),
        (None, Some("cron")) => Some(Form::Cron),
        (None, Some(_)) => None,
        (Some(_), Some(key)) => {
            return Err(
                error!(Invalid, "\"{key}\" cannot stand beside a schedule given as text").under_key(key)
            );
        }
        (None, None) => {
            return Err(error!(Invalid, "the schedule does not say when to run")
                .with_hint(format!("give one of: {}", SOURCES.join(", "))));
        }
    };
    if form != Some(Form::Cron) {
        ["dialect", "seed"].iter().try_for_each(|key| fields.only_with(key, "cron expressions"))?;
    }
    Ok((key, form))
}

pub(super) fn read_cron<'a>(
    text: &'a str,
    dialect: Option<Dialect>,
    seed: Option<&'a str>,
    limits: &Limits,
) -> Result<(Source<'a>, Implied)> {
    limits.check_expression(text)?;
    let (expression, zone) = cron::parse(text, dialect, seed)?;
    let source = match expression {
        Expression::Fields(cron) => Source::Cron(cron),
        Expression::Every(duration) => Source::Every(duration),
        Expression::At(time) => Source::At(vec![time.storable()?]),
    };
    Ok((source, Implied { zone, ..Implied::default() }))
}

fn of_rule(recurrence: Recurrence) -> (Source<'static>, Implied) {
    // A date lasts its day without being told.
    let says_more = |length: &Duration| {
        !(length.is_zero() || (recurrence.is_all_day() && *length == Duration::from_days(1)))
    };
    let implied = Implied {
        lasting: recurrence.length.filter(says_more),
        takes_offset: true,
        origin: OriginZone { named: recurrence.shown_in, offset: None },
        ..Implied::default()
    };
    (Source::Rule(recurrence), implied)
}

/// Reads times, and in an exception ranges of dates too.
fn read_times(value: &Value, zone: Zone, place: Place) -> Result<(Source<'static>, Implied)> {
    let (mut times, mut ranges) = (Vec::new(), Vec::new());
    value.each(&mut |item| {
        // The name of a time's zone, in brackets, has a slash too.
        let range = match item {
            Value::Text(text) if has(text, b'/') && !has(text, b':') && !has(text, b'[') => parse_days(text)?,
            _ => return Time::from_value(item, &zone)?.storable().map(|time| times.push(time)),
        };
        ranges.push(range);
        place
            .is_in_exception
            .then_some(())
            .ok_or_else(|| error!(Invalid, key::RANGE_ALONE).hinting(key::RANGE_ALONE_HINT))
    })?;
    Ok((Source::At(times), Implied { ranges, ..Implied::default() }))
}

/// The zone in force, and the one that a stored document has to name.
pub(super) fn settle_zone(
    source: &Source,
    implied: &Implied,
    key: Option<Zone>,
    inherited: Option<Zone>,
) -> Result<(Zone, Option<Zone>)> {
    let (in_text, may_differ) = match source {
        Source::Edges(hours, _) => (hours.named_zone, true),
        Source::Rule(Recurrence { start: Some(start), .. }) => (start.zone, start.is_utc),
        _ => (implied.zone, false),
    };
    if let Some((key, in_text)) = key.zip(in_text)
        && !key.same_rules(&in_text)
        && !may_differ
    {
        return Err(error!(Invalid, key::TWO_ZONES, in_text.to_string(), key.to_string())
            .hinting(key::LEAVE_ONE_OUT)
            .under_key("timezone"));
    }
    let offset = implied.origin.offset.filter(|_| implied.takes_offset && inherited.is_none());
    let named = key.or(implied.zone).or(implied.origin.named.or(offset).filter(|_| in_text.is_none()));
    Ok((named.or(in_text).or(inherited).unwrap_or(Zone::UTC), named))
}
