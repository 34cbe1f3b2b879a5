//! Whole columns of questions, for the bindings. Each row gets the answer of the scalar call.
//!
//! A binding lends each column as 64-bit numbers, a batch at a time, and takes the answers likewise. So memory
//! does not grow with the rows, and nothing here knows of NumPy or Arrow.

mod arguments;
mod dates;
mod growth;
mod times;
mod units;

use std::cell::Cell;

use arguments::Input;
pub use arguments::{Argument, Role, Rows};
pub(crate) use growth::Shelf;
pub use units::{Kind, Unit, micros};

use crate::calendar::By;
use crate::error::{Error, Result, error};
use crate::{Calendar, Hours, Schedule, Value};

/// Stands for a null in every kind of column.
pub const NULL: i64 = i64::MIN;

/// A method, and what it is called on.
pub enum Question<'a> {
    /// A method of a calendar.
    Calendar(&'a Calendar, CalendarMethod),
    /// A method of a schedule.
    Schedule(&'a Schedule, ScheduleMethod),
    /// A method of hours.
    Hours(&'a Hours, HoursMethod),
}

/// Each is the method of [`Calendar`] with that name.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum CalendarMethod {
    Contains,
    Count,
    Distance,
    Next,
    Prev,
    Add,
    Roll(Convention),
}

/// How [`Calendar::roll`] moves a date.
#[derive(Clone, Copy, PartialEq)]
pub struct Convention(By);

impl Convention {
    /// Reads the argument `by`.
    pub fn from_value(by: &Value) -> Result<Self> {
        By::from_value(by).map(Self)
    }
}

/// Each is the method of [`Schedule`] with that name.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum ScheduleMethod {
    Next,
    Prev,
    Matches,
    Count,
    Window,
}

/// Each is the method of [`Hours`] with that name.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum HoursMethod {
    Contains,
    NextOpen,
    NextClose,
    Add,
    Elapsed,
}

impl Question<'_> {
    /// The name of each argument, and what it must be.
    pub fn parameters(&self) -> &'static [(&'static str, Role)] {
        use {CalendarMethod as C, HoursMethod as H, ScheduleMethod as S};
        match self {
            Self::Calendar(_, C::Contains | C::Next | C::Prev | C::Roll(_)) => &[("date", Role::Date)],
            Self::Calendar(_, C::Count | C::Distance) => &[("start", Role::Date), ("end", Role::Date)],
            Self::Calendar(_, C::Add) => &[("date", Role::Date), ("n", Role::Integer)],
            Self::Schedule(_, S::Next) | Self::Hours(_, H::NextOpen | H::NextClose) => {
                &[("after", Role::Time)]
            }
            Self::Schedule(_, S::Prev) => &[("before", Role::Time)],
            Self::Schedule(_, S::Matches | S::Window) | Self::Hours(_, H::Contains) => {
                &[("time", Role::Time)]
            }
            Self::Schedule(_, S::Count) | Self::Hours(_, H::Elapsed) => {
                &[("start", Role::Time), ("end", Role::Time)]
            }
            Self::Hours(_, H::Add) => &[("time", Role::Time), ("duration", Role::Duration)],
        }
    }

    /// A batch fits in the first-level cache. A schedule's rows can each be a long search, and a host can be
    /// interrupted only between batches.
    fn batch_rows(&self) -> usize {
        if matches!(self, Self::Schedule(..)) { 32 } else { 1024 }
    }

    fn answer_kind(&self, inputs: &[Input], wishes: Wishes) -> Kind {
        use {CalendarMethod as C, HoursMethod as H, ScheduleMethod as S};
        // Occurrences and spans are whole milliseconds, and what is finer than that comes from an argument.
        let unit = inputs.iter().map(Input::unit).fold(Unit::Milli, Unit::max);
        let is_aware = wishes.is_aware.unwrap_or(inputs[0].is_aware());
        let time = |zone| if is_aware { Kind::Instant(unit, Some(zone)) } else { Kind::Wall(unit) };
        match self {
            Self::Calendar(_, C::Contains) | Self::Schedule(_, S::Matches) | Self::Hours(_, H::Contains) => {
                Kind::Boolean
            }
            Self::Calendar(_, C::Count | C::Distance) | Self::Schedule(_, S::Count) => Kind::Integer,
            Self::Calendar(..) => Kind::Wall(wishes.date_unit),
            Self::Hours(_, H::Elapsed) => Kind::Duration(unit),
            Self::Schedule(schedule, _) => time(schedule.zone()),
            Self::Hours(hours, _) => time(hours.zone()),
        }
    }
}

