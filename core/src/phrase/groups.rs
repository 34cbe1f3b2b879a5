//! Sorting clauses into groups of days with their times, and what holds for all of them.

use super::bounds::{Bound, Edge};
use super::cadence::{Cadence, Count, Unit};
use super::clauses::{Clause, Joint, Said};
use super::clock::{DayPart, Written};
use super::days::Listing;
use super::moves::Move;
use super::picks::{ALL_DAYS, ALL_MONTHS, Class, Days, Pick};
use super::refusal::{Read, Span, Why};
use super::times::Minutes;

/// Something that is said at most once, and where.
pub(super) type Slot<T> = Option<(T, Span)>;

#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    pub span: Span,
    /// "every day"
    pub daily: Slot<()>,
    /// Of more than a day.
    pub cadence: Slot<Cadence>,
    /// Of less than a day.
    pub step: Slot<Cadence>,
    pub count: Slot<Count>,
    pub days: Slot<Listing>,
    pub months: Slot<u16>,
    /// "every January"
    pub is_yearly: bool,
    pub year: Slot<i32>,
    pub times: Slot<Vec<Written>>,
    pub part: Slot<DayPart>,
    pub minutes: Slot<Minutes>,
    pub phase: Slot<Written>,
    pub windows: Slot<Vec<(u32, u32)>>,
    pub only: Slot<Vec<Pick>>,
    pub except: Vec<(Pick, Span)>,
    pub except_times: Slot<Vec<Written>>,
    pub relocation: Slot<Move>,
}

#[derive(Debug, Default)]
pub(super) struct Phrase {
    pub groups: Vec<Group>,
    pub zone: Slot<String>,
    pub start: Slot<Edge>,
    pub end: Slot<Edge>,
    pub lasting: Slot<Cadence>,
    pub limit: Slot<u32>,
}

/// Fails if the slot is taken.
fn fill<T>(slot: &mut Slot<T>, value: T, span: Span) -> Read<()> {
    span.refuse_if(slot.is_some(), Why::Contradicts)?;
    *slot = Some((value, span));
    Ok(())
}

impl Group {
    fn of(clauses: &[&Said]) -> Read<Self> {
        let mut group = Self::default();
        for said in clauses {
            group.add(said)?;
        }
        group.span = clauses
            .first()
            .zip(clauses.last())
            .map(|(first, last)| first.span.to(last.span))
            .unwrap_or_default();
        Ok(group)
    }

    fn add(&mut self, said: &Said) -> Read<()> {
        let span = said.span;
        match said.clause.clone() {
            Clause::Cadence(cadence) => self.add_cadence(cadence, span),
            Clause::Count(count) => {
                count.per.map_or(Ok(()), |per| self.add_cadence(per, span))?;
                fill(&mut self.count, count, span)
            }
            Clause::Days(listing) => {
                listing.cadence.map_or(Ok(()), |cadence| self.add_cadence(cadence, span))?;
                listing.year.map_or(Ok(()), |year| fill(&mut self.year, year, span))?;
                listing
                    .weekdays
                    .map_or(Ok(()), |mask| fill(&mut self.only, vec![Pick::all(Class::Week(mask))], span))?;
                // "weekdays (Mon-Fri)"
                let repeats = self.days.as_ref().is_some_and(|(known, _)| known.picks == listing.picks);
                if repeats && !self.has_time() { Ok(()) } else { fill(&mut self.days, listing, span) }
            }
            Clause::Months { mask, year, says_every } => {
                self.is_yearly = says_every;
                year.map_or(Ok(()), |year| fill(&mut self.year, year, span))?;
                fill(&mut self.months, mask, span)
            }
            Clause::Bound(Bound::Within(year)) => fill(&mut self.year, year, span),
            Clause::Times(list) => {
                // "every 12 hours, at 6am and 6pm"
                let fills_day =
                    |step: Cadence| step.unit == Unit::Hour && step.every as usize * list.len() == 24;
                span.refuse_if(self.step.is_some_and(|(step, _)| !fills_day(step)), Why::Contradicts)?;
                fill(&mut self.times, list, span)
            }
            Clause::DayPart(part) => fill(&mut self.part, part, span),
            Clause::Minutes(minutes) => fill(&mut self.minutes, minutes, span),
            Clause::Phase(time) => fill(&mut self.phase, time, span),
            Clause::Windows(list) => fill(&mut self.windows, list, span),
            Clause::Only(picks) => fill(&mut self.only, picks, span),
            Clause::Except(picks) => {
                self.except.extend(picks.into_iter().map(|pick| (pick, span)));
                Ok(())
            }
            Clause::ExceptTimes(list) => fill(&mut self.except_times, list, span),
            Clause::Move(relocation) => fill(&mut self.relocation, relocation, span),
            Clause::Bound(_) | Clause::Zone(_) => Ok(()),
        }
    }

