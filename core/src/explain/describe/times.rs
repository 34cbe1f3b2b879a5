//! Times of day in words. A field is called "every n" only if it comes round evenly.

use super::HourCycle;
use super::amounts::{every, length, list, series, unit, unit_name};
use super::english::*;
use crate::explain::pattern::Pattern;
use crate::explain::words::{Words, each, names, number, runs, say, step, values};
use crate::time::clock::{Clock, Times};
use crate::time::{Duration, HOUR, MINUTE, SECOND};

impl HourCycle {
    pub(super) fn at(self, times: &[i64]) -> Words {
        say!(AT, list(&names(times, &|time| self.time(time))))
    }

    /// Also says whether the words are a list of times, which does not yet say that they come every day.
    pub(super) fn clock(self, clock: Clock) -> (Words, bool) {
        let (hours, minutes, seconds) = (values(clock.hours), values(clock.minutes), values(clock.seconds));
        let count = clock.len();
        let (first, last) = (i64::from(clock.nth(0)), i64::from(clock.nth(count - 1)));
        let span = say!(FROM_TO, self.time(first), self.time(last));
        let is_hourly = count as usize == hours.len();
        let hour_step = step(&hours).filter(|step| is_hourly && 24 % step == 0 && count > 3);
        if let Some(step) = hour_step.filter(|_| count < 24) {
            let rhythm = every(step, unit::HOUR);
            let is_whole_day = first == 0 && last + step * HOUR == 24 * HOUR;
            return (if is_whole_day { rhythm } else { say!(WITHIN, rhythm, span) }, false);
        }
        if count <= 6 || (is_hourly && hours.len() < 3 * runs(&hours).count()) {
            return (
                say!(AT, list(&each(count as usize, &|rank| self.time(clock.nth(rank as u32).into())))),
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
        let phase = |period: i64| length(Duration::from_millis((first % period) as u64));
        let rhythm = match even_step.or(step(finest).filter(|_| unit == unit::MINUTE && is_one_stretch)) {
            Some(step) if is_unbroken => {
                let rhythm = every(step, unit);
                let shows_phase = hours.len() < 24 && runs(&hours).count() <= 3;
                match step {
                    _ if shows_phase || first % (step * size) == 0 => rhythm,
                    1 => say!(PAST_EVERY, phase(size), UNITS[unit]),
                    _ => say!(FROM_PAST, rhythm, phase(step * size), UNITS[unit + 1]),
                }
            }
            _ => {
                let hour = every(1, unit::HOUR);
                let in_hour = match minutes.len() {
                    60 => every(1, unit::MINUTE),
                    _ if hours.len() == 24 || runs(&hours).count() <= 3 && hours.len() > 1 => {
                        say!(PART_OF, numbered(&minutes, unit::MINUTE), hour)
                    }
                    _ => numbered(&minutes, unit::MINUTE),
                };
                match even_step {
                    Some(step) if seconds[0] == 0 => say!(DURING, every(step, unit), in_hour),
                    _ if seconds == [0] => say!(AT, in_hour),
                    _ => say!(AT_VALUES, numbered(&seconds, unit::SECOND), in_hour),
                }
            }
        };
        (self.within_hours(rhythm, FROM_TO, &hours, first % HOUR, last % HOUR), false)
    }

    /// A rule within the day whose interval is not a cron step.
    pub(super) fn stride(self, pattern: &Pattern) -> Words {
        let Clock { hours, minutes, seconds } = pattern.clock;
        let frequency = pattern.frequency as usize;
        let mut text = every(pattern.interval, frequency);
        for (mask, unit) in [(minutes, unit::MINUTE), (seconds, unit::SECOND)] {
            if mask != if unit < frequency { 1 } else { Clock::ALL_SIXTY } {
                text += say!(CLAUSE, say!(AT, numbered(&values(mask), unit)));
            }
        }
        let last = if frequency == unit::SECOND { HOUR - SECOND } else { HOUR - MINUTE };
        self.within_hours(text, BETWEEN, &values(hours), 0, last)
    }

    /// `first` and `last` are the times within each hour that bound its runs.
    fn within_hours(self, rhythm: Words, span: &str, hours: &[i64], first: i64, last: i64) -> Words {
        if hours.len() == 24 {
            return rhythm;
        }
        if runs(hours).count() > 3 {
            return say!(DURING, rhythm, say!(HOURS_STARTING, series(hours, &|hour| self.time(hour * HOUR))));
        }
        let window = |run: &[i64]| {
            let (from, to) = (run[0] * HOUR + first, run[run.len() - 1] * HOUR + last);
            say!(if from == to { AT } else { span }, self.time(from), self.time(to))
        };
        let mut windows = Vec::new();
        runs(hours).for_each(|run| windows.push(window(run)));
        say!(WITHIN, rhythm, list(&windows))
    }
}

/// The step of minutes or seconds that are evenly spaced, from the last round to the first too.
fn cycle(values: &[i64]) -> Option<i64> {
    step(values).filter(|step| step * values.len() as i64 == 60)
}

/// `minute 5` or `seconds 0 through 9`.
fn numbered(values: &[i64], unit: usize) -> Words {
    say!(WITHIN, unit_name(values.len() as i64, unit), series(values, &number))
}
