//! A schedule document, read and checked.

use super::Written;
use super::origin::{OriginZone, read_origin};
use super::overrides::{Override, read_overrides};
use super::source::{Source, read_source, settle_zone};
use crate::calendar::{Reschedule, Scope, Tree};
use crate::cron::Dialect;
use crate::document::{Fields, Value};
use crate::error::{Result, error};
use crate::hours::{HoursSpec, Side};
use crate::language::key;
use crate::rrule::FileZone;
use crate::time::civil::Day;
use crate::time::dst::{Fold, Gap, Policy};
use crate::time::{DAY, Duration, END, FOREVER, Kind, SECOND, Shift, Time, Zone};

#[rustfmt::skip]
pub(super) const KEYS: [&str; 24] = [
    "cron", "rrule", "every", "at", "times", "union", "opens", "closes", "dialect", "seed", "anchor", "timezone",
    "calendars", "calendar", "reschedule", "dst", "offset", "during", "except", "start", "end", "limit", "overrides",
    "lasting",
];
pub(crate) const GAPS: ([&str; 3], [Gap; 3]) =
    (["skip", "next", "shift"], [Gap::Skip, Gap::Next, Gap::Shift]);
pub(crate) const FOLDS: ([&str; 3], [Fold; 3]) =
    (["first", "last", "both"], [Fold::First, Fold::Last, Fold::Both]);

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
    /// That zone comes from `start` or `anchor`.
    pub is_zoned_by_origin: bool,
    /// The offset of a `start` or `anchor`, where nothing names a zone and the schedule is in UTC.
    pub unused_offset: Option<Zone>,
    /// The inclusive ranges of dates under `at`, which only an exception has.
    pub ranges: Vec<(Day, Day)>,
    pub anchor: Option<Time>,
    pub calendar: Option<Tree>,
    pub reschedule: Option<Reschedule>,
    pub gap: Option<Gap>,
    pub fold: Option<Fold>,
    pub offset: Option<Shift>,
    pub during: Option<Box<HoursSpec<'a>>>,
    pub except: Vec<Spec<'a>>,
    pub start: Option<Time>,
    pub end: Option<Time>,
    pub limit: Option<u64>,
    /// In order of their keys.
    pub overrides: Vec<Override>,
    pub lasting: Option<Duration>,
    /// It is one of the schedules under another's `except`.
    pub is_exception: bool,
}

/// Where in a document a schedule stands.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub depth: usize,
    pub inherited_zone: Option<Zone>,
    is_exception: bool,
    /// It is an exception, or a member of one.
    pub is_in_exception: bool,
}

/// A rule has nothing finer.
fn whole_seconds(time: Time) -> Time {
    Time { millis: time.millis - time.millis.rem_euclid(SECOND), ..time }
}

impl<'a> Spec<'a> {
    pub(super) fn read_written(written: &'a Written, scope: &Scope) -> Result<Self> {
        let place = Place { depth: 0, inherited_zone: None, is_exception: false, is_in_exception: false };
        Self::read(written.text.as_deref(), &written.keys, scope, place)
    }

