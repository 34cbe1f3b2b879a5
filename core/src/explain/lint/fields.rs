//! Slips in the fields of a cron expression or the parts of a rule.

use super::Linter;
use crate::WarningCode;
use crate::cron::{self, Cron, Dialect, Feature, Unit};
use crate::explain::describe::amounts::{month_name, names};
use crate::explain::pattern::Pattern;
use crate::explain::words::{number, say, step, values};
use crate::language::{key, mean};
use crate::rrule::Skip;
use crate::schedule::{Source, Spec};
use crate::text::{has, split};
use crate::time::civil::Month;

impl Linter<'_> {
    pub(super) fn check_fields(&mut self, spec: &Spec, pattern: &Pattern, starts_runs: bool) {
        if let Source::Cron(cron) = &spec.source {
            self.check_dialect(spec, cron);
            self.check_day_or(spec, cron, pattern);
            for unit in [Unit::Second, Unit::Minute, Unit::Hour, Unit::Day, Unit::Month, Unit::Weekday] {
                self.check_step(spec, cron, unit);
            }
            if starts_runs {
                self.check_forgotten_star(spec, cron);
            }
        }
        if starts_runs {
            self.check_short_months(spec, pattern);
        }
    }

    fn check_day_or(&mut self, spec: &Spec, cron: &Cron, pattern: &Pattern) {
        let [day, month, weekday] = [Unit::Day, Unit::Month, Unit::Weekday].map(|unit| cron.field(unit).text);
        // `1-31` beside a weekday makes it run every day; `1-31` beside `0-6` is only long-winded.
        if !cron.days.either || (cron.days.days.count_ones() == 31 && cron.days.weekdays == 0x7f) {
            return;
        }
        let both = Pattern { either: false, ..pattern.clone() }.simplified();
        let nth = both.nth_weekdays.iter().flatten().next().filter(|_| !both.has_month_days());
        let is_one_value = weekday.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let fix = nth.filter(|_| is_one_value && cron.dialect.has(Feature::Specials));
        let fix = fix.map(|nth| say!("* {0} {1}#{2}", month, weekday, number(*nth)));
        let warning = self.warning(WarningCode::DayOr, mean!(key::DAY_OR, day, weekday), key::DAY_OR_HINT);
        self.point(spec, warning, &[Unit::Day.name(), Unit::Weekday.name()], fix.as_deref());
    }

    /// `* 9 * * *` for nine o'clock. A range of hours, as in `* 9-17 * * *`, is taken as meant.
    fn check_forgotten_star(&mut self, spec: &Spec, cron: &Cron) {
        let clock = cron.clock;
        for (unit, coarser, message) in
            [(Unit::Second, clock.minutes, key::STAR[0]), (Unit::Minute, clock.hours, key::STAR[1])]
        {
            let is_deliberate = unit == Unit::Minute
                && cron.field(Unit::Second).text.bytes().any(|byte| b"/,".contains(&byte));
            if cron.field(unit).text == "*" && coarser & coarser << 1 == 0 && !is_deliberate {
                let warning = self.warning(
                    WarningCode::EveryMinute,
                    message.into(),
                    mean!(key::STAR_HINT, unit.label()),
                );
                self.point(spec, warning, &[unit.name()], Some("0"));
            }
        }
    }

    fn check_short_months(&mut self, spec: &Spec, pattern: &Pattern) {
        let days = if pattern.month_days.is_empty() { &pattern.nearest } else { &pattern.month_days };
        let Some(&last @ 29..) = days.last() else { return };
        let is_handled = pattern.skip != Skip::Omit
            || !pattern.positions.is_empty()
            || pattern.short_month == Some(cron::ShortMonth::Clamp);
        // Ranges and steps run to the end of any month, however long.
        let has_step = matches!(&spec.source, Source::Cron(cron) if has(cron.field(Unit::Day).text, b'/'));
        let is_sweep = days[0] < 29 && (days.len() > 3 || step(days) == Some(1) || has_step);
        let is_from_start = matches!(&spec.source, Source::Rule(set) if set.rules[0].month_days.is_empty());
        let is_leap_day = last == 29 && pattern.months == 1 << 2 && !is_from_start;
        let mut short = values(pattern.months);
        short.retain(|month| i64::from(Month::new(1, *month as u32).length) < last);
        if is_handled || is_sweep || is_leap_day || short.is_empty() {
            return;
        }
        let (hint, fix) = match &spec.source {
            Source::Cron(cron) => match cron.dialect.last_day() {
                Some(last) => (mean!(key::WRITE_LAST, last), last),
                None => (key::UP_TO_28.into(), "28"),
            },
            _ => (key::WRITE_LAST_OR_SKIP.into(), "BYMONTHDAY=-1"),
        };
        let message = mean!(key::SHORT_MONTH, last, names(&short, &month_name));
        let fix = (pattern.month_days == [31] && pattern.nearest.is_empty()).then_some(fix);
        self.point(
            spec,
            self.warning(WarningCode::ShortMonth, message, hint),
            &[Unit::Day.name(), "BYMONTHDAY"],
            fix,
        );
    }

    /// Expressions that were probably written for another system. Naming a dialect settles it.
    fn check_dialect(&mut self, spec: &Spec, cron: &Cron) {
        if cron.dialect != Dialect::Unix || spec.fields.get("dialect").is_some() {
            return;
        }
        let is_valid_in = |dialect| cron::parse(cron.text, Some(dialect), cron.seed).is_ok();
        let weekday = cron.field(Unit::Weekday).text;
        let has_number =
            split(weekday, b',').any(|item| item.starts_with(|first: char| first.is_ascii_digit()));
        if has_number && is_valid_in(Dialect::Quartz) {
            let warning = self.warning(WarningCode::Dialect, key::LIKE_QUARTZ.into(), key::LIKE_QUARTZ_HINT);
            self.point(spec, warning, &[Unit::Weekday.name()], None);
        } else if cron::split_fields(cron.text, cron.dialect).1 == 6
            && seems_to_start_with_minutes(cron)
            && is_valid_in(Dialect::Croniter)
        {
            let warning = self.warning(WarningCode::Dialect, key::SIX_FIELDS.into(), key::SIX_FIELDS_HINT);
            self.point(spec, warning, &[Unit::Second.name(), Unit::Weekday.name()], None);
        }
    }
}

/// Read one place too far left, a daily job runs every hour, and its weekdays become months.
fn seems_to_start_with_minutes(cron: &Cron) -> bool {
    let text = |unit| cron.field(unit).text;
    let minute = cron.clock.minutes.is_power_of_two().then(|| cron.clock.minutes.ilog2());
    let has_odd_second = cron.clock.seconds != 1;
    let has_odd_minute = minute.is_some_and(|minute| minute > 5 && minute % 5 != 0);
    let has_weekdays_as_months = text(Unit::Month).starts_with(|first: char| first.is_ascii_digit());
    let ends_in_zero =
        text(Unit::Weekday) == "0" && (has_odd_second || minute.is_some_and(|minute| minute > 0));
    let is_hourly = text(Unit::Hour) == "*" && matches!(text(Unit::Weekday), "*" | "0");
    is_hourly
        && (has_weekdays_as_months || ends_in_zero || has_odd_minute || has_odd_second && minute > Some(0))
}
