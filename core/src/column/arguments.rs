//! A question's arguments, as columns or as scalars that stand for every row.

use chrono::{NaiveDate, TimeDelta};

use super::NULL;
use super::units::{Kind, Unit};
use crate::calendar::outside_years;
use crate::error::{Error, ErrorCode, Result, error};
use crate::hours::Exact;
use crate::time::civil::{Day, END_DAY, FIRST_DAY, to_date};
use crate::time::{DAY, EARLIEST, END, Kind as TimeKind};
use crate::{Time, Zone};

/// What a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Role {
    Date,
    Time,
    Integer,
    Duration,
}

impl Role {
    /// The error for a column that holds `found`, such as `float64`.
    pub fn refuse(self, name: &str, found: &str) -> Error {
        let wanted = ["dates", "times", "whole numbers", "durations"][self as usize];
        error!(Invalid, "\"{name}\" must be a column of {wanted}, but from row 0 on it holds {found}")
            .under_key(name)
    }
}

/// Fills its argument with a column's next rows, with [`NULL`] for each null.
pub type Rows<'a> = Box<dyn FnMut(&mut [i64]) -> std::result::Result<(), (usize, Error)> + Send + 'a>;

/// What is given for a parameter. A scalar must suit its [`Role`].
#[allow(missing_docs)]
pub enum Argument<'a> {
    /// `read` may fail with the place of a row among those that it was asked for.
    Column {
        kind: Kind,
        rows: usize,
        read: Rows<'a>,
    },
    Date(NaiveDate),
    Time(Time),
    Integer(i64),
    Duration(TimeDelta),
}

impl Argument<'_> {
    pub(super) fn rows(&self) -> Option<usize> {
        if let Self::Column { rows, .. } = self { Some(*rows) } else { None }
    }
}

pub(super) struct Input<'a> {
    name: &'static str,
    role: Role,
    argument: Argument<'a>,
    /// The present batch. Dates are in days.
    pub values: Vec<i64>,
}

impl<'a> Input<'a> {
    pub(super) fn new(name: &'static str, role: Role, argument: Argument<'a>, batch: usize) -> Result<Self> {
        let value = match argument {
            Argument::Column { kind, .. } => match (role, kind) {
                (Role::Date, Kind::Instant(_, None)) => {
                    let error =
                        error!(UnknownZone, "the zone of \"{name}\" is not known, and so nor are its dates");
                    return Err(error.with_hint("convert the column to an IANA zone").under_key(name));
                }
                (Role::Date | Role::Time, Kind::Wall(_) | Kind::Instant(..))
                | (Role::Integer, Kind::Integer)
                | (Role::Duration, Kind::Duration(_)) => 0,
                (_, Kind::Boolean) => return Err(role.refuse(name, "booleans")),
                (_, Kind::Integer) => return Err(role.refuse(name, "whole numbers")),
                (_, Kind::Wall(_) | Kind::Instant(..)) => return Err(role.refuse(name, "dates or times")),
                (_, Kind::Duration(_)) => return Err(role.refuse(name, "durations")),
            },
            Argument::Date(date) => date.to_epoch_days().into(),
            Argument::Integer(number) => number.max(-i64::MAX),
            Argument::Time(_) | Argument::Duration(_) => 0,
        };
        Ok(Self { name, role, argument, values: vec![value; batch] })
    }

    pub(super) fn is_column(&self) -> bool {
        self.argument.rows().is_some()
    }

    pub(super) fn is_aware(&self) -> bool {
        matches!(
            self.argument,
            Argument::Column { kind: Kind::Instant(..), .. }
                | Argument::Time(Time { kind: TimeKind::Instant, .. })
        )
    }

    /// How fine its values are.
    pub(super) fn unit(&self) -> Unit {
        match self.argument {
            Argument::Column {
                kind: Kind::Wall(unit) | Kind::Instant(unit, _) | Kind::Duration(unit),
                ..
            } => unit,
            Argument::Time(time) => Unit::holding(time.nanos as i32),
            Argument::Duration(length) => Unit::holding(Exact::from(length).nanos),
            _ => Unit::Day,
        }
    }

    /// Takes in `count` rows, from `first_row` on.
    pub(super) fn read(&mut self, first_row: usize, count: usize) -> Result<()> {
        self.values.truncate(count);
        let Argument::Column { kind, read, .. } = &mut self.argument else { return Ok(()) };
        let kind = *kind;
        read(&mut self.values).map_err(|(index, error)| self.blame(error, first_row + index))?;
        let values = self.values.iter_mut().filter(|value| **value != NULL);
        // As for a scalar, a time stands for its own date.
        match (self.role, kind) {
            (Role::Date, Kind::Wall(Unit::Day)) => {}
            (Role::Date, Kind::Wall(unit)) => {
                values.for_each(|value| *value = unit.exact(*value).millis.div_euclid(DAY))
            }
            (Role::Date, Kind::Instant(unit, Some(zone))) => values.for_each(|value| {
                let instant = unit.exact(*value).millis.clamp(EARLIEST - 2 * DAY, END + 2 * DAY);
                *value = zone.wall(instant).div_euclid(DAY);
            }),
            _ => {}
        }
        Ok(())
    }

    /// The date in a row that is not null.
    pub(super) fn date(&self, first_row: usize, index: usize) -> Result<NaiveDate> {
        let day = Day::try_from(self.values[index]).ok().filter(|day| (FIRST_DAY..=END_DAY).contains(day));
        day.map(to_date).ok_or_else(|| self.blame(outside_years(), first_row + index))
    }

    /// The instant or the duration in a row that is not null. Wall times are read in `zone`.
    #[inline]
    pub(super) fn exact(&self, first_row: usize, index: usize, zone: &Zone) -> Result<Exact> {
        let time = |unit: Unit, kind: TimeKind| {
            let Exact { millis, nanos } = unit.exact(self.values[index]);
            Time { millis, nanos: nanos as u32, kind }
        };
        let time = match self.argument {
            Argument::Column { kind: Kind::Wall(unit), .. } => {
                time(unit, TimeKind::Wall { second_pass: false })
            }
            Argument::Column { kind: Kind::Instant(unit, _), .. } => time(unit, TimeKind::Instant),
            Argument::Column { kind: Kind::Duration(unit), .. } => return Ok(unit.exact(self.values[index])),
            Argument::Time(time) => time,
            Argument::Duration(length) => return Ok(length.into()),
            _ => return Err(self.role.refuse(self.name, "something else")),
        };
        let millis = time.epoch_millis(zone).map_err(|error| self.blame(error, first_row + index))?;
        Ok(Exact { millis, nanos: time.nanos as i32 })
    }

    /// Says which argument and row an error is about.
    #[cold]
    pub(super) fn blame(&self, error: Error, row: usize) -> Error {
        match error.code() {
            ErrorCode::OutOfRange if !self.is_column() => error.prefixed(&format!("\"{}\": ", self.name)),
            _ => error.prefixed(&format!("row {row} of \"{}\": ", self.name)).under_index(row),
        }
        .under_key(self.name)
    }
}
