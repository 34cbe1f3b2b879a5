//! What `except` removes: instants, windows, and the whole day of each date that stands alone.

use super::source::Source;
use super::spec::Spec;
use crate::error::Result;
use crate::points::{Budget, Exceptions};
use crate::time::Kind;
use crate::time::civil::{day_of, start_of};
use crate::time::dst::while_clock_reads;

/// Which of a source's occurrences are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    All,
    /// Those written as dates alone.
    Days,
    Instants,
}

impl Part {
    pub(super) fn takes(self, is_day: bool) -> bool {
        self == Self::All || is_day == (self == Self::Days)
    }
}

impl Spec<'_> {
    pub(crate) fn exceptions(specs: &[Self], budget: &mut Budget) -> Result<Exceptions> {
        let mut exceptions = Exceptions::default();
        specs.iter().try_for_each(|spec| spec.add_to(&mut exceptions, budget))?;
        Ok(exceptions)
    }

    fn add_to(&self, exceptions: &mut Exceptions, budget: &mut Budget) -> Result<()> {
        if self.lasting.is_some() || !self.names_days() {
            exceptions.add(self.instants(budget)?, self.lasting, self.zone);
            return Ok(());
        }
        match &self.source {
            Source::Union(members) if self.is_source_alone() => {
                return members.iter().try_for_each(|member| member.add_to(exceptions, budget));
            }
            Source::At(times) if self.is_source_alone() => {
                let dates =
                    times.iter().filter(|time| time.kind == Kind::Date).map(|time| day_of(time.millis));
                for (first, last) in dates.map(|day| (day, day)).chain(self.ranges.iter().copied()) {
                    exceptions.listed.extend(while_clock_reads(
                        self.zone,
                        start_of(first),
                        start_of(last + 1),
                    ));
                }
            }
            _ => exceptions.add_days(self.instants_of(Part::Days, budget)?, self.zone),
        }
        exceptions.add(self.instants_of(Part::Instants, budget)?, None, self.zone);
        Ok(())
    }

    /// Whether any of its occurrences is written as a date alone.
    pub(super) fn names_days(&self) -> bool {
        match &self.source {
            Source::At(times) => !self.ranges.is_empty() || times.iter().any(|time| time.kind == Kind::Date),
            Source::Rule(recurrence) => recurrence.start.is_some_and(|start| start.is_date),
            _ => self.members().iter().any(Self::names_days),
        }
    }

    /// Whether no other key changes what its source gives.
    fn is_source_alone(&self) -> bool {
        ["calendar", "reschedule", "offset", "during", "except", "start", "end"]
            .iter()
            .all(|key| self.fields.get(key).is_none())
    }
}
