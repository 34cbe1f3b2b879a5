//! Writing a schedule as iCalendar lines.

use super::Converter;
use crate::explain::pattern::{ALL_MONTHS, ALL_WEEKDAYS, MONDAY_TO_FRIDAY, Pattern};
use crate::explain::words::{Words, each, join, names, number, runs, say, values};
use crate::points::{Budget, Move, sorted};
use crate::rrule::{Frequency, Recurrence, Skip, Stamp, WEEKDAYS};
use crate::schedule::{Claim, Source};
use crate::time::civil::day_of;
use crate::time::clock::{Clock, Times};
use crate::time::{DAY, EARLIEST, END, SECOND};
use crate::{Result, Schedule, Time, Value, Zone};

impl Converter<'_> {
    pub(super) fn to_rule(&self) -> Result<Words> {
        let spec = self.spec;
        let is_bounded = spec.end.is_some() || spec.limit.is_some();
        let (mut zone, mut ends) = (spec.running_zone(), is_bounded);
        match &spec.source {
            Source::Rule(recurrence) if spec.origin().is_none() && !is_bounded && spec.calendar.is_none() => {
                return Ok(recurrence.canonical_text().into());
            }
            Source::Rule(recurrence) => {
                ends |= recurrence.rules.iter().any(|rule| rule.count.is_some() || rule.until.is_some())
            }
            Source::At(_) => return self.to_dates(),
            // Only the clocks of UTC keep step with elapsed time.
            Source::Every(every) if every.is_elapsed() => zone = Zone::UTC,
            _ => {}
        }
        let mut patterns = Vec::new();
        for pattern in self.patterns(0)?.0 {
            self.split(pattern, &mut patterns)?;
        }
        let has_years = !patterns[0].years.is_empty();
        // With no DTSTART, a rule runs in the schedule's zone.
        let needs_utc = matches!(spec.source, Source::Every(every) if every.is_elapsed() && self.drifts(every.millis(), 0));
        if !(self.has_start() || ends || has_years || patterns[0].interval > 1 || needs_utc) {
            let rules = each(patterns.len(), &|index| parts(&patterns[index], false));
            let heading = if rules.len() > 1 { "RRULE:" } else { "" };
            return Ok(say!("{0}{1}", heading, join(&rules, "\nRRULE:", "\nRRULE:")));
        }

        let start = match self.has_start() || has_years {
            true => self.first()?,
            false => self.schedule.next_epoch(Time::from_epoch_millis(-spec.zone.wall(0) - 1))?,
        };
        let start = start.ok_or_else(|| self.loses("its meaning, because it never runs"))?;
        let heading = Words::from(Stamp::in_zone(self.wall_of(start, zone)?, zone).to_line("DTSTART"));
        let lines = |ending: &str| {
            let line = |pattern| say!("\nRRULE:{0}{1}", parts(pattern, patterns.len() == 1), ending);
            patterns.iter().fold(heading.clone(), |text, pattern| text + line(pattern))
        };
        if !ends && !has_years {
            return Ok(lines(""));
        }
        let last = self.schedule.prev_epoch(Time::from_epoch_millis(END))?.unwrap_or(start);
        if let Some(limit) = spec.limit.filter(|_| patterns.len() == 1) {
            // COUNT counts wall times, which DST can make more or fewer than runs.
            let counted = lines(&say!(";COUNT={0}", number(limit as i64)));
            if self.build(&counted, Value::Null)?.prev_epoch(Time::from_epoch_millis(END))? == Some(last) {
                return Ok(counted);
            }
        }
        Ok(lines(&say!(";UNTIL={0}", Stamp::in_zone(last, Zone::UTC).value())))
    }

    /// The rule of the schedule as it was, with an EXDATE for each override and an RDATE for each move.
    pub(super) fn to_edited_rule(&self) -> Result<Words> {
        let (spec, limits) = (self.spec, self.schedule.limits());
        let unedited = Schedule::builder(self.schedule.clone()).key("overrides", Value::map([])).build()?;
        let mut recurrence = Recurrence::parse(&unedited.convert("rrule")?.text, &limits)?;
        let (zone, all_day) = (recurrence.zone().unwrap_or(spec.zone), recurrence.is_all_day());
        let has_zone = recurrence.zone().is_some();
        let stamp = |instant: i64| match Time::local(instant, zone) {
            wall if all_day && wall.millis % DAY == 0 => Stamp::of_time(Time::of_day(day_of(wall.millis))),
            // dateutil takes no TZID on an RDATE, nor UTC beside a floating DTSTART.
            _ if has_zone => Stamp::in_zone(instant, Zone::UTC),
            wall => Stamp::of_time(wall),
        };
        let mut landings = Vec::new();
        for Claim { span, index } in spec.claims() {
            for was in unedited.epochs(Time::from_epoch_millis(span.0), Time::from_epoch_millis(span.1))? {
                recurrence.exdates.push(stamp(was));
                landings.extend(spec.overrides[index].to.map(|to| Move::landing(was, to, spec.zone)));
            }
        }
        let landings = sorted(landings);
        // An EXDATE would also remove what has moved into its place.
        recurrence.exdates.retain(|date| landings.binary_search(&date.instant(zone)).is_err());
        recurrence.dates.extend(landings.into_iter().map(stamp));
        Ok(recurrence.canonical_text().into())
    }

    fn to_dates(&self) -> Result<Words> {
        let instants = self
            .schedule
            .epochs(Time::from_epoch_millis(EARLIEST - DAY), Time::from_epoch_millis(END + DAY))?;
        if instants.iter().any(|instant| instant % SECOND != 0) {
            return Err(self.loses("the fractions of a second"));
        }
        let dates = names(&instants, &|instant| Stamp::in_zone(instant, Zone::UTC).value().into());
        let first = dates.first().ok_or_else(|| self.loses("its meaning, because it never runs"))?;
        Ok(say!("DTSTART:{0}\nRDATE:{1}", first, join(&dates, ",", ",")))
    }

    /// The wall time that an occurrence was due at, which a gap may have moved it from.
    fn wall_of(&self, instant: i64, zone: Zone) -> Result<i64> {
        let mut budget = Budget::new(self.schedule.limits().steps);
        let skipped = self.spec.policy().gap_walls(&zone.segment(instant), instant, instant + 1);
        let due = match skipped.zip(self.spec.sourced(&mut budget)?.walls) {
            Some(((from, to), walls)) => walls.first(from, to, &mut budget)?,
            None => None,
        };
        Ok(due.unwrap_or(zone.wall(instant)))
    }

    /// Appends patterns that each fit in one rule, and together mean `pattern`.
    fn split(&self, mut pattern: Pattern, rules: &mut Vec<Pattern>) -> Result<()> {
        if runs(&pattern.years).count() > 1 {
            return Err(self.loses("the gaps between the years"));
        }
        if pattern.either {
            pattern.either = false;
            let by_weekday = Pattern { month_days: Vec::new(), nearest: Vec::new(), ..pattern.clone() };
            self.split(
                Pattern { weekdays: ALL_WEEKDAYS, nth_weekdays: Default::default(), ..pattern },
                rules,
            )?;
            return self.split(by_weekday, rules);
        }
        if !pattern.nearest.is_empty() {
            let is_at_edges = pattern.nearest.iter().all(|day| day.abs() == 1);
            if !is_at_edges
                || pattern.clock.len() > 1
                || !pattern.month_days.is_empty()
                || pattern.weekdays != ALL_WEEKDAYS
            {
                return Err(self.loses("the move to the nearest weekday (W)"));
            }
            std::mem::swap(&mut pattern.nearest, &mut pattern.positions);
            (pattern.frequency, pattern.weekdays) = (Frequency::Monthly, MONDAY_TO_FRIDAY);
        }
        rules.push(pattern);
        Ok(())
    }
}

