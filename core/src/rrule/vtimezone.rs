//! Zones that a text defines under names of its own, such as Outlook's "Customized Time Zone".

use super::lines::{Line, property};
use super::set::Recurrence;
use crate::Limits;
use crate::points::Budget;
use crate::text::without;
use crate::time::civil::{new_year, start_of};
use crate::time::dst::Policy;
use crate::time::{Zone, parse_offset};

/// Far more than any export has. The names of further ones stay unknown.
const MOST_DEFINITIONS: usize = 32;
/// Over twice what the years that are compared hold.
const MOST_CHANGES: usize = 256;

/// Gives each line whose TZID only a VTIMEZONE defines the zone that stands for it.
pub(super) fn resolve(lines: &mut [Line]) {
    let mut defined: Vec<(String, Option<Zone>)> = Vec::new();
    let is_edge = |line: &Line| line.value_if("BEGIN").or(line.value_if("END")).is_some_and(is_vtimezone);
    for definition in lines.split(is_edge).skip(1).step_by(2) {
        let name =
            without(property(definition, "TZID").unwrap_or_default(), |mark| matches!(mark, '\\' | '"'));
        let is_new = Zone::find(&name).is_none() && defined.iter().all(|(known, _)| *known != name);
        if is_new && defined.len() < MOST_DEFINITIONS {
            defined.push((name, equivalent(definition)));
        }
    }
    for (name, zone) in defined {
        for line in &mut *lines {
            if line.has_parameter("TZID", &name) {
                line.defined_zone = zone;
            }
        }
    }
}

fn is_vtimezone(kind: &str) -> bool {
    kind.eq_ignore_ascii_case("VTIMEZONE")
}

/// The definition's one offset, or else a bundled zone that has settled on its yearly changes: of those, the
/// one that has kept to them longest.
fn equivalent(definition: &[Line]) -> Option<Zone> {
    let [first, settled, end] = [1996, 2040, 2050].map(|year| start_of(new_year(year)));
    let (mut offsets, mut changes) = (Vec::new(), Vec::new());
    let budget = &mut Budget::new(100_000);
    for observance in definition.split(|line| line.is("BEGIN")).skip(1) {
        let offset = |name| parse_offset(property(observance, name)?);
        let (before, after) = (offset("TZOFFSETFROM")?, offset("TZOFFSETTO")?);
        let (mut onsets, mut walls) = (Recurrence::default(), Vec::new());
        observance.iter().try_for_each(|line| onsets.add_line(line, true, &Limits::default())).ok()?;
        let onsets = onsets.compile(None, Zone::UTC, Policy::LITERAL, budget).ok()?.walls?;
        onsets.list(first, end, &mut walls, MOST_CHANGES - changes.len(), budget).ok()?;
        changes.extend(walls.iter().map(|wall| (wall - before, after)));
        offsets.push(after);
    }
    if offsets.iter().all(|offset| *offset == offsets[0]) {
        return offsets.first().copied().map(Zone::fixed);
    }
    let misses = |zone: &Zone, since: i64| {
        let is_missed = |(instant, offset): &&(i64, i64)| {
            let segment = zone.segment(*instant);
            *instant >= since && (segment.start, segment.offset) != (*instant, *offset)
        };
        changes.iter().filter(is_missed).count()
    };
    changes.iter().find(|(instant, _)| *instant >= settled)?;
    Zone::of_windows().filter(|zone| misses(zone, settled) == 0).min_by_key(|zone| misses(zone, first))
}
