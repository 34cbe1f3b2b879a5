//! Exceptions and overrides that name no occurrence, as happens when a series changes its time.

use super::Linter;
use crate::error::if_covered;
use crate::explain::words::{number, say};
use crate::language::{key, mean};
use crate::points::Set;
use crate::rrule::Recurrence;
use crate::schedule::{Source, Spec};
use crate::time::Kind;
use crate::{Result, Time, WarningCode};

impl Linter<'_> {
    pub(super) fn check_exceptions(&mut self, spec: &Spec) -> Result<()> {
        if !spec.overrides.is_empty() {
            let is_live = spec.live_overrides(&spec.unedited(&mut self.budget)?, &mut self.budget)?;
            let stale = spec.overrides.iter().zip(is_live).filter(|(_, is_live)| !is_live);
            self.warn_of_stale("overrides", &stale.map(|(one, _)| one.key).collect::<Vec<_>>());
        }
        if !spec.except.is_empty() {
            self.check_except(spec)?;
        }
        match &spec.source {
            Source::Rule(recurrence) if !recurrence.exdates.is_empty() && recurrence.file_zone.is_none() => {
                self.check_exdates(spec, recurrence)
            }
            _ => Ok(()),
        }
    }

    /// Only listed times are judged: a recurring exception may well be there for another year.
    fn check_except(&mut self, spec: &Spec) -> Result<()> {
        let (due, mut stale) = (spec.due(spec.sourced(&mut self.budget)?), Vec::new());
        let mut place = None;
        for (index, exception) in spec.except.iter().enumerate() {
            let Source::At(times) = &exception.source else { continue };
            let (listed, mut has_live_date) = (stale.len(), !exception.ranges.is_empty());
            for time in times.iter().filter(|_| exception.is_source_alone()) {
                let is_missed = self.is_missed(&due, &time.spans(exception.zone)?)?;
                has_live_date |= !is_missed && time.kind == Kind::Date;
                stale.extend(is_missed.then_some(*time));
            }
            // In a list of holidays, some fall on days with no run.
            let own = stale.split_off(listed);
            stale.extend(own.into_iter().filter(|time| !has_live_date || time.kind != Kind::Date));
            place = place.or((stale.len() > listed).then_some(index));
        }
        self.warn_of_stale(&say!("except[{0}]", number(place.unwrap_or(0) as i64)), &stale);
        Ok(())
    }

    fn check_exdates(&mut self, spec: &Spec, recurrence: &Recurrence) -> Result<()> {
        let whole = Recurrence { exdates: Vec::new(), ..recurrence.clone() };
        let due = spec.recurrence(&whole, &mut self.budget)?.into_instants(spec.zone, spec.policy());
        let (zone, mut stale) = (spec.running_zone(), Vec::new());
        for date in &recurrence.exdates {
            let time = match date.is_date || recurrence.is_all_day() {
                true => Time::of_day(date.day()),
                false => Time::local(date.instant(zone), zone),
            };
            stale.extend(self.is_missed(&due, &time.spans(zone)?)?.then_some(time));
        }
        self.warn_of_stale("rrule", &stale);
        Ok(())
    }

    /// Whether these half-open spans surely hold none of the points.
    fn is_missed(&mut self, points: &Set, spans: &[(i64, i64)]) -> Result<bool> {
        for (from, to) in spans {
            if if_covered(points.first(*from, *to, &mut self.budget))? != Some(None) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn warn_of_stale(&mut self, key: &str, times: &[Time]) {
        let Some(first) = times.first() else { return };
        let message = mean!(key::STALE, first.to_string(), times.len() - 1);
        self.warn_at(key, self.warning(WarningCode::StaleException, message, key::STALE_HINT));
    }
}
