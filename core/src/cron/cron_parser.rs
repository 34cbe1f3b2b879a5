//! What cron-parser refuses although each item is valid.

use super::{Cron, Term, Unit};
use crate::error::Result;
use crate::language::key;

impl Cron<'_> {
    pub(super) fn check_for_cron_parser(&self, unit: Unit) -> Result<()> {
        let field = self.field(unit);
        let (mut seen, mut repeated) = (0u64, 0);
        field.terms(&mut |_, term| {
            // The kinds of `L` take bits that no plain value of their field has.
            let bits = match term {
                Term::Range { from, to, step } => field
                    .values(from, to, step)
                    .fold(0, |bits, value| bits | 1 << if unit == Unit::Weekday { value % 7 } else { value }),
                Term::FromMonthEnd { .. } => 1,
                Term::LastOfWeekday(weekday) => 1 << (8 + weekday),
                _ => 0,
            };
            repeated |= seen & bits;
            seen |= bits;
        })?;
        if unit == Unit::Day {
            let possible = (2 << field.longest_month) - 1;
            if seen & possible == 0 && matches!(self.field(Unit::Weekday).text, "*" | "?") {
                return Err(self.dialect.refuses(key::IMPOSSIBLE_DAYS));
            }
            // With a single month, it drops the days that the month lacks before it looks for repeats.
            if seen & possible != 0 && self.days.months.is_power_of_two() {
                repeated &= possible;
            }
        }
        match repeated {
            0 => Ok(()),
            _ => Err(self.dialect.refuses(key::REPEATED_VALUE).hinting(key::REPEATED_VALUE_HINT)),
        }
    }
}