    fn add_cadence(&mut self, cadence: Cadence, span: Span) -> Read<()> {
        cadence.part.map_or(Ok(()), |part| fill(&mut self.part, part, span))?;
        if cadence.unit < Unit::Day {
            span.refuse_if(self.times.is_some(), Why::Contradicts)?;
            fill(&mut self.step, cadence, span)
        } else if (cadence.every, cadence.unit) == (1, Unit::Day) {
            fill(&mut self.daily, (), span)
        } else if self.cadence.is_some_and(|(known, _)| known == cadence) && !self.has_time() {
            // "fortnightly, every other Friday"
            Ok(())
        } else {
            fill(&mut self.cadence, cadence, span)
        }
    }

    fn has_time(&self) -> bool {
        self.times.is_some() || self.step.is_some() || self.minutes.is_some()
    }

    fn has_days(&self) -> bool {
        self.days.is_some() || self.daily.is_some() || self.cadence.is_some()
    }

    fn is_whole(&self) -> bool {
        self.has_time() && self.has_days()
    }

    fn says_every(&self) -> bool {
        self.daily.is_some()
            || self.cadence.is_some()
            || self.days.as_ref().is_some_and(|(listing, _)| listing.repeats)
    }

    /// Where it names months, unless that is as part of a date.
    fn month_filter(&self) -> Option<Span> {
        let in_list = self.days.as_ref().filter(|(listing, _)| {
            listing.picks.iter().any(|pick| pick.months != ALL_MONTHS && pick.period.is_none())
        });
        self.months.map(|(_, span)| span).or(in_list.map(|(_, span)| *span))
    }
}

pub(super) fn gather(clauses: Vec<Said>) -> Read<Phrase> {
    let mut phrase = Phrase::default();
    for pair in clauses.windows(2) {
        check_neighbours(&pair[0], &pair[1])?;
    }
    let is_shared = |said: &Said| {
        matches!(
            said.clause,
            Clause::Zone(_) | Clause::Except(_) | Clause::Move(_) | Clause::Only(_) | Clause::Bound(_)
        )
    };
    let first_own = clauses.iter().position(|said| !is_shared(said)).unwrap_or(0);
    let last_own = clauses.iter().rposition(|said| !is_shared(said)).unwrap_or(0);
    let runs = split(&clauses[first_own..=last_own])?;
    let is_single = runs.len() == 1;
    for (index, said) in clauses.iter().enumerate() {
        let is_outside = index < first_own || index > last_own;
        let is_unclear = !is_single
            && match &said.clause {
                Clause::Bound(Bound::Limit(_)) => true,
                Clause::Bound(_) => !is_outside,
                // "Sundays at noon and daily at 9am except Sundays"
                Clause::Except(picks) => is_outside && picks.iter().any(names_weekdays),
                Clause::Move(_) | Clause::Only(_) => is_outside,
                _ => false,
            };
        // A semicolon ends all that comes before it.
        let is_cut_off = !is_single
            && is_shared(said)
            && index > last_own
            && !matches!(said.clause, Clause::Zone(_))
            && clauses[..=last_own].iter().any(|said| said.joint == Joint::Semicolon);
        said.span.refuse_if(is_unclear || is_cut_off, Why::Scope)?;
        phrase.add(said)?;
    }
    for run in runs {
        let mut group = Group::of(&run)?;
        for said in clauses[..first_own].iter().chain(&clauses[last_own + 1..]) {
            group.add(said)?;
        }
        phrase.groups.push(group);
    }
    if is_single {
        phrase.lend_time()?
    } else {
        check_independent(&phrase.groups)?
    }
    Ok(phrase)
}

fn names_weekdays(pick: &Pick) -> bool {
    matches!(pick.days, Days::All(Class::Week(mask)) | Days::Nth(_, Class::Week(mask)) if mask != ALL_DAYS)
}

