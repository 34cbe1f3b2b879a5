//! Wall times as days of the month crossed with times of day: the evaluator behind cron, `times` and RRULE.

use super::{Budget, Points, Shape};
use crate::error::Result;
use crate::time::civil::{CYCLE_MONTHS, Day, Month, bits, day_of, start_of, weekday_bits};
use crate::time::clock::{MIDNIGHT, Times};
use crate::time::{EARLIEST, END};

/// A set of dates, given a month at a time.
pub(crate) trait Days: Send + Sync {
    fn in_month(&self, month: Month) -> u32;

    /// The next month that may have dates.
    fn month_after(&self, month: Month) -> Month {
        month.next()
    }

    /// After this many months the pattern repeats, so that many without a match prove there is none.
    fn cycle_months(&self) -> i32 {
        CYCLE_MONTHS
    }

    /// The weekdays, if the dates are all those with some weekdays. Monday is bit 0.
    fn weekly(&self) -> Option<u8> {
        None
    }

    /// The steps that one look at a month or a day costs.
    fn cost(&self) -> u64 {
        1
    }
}

/// Dates, and the times of day on each. A date may turn out to have none.
pub(crate) trait Pattern: Days {
    fn first_time(&self, day: Day, from: u32) -> Option<u32>;

    fn last_time(&self, day: Day, before: u32) -> Option<u32>;

    fn count_before(&self, day: Day, before: u32) -> u32;

    /// Appends the wall times in a half-open span of one day's times, until `out` holds `most`.
    fn list_day(&self, day: Day, (mut from, to): (u32, u32), out: &mut Vec<i64>, most: usize) {
        while out.len() < most
            && let Some(time) = self.first_time(day, from).filter(|time| *time < to)
        {
            out.push(start_of(day) + i64::from(time));
            from = time + 1;
        }
    }

    fn same_every_day(&self) -> bool {
        false
    }
}

pub(crate) struct EveryDay;

impl Days for EveryDay {
    fn in_month(&self, month: Month) -> u32 {
        month.all_days()
    }

    fn weekly(&self) -> Option<u8> {
        Some(0x7f)
    }
}

/// The same times on each of some dates.
pub(crate) struct Daily<D, T> {
    pub days: D,
    pub times: T,
}

impl<D: Days, T: Times> Days for Daily<D, T> {
    #[inline]
    fn in_month(&self, month: Month) -> u32 {
        self.days.in_month(month)
    }

    #[inline]
    fn month_after(&self, month: Month) -> Month {
        self.days.month_after(month)
    }

    fn cycle_months(&self) -> i32 {
        self.days.cycle_months()
    }

    #[inline]
    fn weekly(&self) -> Option<u8> {
        self.days.weekly()
    }

    #[inline]
    fn cost(&self) -> u64 {
        self.days.cost()
    }
}

impl<D: Days, T: Times> Pattern for Daily<D, T> {
    #[inline]
    fn first_time(&self, _: Day, from: u32) -> Option<u32> {
        self.times.first(from)
    }

    fn last_time(&self, _: Day, before: u32) -> Option<u32> {
        self.times.last(before)
    }

    fn count_before(&self, _: Day, before: u32) -> u32 {
        self.times.rank(before)
    }

    fn list_day(&self, day: Day, (from, to): (u32, u32), out: &mut Vec<i64>, most: usize) {
        let in_span = if to == MIDNIGHT { to } else { self.times.rank(to) - self.times.rank(from) };
        self.times.append(from, (in_span as usize).min(most - out.len()), start_of(day), out);
    }

    fn same_every_day(&self) -> bool {
        true
    }
}

/// The wall times of a pattern. Only `first`, the hot path, is compiled for each kind of pattern.
pub(crate) struct Grid<P>(pub P);

/// A span of wall times inside years 1 to 9999, with the days it touches.
#[derive(Clone, Copy)]
struct Span {
    from: i64,
    to: i64,
    first_day: Day,
    end_day: Day,
}

impl Span {
    #[inline]
    fn new(from: i64, to: i64) -> Option<Self> {
        let (from, to) = (from.max(EARLIEST), to.min(END));
        (from < to).then(|| Self { from, to, first_day: day_of(from), end_day: day_of(to - 1) + 1 })
    }

    /// The times of `day` that lie in the span, half-open.
    #[inline]
    fn times_on(&self, day: Day) -> (u32, u32) {
        let since_midnight = |wall: i64| (wall - start_of(day)).clamp(0, MIDNIGHT.into()) as u32;
        (since_midnight(self.from), since_midnight(self.to))
    }

    fn months(self, pattern: &dyn Pattern) -> impl Iterator<Item = Month> {
        std::iter::successors(Some(Month::of(self.first_day)), move |month| {
            Some(pattern.month_after(*month)).filter(|next| next.first < self.end_day)
        })
    }

    #[inline]
    fn days<P: Days + ?Sized>(&self, pattern: &P, month: Month, budget: &mut Budget) -> Result<u32> {
        budget.spend(pattern.cost())?;
        Ok(pattern.in_month(month) & month.days_between(self.first_day, self.end_day))
    }
}

impl<P: Pattern> Grid<P> {
    /// Most schedules repeat every week, and need not know what month it is.
    #[inline]
    fn first_weekly(&self, weekdays: u8, from: i64) -> Option<i64> {
        let today = day_of(from);
        let days = weekday_bits(weekdays, today);
        let (day, time) = match self.0.first_time(today, (from - start_of(today)) as u32) {
            Some(time) if days & 1 == 1 => (today, time),
            _ => (today + 1 + (days >> 1).trailing_zeros() as Day, self.0.first_time(today, 0)?),
        };
        Some(start_of(day) + i64::from(time))
    }

