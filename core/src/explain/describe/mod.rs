//! What a schedule means, as a tree that any language's pack says in one line.

pub(super) mod amounts;
pub(super) mod calendars;
mod days;
pub(super) mod hours;
mod overrides;
mod sources;
mod times;

use amounts::{every, length, unit};
use calendars::{moved, only_on};

use crate::error::{Result, error};
use crate::language::{Key, Meaning, key, mean};
use crate::schedule::{Source, Spec};
use crate::time::Kind;
use crate::{Locale, Schedule, Time, Zone};

/// How a description writes times of day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HourCycle {
    /// `6:30 PM`
    H12,
    /// `18:30`
    #[default]
    H24,
}

impl HourCycle {
    /// Reads a host's `clock` option.
    ///
    /// # Errors
    /// `Invalid` unless it is 12 or 24.
    pub fn from_hours(hours: i64) -> Result<Self> {
        match hours {
            12 => Ok(Self::H12),
            24 => Ok(Self::H24),
            _ => Err(error!(Invalid, "the clock must be 12 or 24")),
        }
    }
}

/// How to describe a schedule or hours. A [`Locale`] or an [`HourCycle`] may stand for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DescribeOptions {
    /// The language.
    pub locale: Locale,
    /// The clock.
    pub clock: HourCycle,
    /// Leaves out the zone and the bounds, for a label.
    pub brief: bool,
}

impl From<HourCycle> for DescribeOptions {
    fn from(clock: HourCycle) -> Self {
        Self { clock, ..Self::default() }
    }
}

impl From<Locale> for DescribeOptions {
    fn from(locale: Locale) -> Self {
        Self { locale, ..Self::default() }
    }
}

impl Schedule {
    /// The schedule in words, with no full stop. The wording may change between releases.
    ///
    /// ```
    /// use kalends::{DescribeOptions, HourCycle, Schedule};
    ///
    /// let report = Schedule::builder("30 18 * * 1-5").timezone("America/New_York").build()?;
    /// assert_eq!(report.describe(HourCycle::H12), "At 6:30 PM on weekdays (America/New_York)");
    /// let label = DescribeOptions { locale: "de".parse()?, brief: true, ..Default::default() };
    /// assert_eq!(report.describe(label), "Montags bis freitags um 18:30 Uhr");
    /// # Ok::<(), kalends::Error>(())
    /// ```
    pub fn describe(&self, options: impl Into<DescribeOptions>) -> String {
        let DescribeOptions { locale, clock, brief } = options.into();
        locale.sentence(&self.with_spec(|spec| schedule(spec, clock, None, brief)))
    }
}

/// A whole schedule. Its zone is named if it is not that of the schedule around it.
pub(super) fn schedule(spec: &Spec, clock: HourCycle, outer: Option<Zone>, is_brief: bool) -> Meaning {
    // An exception without its bounds would be another exception.
    let is_brief = is_brief && !spec.is_exception;
    let style = Style { is_brief, ..Style::new(clock, spec.running_zone()) };
    let (mut dates, mut offset) = (spec.calendar.as_ref(), spec.offset);
    let is_bare = dates.is_none() && spec.reschedule.is_none();
    let mut said = match (&spec.source, offset) {
        (Source::Edges(open, side), Some(shift)) if is_bare => {
            offset = None;
            mean!(
                key::BESIDE_EDGES[usize::from(shift.sign >= 0)],
                length(shift.size),
                style.edges(open, *side)
            )
        }
        // The member's own clauses would leave it unclear what the offset is of.
        (Source::Union(members), Some(shift)) if members.len() == 1 && is_bare => {
            offset = None;
            mean!(
                key::BESIDE_EACH[usize::from(shift.sign >= 0)],
                length(shift.size),
                style.nested(&members[0])
            )
        }
        _ => style.source(spec, &mut dates),
    };
    if outer.is_none() && matches!(&spec.source, Source::At(times) if times.len() == 1) {
        said = mean!(key::ONCE_ON, said);
    }

    let mut clauses = Vec::new();
    let mut add = |clause: Option<Meaning>| clauses.extend(clause);
    // After an exception, the bounds would seem to be its own.
    add((!spec.except.is_empty()).then(|| style.bounds(spec)));
    add(spec.lasting.filter(|_| !spec.is_exception).map(|lasting| mean!(key::LASTING, length(lasting))));
    add(spec
        .anchor
        .filter(|_| !is_brief)
        .map(|anchor| mean!(key::COUNTED_FROM, style.time(anchor, spec.zone))));
    add(dates.map(only_on));
    add(spec.reschedule.as_ref().map(moved));
    dst_clauses(spec).into_iter().for_each(&mut add);
    add(offset.map(|shift| mean!(key::SHIFTED[usize::from(shift.sign > 0)], length(shift.size))));
    add(spec.during.as_ref().map(|open| mean!(key::WHILE_OPEN, hours::hours(open, clock, Some(style.zone)))));
    spec.except.iter().for_each(|exception| add(Some(mean!(key::EXCEPT, style.member(exception)))));
    add(spec.except.is_empty().then(|| style.bounds(spec)));
    let members = spec.members();
    said = with(if members.len() > 1 { key::ALL_OF_IT } else { key::WITH }, said, key::CLAUSES.join(clauses));
    if !spec.overrides.is_empty() {
        said = style.overrides(spec, said);
    }

    if is_brief && outer.is_none() {
        return said;
    }
    if let Some(zone) = spec.file_zone() {
        said = mean!(key::IN_ZONE, said, zone.name.as_str());
    } else if outer.map_or(spec.named_zone.is_some() || spec.zone != Zone::UTC, |outer| outer != style.zone) {
        let has_others = members.iter().chain(&spec.except).any(|nested| nested.running_zone() != style.zone);
        said = mean!(
            if has_others { key::OTHERWISE_IN_ZONE } else { key::IN_ZONE },
            said,
            style.zone.to_string()
        );
    }
    match spec.lasting {
        Some(lasting) if spec.is_exception => mean!(key::WINDOW, length(lasting), said),
        _ => said,
    }
}

