//! Expressions that a dialect reads, but that its platform refuses or seems to read in another way.
//!
//! They are not errors, because schedules that are already stored must keep opening.

use super::{Linter, Warning};
use crate::cron::{Dialect, Field, Term, Unit};
use crate::explain::words::{number, say};
use crate::schedule::{Source, Spec};
use crate::text::{digits, has, split_once, split_while, strip_prefix, trim};

impl Linter<'_> {
    pub(super) fn check_platform(&mut self, spec: &Spec) {
        let Source::Cron(cron) = &spec.source else {
            let text = spec.text.or_else(|| spec.fields.get("cron")?.text().ok());
            if text.and_then(has_wrong_plural) == Some(true) {
                let message = "EventBridge rules want a singular unit for 1, and a plural one otherwise";
                let hint = "write it as in rate(1 hour) or rate(5 minutes); EventBridge Scheduler takes rate(1 hours)";
                self.point(spec, Warning::new("platform", message, hint), &[], None);
            }
            return;
        };
        if !matches!(cron.dialect, Dialect::Aws | Dialect::Cloudflare) {
            return;
        }
        for unit in [Unit::Minute, Unit::Hour, Unit::Day, Unit::Month, Unit::Weekday] {
            let (field, mut found) = (cron.field(unit), None);
            let _ = field.terms(&mut |item, term| found = found.take().or_else(|| doubt(&field, item, term)));
            if let Some(warning) = found {
                self.point(spec, warning, &[unit.name()], None);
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

fn doubt(field: &Field, item: &str, term: Term) -> Option<Warning> {
    let Term::Range { from, to, step } = term else { return None };
    let (least, most) = field.dialect.range(field.unit);
    let is_cloudflare = field.dialect == Dialect::Cloudflare;
    let (message, hint) = if step > most - least && (is_cloudflare || field.unit == Unit::Minute) {
        ("{1} refuses {0}: a step in this field is at most {2}", "write the one value that it selects")
    } else if !is_cloudflare {
        return None;
    } else if item == "*" && field.text != "*" {
        (
            "{1} refuses {0} at the start of a list, and elsewhere in one reads it as one value",
            "write * alone",
        )
    } else if from > to + 1 && step == 1 {
        (
            "{1}'s parser starts {0} one value early, because the range wraps",
            "list the values, or write two ranges",
        )
    } else if from > to && step > 1 && least == 1 {
        ("{1}'s parser selects other values for {0}, because the range wraps", "list the values")
    } else {
        return None;
    };
    let platform = if is_cloudflare { "Cloudflare" } else { "AWS" };
    Some(Warning::new("platform", &say!(message, item, platform, number((most - least).into())), hint))
}
