//! The points of several sets; equal ones merge.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::{Budget, List, Points, Set, Shape, Trace};
use crate::error::{Result, if_covered};
use crate::time::{DAY, FOREVER, YEAR};

/// Searches widen by these stages, so that a member with nothing left need not prove it for every answer.
const REACHES: [i64; 4] = [40 * DAY, 2 * YEAR, 50 * YEAR, 4 * FOREVER];

pub(crate) struct Union(Vec<Set>);

impl Union {
    pub(crate) fn of(sets: impl IntoIterator<Item = Set>) -> Set {
        Self::merging(&mut sets.into_iter())
    }

    /// Plain lists become one, so that a thousand dates cost one search.
    fn merging(sets: &mut dyn Iterator<Item = Set>) -> Set {
        let (mut members, mut listed) = (Vec::new(), Vec::new());
        for set in sets {
            match set.as_list() {
                Some(points) => listed.extend_from_slice(points),
                None => members.push(set),
            }
        }
        if !listed.is_empty() || members.is_empty() {
            members.push(List::of(listed));
        }
        if members.len() == 1 { members.remove(0) } else { Arc::new(Self(members)) }
    }

    /// Asks each member for a point nearer than the one found so far. One whose calendar runs out is asked again
    /// at the end, since another may have a point before that.
    #[inline]
    fn nearest(
        &self,
        budget: &mut Budget,
        search: &impl Fn(&Set, Option<i64>, &mut Budget) -> Result<Option<i64>>,
    ) -> Result<Option<i64>> {
        let (mut found, mut uncovered) = (None, Vec::new());
        for member in &self.0 {
            budget.spend(1)?;
            match if_covered(search(member, found, budget))? {
                Some(nearer) => found = nearer.or(found),
                None => uncovered.push(member),
            }
        }
        uncovered.iter().try_fold(found, |found, member| Ok(search(member, found, budget)?.or(found)))
    }
}

impl Points for Union {
    fn first(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let (mut start, mut found) = (from, None);
        for reach in REACHES {
            let end = to.min(from.saturating_add(reach));
            found = self.nearest(budget, &|member, found, budget| {
                member.first(start, found.unwrap_or(end), budget)
            })?;
            if found.is_some() || end == to {
                break;
            }
            start = end;
        }
        Ok(found)
    }

    fn last(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let (mut end, mut found) = (to, None);
        for reach in REACHES {
            let start = from.max(to.saturating_sub(reach));
            found = self.nearest(budget, &|member, found, budget| {
                member.last(found.map_or(start, |point| point + 1), end, budget)
            })?;
            if found.is_some() || start == from {
                break;
            }
            end = start;
        }
        Ok(found)
    }

    fn count(&self, from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
        count_merged(&self.0, from, to, budget)
    }

    fn list(
        &self,
        mut from: i64,
        to: i64,
        out: &mut Vec<i64>,
        most: usize,
        budget: &mut Budget,
    ) -> Result<()> {
        // A year at a time, so that no member searches far beyond what is asked for.
        while out.len() < most
            && let Some(first) = self.first(from, to, budget)?
        {
            from = to.min(first + YEAR);
            list_merged(&self.0, first, from, out, most, budget)?;
        }
        Ok(())
    }

    fn shape(&self, from: i64, to: i64, shape: &mut Shape, budget: &mut Budget) -> Result<()> {
        budget.spend(self.0.len() as u64)?;
        self.0.iter().try_for_each(|member| member.shape(from, to, shape, budget))
    }

    /// Where members collide, the plainest account wins: the run was due then anyway.
    fn trace(&self, point: i64, budget: &mut Budget) -> Result<Trace> {
        let oddity = |trace: &Trace| (trace.original.is_some(), trace.dst.is_some());
        let mut plainest: Option<Trace> = None;
        for member in &self.0 {
            if if_covered(member.contains(point, budget))? == Some(true) {
                let trace = member.trace(point, budget)?;
                plainest = plainest.filter(|plainest| oddity(plainest) <= oddity(&trace)).or(Some(trace));
            }
        }
        Ok(plainest.unwrap_or_default())
    }
}

pub(crate) fn count_merged(members: &[Set], from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
    let mut total = 0;
    for_each_run(members, from, to, budget, &mut |member, start, end, budget| {
        total += if end - start == 1 { 1 } else { member.count(start, end, budget)? };
        Ok(true)
    })?;
    Ok(total)
}

pub(crate) fn list_merged(
    members: &[Set],
    from: i64,
    to: i64,
    out: &mut Vec<i64>,
    most: usize,
    budget: &mut Budget,
) -> Result<()> {
    for_each_run(members, from, to, budget, &mut |member, start, end, budget| {
        member.list(start, end, out, most, budget)?;
        Ok(out.len() < most)
    })
}

/// Takes a member and a span that starts on one of its points; answers whether to go on.
type RunVisitor<'a> = dyn FnMut(&dyn Points, i64, i64, &mut Budget) -> Result<bool> + 'a;

/// Cuts the union into spans that one member has to itself. So the cost follows how often members
/// alternate, not how many points they have.
fn for_each_run(
    members: &[Set],
    from: i64,
    to: i64,
    budget: &mut Budget,
    visit: &mut RunVisitor,
) -> Result<()> {
    let mut upcoming = BinaryHeap::new();
    for (index, member) in members.iter().enumerate() {
        upcoming.extend(member.first(from, to, budget)?.map(|point| Reverse((point, index))));
    }
    while let Some(Reverse((start, index))) = upcoming.pop() {
        budget.spend(1)?;
        let member = &*members[index];
        let rival = upcoming.peek().map_or(to, |Reverse((point, _))| *point);
        // On a tie the last member to hold the point reports it.
        if rival > start && !visit(member, start, rival, budget)? {
            break;
        }
        upcoming.extend(member.first(rival.max(start + 1), to, budget)?.map(|point| Reverse((point, index))));
    }
    Ok(())
}