/// What follows an exception with no comma between may be part of it: "except Fridays from 9am to noon".
fn check_neighbours(first: &Said, second: &Said) -> Read<()> {
    let ends_with_date = match &first.clause {
        Clause::Except(picks) => {
            picks.last().is_some_and(|pick| !pick.is_plain() || pick.months != ALL_MONTHS)
        }
        Clause::ExceptTimes(_) => false,
        _ => return Ok(()),
    };
    let is_unclear = match &second.clause {
        Clause::Days(_)
        | Clause::Months { .. }
        | Clause::Windows(_)
        | Clause::DayPart(_)
        | Clause::Minutes(_)
        | Clause::Phase(_) => true,
        Clause::Bound(Bound::Between(..) | Bound::Within(_) | Bound::For(_)) | Clause::Only(_) => true,
        Clause::Bound(Bound::End(_)) => ends_with_date,
        Clause::Times(_) => {
            matches!(&first.clause, Clause::Except(picks) if matches!(picks[..], [.., Pick { days: Days::Dates(..), .. }]))
        }
        Clause::Cadence(cadence) => cadence.unit > Unit::Day,
        _ => false,
    };
    second.span.refuse_if(is_unclear && second.joint == Joint::Space, Why::Scope)
}

/// A group ends at "and" or a semicolon, or where a clause says again what it has: then at its last comma.
fn split(clauses: &[Said]) -> Read<Vec<Vec<&Said>>> {
    let mut runs = Vec::new();
    let (mut run, mut group) = (Vec::new(), Group::default());
    for said in clauses {
        let is_aside =
            matches!(said.clause, Clause::Except(_) | Clause::Bound(_) | Clause::Zone(_) | Clause::Move(_));
        let is_new = !run.is_empty() && said.joint >= Joint::And && !is_aside;
        run.push(said);
        let added = if is_new { said.span.refuse(Why::Scope) } else { group.add(said) };
        if let Err(refusal) = added {
            let last = run.len() - 1;
            let comma = run.iter().rposition(|said| said.joint >= Joint::Comma).filter(|comma| *comma > 0);
            let is_whole = |clauses| Group::of(clauses).is_ok_and(|group| group.is_whole());
            let next = run.split_off(comma.filter(|comma| is_whole(&run[..*comma])).unwrap_or(last));
            let done = Group::of(&run)?;
            if !is_new && !done.is_whole() {
                return Err(refusal);
            }
            group = Group::of(&next)?;
            runs.push(std::mem::replace(&mut run, next));
        }
    }
    runs.push(run);
    Ok(runs)
}

/// Each of several groups must stand alone, since what one says might be meant for the others too.
fn check_independent(groups: &[Group]) -> Read<()> {
    let all = |test: fn(&Group) -> bool| groups.iter().all(test);
    for group in groups {
        let lacks_time = !group.has_time() && !all(|group| !group.has_time());
        group.span.refuse_if(lacks_time || !group.has_days(), Why::Scope)?;
        let stride = group.cadence.filter(|(cadence, _)| cadence.every > 1 || cadence.unit > Unit::Month);
        let has_own_stride = |group: &Group| group.cadence.is_some() || group.daily.is_some();
        for (span, is_settled) in [
            (
                stride.map(|(_, span)| span),
                all(has_own_stride) || (all(Group::says_every) && groups[0].cadence.is_none()),
            ),
            (group.month_filter(), all(|group| group.month_filter().is_some())),
            (group.year.map(|(_, span)| span), all(|group| group.year.is_some())),
            (
                group.windows.as_ref().map(|(_, span)| *span),
                all(|group| group.windows.is_some() || group.step.is_none()),
            ),
        ] {
            span.map_or(Ok(()), |span| span.refuse_if(!is_settled, Why::Scope))?;
        }
    }
    Ok(())
}

impl Phrase {
    fn add(&mut self, said: &Said) -> Read<()> {
        let span = said.span;
        match said.clause {
            Clause::Zone(ref name) if self.zone.as_ref().is_some_and(|(known, _)| known == name) => Ok(()),
            Clause::Zone(ref name) => fill(&mut self.zone, name.clone(), span),
            Clause::Bound(Bound::Start(edge)) => fill(&mut self.start, edge, span),
            Clause::Bound(Bound::End(edge)) => fill(&mut self.end, edge, span),
            Clause::Bound(Bound::Between(first, last)) => {
                fill(&mut self.start, Edge { day: first, time: None }, span)?;
                fill(&mut self.end, Edge { day: last, time: None }, span)
            }
            Clause::Bound(Bound::For(length)) => fill(&mut self.lasting, length, span),
            Clause::Bound(Bound::Limit(runs)) => fill(&mut self.limit, runs, span),
            _ => Ok(()),
        }
    }

    /// In "every day starting 1 March 2027 at 9am", the time is that of every run.
    fn lend_time(&mut self) -> Read<()> {
        let group = &mut self.groups[0];
        let mut edges = [&mut self.start, &mut self.end].into_iter().flatten();
        match edges.find_map(|(edge, _)| (!group.has_time()).then(|| edge.time.take())?) {
            Some(time) => fill(&mut group.times, vec![time], time.span),
            None => Ok(()),
        }
    }
}
