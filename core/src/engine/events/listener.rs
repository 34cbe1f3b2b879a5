//! What one job makes of each event.

use std::cmp::Reverse;
use std::ops::Range;

use super::budget::Budget;
use super::event::Event;
use super::recent::Recent;
use super::sets::{Fit, Member, Set, Sets, assign};
use super::stored::{Changes, Content, Key, Stored, corrupt};
use super::trigger::{Mode, Trigger};
use crate::{Error, Limits, Result, Zone};

/// A job's trigger, with the events that it has seen lately and those that wait for others.
#[derive(Clone, Debug)]
pub(crate) struct Listener {
    trigger: Trigger,
    recent: Recent,
    waiting: Sets,
    changes: Changes,
}

/// What an event would do to a listener. Nothing has changed yet, so the event can still be refused.
#[derive(Debug)]
pub(crate) struct Plan {
    event: Event,
    now: i64,
    matched: bool,
    joins: Vec<Join>,
    error: Option<Error>,
}

#[derive(Debug)]
struct Join {
    /// `None` opens a set.
    set: Option<u64>,
    fit: Fit,
    completes: bool,
}

/// What an event did to a listener.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    /// The input of each run to request.
    pub runs: Vec<Vec<Event>>,
    /// How many waiting events were dropped, for their age or for room.
    pub expired: usize,
    /// The first filter that failed on the event. The others still counted.
    pub error: Option<Error>,
}

impl Plan {
    /// How many runs the event would request.
    pub fn runs(&self) -> usize {
        self.joins.iter().filter(|join| join.completes).count()
    }

    /// Whether the event is of no concern to this job.
    pub fn is_empty(&self) -> bool {
        !self.matched && self.error.is_none()
    }
}

impl Listener {
    pub fn new(trigger: Trigger) -> Self {
        Self { trigger, recent: Recent::default(), waiting: Sets::default(), changes: Changes::default() }
    }

    pub fn trigger(&self) -> &Trigger {
        &self.trigger
    }

    /// How many events wait in partial sets.
    pub fn waiting(&self) -> usize {
        self.waiting.members.len()
    }

    pub fn plan(&self, event: &Event, now: i64) -> Plan {
        let mut plan = Plan { event: event.clone(), now, matched: false, joins: Vec::new(), error: None };
        if self.recent.contains(event.identity()) {
            return plan;
        }
        let budget = Budget::new(&self.trigger.limits);
        // An event that closes sets is not also collected.
        let closing = self.fits(self.trigger.main..self.trigger.filters.len(), &mut plan, &budget);
        if !closing.is_empty() {
            plan.joins = self.open_sets(now).filter_map(|set| self.fill(set, &closing)).collect();
            return plan;
        }
        let fits = self.fits(0..self.trigger.main, &mut plan, &budget);
        let Some(first) = fits.first() else { return plan };
        let opening = |completes| Join { set: None, fit: first.clone(), completes };
        let join = match &self.trigger.mode {
            Mode::Each => opening(true),
            Mode::All => (self.open_sets(now).find_map(|set| self.fill(set, &fits)))
                .unwrap_or_else(|| opening(self.trigger.main == 1)),
            Mode::UntilEvents { .. } => self.collect(&fits, now).unwrap_or_else(|| opening(false)),
            Mode::UntilTrue(condition) => {
                let join = self.collect(&fits, now).unwrap_or_else(|| opening(false));
                let earlier =
                    join.set.iter().flat_map(|set| self.waiting.members_of(&self.waiting.sets[set]));
                let events = earlier.map(|member| &member.event).chain([event]);
                let holds = condition.holds(events.map(|event| event.for_until().clone()).collect(), &budget);
                let completes = holds.unwrap_or_else(|error| {
                    plan.error.get_or_insert(error.under_key("until").under_key("on"));
                    false
                });
                Join { completes, ..join }
            }
        };
        plan.joins.push(join);
        plan
    }

