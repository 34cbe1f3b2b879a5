//! Writing a pattern as a cron expression.

use super::Converter;
use crate::Result;
use crate::cron::{self, Dialect, Expression, Unit};
use crate::explain::pattern::{ALL_WEEKDAYS, Pattern};
use crate::explain::words::{Words, each, join, number, ranges, say, step, values};
use crate::rrule::{Frequency, Rule, Skip};
use crate::schedule::Source;
use crate::time::civil::{Month, WEEKDAY_NAMES, day_of};

impl Converter<'_> {
    pub(super) fn to_cron(&self, dialect: Dialect) -> Result<Words> {
        let spec = self.spec;
        let text = match &spec.source {
            Source::Cron(cron)
                if cron.dialect == dialect && cron.seed.is_none() && spec.calendar.is_none() =>
            {
                cron.canonical_text().into()
            }
            _ => self.fields(&self.only_pattern()?, dialect)?,
        };
        let text = if dialect == Dialect::Aws { say!("cron({0})", text) } else { text };
        let rule = if let Source::Rule(recurrence) = &spec.source { recurrence.rules.first() } else { None };
        let bound = match () {
            _ if matches!(spec.source, Source::At(_)) => return Ok(text),
            _ if spec.limit.is_some() || rule.is_some_and(|rule| rule.count.is_some()) => {
                "the limit on the number of runs"
            }
            _ if spec.end.is_some() || rule.is_some_and(|rule| rule.until.is_some()) => "the end",
            _ if self.has_start() => "the start",
            _ => return Ok(text),
        };
        let is_in_zone = spec.running_zone() == spec.zone;
        Err(self.loses(bound).with_hint(say!(
            "with no start or end, it is {0}{1}",
            text,
            if is_in_zone { "" } else { " in UTC" }
        )))
    }

    fn only_pattern(&self) -> Result<Pattern> {
        let zone = self.spec.zone;
        if let Source::At(times) = &self.spec.source
            && let ([_], Some(instant)) = (&times[..], self.first()?)
        {
            let wall = zone.wall(instant);
            let yearly = Rule { frequency: Frequency::Yearly, interval: 1, ..Rule::default() };
            let years = vec![Month::of(day_of(wall)).year.into()];
            return Ok(Pattern { years, ..Pattern::of_rule(&yearly, wall, false) });
        }
        let (mut patterns, start) = self.patterns(zone.wall(0))?;
        if patterns.len() > 1 {
            return Err(self.loses(
                "some of the times, because cron runs at every combination of its hours and minutes",
            ));
        }
        let pattern = patterns.remove(0).with_interval_in_fields(start);
        Err(self.loses(match self.spec.source {
            _ if pattern.interval > 1 => {
                "the interval, because cron's steps start again every hour, day, month or year"
            }
            Source::Every(every) if every.is_elapsed() && self.drifts(every.millis(), zone.wall(0)) => {
                "the even spacing when the clocks change"
            }
            _ if pattern.clock.is_empty() || pattern.months == 0 => "its meaning, because it never runs",
            _ if !pattern.positions.is_empty() => "BYSETPOS",
            _ if !pattern.weeks.is_empty() => "BYWEEKNO",
            _ if !pattern.year_days.is_empty() => "BYYEARDAY",
            _ if pattern.skip != Skip::Omit => "the move to another day in shorter months",
            _ if pattern.nth_in_year => "the weekdays numbered within the year",
            _ if pattern.nth_weekdays.iter().flatten().any(|nth| !(-1..=5).contains(nth)) => {
                "the numbered weekdays, because cron has only the first five and the last"
            }
            _ => return Ok(pattern),
        }))
    }

    fn fields(&self, pattern: &Pattern, dialect: Dialect) -> Result<Words> {
        let (has_seconds, has_years) = (pattern.clock.seconds != 1, !pattern.years.is_empty());
        let layouts = dialect.layouts();
        let fits = |layout: &[Unit]| {
            layout.contains(&Unit::Minute)
                && (!has_seconds || layout.contains(&Unit::Second))
                && (!has_years || layout.contains(&Unit::Year))
        };
        let Some(layout) = layouts.iter().find(|layout| fits(layout)) else {
            let lacks_seconds = has_seconds && !layouts[layouts.len() - 1].contains(&Unit::Second);
            return Err(self.loses(if lacks_seconds { "the seconds" } else { "the years" }));
        };
        let has_both_days = pattern.has_month_days() && pattern.weekdays != ALL_WEEKDAYS;
        let mut lost = Words::from(match pattern.either {
            _ if !has_both_days || pattern.short_month.is_some() => "the meaning of W in shorter months",
            true => "the rule that either the day of month or the day of week is enough",
            false => "the rule that both the day of month and the day of week must match",
        });
        let spelt = if dialect == Dialect::Apscheduler { &with_week_as_days(pattern) } else { pattern };
        // Whether the two day fields are both required depends on how they are spelt, so try each way.
        for starred in [Some(Unit::Day), None, Some(Unit::Weekday)] {
            let fields = each(layout.len(), &|index| field(spelt, layout[index], dialect, starred));
            let text = join(&fields, " ", " ");
            match cron::parse(&text, Some(dialect), None) {
                Ok((Expression::Fields(read), _))
                    if Pattern::of_cron(&read) == pattern.clone().simplified() =>
                {
                    return Ok(text);
                }
                Err(error) if error.code() != crate::ErrorCode::Invalid => {
                    let part = error.span().map_or("", |span| &text[span]);
                    lost = say!("{0}: {1}", part, error.message());
                }
                _ => {}
            }
        }
        Err(self.loses(&lost))
    }
}

