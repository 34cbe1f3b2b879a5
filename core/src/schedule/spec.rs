//! A schedule document, read and checked.

use super::Written;
use super::form::{self, Form};
use crate::calendar::{Dates, Mover, Scope};
use crate::cron::{self, Cron, Dialect, Expression};
use crate::document::{Fields, Value};
use crate::error::{Result, error};
use crate::rrule::Recurrence;
use crate::time::dst::{Fold, Gap, Policy};
use crate::time::{DAY, Duration, END, FOREVER, Kind, Time, Zone, parse_time_of_day};

const SOURCES: [&str; 6] = ["cron", "rrule", "every", "at", "times", "union"];
#[rustfmt::skip]
pub(super) const KEYS: [&str; 18] = [
    "cron", "rrule", "every", "at", "times", "union", "dialect", "seed",
    "timezone", "calendars", "calendar", "reschedule", "dst", "except", "start", "end", "limit", "lasting",
];
pub(crate) const GAPS: ([&str; 3], [Gap; 3]) =
    (["skip", "next", "shift"], [Gap::Skip, Gap::Next, Gap::Shift]);
pub(crate) const FOLDS: ([&str; 3], [Fold; 3]) =
    (["first", "last", "both"], [Fold::First, Fold::Last, Fold::Both]);

pub(crate) enum Source<'a> {
    Cron(Cron<'a>),
    Rule(Recurrence),
    Every(Duration),
    At(Vec<Time>),
    /// Milliseconds since midnight.
    Times(Vec<i64>),
    Union(Vec<Spec<'a>>),
}

pub(crate) struct Spec<'a> {
    pub source: Source<'a>,
    /// The text, where the schedule was given as text and not under a key.
    pub text: Option<&'a str>,
    /// The document's keys as they were given.
    pub fields: Fields<'a>,
    /// The zone in force, whether named here or inherited.
    pub zone: Zone,
    /// The zone that a stored document has to name under `timezone`.
    pub named_zone: Option<Zone>,
    pub calendar: Option<Dates>,
    pub reschedule: Option<Mover>,
    pub gap: Option<Gap>,
    pub fold: Option<Fold>,
    pub except: Vec<Spec<'a>>,
    /// How long each window lasts, where this is another schedule's exception.
    pub lasting: Option<Duration>,
    pub start: Option<Time>,
    pub end: Option<Time>,
    pub limit: Option<u64>,
}

/// Where in a document a schedule stands.
#[derive(Clone, Copy)]
struct Place {
    depth: usize,
    inherited_zone: Option<Zone>,
    is_exception: bool,
}

/// What a source's own text says, besides when it runs.
#[derive(Default)]
pub(super) struct Implied {
    pub zone: Option<Zone>,
    /// A zone to use only if none is named or inherited.
    pub fallback_zone: Option<Zone>,
    pub start: Option<Time>,
    pub limit: Option<u64>,
}

impl<'a> Spec<'a> {
    pub(super) fn read_written(written: &'a Written, scope: &Scope) -> Result<Self> {
        let place = Place { depth: 0, inherited_zone: None, is_exception: false };
        Self::read(written.text.as_deref(), &written.keys, scope, place)
    }

    fn read_nested(value: &'a Value, scope: &Scope, place: Place) -> Result<Self> {
        match value {
            Value::Text(text) => Self::read(Some(text), &[], scope, place),
            Value::Map(keys) => Self::read(None, keys, scope, place),
            Value::Schedule(schedule) => {
                let written = schedule.0.written.lend();
                Self::read(written.text.as_deref(), &written.keys, scope, place)
            }
            Value::Time(_) => {
                let zone = place.inherited_zone.unwrap_or(Zone::UTC);
                Ok(Self::bare(
                    Source::At(vec![Time::from_value(value, &zone)?.storable()?]),
                    Fields::NONE,
                    zone,
                ))
            }
            other => Err(other.expected("a schedule, as text or an object")),
        }
    }

    fn bare(source: Source<'a>, fields: Fields<'a>, zone: Zone) -> Self {
        Self {
            source,
            text: None,
            fields,
            zone,
            named_zone: None,
            calendar: None,
            reschedule: None,
            gap: None,
            fold: None,
            except: Vec::new(),
            lasting: None,
            start: None,
            end: None,
            limit: None,
        }
    }

