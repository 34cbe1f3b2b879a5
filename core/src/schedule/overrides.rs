//! `overrides`: single occurrences that are skipped or moved.

use super::spec::Spec;
use crate::document::Value;
use crate::error::{Error, Result, error, if_covered};
use crate::points::{Budget, Gated, Move, Moved, Set, Spans, Union, merged};
use crate::time::dst::{Policy, while_clock_reads};
use crate::time::{DAY, Kind, Time, Zone};

#[derive(Clone, Copy)]
pub(crate) struct Override {
    /// The original wall time or instant, or a date for all of that date's occurrences.
    pub key: Time,
    /// `None` skips them. A date keeps their wall times.
    pub to: Option<Time>,
}

/// A half-open span whose occurrences one override decides.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    pub span: (i64, i64),
    /// Its place among the overrides.
    pub index: usize,
}

impl Override {
    /// Where two keys name one occurrence, the lower rank decides.
    fn rank(&self) -> u8 {
        match self.key.kind {
            Kind::Instant => 0,
            Kind::Wall { .. } => 1,
            Kind::Date => 2,
        }
    }
}

pub(super) fn read_overrides(value: &Value, zone: Zone) -> Result<Vec<Override>> {
    let Value::Map(entries) = value else {
        return Err(value.expected("an object of new times by original time").with_hint(
            "write {\"2027-03-04\": null} to skip, and {\"2027-03-16\": \"2027-03-17T14:00\"} to move",
        ));
    };
    let read = |key: &str, to: &Value| {
        let to = (!matches!(to, Value::Null)).then(|| Time::from_value(to, &zone)?.storable());
        Ok(Override { key: key.parse::<Time>()?.storable()?, to: to.transpose()? })
    };
    let overrides =
        entries.iter().map(|(key, to)| read(key, to).map_err(|error: Error| error.under_key(key)));
    let overrides = in_order(overrides.collect::<Result<_>>()?);
    match overrides.windows(2).find(|pair| pair[0].key == pair[1].key) {
        Some(pair) => Err(error!(Invalid, "{} has two overrides", pair[0].key)),
        None => Ok(overrides),
    }
}

pub(super) fn in_order(mut overrides: Vec<Override>) -> Vec<Override> {
    overrides.sort_unstable_by_key(|one| (one.key.millis, one.rank()));
    overrides
}

impl Spec<'_> {
    /// The instants that a key names, as half-open spans. A wall time names both passes of a fold, and in a gap
    /// the instant that it runs at.
    pub(crate) fn named_by(&self, key: Time) -> Vec<(i64, i64)> {
        match key.kind {
            Kind::Date => while_clock_reads(self.zone, key.millis, key.millis + DAY),
            Kind::Instant => vec![(key.millis, key.millis + 1)],
            Kind::Wall { .. } => {
                let policy = Policy { gap: self.policy().gap, ..Policy::LITERAL };
                policy.resolve(self.zone, key.millis).map(|instant| (instant, instant + 1)).collect()
            }
        }
    }

    /// What each override decides, in order and apart.
    pub(crate) fn claims(&self) -> Vec<Claim> {
        let (mut times, mut days) = (Vec::new(), Vec::new());
        for (index, one) in self.overrides.iter().enumerate() {
            let claims = if one.key.kind == Kind::Date { &mut days } else { &mut times };
            claims.extend(self.named_by(one.key).into_iter().map(|span| Claim { span, index }));
        }
        let sort = |claims: &mut Vec<Claim>| {
            claims.sort_unstable_by_key(|claim| {
                (claim.span.0, self.overrides[claim.index].rank(), claim.index)
            });
        };
        sort(&mut times);
        times.dedup_by_key(|claim| claim.span);

        let mut claims = times.clone();
        for Claim { span: (mut from, to), index } in days {
            let later = &times[times.partition_point(|time| time.span.0 < from)..];
            for (start, end) in
                later.iter().map(|time| time.span).take_while(|span| span.0 < to).chain([(to, to)])
            {
                claims.extend((from < start).then_some(Claim { span: (from, start), index }));
                from = end;
            }
        }
        sort(&mut claims);
        claims
    }

    /// For each override, whether it decides any of the `unedited` occurrences, or may where a calendar ends.
    pub(crate) fn live_overrides(&self, unedited: &Set, budget: &mut Budget) -> Result<Vec<bool>> {
        let mut is_live = vec![false; self.overrides.len()];
        for Claim { span, index } in self.claims() {
            is_live[index] |= if_covered(unedited.first(span.0, span.1, budget))? != Some(None);
        }
        Ok(is_live)
    }

    pub(super) fn overridden(&self, unedited: Set) -> Set {
        if self.overrides.is_empty() {
            return unedited;
        }
        let claims = self.claims();
        let mut removed = merged(claims.iter().map(|claim| claim.span).collect());
        if self.is_plain() {
            bridge(&mut removed, &unedited);
        }
        let kept = Gated::of(unedited.clone(), Box::new(Spans::new(removed)));
        let moves = claims
            .iter()
            .filter_map(|claim| Some(Move::new(claim.span, self.overrides[claim.index].to?, self.zone)));
        let moves: Vec<Move> = moves.collect();
        if moves.is_empty() { kept } else { Union::of([Moved::of(unedited, moves, self.zone), kept]) }
    }
}

/// Joins the spans that have no point between them, so that `next` passes a run of edited occurrences in one search,
/// where it would need one for each.
fn bridge(spans: &mut [(i64, i64)], points: &Set) {
    const STEPS_EACH: u64 = 64;
    let mut budget = Budget::new(STEPS_EACH * spans.len() as u64);
    for index in 1..spans.len() {
        if matches!(points.first(spans[index - 1].1, spans[index].0, &mut budget), Ok(None)) {
            spans[index - 1].1 = spans[index].0;
        }
    }
}
