//! NumPy arrays, which are also what most pandas columns hold.

use kalends::Zone;
use kalends::column::{Answers, Argument, Kind, NULL, Role};
use numpy::ndarray::{ArrayView1, s};
use numpy::{Element, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;

use super::{Sink, UNITS, fill, unit, widened};
use crate::error::Result;

/// Fills its second argument with the rows from the first on.
type Reader<'a> = Box<dyn Fn(usize, &mut [i64]) + Send + 'a>;

trait Numbers {
    fn rows(&self) -> usize;

    /// NaT stays as it is, which is [`NULL`], unless these are plain integers.
    fn reader(&self, are_integers: bool) -> Reader<'_>;
}

impl<T: Element + Copy + TryInto<i64>> Numbers for PyReadonlyArray1<'_, T> {
    fn rows(&self) -> usize {
        self.as_array().len()
    }

    fn reader(&self, are_integers: bool) -> Reader<'_> {
        let view = self.as_array();
        if are_integers {
            return Box::new(move |start, out| copy(&view, start, out, |out, number| *out = widened(number)));
        }
        Box::new(move |start, out| {
            copy(&view, start, out, |out, count| *out = count.try_into().unwrap_or(NULL))
        })
    }
}

#[inline]
fn copy<T: Copy>(view: &ArrayView1<T>, start: usize, out: &mut [i64], put: impl Fn(&mut i64, T)) {
    let rows = view.slice(s![start..start + out.len()]);
    numpy::ndarray::ArrayViewMut1::from(out).zip_mut_with(&rows, |out, row| put(out, *row));
}

pub struct Lent<'py> {
    kind: Kind,
    numbers: Box<dyn Numbers + 'py>,
    mask: Option<PyReadonlyArray1<'py, bool>>,
}

impl<'py> Lent<'py> {
    /// From what `kalends._columns.lend` gives.
    pub fn new(parts: &Bound<'py, PyAny>, name: &str, role: Role) -> Result<Self> {
        let (holds, unit_name, zone, values, mask): (
            String,
            String,
            Option<String>,
            Bound<PyAny>,
            Bound<PyAny>,
        ) = parts.extract()?;
        let kind = match (holds.as_str(), unit(&unit_name)) {
            ("integers", _) => Kind::Integer,
            ("walls", Some(unit)) => Kind::Wall(unit),
            ("instants", Some(unit)) => Kind::Instant(unit, zone.and_then(|zone| Zone::named(&zone).ok())),
            ("durations", Some(unit)) => Kind::Duration(unit),
            _ => return Err(role.refuse(name, &holds).into()),
        };
        macro_rules! first_of {
            ($($integer:ty),+) => {
                None$(.or_else(|| Some(Box::new(values.extract::<PyReadonlyArray1<$integer>>().ok()?) as Box<dyn Numbers>)))+
            };
        }
        let numbers =
            first_of!(i64, i32, i16, i8, u64, u32, u16, u8).ok_or_else(|| role.refuse(name, &holds))?;
        Ok(Self { kind, numbers, mask: mask.extract()? })
    }

    pub fn argument(&self) -> Argument<'_> {
        let (reader, mask) =
            (self.numbers.reader(self.kind == Kind::Integer), self.mask.as_ref().map(|mask| mask.as_array()));
        let mut done = 0;
        let read = move |out: &mut [i64]| {
            reader(done, out);
            if let Some(mask) = &mask {
                copy(mask, done, out, |out, is_null| *out = if is_null { NULL } else { *out });
            }
            done += out.len();
            Ok(())
        };
        Argument::Column { kind: self.kind, rows: self.numbers.rows(), read: Box::new(read) }
    }
}

/// The rows of an answer's array.
enum Values<'a> {
    Flags(&'a mut [bool]),
    Integers(&'a mut [i64]),
    /// NaT is [`NULL`].
    Times(&'a mut [i64]),
}

struct Filling<'a> {
    values: Values<'a>,
    mask: Option<&'a mut [bool]>,
    done: usize,
}

impl Sink for Filling<'_> {
    fn take(&mut self, rows: &[i64]) -> std::result::Result<(), usize> {
        let part = self.done..self.done + rows.len();
        self.done = part.end;
        let mark = |flags: &mut [bool], value: i64| {
            flags.iter_mut().zip(rows).for_each(|(flag, row)| *flag = *row == value)
        };
        match (&mut self.values, &self.mask) {
            (Values::Flags(flags), _) => mark(&mut flags[part.clone()], 1),
            (Values::Integers(_), None) if rows.contains(&NULL) => {
                return Err(rows.iter().take_while(|row| **row != NULL).count());
            }
            (Values::Integers(numbers) | Values::Times(numbers), _) => {
                numbers[part.clone()].copy_from_slice(rows)
            }
        }
        self.mask.iter_mut().for_each(|mask| mark(&mut mask[part.clone()], NULL));
        Ok(())
    }
}

type Array<'py> = Bound<'py, PyAny>;

/// Each column of the answer as an array. With `masks`, flags and integers come with an array that marks nulls.
pub fn gather<'py>(
    py: Python<'py>,
    answers: &mut Answers,
    masks: bool,
) -> Result<Vec<(Array<'py>, Option<Array<'py>>)>> {
    let (kind, rows) = (answers.kind(), answers.rows());
    let dtype = match kind {
        Kind::Boolean => "bool".to_owned(),
        Kind::Integer => "int64".to_owned(),
        Kind::Wall(unit) | Kind::Instant(unit, _) => format!("datetime64[{}]", UNITS[unit as usize].0),
        Kind::Duration(unit) => format!("timedelta64[{}]", UNITS[unit as usize].0),
    };
    // NumPy asks for huge pages, which a Rust vector does not.
    let empty = |dtype: &str| py.import("numpy")?.call_method1("empty", (rows, dtype));
    let (mut arrays, mut flags, mut numbers, mut nulls) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for _ in 0..answers.width() {
        let values = empty(&dtype)?;
        let mask =
            (masks && matches!(kind, Kind::Boolean | Kind::Integer)).then(|| empty("bool")).transpose()?;
        match kind {
            Kind::Boolean => flags.push(writable::<bool>(&values)?),
            _ => numbers.push(writable::<i64>(&values.call_method1("view", ("int64",))?)?),
        }
        nulls.push(mask.as_ref().map(writable::<bool>).transpose()?);
        arrays.push((values, mask));
    }
    let numbers = numbers.iter_mut().map(slice).map(if kind == Kind::Integer {
        Values::Integers
    } else {
        Values::Times
    });
    let values = flags.iter_mut().map(slice).map(Values::Flags).chain(numbers);
    let sinks = values.zip(&mut nulls).map(|(values, mask)| Filling {
        values,
        mask: mask.as_mut().map(slice),
        done: 0,
    });
    fill(py, answers, &mut sinks.collect::<Vec<_>>())?;
    Ok(arrays)
}

fn writable<'py, T: Element>(array: &Array<'py>) -> PyResult<PyReadwriteArray1<'py, T>> {
    array.extract()
}

fn slice<'a, T: Element>(array: &'a mut PyReadwriteArray1<'_, T>) -> &'a mut [T] {
    array.as_slice_mut().expect("a new array is contiguous")
}