    fn read(text: Option<&'a str>, keys: &'a [(String, Value)], outer: &Scope, place: Place) -> Result<Self> {
        let depth = place.depth + 1;
        outer.limits.check_depth(depth)?;
        let fields = Fields::of_entries(keys, &KEYS)?;
        let named = fields.read("calendars", |calendars| outer.nested(calendars, depth))?;
        let scope = named.as_ref().unwrap_or(outer);

        let zone_key = fields.read("timezone", |name| Zone::named(name.text()?))?;
        let known_zone = zone_key.or(place.inherited_zone);
        let inner = Place { depth, inherited_zone: known_zone, is_exception: false };
        let (source, implied) = read_source(text, fields, scope, inner)?;
        let (zone, named_zone) = settle_zone(&source, &implied, zone_key, place.inherited_zone)?;
        let mut spec = Self {
            text,
            named_zone,
            start: implied.start,
            limit: implied.limit,
            ..Self::bare(source, fields, zone)
        };

        // Most schedules have nothing more.
        if keys.len() > usize::from(text.is_none()) + usize::from(zone_key.is_some()) {
            spec.read_modifiers(scope, Place { inherited_zone: Some(zone), ..inner }, place.is_exception)?;
        }
        if spec.limit.is_some() && spec.start.is_none() {
            return Err(error!(Invalid, "a limit needs a start to count from")
                .with_hint("give \"start\"")
                .under_key("limit"));
        }
        if let Source::Rule(recurrence) = &spec.source
            && spec.start.is_none()
        {
            let checked = recurrence.check_needs_no_start();
            checked.map_err(|error| if text.is_some() { error } else { error.under_key("rrule") })?;
        }
        Ok(spec)
    }

    fn read_modifiers(&mut self, scope: &Scope, inner: Place, is_exception: bool) -> Result<()> {
        let fields = self.fields;
        if !is_exception {
            fields.only_with("lasting", "the schedules under \"except\"")?;
        }
        self.lasting = fields.read("lasting", Duration::positive)?;
        self.calendar =
            fields.read("calendar", |calendar| Ok(scope.calendar(calendar, inner.depth)?.dates))?;
        self.reschedule =
            fields.read("reschedule", |reschedule| Ok(scope.reschedule(reschedule, inner.depth)?.0))?;
        fields.read("dst", |dst| {
            let dst = Fields::new(dst, &["gap", "fold"])?;
            self.gap = dst.read("gap", |gap| Ok(GAPS.1[gap.choice("a policy for gaps", &GAPS.0)?]))?;
            self.fold = dst.read("fold", |fold| Ok(FOLDS.1[fold.choice("a policy for folds", &FOLDS.0)?]))?;
            Ok(())
        })?;
        let exception = Place { is_exception: true, ..inner };
        let except =
            fields.read("except", |list| list.items(|item| Self::read_nested(item, scope, exception)))?;
        self.except = except.unwrap_or_default();
        self.read_bounds()
    }

    fn read_bounds(&mut self) -> Result<()> {
        let (fields, zone) = (self.fields, self.zone);
        for (key, is_implied) in [("start", self.start.is_some()), ("limit", self.limit.is_some())] {
            if is_implied && fields.get(key).is_some() {
                return Err(error!(Invalid, "the repeating interval already has its {key}").under_key(key));
            }
        }
        let start = fields.read("start", |start| {
            let start = Time::from_value(start, &zone)?;
            // An interval's start is its first occurrence; any other is a bound, and is compared exactly.
            let rounds_up = start.finer && !matches!(self.source, Source::Every(_));
            Time { millis: start.millis + i64::from(rounds_up), ..start }.storable()
        })?;
        self.start = self.start.or(start);
        self.end = fields.read("end", |end| {
            let end = Time::from_value(end, &zone)?;
            Time { millis: end.millis.min(END - 1), ..end }.storable()
        })?;
        self.limit = self
            .limit
            .or(fields.read("limit", |limit| limit.integer(0..=1 << 53))?.map(|limit| limit as u64));
        let (from, to) = self.bounds()?;
        if from >= to {
            return Err(error!(Invalid, "the end comes before the start").under_key("end"));
        }
        Ok(())
    }

