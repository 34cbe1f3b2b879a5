//! Expressions that a dialect reads, but that its platform refuses or seems to read in another way.
//!
//! They are not errors, because schedules that are already stored must keep opening.

use super::Linter;
use crate::WarningCode;
use crate::cron::{Dialect, Field, Term, Unit};
use crate::language::{Key, Meaning, key, mean};

use crate::schedule::{Source, Spec};
use crate::text::{digits, has, split_once, split_while, strip_prefix, trim};

impl Linter<'_> {
    pub(super) fn check_platform(&mut self, spec: &Spec) {
        let Source::Cron(cron) = &spec.source else {
            let text = spec.text.or_else(|| spec.fields.get("cron")?.text().ok());
            if text.and_then(has_wrong_plural) == Some(true) {
                self.point(
                    spec,
                    self.warning(WarningCode::Platform, key::RATE_PLURAL.into(), key::RATE_PLURAL_HINT),
                    &[],
                    None,
                );
            }
            return;
        };
        if !matches!(cron.dialect, Dialect::Aws | Dialect::Cloudflare) {
            return;
        }
        for unit in [Unit::Minute, Unit::Hour, Unit::Day, Unit::Month, Unit::Weekday] {
            let (field, mut found) = (cron.field(unit), None);
            let _ = field.terms(&mut |item, term| found = found.take().or_else(|| doubt(&field, item, term)));
            if let Some((message, hint)) = found {
                self.point(spec, self.warning(WarningCode::Platform, message, hint), &[unit.name()], None);
            }
        }
    }
}

/// `None` if the text is not `rate(…)`.
fn has_wrong_plural(text: &str) -> Option<bool> {
    let (_, inside) = split_once(strip_prefix(trim(text), "rate")?, b'(')?;
    let (amount, unit) = split_while(trim(inside), u8::is_ascii_digit);
    Some((digits(amount)? == 1) == (has(unit, b's') || has(unit, b'S')))
}

/// A message and its hint.
fn doubt(field: &Field, item: &str, term: Term) -> Option<(Meaning, Key<0>)> {
    let Term::Range { from, to, step } = term else { return None };
    let (least, most) = field.dialect.range(field.unit);
    let is_cloudflare = field.dialect == Dialect::Cloudflare;
    if step > most - least && (is_cloudflare || field.unit == Unit::Minute) {
        let platform = if is_cloudflare { "Cloudflare" } else { "AWS" };
        Some((mean!(key::PLATFORM_STEP, platform, item, most - least), key::PLATFORM_STEP_HINT))
    } else if !is_cloudflare {
        None
    } else if item == "*" && field.text != "*" {
        Some((key::PLATFORM_STAR.into(), key::PLATFORM_STAR_HINT))
    } else if from > to + 1 && step == 1 {
        Some((mean!(key::WRAPS_EARLY, item), key::WRAPS_EARLY_HINT))
    } else if from > to && step > 1 && least == 1 {
        Some((mean!(key::WRAPS_OTHER, item), key::WRAPS_OTHER_HINT))
    } else {
        None
    }
}