/// The second Monday as a Monday among the 8th to 14th, for a dialect that has no `#` but needs both days.
fn with_week_as_days(pattern: &Pattern) -> Pattern {
    let mut spelt = pattern.clone();
    for (weekday, nths) in spelt.nth_weekdays.iter_mut().enumerate() {
        if let ([nth @ 1..=4], 0, false) = (&nths[..], spelt.weekdays, pattern.has_month_days()) {
            (spelt.weekdays, spelt.month_days) = (1 << weekday, values(0x7f << (7 * nth - 6)));
            nths.clear();
        }
    }
    spelt
}

/// `starred` is the day field that may be written as a step from `*`.
fn field(pattern: &Pattern, unit: Unit, dialect: Dialect, starred: Option<Unit>) -> Words {
    let needs_question_mark = matches!(dialect, Dialect::Quartz | Dialect::Aws);
    let has_weekdays = pattern.weekdays != ALL_WEEKDAYS;
    // Ranges of weekdays may not cross the end of the dialect's week.
    let week_start = i64::from(dialect.monday() == 0);
    let mut specials = Vec::new();
    let plain = match unit {
        Unit::Second => values(pattern.clock.seconds),
        Unit::Minute => values(pattern.clock.minutes),
        Unit::Hour => values(pattern.clock.hours),
        Unit::Month => values(pattern.months),
        Unit::Year if pattern.years.is_empty() => return Words::from("*"),
        Unit::Year => pattern.years.clone(),
        Unit::Day if !pattern.has_month_days() => {
            return if needs_question_mark && has_weekdays { "?" } else { "*" }.into();
        }
        Unit::Weekday if !has_weekdays => return if needs_question_mark { "?" } else { "*" }.into(),
        Unit::Day => {
            let name = |day: i64| match day {
                -1 => Words::from(dialect.last_day().unwrap_or("L")),
                ..0 => say!("L{0}", day + 1),
                _ => number(day),
            };
            let (plain, from_end) =
                pattern.month_days.split_at(pattern.month_days.partition_point(|day| *day > 0));
            from_end.iter().for_each(|day| specials.push(name(*day)));
            pattern.nearest.iter().for_each(|day| specials.push(name(*day) + "W"));
            plain.to_vec()
        }
        Unit::Weekday => {
            for (from_sunday, nths) in (1..).zip(&pattern.nth_weekdays).map(|(day, nths)| (day % 7, nths)) {
                let written = number(from_sunday + i64::from(dialect.sunday_is_one()));
                let last = if dialect == Dialect::Croniter { "L{0}" } else { "{0}L" };
                for nth in nths {
                    specials.push(say!(
                        if *nth < 0 { last } else { "{1}#{2}" },
                        &written,
                        weekday_name(from_sunday),
                        number(*nth)
                    ));
                }
            }
            values((pattern.weekdays << 1 | pattern.weekdays >> 6) & ALL_WEEKDAYS << week_start)
        }
    };

    let (least, most) = dialect.wildcard(unit);
    let (least, most) =
        if unit == Unit::Weekday { (week_start, week_start + 6) } else { (least.into(), most.into()) };
    let may_star = starred == Some(unit) || !matches!(unit, Unit::Day | Unit::Weekday | Unit::Year);
    let is_even = |step: i64| {
        plain.len() > 2
            || (unit == Unit::Minute || unit == Unit::Second) && step == 30
            || starred == Some(Unit::Weekday)
    };
    let mut items = match (step(&plain).filter(|step| is_even(*step)), &plain[..]) {
        (Some(step), [first, .., last]) if may_star && *first == least && last + step > most => {
            vec![say!(if step == 1 { "*" } else { "*/{0}" }, number(step))]
        }
        (Some(step @ 2..), [first, _, _, _, .., last]) if unit != Unit::Weekday => {
            vec![say!("{0}-{1}/{2}", number(*first), number(*last), number(step))]
        }
        _ => ranges(&plain, 3, "{0}-{1}", &if unit == Unit::Weekday { weekday_name } else { number }),
    };
    items.append(&mut specials);
    join(&items, ",", ",")
}

/// Names mean the same in every dialect, and numbers do not.
fn weekday_name(from_sunday: i64) -> Words {
    WEEKDAY_NAMES[(from_sunday as usize + 6) % 7][..3].to_ascii_uppercase().into()
}
