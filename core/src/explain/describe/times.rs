//! Times of day. A field is called "every n" only if it comes round evenly.

use super::HourCycle;
use super::amounts::{every, length, names, series, unit, unit_name};
use crate::explain::pattern::Pattern;
use crate::explain::words::{runs, step, values};
use crate::language::{Key, Meaning, key, mean};
use crate::time::clock::{Clock, Times};
use crate::time::{Duration, HOUR, MINUTE, SECOND};

/// More separate stretches of hours than this are listed by their starts.
const MOST_WINDOWS: usize = 3;

impl HourCycle {
    pub(super) fn at(self, times: &[i64]) -> Meaning {
        mean!(key::AT, names(times, &|time| self.time(time)))
    }

    /// Also says whether it is a list of times, which does not yet say that they come every day.
    pub(super) fn clock(self, clock: Clock) -> (Meaning, bool) {
        let (hours, minutes, seconds) = (values(clock.hours), values(clock.minutes), values(clock.seconds));
        let count = clock.len();
        let (first, last) = (i64::from(clock.nth(0)), i64::from(clock.nth(count - 1)));
        let (is_hourly, stretches) = (count as usize == hours.len(), runs(&hours).count());
        if let Some(step) =
            step(&hours).filter(|step| is_hourly && 24 % step == 0 && (4..24).contains(&count))
        {
            let rhythm = every(step, unit::HOUR);
            if first == 0 && last + step * HOUR == 24 * HOUR {
                return (rhythm, false);
            }
            return (
                mean!(key::WINDOWED, rhythm, mean!(key::FROM_TO, self.time(first), self.time(last))),
                false,
            );
        }
        if count <= 6 || (is_hourly && hours.len() < 3 * stretches) {
            return (
                mean!(
                    key::AT,
                    key::AND.each(count as usize, &|rank| self.time(clock.nth(rank as u32).into()))
                ),
                true,
            );
        }

        // The finest field with several values sets the rhythm.
        let (finest, unit, size) = match (seconds.len(), minutes.len()) {
            (1, 1) => (&hours, unit::HOUR, HOUR),
            (1, _) => (&minutes, unit::MINUTE, MINUTE),
            _ => (&seconds, unit::SECOND, SECOND),
        };
        let even_step = if is_hourly { Some(1) } else { cycle(finest) };
        let is_one_stretch = hours.len() == 1 && (unit == unit::MINUTE || runs(&minutes).count() == 1);
        let is_unbroken = unit != unit::SECOND || minutes.len() == 60 || is_one_stretch;
        let steady = even_step.or(step(finest).filter(|_| unit == unit::MINUTE && is_one_stretch));
        let steady = steady.filter(|_| is_unbroken);
        let has_windows = hours.len() < 24 && stretches <= MOST_WINDOWS;
        let starts = |minute: i64| series(&hours, &|hour| self.time(hour * HOUR + minute * MINUTE));

        if seconds == [0] && unit == unit::MINUTE {
            if hours.len() == 24 && minutes.len() <= 4 && minutes[0] > 0 {
                return (mean!(key::PAST_EVERY_HOUR, names(&minutes, &Meaning::from)), false);
            }
            if steady.is_none() && hours.len() <= 6 && (stretches > 1 || hours.len() == 1) {
                let hours = names(&hours, &|hour| self.time(hour * HOUR));
                return (mean!(key::PAST_HOURS, series(&minutes, &Meaning::from), hours), true);
            }
        }
        let phase = |period: i64| length(Duration::from_millis((first % period) as u64));
        let rhythm = if let Some(step) = steady {
            match step {
                _ if has_windows || first % (step * size) == 0 => every(step, unit),
                1 => mean!(key::PAST_EVERY, phase(size), unit_name(unit)),
                _ => mean!(key::PHASED, every(step, unit), phase(step * size), unit_name(unit + 1)),
            }
        } else {
            let in_minutes = |period: Meaning| match even_step {
                Some(step) if seconds[0] == 0 => mean!(key::DURING, every(step, unit), period),
                _ if seconds == [0] => mean!(key::AT_VALUES, period),
                _ => mean!(key::AT_SECONDS, numbered(&seconds, unit::SECOND), period),
            };
            let chosen = numbered(&minutes, unit::MINUTE);
            match minutes[..] {
                _ if minutes.len() == 60 => {
                    mean!(
                        key::AT_VALUES,
                        mean!(key::OF_EVERY, numbered(&seconds, unit::SECOND), unit_name(unit::MINUTE))
                    )
                }
                [only] if stretches > 1 && hours.len() < 3 * stretches => {
                    return (in_minutes(mean!(key::MINUTES_STARTING, starts(only))), false);
                }
                _ if stretches > MOST_WINDOWS => {
                    return (in_minutes(mean!(key::OF_HOURS, chosen, starts(0))), false);
                }
                _ if hours.len() == 1 => in_minutes(chosen),
                _ => in_minutes(mean!(key::OF_EVERY, chosen, unit_name(unit::HOUR))),
            }
        };
        (self.within_hours(rhythm, key::FROM_TO, &hours, first % HOUR, last % HOUR), false)
    }

    /// A rule within the day whose interval is not a cron step. Where `clocks_change`, it is not elapsed time.
    pub(super) fn stride(self, pattern: &Pattern, clocks_change: bool) -> Meaning {
        let Clock { hours, minutes, seconds } = pattern.clock;
        let frequency = pattern.frequency as usize;
        let mut rhythm = every(pattern.interval, frequency);
        if clocks_change && pattern.interval > 1 {
            rhythm = mean!(key::BY_CLOCK, rhythm);
        }
        for (mask, unit) in [(minutes, unit::MINUTE), (seconds, unit::SECOND)] {
            if mask != if unit < frequency { 1 } else { Clock::ALL_SIXTY } {
                rhythm = mean!(key::WITH, rhythm, mean!(key::AT_VALUES, numbered(&values(mask), unit)));
            }
        }
        let last = if frequency == unit::SECOND { HOUR - SECOND } else { HOUR - MINUTE };
        self.within_hours(rhythm, key::BETWEEN, &values(hours), 0, last)
    }

    /// `first` and `last` are the times within each hour that bound its runs.
    fn within_hours(self, rhythm: Meaning, span: Key<2>, hours: &[i64], first: i64, last: i64) -> Meaning {
        if hours.len() == 24 {
            return rhythm;
        }
        if runs(hours).count() > MOST_WINDOWS {
            let starts = series(hours, &|hour| self.time(hour * HOUR));
            return mean!(key::DURING, rhythm, mean!(key::HOURS_STARTING, starts));
        }
        // A run on its own has no rhythm, so it is said first.
        let (mut alone, mut windows) = (Vec::new(), Vec::new());
        for run in runs(hours) {
            match (run[0] * HOUR + first, run[run.len() - 1] * HOUR + last) {
                (from, to) if from == to => alone.push(from),
                (from, to) => windows.push(mean!(span, self.time(from), self.time(to))),
            }
        }
        let alone = (!alone.is_empty()).then(|| self.at(&alone));
        key::AND.pair(alone.into(), mean!(key::WINDOWED, rhythm, key::AND.join(windows)))
    }
}

/// The step of minutes or seconds that are evenly spaced, from the last round to the first too.
fn cycle(values: &[i64]) -> Option<i64> {
    step(values).filter(|step| step * values.len() as i64 == 60)
}

/// `minute 5` or `seconds 0 through 9`.
fn numbered(values: &[i64], unit: usize) -> Meaning {
    mean!(key::NUMBERED, series(values, &Meaning::from), unit_name(unit))
}
