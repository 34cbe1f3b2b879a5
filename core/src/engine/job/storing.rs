//! A job to and from its stored form, and its changes kept or taken back.

use std::sync::Arc;

use super::announced::Announced;
use super::backlog::{Backlog, Span};
use super::runs::Runs;
use super::sets::Sets;
use super::shelf::{Doubts, Shelf};
use super::stall::Setback;
use super::timeline::Timeline;
use super::{Job, Life};
use crate::Result;
use crate::engine::definition::{Definition, DefinitionReader};
use crate::engine::stored::v1::{self, Unfiled};
use crate::engine::stored::{Item, Key, Kind, MAIN_KEY, Main, Pieces, Stall, Stretch, corrupt, parse, take};

impl Job {
    pub fn to_main(&self) -> Result<Main> {
        let Life { is_removed: removed, has_ended: ended, retired, kept } = self.life;
        let mut main = Main {
            document: self.definition.to_json()?.to_owned(),
            group: self.group.clone(),
            backlog: self.stretches(&self.backlog)?,
            backlog_stall: self.backlog.setback.0.clone(),
            backfills: self.stretches(&self.backfills)?,
            backfill_stall: self.backfills.setback.0.clone(),
            excused: self.excused,
            removed,
            ended,
            retired,
            kept,
            near: self.shelf.near(),
            far: self.shelf.far_counts(),
            ..Main::default()
        };
        self.timeline.write(&mut main);
        self.runs.write(&mut main);
        self.sets.write(&mut main);
        self.announced.write(&mut main);
        Ok(main)
    }

    fn stretches(&self, backlog: &Backlog) -> Result<Vec<Stretch>> {
        let stretch = |span: &Span| {
            let earlier = span.schedule.as_ref().filter(|_| span.schedule != self.definition.schedule);
            Ok(Stretch {
                first: span.first,
                last: span.last,
                previous: span.previous,
                after: span.schedule.is_none(),
                schedule: earlier.map(|schedule| self.definition.storable(schedule)).transpose()?,
                numbers: (span.numbers.start, span.numbers.end),
            })
        };
        backlog.spans().iter().map(stretch).collect()
    }

    /// The job with its other records still in the store, and whether its wake time has changed since.
    pub fn from_main(id: &str, mut main: Main, reader: &mut DefinitionReader) -> Result<(Self, bool)> {
        main.check()?;
        let definition = reader.stored_definition(std::mem::take(&mut main.document))?;
        let definition = definition.counted_from(main.added.unwrap_or(main.defined));
        if definition.id != id {
            return Err(corrupt(format!("the record holds the job {:?}", definition.id)));
        }
        let mut backlog =
            read_backlog(std::mem::take(&mut main.backlog), main.backlog_stall.take(), &definition, reader)?;
        let backfills = read_backlog(
            std::mem::take(&mut main.backfills),
            main.backfill_stall.take(),
            &definition,
            reader,
        )?;
        let (timeline, has_moved) = Timeline::read(&mut main, &definition, &mut backlog);
        let mut job = Self {
            timeline,
            backlog,
            backfills,
            runs: Runs::read(&mut main),
            sets: Sets::read(&mut main),
            announced: Announced::read(&mut main),
            life: Life {
                is_removed: main.removed,
                has_ended: main.ended,
                retired: main.retired,
                kept: main.kept,
            },
            group: main.group,
            excused: main.excused,
            shelf: Shelf::stored(main.near, &main.far)?,
            definition: Arc::clone(&definition),
        };
        job.reckon_life(job.timeline.cursor());
        Ok((job, has_moved))
    }

    /// As `from_main`, from all of a job's records in this format version.
    pub fn from_pieces(
        id: &str,
        version: u64,
        mut pieces: Pieces,
        reader: &mut DefinitionReader,
    ) -> Result<(Self, bool)> {
        let (mut job, has_moved);
        if version == 1 {
            let (main, unfiled) = v1::read(pieces)?;
            (job, has_moved) = Self::from_main(id, main, reader)?;
            job.adopt(unfiled)?;
        } else {
            (job, has_moved) = Self::from_main(id, take(&mut pieces, MAIN_KEY)?, reader)?;
            pieces.iter().try_for_each(|(key, piece)| job.fill(key, piece).map(drop))?;
        }
        job.verify()?;
        Ok((job, has_moved))
    }