/// The frequency that reads best, where any would do.
fn frequency(pattern: &Pattern) -> Frequency {
    let is_free =
        pattern.frequency == Frequency::Daily && pattern.interval == 1 && pattern.positions.is_empty();
    let Clock { hours, minutes, seconds } = pattern.clock;
    match () {
        _ if !is_free => pattern.frequency,
        _ if !pattern.year_days.is_empty() => Frequency::Yearly,
        _ if pattern.has_month_days() || pattern.has_nth_weekdays() => {
            if pattern.months.is_power_of_two() {
                Frequency::Yearly
            } else {
                Frequency::Monthly
            }
        }
        _ if hours != Clock::ALL_HOURS && pattern.weekdays != ALL_WEEKDAYS => Frequency::Weekly,
        _ if hours != Clock::ALL_HOURS => Frequency::Daily,
        _ if minutes != Clock::ALL_SIXTY => Frequency::Hourly,
        _ if seconds != Clock::ALL_SIXTY => Frequency::Minutely,
        _ => Frequency::Secondly,
    }
}

/// With `starts_on_it`, DTSTART is one of the rule's occurrences, and supplies its time of day.
fn parts(pattern: &Pattern, starts_on_it: bool) -> Words {
    let frequency = frequency(pattern);
    let name = ["SECONDLY", "MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"][frequency as usize];
    let mut text = say!("FREQ={0}", name);
    let mut put = |name: &str, is_needed: bool, items: &[Words]| {
        if is_needed && !items.is_empty() {
            text += say!(";{0}={1}", name, join(items, ",", ","));
        }
    };
    let numbers = |values: &[i64]| names(values, &number);
    let mut weekdays = names(&values(pattern.weekdays), &|day| Words::from(WEEKDAYS[day as usize]));
    for (nths, name) in pattern.nth_weekdays.iter().zip(WEEKDAYS) {
        weekdays.append(&mut names(nths, &|nth| number(nth) + name));
    }
    let counts_in_months =
        frequency == Frequency::Yearly && pattern.has_nth_weekdays() && !pattern.nth_in_year;
    let names_no_day =
        frequency > Frequency::Daily && !pattern.has_month_days() && pattern.year_days.is_empty();
    put("INTERVAL", pattern.interval > 1, &[number(pattern.interval)]);
    put("BYMONTH", pattern.months != ALL_MONTHS || counts_in_months, &numbers(&values(pattern.months)));
    put("BYWEEKNO", true, &numbers(&pattern.weeks));
    put("BYYEARDAY", true, &numbers(&pattern.year_days));
    put("BYMONTHDAY", true, &numbers(&pattern.month_days));
    put("BYDAY", pattern.weekdays != ALL_WEEKDAYS || names_no_day, &weekdays);
    for (name, mask, all, own) in [
        ("BYHOUR", pattern.clock.hours, Clock::ALL_HOURS, Frequency::Hourly),
        ("BYMINUTE", pattern.clock.minutes, Clock::ALL_SIXTY, Frequency::Minutely),
        ("BYSECOND", pattern.clock.seconds, Clock::ALL_SIXTY, Frequency::Secondly),
    ] {
        let is_implied = if frequency <= own { mask == all } else { starts_on_it && mask.is_power_of_two() };
        put(name, !is_implied, &numbers(&values(mask)));
    }
    put("BYSETPOS", true, &numbers(&pattern.positions));
    put("WKST", pattern.week_start != 0, &[Words::from(WEEKDAYS[pattern.week_start as usize])]);
    let skip = if pattern.skip == Skip::Forward { "FORWARD" } else { "BACKWARD" };
    put("RSCALE=GREGORIAN;SKIP", pattern.skip != Skip::Omit, &[skip.into()]);
    text
}
