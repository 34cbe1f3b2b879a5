//! The same wall times in another zone.

use super::overrides::in_order;
use super::{Schedule, Source, Spec};
use crate::error::{Result, error};
use crate::hours::HoursSpec;
use crate::rrule::{Frequency, Recurrence, Rule, Stamp};
use crate::time::civil::day_of;
use crate::time::dst::instant_of;
use crate::time::{Kind, Time, Zone};

impl Schedule {
    /// The same wall times in another zone: bounds, exceptions, overrides and DTSTART too. Hours, or a nested
    /// schedule that recurs, keep their zone if it is not this schedule's.
    ///
    /// ```
    /// use kalends::{Schedule, Time, Zone};
    ///
    /// let call = Schedule::new("DTSTART;TZID=America/New_York:20270302T100000\nRRULE:FREQ=WEEKLY")?;
    /// let moved = call.with_timezone(Zone::named("Europe/Berlin")?)?;
    /// assert_eq!(moved.preview(1, "2027-01-01".parse::<Time>()?)?[0].local, "2027-03-02T10:00:00+01:00");
    /// # Ok::<(), kalends::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Unsupported` for a rule that is shown in one zone, but names hours or days of UTC.
    pub fn with_timezone(&self, zone: Zone) -> Result<Self> {
        self.changed(&|spec| {
            Rezoning { old: spec.zone, new: zone }.schedule(spec)?;
            spec.named_zone = Some(zone);
            Ok(())
        })
    }
}

#[derive(Clone, Copy)]
struct Rezoning {
    old: Zone,
    new: Zone,
}

impl Rezoning {
    fn schedule(self, spec: &mut Spec) -> Result<()> {
        let (home, runs_in) = (spec.zone, spec.running_zone());
        let is_foreign = !home.same_rules(&self.old);
        let recurs = match &spec.source {
            Source::Rule(recurrence) => !recurrence.rules.is_empty(),
            source => !matches!(source, Source::At(_)),
        };
        if is_foreign && recurs {
            return Ok(());
        }
        let to_wall = |time: &mut Time| {
            if time.kind == Kind::Instant || (is_foreign && time.kind != Kind::Date) {
                *time = Time::of_wall(self.old.wall(time.instant(home)));
            }
        };
        match &mut spec.source {
            Source::At(times) => times.iter_mut().for_each(to_wall),
            Source::Rule(recurrence) => self.recurrence(recurrence, runs_in)?,
            Source::Union(members) => members.iter_mut().try_for_each(|member| self.schedule(member))?,
            Source::Edges(hours, _) => self.hours(hours),
            Source::Cron(_) | Source::Every(_) | Source::Times(_) => {}
        }
        spec.during.iter_mut().for_each(|hours| self.hours(hours));
        spec.except.iter_mut().try_for_each(|exception| self.schedule(exception))?;
        [&mut spec.anchor, &mut spec.start, &mut spec.end].into_iter().flatten().for_each(to_wall);
        for one in &mut spec.overrides {
            to_wall(&mut one.key);
            one.to.iter_mut().for_each(to_wall);
        }
        // The two passes of a fold have become one wall time.
        spec.overrides = in_order(std::mem::take(&mut spec.overrides));
        spec.overrides.dedup_by_key(|one| one.key);
        spec.named_zone = spec.named_zone.and(Some(self.new));
        Ok(())
    }

    fn hours(self, hours: &mut HoursSpec) {
        hours.named_zone =
            hours.named_zone.map(|zone| if zone.same_rules(&self.old) { self.new } else { zone });
    }

    fn recurrence(self, recurrence: &mut Recurrence, runs_in: Zone) -> Result<()> {
        recurrence.file_zone = None;
        let wall = |stamp: &Stamp| Stamp { zone: stamp.zone.or(Some(runs_in)), ..*stamp }.wall_in(self.old);
        let has_zone =
            |stamp: &&mut Stamp| !stamp.is_date && (stamp.zone.is_some() || !runs_in.same_rules(&self.old));
        for rule in recurrence.rules.iter_mut().chain(&mut recurrence.exrules) {
            if let Some(start) = recurrence.start.filter(|_| !runs_in.same_rules(&self.old))
                && !follows_start(rule, day_of(wall(&start)) == start.day())
            {
                return Err(error!(
                    Unsupported,
                    "the rule names hours or days of UTC, but is shown in {}", self.old
                )
                .with_hint("give its DTSTART a TZID"));
            }
            // RFC 5545 wants UNTIL in UTC beside a zoned DTSTART.
            if let Some(until) = rule.until.as_mut().filter(has_zone) {
                let until = Stamp::in_zone(instant_of(self.new, wall(until), false), Zone::UTC);
                rule.set("UNTIL", &until.value())?;
            }
        }
        let stamps = recurrence.start.iter_mut().chain(&mut recurrence.dates).chain(&mut recurrence.exdates);
        for stamp in stamps.filter(has_zone) {
            *stamp = Stamp { length: stamp.length, ..Stamp::in_zone(wall(stamp), self.new) };
        }
        Ok(())
    }
}

/// Whether all of a rule's occurrences move with its start, if that changes its time of day, and perhaps its date.
fn follows_start(rule: &Rule, keeps_date: bool) -> bool {
    let names_days =
        rule.has_weekdays() || rule.months != 0 || !rule.month_days.is_empty() || !rule.year_days.is_empty();
    let is_by_week = rule.frequency <= Frequency::Weekly && !names_days;
    rule.hours | rule.minutes == 0 && (keeps_date || is_by_week)
}