    /// The ways in which the event passes these filters, those with the most keys first.
    fn fits(&self, filters: Range<usize>, plan: &mut Plan, budget: &Budget) -> Vec<Fit> {
        let mut fits: Vec<Fit> = Vec::new();
        for filter in filters {
            match self.trigger.filters[filter].check(&plan.event, budget) {
                Ok(Some(keys)) => match fits.iter_mut().find(|fit| fit.keys == keys) {
                    Some(fit) => fit.filters.push(filter),
                    None => fits.push(Fit { filters: vec![filter], keys }),
                },
                Ok(None) => {}
                Err(error) => _ = plan.error.get_or_insert_with(|| self.trigger.locate(filter, error)),
            }
        }
        plan.matched |= !fits.is_empty();
        fits.sort_by_key(|fit| Reverse(fit.keys.len()));
        fits
    }

    /// The sets that have not expired, oldest first.
    fn open_sets(&self, now: i64) -> impl Iterator<Item = (&u64, &Set)> {
        self.waiting.sets.iter().filter(move |(_, set)| !self.has_expired(set, now))
    }

    /// Has the event fill a filter that is still empty in this set.
    fn fill(&self, (&number, set): (&u64, &Set), fits: &[Fit]) -> Option<Join> {
        let slots = self.trigger.slots();
        let needed =
            if matches!(self.trigger.mode, Mode::UntilEvents { all: false }) { 1 } else { slots.len() };
        fits.iter().filter(|fit| set.agrees_with(&fit.keys)).find_map(|fit| {
            let earlier = self.waiting.members_of(set).map(|member| &member.fit);
            let filling: Vec<_> = earlier.filter(|fit| fit.fills(&slots)).chain([fit]).collect();
            assign(&filling)?;
            Some(Join { set: Some(number), fit: fit.clone(), completes: filling.len() >= needed })
        })
    }

    /// Has the oldest set with the same keys collect the event.
    fn collect(&self, fits: &[Fit], now: i64) -> Option<Join> {
        self.open_sets(now).find_map(|(&number, set)| {
            let fit = fits.iter().find(|fit| set.agrees_with(&fit.keys))?;
            Some(Join { set: Some(number), fit: fit.clone(), completes: false })
        })
    }

    /// Carries out a plan made from this listener as it now is.
    pub fn apply(&mut self, plan: Plan, limits: &Limits) -> Outcome {
        let mut outcome = Outcome { expired: self.expire(plan.now), error: plan.error, runs: Vec::new() };
        if plan.matched {
            self.recent.push(plan.event.identity(), &mut self.changes);
        }
        for Join { set, fit, completes } in plan.joins {
            let set = self.waiting.add(set, fit, plan.event.clone(), plan.now, &mut self.changes);
            if completes {
                let members = self.waiting.take(set, &mut self.changes);
                outcome.runs.push(self.input(&members));
            }
        }
        while self.waiting() > limits.requests {
            outcome.expired += self.waiting.evict(&self.trigger.slots(), &mut self.changes);
        }
        outcome
    }

    /// A complete set's events: in filter order for `all`, and otherwise as they were collected.
    fn input(&self, members: &[Member]) -> Vec<Event> {
        if matches!(self.trigger.mode, Mode::All) {
            let fits: Vec<_> = members.iter().map(|member| &member.fit).collect();
            let order = assign(&fits).unwrap_or_default().into_values();
            return order.map(|index| members[index].event.clone()).collect();
        }
        let collected = members.iter().filter(|member| !member.fit.fills(&self.trigger.slots()));
        collected.map(|member| member.event.clone()).collect()
    }

    fn deadline(&self, opened: i64) -> Option<i64> {
        self.trigger.within.map(|within| within.add_to(opened, &Zone::UTC))
    }

    fn has_expired(&self, set: &Set, now: i64) -> bool {
        self.deadline(set.opened).is_some_and(|deadline| deadline <= now)
    }

    /// When the next partial set expires.
    pub fn wake(&self) -> Option<i64> {
        self.trigger.within?;
        self.waiting.sets.values().filter_map(|set| self.deadline(set.opened)).min()
    }

    /// Drops the sets that have waited `within`, and returns how many events they held.
    pub fn expire(&mut self, now: i64) -> usize {
        let expired = self.waiting.sets.iter().filter(|(_, set)| self.has_expired(set, now));
        self.drop_sets(expired.map(|(number, _)| *number).collect())
    }

    /// The latest time at which a partial set was opened, if that matters.
    pub fn horizon(&self) -> Option<i64> {
        self.trigger.within?;
        self.waiting.sets.values().map(|set| set.opened).max()
    }