    pub(super) fn read_nested(value: &'a Value, scope: &Scope, place: Place) -> Result<Self> {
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

    pub(super) fn bare(source: Source<'a>, fields: Fields<'a>, zone: Zone) -> Self {
        Self {
            source,
            text: None,
            fields,
            zone,
            named_zone: None,
            is_zoned_by_origin: false,
            unused_offset: None,
            ranges: Vec::new(),
            anchor: None,
            calendar: None,
            reschedule: None,
            gap: None,
            fold: None,
            offset: None,
            during: None,
            except: Vec::new(),
            start: None,
            end: None,
            limit: None,
            overrides: Vec::new(),
            lasting: None,
            is_exception: false,
        }
    }

    fn read(text: Option<&'a str>, keys: &'a [(String, Value)], outer: &Scope, place: Place) -> Result<Self> {
        let depth = place.depth + 1;
        outer.limits.check_depth(depth)?;
        let fields = Fields::of_entries(keys, &KEYS)?;
        let named = fields.read("calendars", |calendars| outer.nested(calendars, depth))?;
        let scope = named.as_ref().unwrap_or(outer);

        let zone_key = fields.read("timezone", |name| Zone::named(name.text()?))?;
        // Most rules have nothing more than their source and zone.
        let has_more = keys.len() > usize::from(text.is_none()) + usize::from(zone_key.is_some());
        let origin =
            if has_more && zone_key.is_none() { OriginZone::of(fields)? } else { OriginZone::default() };
        let known_zone = zone_key.or(origin.named).or(place.inherited_zone);
        let inner = Place { depth, inherited_zone: known_zone, is_exception: false, ..place };
        let (source, mut implied) = read_source(text, fields, scope, inner)?;
        implied.origin = implied.origin.or(origin);
        let (zone, named_zone) = settle_zone(&source, &implied, zone_key, place.inherited_zone)?;
        let has_no_zone = zone == Zone::UTC && named_zone.or(place.inherited_zone).is_none();
        let mut spec = Self {
            text,
            named_zone,
            is_zoned_by_origin: has_more && named_zone.is_some() && zone_key.or(implied.zone).is_none(),
            unused_offset: implied
                .origin
                .offset
                .filter(|_| has_no_zone && !matches!(source, Source::Rule(_))),
            anchor: implied.anchor,
            start: implied.start,
            limit: implied.limit,
            ranges: implied.ranges,
            lasting: implied.lasting,
            is_exception: place.is_exception,
            ..Self::bare(source, fields, zone)
        };
        if has_more {
            spec.read_modifiers(scope, Place { inherited_zone: Some(zone), ..inner })?;
        }
        if spec.limit.is_some() && spec.origin().is_none() {
            return Err(error!(Invalid, key::LIMIT_NEEDS_START)
                .hinting(key::GIVE_START_KEY)
                .under_key("limit"));
        }
        if let Source::Rule(recurrence) = &spec.source
            && spec.origin().is_none()
        {
            let checked = recurrence.check_needs_no_start();
            checked.map_err(|error| if text.is_some() { error } else { error.under_key("rrule") })?;
        }
        Ok(spec)
    }

    fn read_modifiers(&mut self, scope: &Scope, inner: Place) -> Result<()> {
        let fields = self.fields;
        self.lasting = fields.read("lasting", Duration::positive)?.or(self.lasting);
        self.anchor = fields.read("anchor", |anchor| self.read_anchor(anchor))?.or(self.anchor);
        self.calendar = fields.read("calendar", |calendar| scope.calendar(calendar, inner.depth))?;
        self.reschedule =
            fields.read("reschedule", |reschedule| scope.reschedule(reschedule, inner.depth))?;
        fields.read("dst", |dst| self.read_dst(dst))?;
        self.offset = fields.read("offset", Shift::from_value)?.filter(|offset| !offset.size.is_zero());
        self.during =
            fields.read("during", |hours| HoursSpec::read_nested(hours, scope, inner.depth, self.zone))?;
        let exception = Place { is_exception: true, is_in_exception: true, ..inner };
        let except =
            fields.read("except", |list| list.items(|item| Self::read_nested(item, scope, exception)))?;
        self.except = except.unwrap_or_default();
        self.overrides = fields.read("overrides", |all| read_overrides(all, self.zone))?.unwrap_or_default();
        self.read_bounds()
    }

    pub(super) fn read_dst(&mut self, dst: &Value) -> Result<()> {
        let dst = Fields::new(dst, &["gap", "fold"])?;
        self.gap = dst.read("gap", |gap| Ok(GAPS.1[gap.choice("a policy for gaps", &GAPS.0)?]))?;
        self.fold = dst.read("fold", |fold| Ok(FOLDS.1[fold.choice("a policy for folds", &FOLDS.0)?]))?;
        Ok(())
    }

    fn read_anchor(&self, value: &Value) -> Result<Time> {
        let anchor = read_origin(value, self.zone)?.storable()?;
        let (problem, hint) = match &self.source {
            Source::Every(_) if self.start.is_none() => return Ok(anchor),
            Source::Rule(recurrence) if recurrence.start.is_none() => return Ok(whole_seconds(anchor)),
            Source::Every(_) => {
                ("the repeating interval already counts from its start", "leave one of them out")
            }
            Source::Rule(_) => ("the rule already counts from its DTSTART", "leave one of them out"),
            _ => (
                "\"anchor\" applies only to \"every\" and \"rrule\"",
                "to leave out earlier runs, give \"start\"",
            ),
        };
        Err(error!(Invalid, "{problem}").with_hint(hint))
    }

    fn read_bounds(&mut self) -> Result<()> {
        let (fields, zone) = (self.fields, self.zone);
        for (key, is_implied) in [("start", self.start.is_some()), ("limit", self.limit.is_some())] {
            if is_implied && fields.get(key).is_some() {
                return Err(error!(Invalid, "the repeating interval already has its {key}").under_key(key));
            }
        }
        let start = fields.read("start", |start| {
            let start = read_origin(start, zone)?;
            match &self.source {
                Source::Every(_) if self.counts_from_start() => start,
                Source::Rule(_) if self.counts_from_start() => whole_seconds(start),
                // A mere bound is compared exactly.
                _ => Time { millis: start.millis + i64::from(start.nanos > 0), ..start },
            }
            .storable()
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
            return Err(error!(Invalid, key::END_FIRST).under_key("end"));
        }
        Ok(())
    }

    /// Where an interval, or a rule with no DTSTART, counts from.
    pub(crate) fn origin(&self) -> Option<Time> {
        self.anchor.or(self.start)
    }

    /// Whether `start` is where the source counts from, and not a bound alone.
    pub(crate) fn counts_from_start(&self) -> bool {
        self.anchor.is_none()
            && match &self.source {
                Source::Rule(recurrence) => recurrence.start.is_none(),
                source => matches!(source, Source::Every(_)),
            }
    }

    /// The zone whose clocks the source follows, which for a DTSTART in UTC is not the schedule's.
    pub(crate) fn running_zone(&self) -> Zone {
        match &self.source {
            Source::Rule(recurrence) => recurrence.zone().filter(|zone| !zone.same_rules(&self.zone)),
            _ => None,
        }
        .unwrap_or(self.zone)
    }

    /// The zone of its rule, if only the rule's text defines that.
    pub(crate) fn file_zone(&self) -> Option<&FileZone> {
        if let Source::Rule(recurrence) = &self.source { recurrence.file_zone.as_deref() } else { None }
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
            Source::Union(_) | Source::Edges(..) => false,
            Source::Rule(recurrence) => recurrence.exrules.is_empty() && recurrence.rules.len() <= 1,
            _ => true,
        };
        let has_calendars =
            self.calendar.is_some() || self.reschedule.is_some() || self.fields.get("calendars").is_some();
        is_simple && !has_calendars && self.during.is_none() && self.except.is_empty()
    }

    pub(super) fn has_moves(&self) -> bool {
        self.reschedule.is_some() || self.members().iter().any(Self::has_moves)
    }

    /// The schedules of its union, if it is one.
    pub(crate) fn members(&self) -> &[Self] {
        if let Source::Union(members) = &self.source { members } else { &[] }
    }

    /// Its own calendars, each with the way to it and whether its dates are those to stay off.
    pub(crate) fn calendars(&self) -> impl Iterator<Item = (&'static str, &Tree, bool)> {
        let edges = match &self.source {
            Source::Edges(hours, Side::Opens) => ("opens.calendar", hours.calendar.as_ref(), false),
            Source::Edges(hours, Side::Closes) => ("closes.calendar", hours.calendar.as_ref(), false),
            _ => ("", None, false),
        };
        [
            edges,
            ("calendar", self.calendar.as_ref(), false),
            ("reschedule", self.reschedule.as_ref().map(|reschedule| &reschedule.skip), true),
            ("during.calendar", self.during.as_ref().and_then(|hours| hours.calendar.as_ref()), false),
        ]
        .into_iter()
        .filter_map(|(path, tree, is_skipped)| Some((path, tree?, is_skipped)))
    }

    /// Whether any of its calendars, or of those nested in it, is known only for some dates.
    pub(super) fn is_partial(&self) -> bool {
        self.calendars().any(|(_, tree, _)| tree.dates.is_partial())
            || self.members().iter().chain(&self.except).any(Self::is_partial)
    }
}
