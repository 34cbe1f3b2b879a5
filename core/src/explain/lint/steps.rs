//! Cron steps that do not give the even rhythm that they suggest.

use super::Linter;
use crate::WarningCode;
use crate::cron::{Cron, Term, Unit};
use crate::explain::describe::amounts::{amount, every, unit as units};
use crate::explain::pattern::{ALL_MONTHS, ALL_WEEKDAYS};
use crate::explain::words::{Words, join, names, number, say, values};
use crate::language::{Meaning, key, mean};
use crate::schedule::Spec;
use crate::text::{digits, has, split_once};
use crate::time::civil::WEEKDAY_NAMES;

impl Linter<'_> {
    pub(super) fn check_step(&mut self, spec: &Spec, cron: &Cron, unit: Unit) {
        let field = cron.field(unit);
        let mut only = None;
        // In a list, a step is one ingredient of something deliberate.
        let _ = field.terms(&mut |item, term| only = Some(term).filter(|_| item == field.text));
        let written = split_once(field.text, b'/').and_then(|(_, step)| digits(step));
        let (Some(Term::Range { from, to, step: taken }), Some(step @ 2..)) = (only, written) else { return };
        let (least, most) = cron.dialect.wildcard(unit);
        let size = if unit == Unit::Weekday { 7 } else { most - least + 1 };
        let count = field.values(from, to, taken).count() as u32;
        let is_range = has(field.text, b'-');
        let is_whole_field =
            !is_range || (unit != Unit::Day && unit != Unit::Weekday && to + 1 == from + size);
        let is_uneven = unit == Unit::Day || size % taken != 0;
        let spacing = [units::MINUTE, units::HOUR, units::DAY, units::MONTH, units::DAY, units::SECOND];
        let interval = amount(step, spacing[unit as usize]);
        let even = mean!(key::USE_EVERY, say!("{every: \"{0}\"}", interval.clone()));
        let message = match count {
            _ if taken == 1 && field.text.as_bytes().get(1).is_some_and(u8::is_ascii_alphabetic) => {
                mean!(key::STEP_IGNORED, field.text)
            }
            1 if step != i64::from(size) => {
                mean!(key::STEP_SINGLE, field.text)
            }
            2.. if is_whole_field && is_uneven => {
                mean!(key::STEP_UNEVEN, field.text, unit.label(), interval)
            }
            _ => return,
        };

        let weekdays = u64::from(cron.days.weekdays);
        let weeks = if step % 7 == 0 { step / 7 } else { step };
        let hint = match unit {
            Unit::Weekday if is_range => even,
            Unit::Weekday if field.text.starts_with('*') => {
                key::SEMICOLONS.pair(weekly_hint(cron, weeks, ALL_WEEKDAYS), even)
            }
            Unit::Weekday => weekly_hint(cron, weeks, 1 << field.weekday(from)),
            // Mondays on odd dates come nearly every other week.
            Unit::Day if step % 7 == 0 || (step == 2 && weekdays.is_power_of_two()) => {
                weekly_hint(cron, weeks, weekdays)
            }
            Unit::Day if step == 15 && weekdays.is_power_of_two() => weekly_hint(cron, 2, weekdays),
            _ => even,
        };
        let warning = self.warning(WarningCode::UnevenStep, message, hint);
        self.point(spec, warning, &[unit.name()], None);
    }
}

/// Cron cannot count weeks, so this gives the rule that does. With no weekdays chosen, it takes the start's.
fn weekly_hint(cron: &Cron, weeks: i64, weekdays: u64) -> Meaning {
    let mut rule = say!("FREQ=WEEKLY;INTERVAL={0}", number(weeks));
    let weekday = |day: i64| WEEKDAY_NAMES[day as usize][..2].to_ascii_uppercase().into();
    for (part, mask, default, name) in [
        ("MONTH", cron.days.months.into(), ALL_MONTHS, &number as &dyn Fn(i64) -> Words),
        ("DAY", weekdays, ALL_WEEKDAYS, &weekday),
        ("HOUR", cron.clock.hours, 0, &number),
        ("MINUTE", cron.clock.minutes, 0, &number),
        ("SECOND", cron.clock.seconds, 1, &number),
    ] {
        if mask != default && mask != 0 {
            rule += say!(";BY{0}={1}", part, join(&names(&values(mask), name), ",", ","));
        }
    }
    mean!(key::USE_RULE, every(weeks, units::WEEK), rule)
}
