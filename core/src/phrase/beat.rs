//! The times of day at which a group runs.

use super::cadence::{Cadence, Unit};
use super::clock::{DAY, HOUR, settle};
use super::groups::Group;
use super::refusal::{Read, Span, Why};

#[derive(Clone, Debug)]
pub(super) enum Beat {
    /// These seconds of each day. `is_step` if they keep a rhythm and are not fixed times, which matters at DST.
    Clock { seconds: Vec<u32>, is_step: bool },
    /// So many seconds apart.
    Elapsed(u32),
}

pub(super) fn beat(group: &Group) -> Read<Beat> {
    let part = group.part.map(|(part, _)| part);
    let hourly = group.minutes.as_ref().filter(|(minutes, _)| minutes.is_hourly);
    let step = group.step.or(hourly.map(|(_, span)| (Cadence::new(1, Unit::Hour), *span)));
    let incomplete =
        |span: Option<Span>, example| span.map_or(Ok(()), |span| span.refuse(Why::Incomplete(example)));
    let is_every_day =
        group.days.is_none() && group.cadence.is_none() && group.except.is_empty() && group.only.is_none();
    // "Every 2 hours starting at 9am" may or may not run in the night. Starting at 1am, it is all one.
    let phase = group.phase.map(|(time, span)| Ok((settle(&[time], None)?[0], span))).transpose()?;
    let fits = |first| step.is_some_and(|(step, _)| step.is_on_the_clock() && Some(first) < step.seconds());
    let is_alone = group.windows.is_none() && group.minutes.is_none();
    incomplete(
        phase.filter(|(first, _)| !is_alone || !fits(*first)).map(|(_, span)| span),
        "every 2 hours from 9am to 5pm",
    )?;
    let mut seconds = match (step, &group.times) {
        (Some((step, span)), Some((list, _))) => {
            let seconds = settle(list, part)?;
            let is_even =
                seconds.iter().copied().eq((seconds[0] % step.seconds().unwrap_or(1)..DAY)
                    .step_by(step.seconds().unwrap_or(1) as usize));
            span.refuse_if(!is_even || !is_alone || phase.is_some(), Why::Contradicts)?;
            seconds
        }
        (Some((step, span)), None) => {
            incomplete(group.part.map(|(_, span)| span), "every hour from 9am to noon")?;
            let is_restricted =
                group.minutes.is_some() || group.except_times.is_some() || group.cadence.is_some();
            if !step.is_on_the_clock() && group.windows.is_none() {
                span.refuse_if(is_restricted, Why::Incomplete("every 45 minutes from 9am to 5pm"))?;
                return Ok(Beat::Elapsed(step.seconds().unwrap_or(1)));
            }
            steps(group, step, phase.map_or(0, |(first, _)| first), is_every_day)?
        }
        (None, times) => {
            incomplete(group.minutes.as_ref().map(|(_, span)| *span), "every hour at :15")?;
            incomplete(group.windows.as_ref().map(|(_, span)| *span), "every hour from 9am to 5pm")?;
            incomplete(group.part.filter(|_| times.is_none()).map(|(_, span)| span), "every morning at 7")?;
            let list = times.as_ref().map_or(&[][..], |(list, _)| list);
            if let Some(late) = list.iter().find(|time| time.is_after_midnight(part) && !is_every_day) {
                return late.span.refuse(Why::Ambiguous("Friday at 1am", "Saturday at 1am"));
            }
            if list.is_empty() { vec![0] } else { settle(list, part)? }
        }
    };
    if let Some((list, span)) = &group.except_times {
        let unwanted = settle(list, None)?;
        // "Every 15 minutes except at noon" may mean that hour.
        let is_finer = step.is_some_and(|(step, _)| step.unit < Unit::Hour);
        span.refuse_if(is_finer || !unwanted.iter().all(|second| seconds.contains(second)), Why::Scope)?;
        seconds.retain(|second| !unwanted.contains(second));
        span.refuse_if(seconds.is_empty(), Why::NeverRuns)?;
    }
    Ok(Beat::Clock { seconds, is_step: step.is_some() && group.times.is_none() })
}

fn steps(group: &Group, step: Cadence, phase: u32, is_every_day: bool) -> Read<Vec<u32>> {
    let length = step.seconds().unwrap_or(1);
    let offsets: Vec<u32> = match &group.minutes {
        None => vec![0],
        Some((minutes, span)) => {
            let offsets: Vec<u32> = minutes.list.iter().map(|minute| minute * 60).collect();
            // Steps within the hour have one phase, which a list must keep to.
            let is_phase = step.unit == Unit::Minute && length < HOUR;
            let keeps_step = offsets[0] < length
                && (minutes.is_phase && offsets.len() == 1
                    || offsets.iter().copied().eq((offsets[0]..HOUR).step_by(length as usize)));
            let fits =
                if is_phase { keeps_step && step.is_on_the_clock() } else { length.is_multiple_of(HOUR) };
            span.refuse_if(!fits, Why::Contradicts)?;
            if is_phase { vec![offsets[0]] } else { offsets }
        }
    };
    let whole_day = (vec![(phase, DAY - 1)], Span::default());
    let (windows, span) = group.windows.as_ref().unwrap_or(&whole_day);
    let mut seconds = Vec::new();
    for &(first, last) in windows {
        // Of "Fridays from 11pm to 2am", the end is on Saturday.
        span.refuse_if(
            last >= DAY && !is_every_day,
            Why::Ambiguous("from 9pm to 11:59pm", "every day from 9pm to 2am"),
        )?;
        span.refuse_if(group.windows.is_some() && length > last - first, Why::Contradicts)?;
        // "Every 25 minutes between 09:00 and 11:59" may keep those of an unbroken rhythm.
        let is_filter = !step.is_on_the_clock() && last / 60 % 60 == 59;
        span.refuse_if(
            group.windows.is_some() && is_filter,
            Why::Ambiguous("every 25 minutes from 9am to noon", "every 25 minutes"),
        )?;
        let origin = if group.minutes.is_some() { first - first % HOUR } else { first };
        let all = (origin..=last)
            .step_by(length as usize)
            .flat_map(|base| offsets.iter().map(move |offset| base + offset));
        seconds.extend(all.filter(|second| (first..=last).contains(second)).map(|second| second % DAY));
        seconds.sort_unstable();
        seconds.dedup();
    }
    span.refuse_if(seconds.is_empty(), Why::NeverRuns)?;
    Ok(seconds)
}