    /// The half-open span of instants that `start` and `end` allow.
    pub(crate) fn bounds(&self) -> Result<(i64, i64)> {
        let to = match self.end {
            Some(end) if end.kind == Kind::Date => {
                Time { millis: end.millis + DAY, ..end }.epoch_millis(&self.zone)?
            }
            Some(end) => end.epoch_millis(&self.zone)? + 1,
            None => FOREVER,
        };
        Ok((self.start.map_or(Ok(-FOREVER), |start| start.epoch_millis(&self.zone))?, to))
    }

    /// The policy for this document's own wall times.
    pub(crate) fn policy(&self) -> Policy {
        let default = match &self.source {
            Source::Cron(cron) => cron.default_dst(),
            Source::Times(_) => Dialect::Unix.dst(true),
            _ => Policy::SHIFT_FIRST,
        };
        Policy { gap: self.gap.unwrap_or(default.gap), fold: self.fold.unwrap_or(default.fold) }
    }

    pub(super) fn is_plain(&self) -> bool {
        let is_simple = match &self.source {
            Source::Union(_) => false,
            Source::Rule(recurrence) => recurrence.exrules.is_empty() && recurrence.rules.len() <= 1,
            _ => true,
        };
        let has_calendars =
            self.calendar.is_some() || self.reschedule.is_some() || self.fields.get("calendars").is_some();
        is_simple && !has_calendars && self.except.is_empty()
    }

    pub(super) fn has_moves(&self) -> bool {
        self.reschedule.is_some()
            || matches!(&self.source, Source::Union(members) if members.iter().any(Self::has_moves))
    }
}

fn read_source<'a>(
    text: Option<&'a str>,
    fields: Fields<'a>,
    scope: &Scope,
    inner: Place,
) -> Result<(Source<'a>, Implied)> {
    let zone = inner.inherited_zone.unwrap_or(Zone::UTC);
    let key = fields
        .one_of(&SOURCES)
        .map_err(|error| error.with_hint("to run on both, list them under \"union\""))?;
    let form = match (text, key) {
        (Some(text), None) => Some(form::recognise(text)),
        (None, Some("cron")) => Some(Form::Cron),
        (None, Some("rrule")) => Some(Form::Rule),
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
    let dialect = fields.read("dialect", Dialect::from_value)?;
    let seed = fields.read("seed", Value::text)?;
    let read_text = |form: Form, text: &'a str| match form {
        Form::Cron => {
            scope.limits.check_expression(text)?;
            let (expression, zone) = cron::parse(text, dialect, seed)?;
            let source = match expression {
                Expression::Fields(cron) => Source::Cron(cron),
                Expression::Every(duration) => Source::Every(duration),
                Expression::At(time) => Source::At(vec![time.storable()?]),
            };
            Ok((source, Implied { zone, ..Implied::default() }))
        }
        Form::Rule => Ok((Source::Rule(Recurrence::parse(text, scope.limits)?), Implied::default())),
        other => form::read_iso(other, text),
    };
    if let Some((form, text)) = form.zip(text) {
        return read_text(form, text);
    }
    let key = key.unwrap_or_default();
    fields.require(key, |value| {
        let source = match (form, key) {
            (Some(form), _) => return read_text(form, value.text()?),
            (_, "every") => Source::Every(Duration::positive(value)?),
            (_, "at") => Source::At(value.items(|time| Time::from_value(time, &zone)?.storable())?),
            (_, "times") => Source::Times(value.items(|time| parse_time_of_day(time.text()?))?),
            _ => Source::Union(value.items(|member| Spec::read_nested(member, scope, inner))?),
        };
        Ok((source, Implied::default()))
    })
}

/// The zone in force, and the one that a stored document has to name.
fn settle_zone(
    source: &Source,
    implied: &Implied,
    key: Option<Zone>,
    inherited: Option<Zone>,
) -> Result<(Zone, Option<Zone>)> {
    let (in_text, is_only_utc) = match source {
        Source::Rule(Recurrence { start: Some(start), .. }) => (start.zone, start.is_utc),
        _ => (implied.zone, false),
    };
    if let Some((key, in_text)) = key.zip(in_text)
        && !key.same_rules(&in_text)
        && !is_only_utc
    {
        return Err(error!(Invalid, "the expression is in {in_text}, but \"timezone\" is {key}")
            .with_hint("leave one of them out")
            .under_key("timezone"));
    }
    let named = key.or(implied.zone).or(implied.fallback_zone.filter(|_| inherited.is_none()));
    Ok((named.or(in_text).or(inherited).unwrap_or(Zone::UTC), named))
}
