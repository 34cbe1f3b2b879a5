//! Random hours around real changes of clocks, against a list of which minutes are open.

use fastrand::Rng;
use kalends::chrono::{Datelike, TimeDelta};
use kalends::{Hours, Zone};
use serde_json::{Value as Json, json};

use crate::calendar_model::date;
use crate::laws;
use crate::random::{pick, transition};
use crate::support::{DAY, MINUTE, at, schedule, value, wall};

const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
/// Days to either side of the change.
const REACH: i64 = 9;

/// In minutes since midnight. Many start or end when clocks change.
fn spans(random: &mut Rng) -> Vec<(i64, i64)> {
    const TIMES: [i64; 14] = [0, 0, 1, 30, 60, 90, 120, 150, 180, 540, 1_020, 1_380, 1_410, 1_439];
    (0..pick(random, &[0, 1, 1, 1, 2, 3])).map(|_| (pick(random, &TIMES), pick(random, &TIMES))).collect()
}

fn written(spans: &[(i64, i64)]) -> Json {
    let time = |minutes: i64| format!("{:02}:{:02}", minutes / 60, minutes % 60);
    spans.iter().map(|(start, end)| format!("{}-{}", time(*start), time(*end))).collect()
}

struct Model {
    document: Json,
    zone: Zone,
    from: i64,
    is_open: Vec<bool>,
}

impl Model {
    fn new(random: &mut Rng) -> Self {
        let (zone, change) = transition(random);
        let today = change.div_euclid(DAY);
        let week = match random.u8(..4) {
            0 => vec![spans(random); 7],
            1 => vec![vec![pick(random, &[(0, 0), (540, 540)])]; 7],
            _ => (0..7).map(|_| spans(random)).collect(),
        };
        let holidays: Vec<i64> = (0..random.u8(..3)).map(|_| today + random.i64(-3..4)).collect();
        let special = (today + random.i64(-2..3), spans(random));
        let text = |day: &i64| date(*day as i32).to_string();
        let mut document = json!({
            "open": WEEKDAYS.iter().zip(&week).map(|(name, spans)| (*name, written(spans))).collect::<Json>(),
            "timezone": zone.to_string(),
            "overrides": {text(&special.0): written(&special.1)},
        });
        if !holidays.is_empty() {
            document["calendar"] =
                json!({"difference": ["all", {"dates": Vec::from_iter(holidays.iter().map(text))}]});
        }

        // A span holds a minute if the furthest that the clock has read by then lies in it.
        let (from, mut furthest) = ((today - REACH) * DAY, i64::MIN);
        let is_open = (0..2 * REACH * 1_440).map(|minute| {
            furthest = furthest.max(wall(zone, from + minute * MINUTE) / MINUTE);
            [0, 1].into_iter().any(|days_ago| {
                let day = furthest.div_euclid(1_440) - days_ago;
                let usual = &week[date(day as i32).weekday().num_days_from_monday() as usize];
                let spans = if day == special.0 {
                    &special.1[..]
                } else if holidays.contains(&day) {
                    &[]
                } else {
                    &usual[..]
                };
                let holds = |(start, end): &(i64, i64)| {
                    (*start..end + if end <= start { 1_440 } else { 0 }).contains(&(furthest - day * 1_440))
                };
                spans.iter().any(holds)
            })
        });
        Self { is_open: is_open.collect(), document, zone, from }
    }

    fn instant(&self, minute: usize) -> i64 {
        self.from + minute as i64 * MINUTE
    }

    fn edges(&self, to_open: bool) -> Vec<i64> {
        let is_edge =
            |minute: &usize| self.is_open[*minute] == to_open && self.is_open[minute - 1] != to_open;
        (1..self.is_open.len()).filter(is_edge).map(|minute| self.instant(minute)).collect()
    }

    fn open_minutes(&self) -> Vec<i64> {
        (0..self.is_open.len())
            .filter(|minute| self.is_open[*minute])
            .map(|minute| self.instant(minute))
            .collect()
    }
}

#[test]
fn every_query_agrees_with_the_open_minutes() {
    let mut random = Rng::with_seed(13);
    for _ in 0..150 {
        let model = Model::new(&mut random);
        let (document, hours) = (&model.document, Hours::new(value(&model.document)).unwrap());
        assert_eq!(Hours::new(hours.to_document().unwrap()).unwrap(), hours);
        let (open, [openings, closings]) =
            (model.open_minutes(), [true, false].map(|side| model.edges(side)));
        let millis = |time: Option<kalends::chrono::DateTime<_>>| time.map(|time| time.timestamp_millis());
        for _ in 0..60 {
            let mut near = || {
                model.instant(REACH as usize * 1_440)
                    + random.i64(-96..144) * 30 * MINUTE
                    + random.i64(-1..2) * MINUTE
            };
            let (time, other) = (near(), near());
            let context = format!("{document} at {}", at(time));
            let [before, before_other] =
                [time, other].map(|time| open.partition_point(|minute| *minute < time) as i64);
            assert_eq!(hours.contains(at(time)).unwrap(), open.binary_search(&time).is_ok(), "{context}");
            assert_eq!(
                hours.elapsed(at(time), at(other)).unwrap().num_minutes(),
                before_other - before,
                "{context}"
            );
            let spans = hours.between(at(time), at(other)).unwrap();
            let total: i64 = spans.iter().map(|(start, end)| (*end - *start).num_minutes()).sum();
            assert_eq!(total, (before_other - before).max(0), "{context}");
            assert!(spans.windows(2).all(|pair| pair[0].1 < pair[1].0), "{context}");
            for (edges, found) in
                [(&openings, hours.next_open(at(time))), (&closings, hours.next_close(at(time)))]
            {
                match edges.iter().find(|edge| **edge > time) {
                    Some(edge) => assert_eq!(millis(found.unwrap()), Some(*edge), "{context}"),
                    None => assert!(
                        millis(found.unwrap())
                            .is_none_or(|found| found >= model.instant(model.is_open.len()))
                    ),
                }
            }
            let minutes = pick(&mut random, &[0, 1, -1, 30, -30, 480, -480, 1_500, -1_500]);
            let last_used = open.get((before + minutes - i64::from(minutes > 0)) as usize);
            if let Some(deadline) = last_used.map(|minute| minute + i64::from(minutes > 0) * MINUTE) {
                let found = hours.add(at(time), TimeDelta::minutes(minutes)).unwrap();
                assert_eq!(millis(found), Some(deadline), "{context} plus {minutes}");
            }
        }
    }
}

#[test]
fn schedules_of_hours_agree_with_the_open_minutes() {
    let mut random = Rng::with_seed(14);
    for _ in 0..100 {
        let model = Model::new(&mut random);
        let (from, to) = (model.instant(1), model.instant(model.is_open.len()));
        for (key, to_open) in [("opens", true), ("closes", false)] {
            let edges = schedule(json!({key: model.document}));
            assert_eq!(edges.zone(), model.zone);
            laws::agree(&laws::round_trip(&edges), from, to, &model.edges(to_open));
        }
        let mut kept = model.open_minutes();
        kept.retain(|minute| (minute - from) % (7 * MINUTE) == 0);
        let during =
            schedule(json!({"every": "7m", "start": at(from).to_string(), "during": model.document}));
        laws::agree(&laws::round_trip(&during), from, to, &kept);
    }
}
