//! Random composed schedules, against a model that applies the document's keys in order to a list.

use std::collections::BTreeSet;

use fastrand::Rng;
use kalends::Zone;
use kalends::chrono::DateTime;
use serde_json::{Value as Json, json};

use crate::calendar_model::{Maker, landing};
use crate::clock_walk::{FOLDS, GAPS};
use crate::laws;
use crate::random::{pick, transition};
use crate::support::{DAY, HOUR, MINUTE, at, schedule, wall};

#[derive(Clone, Copy)]
enum Point {
    Wall(i64),
    Exact(i64),
}

struct Model<'a> {
    random: &'a mut Rng,
    zone: Zone,
    /// A change of clocks. Sources lie within `REACH` of it.
    change: i64,
}

const REACH: i64 = 25 * DAY;

fn wall_text(wall: i64) -> String {
    DateTime::from_timestamp_millis(wall).unwrap().format("%Y-%m-%dT%H:%M:%S").to_string()
}

impl Model<'_> {
    /// A whole quarter of an hour, often at the time of day when the clocks change.
    fn near(&mut self) -> i64 {
        let quarters = pick(self.random, &[4, 48]);
        let days = pick(self.random, &[1, 4, 20]);
        self.change
            + self.random.i64(-days..=days) * DAY
            + self.random.i64(-quarters..=quarters) * 15 * MINUTE
    }

    fn near_wall(&mut self) -> i64 {
        self.near() + wall(self.zone, self.change - 1) + 1 - self.change
    }

    fn source(&mut self, depth: u32) -> (Json, Vec<Point>) {
        match self.random.u8(if depth == 0 { 0..3 } else { 0..6 }) {
            0 => {
                let (start, step) = (self.near_wall(), pick(self.random, &[150, 360, 1_440, 4_320]));
                let count = self.random.i64(1..40).min(REACH / MINUTE / step);
                let rule = format!(
                    "DTSTART:{}\nRRULE:FREQ=MINUTELY;INTERVAL={step};COUNT={count}",
                    wall_text(start)
                );
                (
                    json!({"rrule": rule}),
                    (0..count).map(|index| Point::Wall(start + index * step * MINUTE)).collect(),
                )
            }
            1 => {
                let (start, count) = (self.near_wall().div_euclid(DAY) * DAY, self.random.i64(1..20));
                let rule = format!(
                    "DTSTART:{}\nRRULE:FREQ=DAILY;BYHOUR=0,2;BYMINUTE=15;UNTIL={}",
                    wall_text(start),
                    wall_text(start + count * DAY)
                );
                let walls =
                    (0..count).flat_map(|day| [15, 135].map(|minutes| start + day * DAY + minutes * MINUTE));
                (json!({"rrule": rule}), walls.map(Point::Wall).collect())
            }
            2 => {
                let point = |_| {
                    if self.random.bool() { Point::Wall(self.near_wall()) } else { Point::Exact(self.near()) }
                };
                let points: Vec<Point> = (0..12).map(point).collect();
                let text = |point: &Point| match *point {
                    Point::Wall(wall) => wall_text(wall),
                    Point::Exact(instant) => at(instant).to_string(),
                };
                (json!({"at": points.iter().map(text).collect::<Vec<_>>()}), points)
            }
            _ => {
                let (documents, instants): (Vec<_>, Vec<_>) =
                    (0..2).map(|_| self.schedule(depth - 1)).unzip();
                (json!({"union": documents}), instants.into_iter().flatten().map(Point::Exact).collect())
            }
        }
    }

    /// The instants of a wall time, found by trying the offsets on either side of it.
    fn resolve(&self, due: i64, gap: &str, fold: &str) -> Vec<i64> {
        let [early, late] =
            [-2 * DAY, 2 * DAY].map(|away| due - (wall(self.zone, due + away) - (due + away)));
        let mut passes: Vec<i64> =
            [early, late].into_iter().filter(|pass| wall(self.zone, *pass) == due).collect();
        match (passes.is_empty(), gap, fold) {
            (true, "next", _) => passes.push(self.zone.next_transition(late).unwrap()),
            (true, "shift", _) => passes.push(early),
            (false, _, "first") => passes.truncate(1),
            (false, _, "last") => passes = passes.split_off(passes.len() - 1),
            _ => {}
        }
        passes
    }

    fn schedule(&mut self, depth: u32) -> (Json, BTreeSet<i64>) {
        let (mut document, mut points) = self.source(depth);
        let zone = self.zone;
        let local = |point: Point| match point {
            Point::Wall(wall) => wall,
            Point::Exact(instant) => wall(zone, instant),
        };
        let day = |point: Point| local(point).div_euclid(DAY) as i32;
        let mut maker = Maker { random: self.random, around: (self.change / DAY) as i32 };
        if maker.random.u8(..4) == 0 {
            let (calendar, days) = maker.calendar(0);
            document["calendar"] = calendar;
            points.retain(|point| days.contains(&day(*point)));
        }
        if maker.random.bool() {
            let ((skip, days), by) = (maker.calendar(0), maker.way_to_move());
            for point in points.iter_mut().filter(|point| days.contains(&day(**point))) {
                *point = Point::Wall(
                    local(*point) + i64::from(landing(day(*point), &days, &by) - day(*point)) * DAY,
                );
            }
            document["reschedule"] = json!({"skip": skip, "by": by});
        }
        let (gap, fold) = (pick(self.random, &GAPS), pick(self.random, &FOLDS));
        document["dst"] = json!({"gap": gap, "fold": fold});
        let instants = points.into_iter().flat_map(|point| match point {
            Point::Wall(wall) => self.resolve(wall, gap, fold),
            Point::Exact(instant) => vec![instant],
        });
        let mut instants = instants.collect();
        if depth > 0 && self.random.bool() {
            self.except(&mut document, &mut instants, depth - 1);
        }
        if self.random.u8(..4) == 0 {
            let (start, limit) = (self.near() - 5 * DAY, self.random.usize(..40));
            let end = start + self.random.i64(0..60 * 24) * HOUR;
            (document["start"], document["end"]) = (json!(at(start).to_string()), json!(at(end).to_string()));
            document["limit"] = json!(limit);
            instants = instants.range(start..=end).take(limit).copied().collect();
        }
        (document, instants)
    }

    fn except(&mut self, document: &mut Json, instants: &mut BTreeSet<i64>, depth: u32) {
        let (mut exception, starts) = self.schedule(depth);
        let (days, elapsed) = pick(self.random, &[(0, 1), (0, 2 * HOUR), (0, 30 * HOUR), (1, 0), (1, HOUR)]);
        if elapsed != 1 {
            exception["lasting"] = json!({"days": days, "milliseconds": elapsed});
        }
        for start in starts {
            let later = |days| self.resolve(wall(self.zone, start) + days * DAY, "shift", "first")[0];
            let end = if days == 0 { start } else { later(days) } + elapsed;
            instants.retain(|instant| !(start..end).contains(instant));
        }
        document["except"] = json!([exception]);
    }
}

#[test]
fn every_query_agrees_with_the_model() {
    let mut random = Rng::with_seed(5);
    for round in 0..900 {
        let (zone, change) = transition(&mut random);
        let (mut document, instants) = Model { random: &mut random, zone, change }.schedule(round % 3);
        document["timezone"] = json!(zone.to_string());
        let (from, to) = (change - 500 * DAY, change + 500 * DAY);
        let expected: Vec<i64> = instants.range(from..to).copied().collect();
        laws::agree(&laws::round_trip(&schedule(document)), from, to, &expected);
    }
}