/// What the host's columns can hold.
#[derive(Clone, Copy)]
pub struct Wishes {
    /// Whether times come back as instants or as wall times, if not as the first argument is given.
    pub is_aware: Option<bool>,
    /// Dates come back as their midnights, in this unit.
    pub date_unit: Unit,
}

/// A question that is being answered, a batch of rows at a time.
pub struct Answers<'a> {
    question: Question<'a>,
    inputs: Vec<Input<'a>>,
    kind: Kind,
    rows: usize,
    done: usize,
    /// One batch of each column of the answer.
    outputs: Vec<Vec<i64>>,
    /// How many more days of table these rows are worth.
    credit: Cell<i64>,
}

impl<'a> Answers<'a> {
    /// Takes an argument for each of the question's [`parameters`](Question::parameters).
    ///
    /// # Errors
    /// `Invalid` for a column of the wrong kind, or columns of unequal lengths.
    pub fn new(question: Question<'a>, arguments: Vec<Argument<'a>>, wishes: Wishes) -> Result<Self> {
        let named = || question.parameters().iter().zip(&arguments);
        let mut lengths = named().filter_map(|((name, _), argument)| Some((name, argument.rows()?)));
        let (first, rows) = lengths.next().unwrap_or((&"", 1));
        if let Some((name, other)) = lengths.find(|(_, other)| *other != rows) {
            return Err(
                error!(Invalid, "\"{first}\" has {rows} rows, but \"{name}\" has {other}").under_key(name)
            );
        }
        let inputs = question.parameters().iter().zip(arguments);
        let inputs = inputs.map(|((name, role), argument)| {
            Input::new(name, *role, argument, rows.min(question.batch_rows()))
        });
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        let width = if matches!(question, Question::Schedule(_, ScheduleMethod::Window)) { 2 } else { 1 };
        let (kind, outputs) = (question.answer_kind(&inputs, wishes), vec![Vec::new(); width]);
        Ok(Self { question, inputs, kind, rows, done: 0, outputs, credit: growth::credit(rows).into() })
    }

    /// What the answers are.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// How many rows there are in all.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// How many columns the answer has.
    pub fn width(&self) -> usize {
        self.outputs.len()
    }

    /// The next rows of each column of the answer, or `None` after the last.
    ///
    /// # Errors
    /// That of the first row that fails, naming it.
    pub fn next_batch(&mut self) -> Result<Option<&[Vec<i64>]>> {
        let count = self.question.batch_rows().min(self.rows - self.done);
        if count == 0 {
            return Ok(None);
        }
        self.inputs.iter_mut().try_for_each(|input| input.read(self.done, count))?;
        self.outputs.iter_mut().for_each(|output| output.resize(count, NULL));
        let batch =
            Batch { inputs: &self.inputs, first_row: self.done, kind: self.kind, credit: &self.credit };
        match self.question {
            Question::Calendar(calendar, method) => batch.calendar(calendar, method, &mut self.outputs[0])?,
            Question::Schedule(schedule, method) => batch.schedule(schedule, method, &mut self.outputs)?,
            Question::Hours(hours, method) => batch.hours(hours, method, &mut self.outputs[0])?,
        }
        self.done += count;
        Ok(Some(&self.outputs))
    }

    /// The error for a null in a row of the last batch, where the host's column cannot hold one.
    pub fn null_error(&self, index: usize) -> Error {
        let input = self.inputs.iter().find(|input| input.values[index] == NULL).unwrap_or(&self.inputs[0]);
        let error = error!(Invalid, "it is null, and the answer's integers cannot be");
        input.blame(error, self.done - self.outputs[0].len() + index)
    }
}

/// The rows that the inputs now hold.
struct Batch<'a, 'b> {
    inputs: &'a [Input<'b>],
    first_row: usize,
    kind: Kind,
    credit: &'a Cell<i64>,
}

impl Batch<'_, '_> {
    fn has_null(&self, index: usize) -> bool {
        self.inputs.iter().any(|input| input.values[index] == NULL)
    }

    #[cold]
    fn too_far(&self, index: usize) -> Error {
        let error = error!(OutOfRange, "the answer does not fit in a column of nanoseconds");
        self.blame(
            error.with_hint("those reach from 1677 to 2262; convert the column to microseconds"),
            index,
        )
    }

    /// Says which row an error is about.
    #[cold]
    fn blame(&self, error: Error, index: usize) -> Error {
        let input = self.inputs.iter().find(|input| input.is_column()).unwrap_or(&self.inputs[0]);
        input.blame(error, self.first_row + index)
    }
}