    fn first_by_month(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let Some(span) = Span::new(from, to) else { return Ok(None) };
        let mut month = Month::of(span.first_day);
        let first_month = month.index();
        loop {
            for bit in bits(span.days(&self.0, month, budget)?.into()) {
                let day = month.first + bit;
                if let Some(time) = self.0.first_time(day, span.times_on(day).0) {
                    return Ok(Some(start_of(day) + i64::from(time)).filter(|wall| *wall < to));
                }
                budget.spend(self.0.cost())?;
            }
            month = self.0.month_after(month);
            if month.first >= span.end_day || month.index() - first_month > self.0.cycle_months() {
                return Ok(None);
            }
        }
    }
}

impl<P: Pattern> Points for Grid<P> {
    fn first(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        let Some(weekdays) = self.0.weekly() else { return self.first_by_month(from, to, budget) };
        budget.spend(1)?;
        Ok(self.first_weekly(weekdays, from.clamp(EARLIEST, END)).filter(|wall| *wall < to.min(END)))
    }

    fn last(&self, from: i64, to: i64, budget: &mut Budget) -> Result<Option<i64>> {
        Span::new(from, to).map_or(Ok(None), |span| last(&self.0, span, budget))
    }

    fn count(&self, from: i64, to: i64, budget: &mut Budget) -> Result<u64> {
        Span::new(from, to).map_or(Ok(0), |span| count(&self.0, span, budget))
    }

    fn list(&self, from: i64, to: i64, out: &mut Vec<i64>, most: usize, budget: &mut Budget) -> Result<()> {
        Span::new(from, to).map_or(Ok(()), |span| list(&self.0, span, out, most, budget))
    }

    fn shape(&self, from: i64, to: i64, shape: &mut Shape, budget: &mut Budget) -> Result<()> {
        let Some(span) = Span::new(from, to) else { return shape.add(&[]) };
        shape_of(&self.0, span, from, shape, budget)
    }

    fn same_every_day(&self) -> bool {
        self.0.same_every_day()
    }
}

/// With the same times every day, it is where its dates begin.
fn shape_of(
    pattern: &dyn Pattern,
    span: Span,
    from: i64,
    shape: &mut Shape,
    budget: &mut Budget,
) -> Result<()> {
    if !pattern.same_every_day() {
        return shape.add_listed(&|out, most, budget| list(pattern, span, out, most, budget), from, budget);
    }
    let mut numbers = Vec::new();
    for month in span.months(pattern) {
        let days = bits(span.days(pattern, month, budget)?.into());
        numbers.extend(days.map(|bit| start_of(month.first + bit) - from));
    }
    shape.add(&numbers)
}

fn last(pattern: &dyn Pattern, span: Span, budget: &mut Budget) -> Result<Option<i64>> {
    let mut month = Month::of(span.end_day - 1);
    let mut months_seen = 0;
    loop {
        for bit in bits(span.days(pattern, month, budget)?.reverse_bits().into()) {
            let day = month.first + 31 - bit;
            if let Some(time) = pattern.last_time(day, span.times_on(day).1) {
                return Ok(Some(start_of(day) + i64::from(time)).filter(|wall| *wall >= span.from));
            }
            budget.spend(pattern.cost())?;
        }
        if month.first <= span.first_day || months_seen >= pattern.cycle_months() {
            return Ok(None);
        }
        (month, months_seen) = (month.previous(), months_seen + 1);
    }
}

fn count(pattern: &dyn Pattern, span: Span, budget: &mut Budget) -> Result<u64> {
    let per_day = pattern.same_every_day().then(|| u64::from(pattern.count_before(span.first_day, MIDNIGHT)));
    let mut total = 0;
    for month in span.months(pattern) {
        let mut days = span.days(pattern, month, budget)?;
        if let Some(per_day) = per_day {
            let whole_days = days & month.days_between(span.first_day + 1, span.end_day - 1);
            total += per_day * u64::from(whole_days.count_ones());
            days &= !whole_days;
        }
        for bit in bits(days.into()) {
            budget.spend(pattern.cost())?;
            let day = month.first + bit;
            let (from, to) = span.times_on(day);
            let earlier = if from == 0 { 0 } else { pattern.count_before(day, from) };
            total += u64::from(pattern.count_before(day, to) - earlier);
        }
    }
    Ok(total)
}

fn list(
    pattern: &dyn Pattern,
    span: Span,
    out: &mut Vec<i64>,
    most: usize,
    budget: &mut Budget,
) -> Result<()> {
    let repeats = pattern.same_every_day();
    // The first whole day listed, and where it lies in `out`: later days are copies of it.
    let mut model: Option<(Day, usize, usize)> = None;
    let mut empty_months = 0;
    for month in span.months(pattern) {
        let listed = out.len();
        for bit in bits(span.days(pattern, month, budget)?.into()) {
            if out.len() >= most {
                return Ok(());
            }
            let day = month.first + bit;
            if let Some((model_day, start, end)) = model.filter(|_| day + 1 < span.end_day) {
                let later = start_of(day - model_day);
                for index in start..end.min(start + (most - out.len())) {
                    out.push(out[index] + later);
                }
                continue;
            }
            budget.spend(pattern.cost())?;
            let start = out.len();
            let times = span.times_on(day);
            pattern.list_day(day, times, out, most);
            if repeats && times.0 == 0 {
                model = Some((day, start, out.len()));
            }
        }
        empty_months = if out.len() == listed { empty_months + 1 } else { 0 };
        if out.len() >= most || empty_months > pattern.cycle_months() {
            break;
        }
    }
    Ok(())
}