/// What [`schedule`] comes to for a cron expression, its zone and its DST policy: see [`crate::cron_only`].
pub(crate) fn describe_expression(
    spec: &Spec,
    DescribeOptions { locale, clock, brief }: DescribeOptions,
) -> String {
    let style = Style { is_brief: brief, ..Style::new(clock, spec.zone) };
    let mut said = style.expression(spec, &mut |days| days);
    if matches!(spec.source, Source::At(_)) {
        said = mean!(key::ONCE_ON, said);
    }
    said = with(key::WITH, said, key::CLAUSES.join(dst_clauses(spec).map(Meaning::from).into()));
    if !brief && spec.named_zone.is_some() {
        said = mean!(key::IN_ZONE, said, spec.zone.to_string());
    }
    locale.sentence(&said)
}

fn dst_clauses(spec: &Spec) -> [Option<Meaning>; 2] {
    [
        spec.gap.map(|gap| key::IN_GAP[gap as usize].into()),
        spec.fold.map(|fold| key::IN_FOLD[fold as usize].into()),
    ]
}

/// A schedule's source alone.
pub(super) fn source(spec: &Spec) -> Meaning {
    Style::new(HourCycle::H24, spec.running_zone()).source(spec, &mut None)
}

/// `what`, in a message with `more` if that says anything.
fn with(message: Key<2>, what: Meaning, more: Meaning) -> Meaning {
    if more.is_empty() { what } else { mean!(message, what, more) }
}

/// On these days, or every day if they say nothing.
fn on_or_daily(days: Meaning) -> Meaning {
    if days.is_empty() { every(1, unit::DAY) } else { mean!(key::ON, days) }
}

#[derive(Clone, Copy)]
struct Style {
    clock: HourCycle,
    /// The zone that times are written in.
    zone: Zone,
    /// Whether it is of a calendar, which has days but no times.
    as_dates: bool,
    is_brief: bool,
}

impl Style {
    fn new(clock: HourCycle, zone: Zone) -> Self {
        Self { clock, zone, as_dates: false, is_brief: false }
    }

    fn nested(self, spec: &Spec) -> Meaning {
        schedule(spec, self.clock, Some(self.zone), self.is_brief)
    }

    /// One of several schedules, in brackets if it has several of its own.
    fn member(self, spec: &Spec) -> Meaning {
        let is_compound = !(spec.except.is_empty() && spec.overrides.is_empty()) || spec.members().len() > 1;
        if is_compound { mean!(key::BRACKETED, self.nested(spec)) } else { self.nested(spec) }
    }

    fn bounds(self, spec: &Spec) -> Meaning {
        let has_own_start = spec.anchor.is_some()
            || matches!(&spec.source, Source::Rule(recurrence) if recurrence.start.is_some());
        let [start, end] = [
            (spec.start, if has_own_start { key::NOT_BEFORE } else { key::STARTING }),
            (spec.end, key::UNTIL),
        ]
        .map(|(bound, clause)| bound.map(|bound| mean!(clause, self.time(bound, spec.zone))).into());
        let is_endless = matches!(spec.source, Source::Cron(_) | Source::Every(_) | Source::Times(_));
        let may_end_sooner = spec.limit > Some(1) && (spec.end.is_some() || !is_endless);
        self.start_end_count(start, end, if may_end_sooner { key::AT_MOST } else { key::TIMES }, spec.limit)
    }

    /// The clauses that a brief description leaves out.
    fn start_end_count(self, start: Meaning, end: Meaning, times: Key<1>, count: Option<u64>) -> Meaning {
        if self.is_brief || (start.is_empty() && end.is_empty() && count.is_none()) {
            return Meaning::default();
        }
        key::CLAUSES.join(vec![start, end, count.map(|count| mean!(times, count as i64)).into()])
    }

    /// A document's time, which is in `home` if it has no offset.
    fn time(self, time: Time, home: Zone) -> Meaning {
        self.clock.moment(self.wall(time, home), time.kind == Kind::Date)
    }

    fn wall(self, time: Time, home: Zone) -> i64 {
        if home != self.zone && time.kind != Kind::Date {
            self.zone.wall(time.instant(home))
        } else {
            time.wall_millis(&home)
        }
    }
}