    fn adopt(&mut self, Unfiled { tasks, seen, members }: Unfiled) -> Result<()> {
        tasks.into_iter().for_each(|(task, input)| self.runs.admit(task, input, &mut self.shelf));
        seen.into_iter()
            .for_each(|(number, page)| self.shelf.put(Kind::Seen.key(number, 0), Item::Seen(page)));
        match &self.definition.on {
            Some(trigger) => self.sets.adopt(trigger, members.into_values(), &mut self.shelf)?,
            None if members.is_empty() => {}
            None => return Err(corrupt("an event waits for no trigger")),
        }
        self.shelf.commit();
        self.reckon_life(self.timeline.cursor());
        Ok(())
    }

    fn verify(&self) -> Result<()> {
        if self.unloaded() > 0 {
            return Err(corrupt(format!("the job lacks {} of its records", self.unloaded())));
        }
        self.runs.verify(&self.shelf)?;
        self.definition.on.iter().try_for_each(|trigger| Sets::verify(trigger, &self.shelf))
    }

    /// How many of its records are still in the store.
    pub fn unloaded(&self) -> usize {
        self.shelf.unloaded()
    }

    /// Takes in one of those, and returns its key.
    pub fn fill(&mut self, key: &str, piece: &serde_json::value::RawValue) -> Result<Key> {
        let parsed =
            Key::parse(key).ok_or_else(|| corrupt(format!("the record {key:?} belongs to nothing")))?;
        self.shelf.fill(parsed, parse(key, piece)?).map(|()| parsed)
    }

    pub fn mark_fetched(&mut self, from: Key, to: Key) -> Result<()> {
        self.shelf.mark_fetched(from, to)
    }

    pub fn take_doubts(&mut self) -> Doubts {
        self.shelf.take_doubts()
    }

    /// Its loaded records, but for the main one.
    pub fn far_records(&self) -> impl Iterator<Item = (Key, &Item)> {
        self.shelf.far()
    }

    /// Which of those have changed since the last commit. `None` is a deletion.
    pub fn changed_records(&self) -> impl Iterator<Item = (Key, Option<&Item>)> {
        self.shelf.changes()
    }

    pub fn commit(&mut self) {
        self.shelf.commit();
    }

    /// What `rollback` needs. The shelf keeps its own account, so this is cheap however much is on it.
    pub fn checkpoint(&self) -> Self {
        Self {
            definition: Arc::clone(&self.definition),
            timeline: self.timeline.clone(),
            backlog: self.backlog.clone(),
            backfills: self.backfills.clone(),
            runs: self.runs.clone(),
            sets: self.sets.clone(),
            announced: self.announced.clone(),
            shelf: Shelf::default(),
            life: self.life.clone(),
            group: self.group.clone(),
            excused: self.excused,
        }
    }

    /// Goes back to the checkpoint of the last commit.
    pub fn rollback(&mut self, before: Self) {
        let mut shelf = std::mem::replace(self, before).shelf;
        shelf.rollback();
        self.shelf = shelf;
    }
}

fn read_backlog(
    stretches: Vec<Stretch>,
    stall: Option<Box<Stall>>,
    job: &Definition,
    reader: &mut DefinitionReader,
) -> Result<Backlog> {
    let span = |Stretch { first, last, previous, after, schedule, numbers }| {
        let schedule = match schedule {
            _ if after => None,
            Some(earlier) => Some(reader.stored_schedule(&earlier)?),
            None => Some(job.schedule.clone().ok_or_else(|| corrupt("a backlog has no schedule"))?),
        };
        Ok(Span { first, last, previous, schedule, numbers: numbers.0..numbers.1 })
    };
    Ok(Backlog::stored(stretches.into_iter().map(span).collect::<Result<_>>()?, Setback(stall)))
}
