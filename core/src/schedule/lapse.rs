//! When a schedule's calendars run out, for the `calendar_ending` warning and notice.

use super::Schedule;
use super::spec::Spec;
use crate::calendar::{Reach, Reaches};
use crate::error::{Result, if_covered};
use crate::language::{Meaning, key, mean};
use crate::points::Budget;
use crate::time::civil::{Day, END_DAY, FIRST_DAY, Month, day_of, new_year, start_of};
use crate::time::dst::reached_at;
use crate::time::{END, write_days};

/// How many days ahead a lapse is worth telling.
const NOTICE: Day = 90;

/// A calendar that knows nothing after some day.
#[derive(Clone)]
pub(crate) struct Lapse {
    pub last: Day,
    /// The place in the document.
    pub path: String,
    /// For a list or feed, its last date. Otherwise it is a `covers` key.
    last_listed: Option<Day>,
}

impl Lapse {
    pub(crate) fn message(&self) -> Meaning {
        let message = if self.last_listed.is_some() { key::LIST_ENDING } else { key::COVERS_ENDING };
        mean!(message, write_days((self.last, self.last)))
    }
}

impl Schedule {
    /// The calendar that runs out first, if that is soon or has happened, and the schedule goes on beyond it.
    pub(crate) fn lapse(&self, now: i64) -> Result<Option<&Lapse>> {
        if self.is_plain() {
            return Ok(None);
        }
        let (lapses, today) = (self.lapses()?, day_of(self.zone().wall(now)));
        let lists = || lapses.iter().filter(|lapse| lapse.last_listed.is_some());
        // A list that has run out beside one that has not was most likely a one-off.
        let current = lists().filter(|lapse| lapse.last >= today).min_by_key(|lapse| lapse.last);
        let list = current.or_else(|| lists().max_by_key(|lapse| lapse.last));
        let covers = lapses.iter().filter(|lapse| lapse.last_listed.is_none());
        let first = covers.chain(list).min_by_key(|lapse| lapse.last);
        let Some(lapse) = first.filter(|lapse| lapse.last <= today + NOTICE) else { return Ok(None) };
        let beyond = reached_at(self.zone(), start_of(lapse.last + 1)).max(now);
        let later = if_covered(self.0.instants.first(beyond, END, &mut self.budget()))?;
        Ok((later != Some(None)).then_some(lapse))
    }

    fn lapses(&self) -> Result<&[Lapse]> {
        let gather = || {
            let mut gathered =
                Gathered { lapses: Vec::new(), latest_start: FIRST_DAY, budget: self.budget() };
            let outcome = self.with_spec(|spec| gathered.add(spec, "", false, END_DAY));
            // A list is carried on by one that starts after it.
            gathered
                .lapses
                .retain(|lapse| lapse.last_listed.is_none_or(|last| last >= gathered.latest_start));
            Box::new(outcome.map(|()| gathered.lapses))
        };
        self.0.lapses.get_or_init(gather).as_deref().map_err(Clone::clone)
    }
}

struct Gathered {
    lapses: Vec<Lapse>,
    /// The latest first date of any list.
    latest_start: Day,
    budget: Budget,
}

impl Gathered {
    /// `path` leads to `spec`, of which nothing matters after the day `until`.
    fn add(&mut self, spec: &Spec, path: &str, is_exception: bool, until: Day) -> Result<()> {
        let until = spec.end.map_or(until, |end| day_of(end.wall_millis(&spec.zone)).min(until));
        for (key, tree, is_skipped) in spec.calendars() {
            let visit = &mut |reach| {
                let (last, last_listed) = match reach {
                    Reach::Covers(last) => (last, None),
                    Reach::List { is_open_holidays: false, .. } => return,
                    Reach::List { first, last, .. } => {
                        self.latest_start = self.latest_start.max(first);
                        (new_year(Month::of(last).year + 1) - 1, Some(last))
                    }
                };
                self.lapses.extend((last < until).then(|| Lapse {
                    last,
                    path: [path, key].concat(),
                    last_listed,
                }));
            };
            Reaches { budget: &mut self.budget, visit }.of(tree, is_skipped != is_exception)?;
        }
        for (key, nested, is_exception) in
            [("union", spec.members(), is_exception), ("except", &spec.except, !is_exception)]
        {
            for (index, member) in nested.iter().enumerate() {
                self.add(member, &format!("{path}{key}[{index}]."), is_exception, until)?;
            }
        }
        Ok(())
    }
}