    /// Counts `within` from `now` for the sets that a wrong clock opened in the future.
    pub fn rebase(&mut self, now: i64) {
        self.waiting.sets.values_mut().for_each(|set| set.opened = set.opened.min(now));
        for (&number, member) in self.waiting.members.iter_mut().filter(|(_, member)| member.opened > now) {
            member.opened = now;
            self.changes.updated(Key::Waiting(number));
        }
    }

    /// Applies an edit, and returns how many waiting events were dropped because their filters are gone.
    pub fn set_trigger(&mut self, trigger: Trigger) -> usize {
        let earlier = std::mem::replace(&mut self.trigger, trigger);
        if self.trigger.has_filters_of(&earlier) {
            return 0;
        }
        self.drop_sets(self.waiting.sets.keys().copied().collect())
    }

    fn drop_sets(&mut self, numbers: Vec<u64>) -> usize {
        numbers.into_iter().map(|number| self.waiting.take(number, &mut self.changes).len()).sum()
    }
}

/// Storage.
impl Listener {
    fn keys(&self) -> Vec<Key> {
        let pages = self.recent.pages.keys().copied().map(Key::Seen);
        pages.chain(self.waiting.members.keys().copied().map(Key::Waiting)).collect()
    }

    fn record(&self, key: Key) -> Option<Stored> {
        Some(Stored(match key {
            Key::Seen(number) => Content::Seen(self.recent.pages.get(&number)?.clone()),
            Key::Waiting(number) => Content::Waiting(self.waiting.members.get(&number)?.clone()),
        }))
    }

    pub fn record_count(&self) -> usize {
        self.recent.pages.len() + self.waiting()
    }

    /// Every record, in a fixed order.
    pub fn records(&self) -> Vec<(String, Stored)> {
        self.keys().into_iter().filter_map(|key| Some((key.to_string(), self.record(key)?))).collect()
    }

    /// The records changed since the last call; `None` is a deletion.
    pub fn take_changes(&mut self) -> Vec<(String, Option<Stored>)> {
        self.changes.take().map(|key| (key.to_string(), self.record(key))).collect()
    }

    /// Has the next `take_changes` give every record.
    pub fn mark_all_changed(&mut self) {
        self.keys().into_iter().for_each(|key| self.changes.updated(key));
    }

    /// Every key that the store may hold.
    pub fn into_deletions(mut self) -> Vec<String> {
        self.mark_all_changed();
        self.changes.into_stored().map(|key| key.to_string()).collect()
    }

    /// The inverse of `records`, which may come in any order.
    pub fn restore(trigger: Trigger, records: Vec<(String, Stored)>) -> Result<Self> {
        let mut listener = Self::new(trigger);
        let mut members = Vec::new();
        for (key, Stored(content)) in records {
            match (Key::parse(&key), content) {
                (Some(Key::Seen(number)), Content::Seen(page)) => listener.recent.restore(number, page)?,
                (Some(Key::Waiting(number)), Content::Waiting(member)) => members.push((number, member)),
                _ => return Err(corrupt(key)),
            }
        }
        members.sort_by_key(|(number, _)| *number);
        for (number, member) in members {
            if !listener.could_hold(number, &member) {
                return Err(corrupt(Key::Waiting(number)));
            }
            listener.waiting.insert(number, member);
        }
        Ok(listener)
    }

    /// Whether this trigger could have left such an event waiting, after those restored so far.
    fn could_hold(&self, number: u64, member: &Member) -> bool {
        let Member { set, opened, fit, .. } = member;
        let joins = if fit.fills(&self.trigger.slots()) {
            let fresh = Set::default();
            let join =
                self.fill((set, self.waiting.sets.get(set).unwrap_or(&fresh)), std::slice::from_ref(fit));
            join.is_some_and(|join| !join.completes)
        } else {
            matches!(self.trigger.mode, Mode::UntilTrue(_) | Mode::UntilEvents { .. })
                && fit.filters.iter().all(|filter| *filter < self.trigger.main)
        };
        // Years 1 to 9999 lie well inside this.
        joins
            && opened.unsigned_abs() < 1 << 49
            && *set <= number
            && !self.waiting.members.contains_key(&number)
    }
}
