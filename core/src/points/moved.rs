//! The occurrences that `overrides` moves. Whether a key names any is found out when a search comes near
//! where they land, so that building a schedule runs no calendar.

use std::sync::{Arc, OnceLock};

use super::{Budget, Points, Set, Trace};
use crate::error::Result;
use crate::time::dst::instant_of;
use crate::time::{DAY, Kind, Time, Zone};

/// The points of a half-open span go to a time, or to a date at their own wall times.
pub(crate) struct Move {
    span: (i64, i64),
    to: Time,
    reach: (i64, i64),
    /// Each landing with the point that it came from, in order.
    landed: OnceLock<Vec<(i64, i64)>>,
}

impl Move {
    pub(crate) fn new(span: (i64, i64), to: Time, zone: Zone) -> Self {
        Self { span, to, reach: Self::reach(to, zone), landed: OnceLock::new() }
    }

    /// Where `point` goes.
    pub(crate) fn landing(point: i64, to: Time, zone: Zone) -> i64 {
        match to.kind {
            Kind::Date => instant_of(zone, to.millis + zone.wall(point).rem_euclid(DAY), false),
            _ => to.instant(zone),
        }
    }

    /// A half-open span that holds every landing.
    pub(crate) fn reach(to: Time, zone: Zone) -> (i64, i64) {
        match to.kind {
            Kind::Date => (to.millis - DAY, to.millis + 2 * DAY),
            _ => (to.instant(zone), to.instant(zone) + 1),
        }
    }
}

pub(crate) struct Moved {
    points: Set,
    zone: Zone,
    /// In order of where their reach starts.
    moves: Vec<Move>,
    widest_reach: i64,
}

impl Moved {
    pub(crate) fn of(points: Set, mut moves: Vec<Move>, zone: Zone) -> Set {
        moves.sort_unstable_by_key(|one| (one.reach.0, one.span.0));
        let widest_reach = moves.iter().map(|one| one.reach.1 - one.reach.0).max().unwrap_or(0);
        Arc::new(Self { points, zone, moves, widest_reach })
    }

    /// The landings of one move in a half-open span.
    fn landed<'a>(&self, one: &'a Move, from: i64, to: i64, budget: &mut Budget) -> Result<&'a [(i64, i64)]> {
        budget.spend(1)?;
        let landed = match one.landed.get() {
            _ if one.reach.1 <= from => return Ok(&[]),
            Some(landed) => landed,
            None => {
                let landed = self.land(one, budget)?;
                one.landed.get_or_init(|| landed)
            }
        };
        let rest = &landed[landed.partition_point(|(landing, _)| *landing < from)..];
        Ok(&rest[..rest.partition_point(|(landing, _)| *landing < to)])
    }

    fn land(&self, one: &Move, budget: &mut Budget) -> Result<Vec<(i64, i64)>> {
        let (mut from, mut landed) = (one.span.0, Vec::new());
        while let Some(point) = self.points.first(from, one.span.1, budget)? {
            landed.push((Move::landing(point, one.to, self.zone), point));
            // Those that go to one time merge there.
            from = if one.to.kind == Kind::Date { point + 1 } else { one.span.1 };
        }
        landed.sort_unstable();
        Ok(landed)
    }

    fn first_landing(&self, from: i64, mut to: i64, budget: &mut Budget) -> Result<Option<(i64, i64)>> {
        let mut found = None;
        for one in &self.moves[self.moves.partition_point(|one| one.reach.0 + self.widest_reach <= from)..] {
            if one.reach.0 >= to {
                break;
            }
            if let Some(&landing) = self.landed(one, from, to, budget)?.first() {
                (found, to) = (Some(landing), landing.0);
            }
        }
        Ok(found)
    }
}

impl Points for Moved {
    fn first(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        Ok(self.first_landing(from, to, budget)?.map(|(landing, _)| landing))
    }

    fn last(&self, mut from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let mut found = None;
        for one in self.moves[..self.moves.partition_point(|one| one.reach.0 < to)].iter().rev() {
            if one.reach.0 + self.widest_reach <= from {
                break;
            }
            if let Some(&(landing, _)) = self.landed(one, from, to, budget)?.last() {
                (found, from) = (Some(landing), landing + 1);
            }
        }
        Ok(found)
    }

    fn trace(&self, point: i64, budget: &mut Budget) -> Result<Trace> {
        let Some((_, source)) = self.first_landing(point, point + 1, budget)? else {
            return Ok(Trace::default());
        };
        let original = self.points.trace(source, budget)?.original.or(Some(source));
        Ok(Trace { original, is_overridden: true, ..Trace::default() })
    }
}
