//! Columns that come and go by Arrow's C interface: those of Polars, PyArrow and DuckDB.

use std::ffi::CStr;
use std::sync::Arc;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_buffer::{
    ArrowNativeType, BooleanBuffer, BooleanBufferBuilder, Buffer, IntervalMonthDayNano, NullBufferBuilder,
};
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, DataType, Field, IntervalUnit, TimeUnit};
use kalends::column::{Answers, Argument, Kind, NULL, Role, Unit};
use kalends::{Error, ErrorCode, Zone};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::{Sink, fill, widened};
use crate::error::Result;

const TIME_UNITS: [(TimeUnit, Unit); 4] = [
    (TimeUnit::Second, Unit::Second),
    (TimeUnit::Millisecond, Unit::Milli),
    (TimeUnit::Microsecond, Unit::Micro),
    (TimeUnit::Nanosecond, Unit::Nano),
];

fn failure(error: ArrowError) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// What a column of this type holds, if that is anything that Kalends reads.
fn kind(data_type: &DataType, role: Role) -> Option<Kind> {
    let unit = |unit: &TimeUnit| TIME_UNITS[*unit as usize].1;
    Some(match (data_type, role) {
        (DataType::Date32, _) | (DataType::Null, Role::Date | Role::Time) => Kind::Wall(Unit::Day),
        (DataType::Date64, _) => Kind::Wall(Unit::Milli),
        (DataType::Timestamp(time, None), _) => Kind::Wall(unit(time)),
        (DataType::Timestamp(time, Some(zone)), _) => Kind::Instant(unit(time), Zone::named(zone).ok()),
        (DataType::Duration(time), _) => Kind::Duration(unit(time)),
        // DuckDB's only kind of duration.
        (DataType::Interval(IntervalUnit::MonthDayNano), _) => Kind::Duration(Unit::Micro),
        (DataType::Null, Role::Duration) => Kind::Duration(Unit::Milli),
        (DataType::Null, Role::Integer) => Kind::Integer,
        _ if data_type.is_integer() => Kind::Integer,
        _ => return None,
    })
}

pub struct Lent {
    data_type: DataType,
    kind: Kind,
    chunks: Vec<ArrayData>,
}

impl Lent {
    pub fn new(exporter: &Bound<'_, PyAny>, name: &str, role: Role) -> Result<Self> {
        let empty = |schema: &FFI_ArrowSchema| {
            let data_type = DataType::try_from(schema).map_err(|_| role.refuse(name, schema.format()))?;
            let kind = kind(&data_type, role).ok_or_else(|| role.refuse(name, &data_type.to_string()))?;
            Ok::<_, Error>(Self { data_type, kind, chunks: Vec::new() })
        };
        if exporter.hasattr("__arrow_c_array__")? {
            let (schema, array): (Bound<PyCapsule>, Bound<PyCapsule>) =
                exporter.call_method0("__arrow_c_array__")?.extract()?;
            // SAFETY: the protocol says what capsules of these names hold, and `from_raw` moves it out of them.
            let (schema, array) = unsafe {
                (
                    FFI_ArrowSchema::from_raw(contents(&schema, c"arrow_schema")?),
                    FFI_ArrowArray::from_raw(contents(&array, c"arrow_array")?),
                )
            };
            let mut lent = empty(&schema)?;
            // SAFETY: the exporter gave the two together.
            lent.chunks.push(unsafe { from_ffi(array, &schema) }.map_err(failure)?);
            return Ok(lent);
        }
        let capsule =
            exporter.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>().map_err(PyErr::from)?;
        // SAFETY: as above.
        let mut stream =
            unsafe { FFI_ArrowArrayStream::from_raw(contents(&capsule, c"arrow_array_stream")?) };
        let broken = || {
            Error::new(ErrorCode::Invalid, format!("the Arrow stream of \"{name}\" failed")).under_key(name)
        };
        let callbacks = stream.release().and(stream.get_schema().zip(stream.get_next()));
        let (get_schema, get_next) = callbacks.ok_or_else(broken)?;
        let mut schema = FFI_ArrowSchema::empty();
        // SAFETY: here and below, the stream is live and the output is an empty struct of the right type.
        if unsafe { get_schema(&mut stream, &mut schema) } != 0 {
            return Err(broken().into());
        }
        let mut lent = empty(&schema)?;
        loop {
            let mut array = FFI_ArrowArray::empty();
            match unsafe { get_next(&mut stream, &mut array) } {
                0 if array.is_released() => return Ok(lent),
                0 => lent.chunks.push(unsafe { from_ffi(array, &schema) }.map_err(failure)?),
                _ => return Err(broken().into()),
            }
        }
    }

    /// Its zone, as it spells it.
    pub fn zone(&self) -> Option<Arc<str>> {
        if let DataType::Timestamp(_, zone) = &self.data_type { zone.clone() } else { None }
    }

    pub fn argument(&self) -> Argument<'_> {
        let (mut chunks, mut done) = (&self.chunks[..], 0);
        let read = move |out: &mut [i64]| {
            let mut filled = 0;
            while filled < out.len() {
                let count = (chunks[0].len() - done).min(out.len() - filled);
                copy(&chunks[0], done, &mut out[filled..filled + count])
                    .map_err(|(index, error)| (filled + index, error))?;
                (filled, done) = (filled + count, done + count);
                if done == chunks[0].len() {
                    (chunks, done) = (&chunks[1..], 0);
                }
            }
            Ok(())
        };
        Argument::Column {
            kind: self.kind,
            rows: self.chunks.iter().map(ArrayData::len).sum(),
            read: Box::new(read),
        }
    }
}

fn contents<T>(capsule: &Bound<'_, PyCapsule>, name: &CStr) -> PyResult<*mut T> {
    Ok(capsule.pointer_checked(Some(name))?.as_ptr().cast())
}

/// Fills `out` with a chunk's rows from `start` on.
fn copy(chunk: &ArrayData, start: usize, out: &mut [i64]) -> std::result::Result<(), (usize, Error)> {
    fn numbers<T: ArrowNativeType + TryInto<i64>>(chunk: &ArrayData, start: usize, out: &mut [i64]) {
        out.iter_mut().zip(&chunk.buffer::<T>(0)[start..]).for_each(|(out, number)| *out = widened(*number));
    }
    match chunk.data_type() {
        _ if out.is_empty() => {}
        DataType::Null => out.fill(NULL),
        DataType::Int8 => numbers::<i8>(chunk, start, out),
        DataType::Int16 => numbers::<i16>(chunk, start, out),
        DataType::Int32 | DataType::Date32 => numbers::<i32>(chunk, start, out),
        DataType::UInt8 => numbers::<u8>(chunk, start, out),
        DataType::UInt16 => numbers::<u16>(chunk, start, out),
        DataType::UInt32 => numbers::<u32>(chunk, start, out),
        DataType::UInt64 => numbers::<u64>(chunk, start, out),
        DataType::Interval(_) => {
            for (index, (out, interval)) in
                out.iter_mut().zip(&chunk.buffer::<IntervalMonthDayNano>(0)[start..]).enumerate()
            {
                if interval.months != 0 && chunk.is_valid(start + index) {
                    return Err((
                        index,
                        Error::new(ErrorCode::Invalid, "months are ambiguous as amounts of open time"),
                    ));
                }
                *out = widened(
                    i64::from(interval.days)
                        .saturating_mul(86_400_000_000)
                        .saturating_add(interval.nanoseconds / 1_000),
                );
            }
        }
        _ => numbers::<i64>(chunk, start, out),
    }
    if let Some(nulls) = chunk.nulls().filter(|nulls| nulls.null_count() > 0) {
        (!&nulls.inner().slice(start, out.len())).set_indices().for_each(|index| out[index] = NULL);
    }
    Ok(())
}

enum Values {
    Flags(BooleanBufferBuilder),
    Days(Vec<i32>),
    Numbers(Vec<i64>),
}

struct Building {
    values: Values,
    nulls: NullBufferBuilder,
}

/// A byte at a time: with `collect_bool`, `contains` on a Polars Series took 4.3 ns a row, against 2.7.
fn bits(rows: &[i64], test: impl Fn(i64) -> bool) -> BooleanBuffer {
    let word = |rows: &[i64]| rows.iter().rev().fold(0, |word, row| word << 1 | u8::from(test(*row)));
    let (whole, rest) = rows.as_chunks::<8>();
    let bytes = whole.iter().map(|rows| word(rows)).chain([word(rest)]);
    BooleanBuffer::new(Buffer::from_vec(bytes.collect::<Vec<u8>>()), 0, rows.len())
}

impl Sink for Building {
    fn take(&mut self, rows: &[i64]) -> std::result::Result<(), usize> {
        match &mut self.values {
            Values::Flags(flags) => flags.append_buffer(&bits(rows, |row| row == 1)),
            Values::Days(days) => days.extend(rows.iter().map(|row| *row as i32)),
            Values::Numbers(numbers) => {
                numbers.extend(rows.iter().map(|row| if *row == NULL { 0 } else { *row }))
            }
        }
        match rows.contains(&NULL) {
            true => self.nulls.append_buffer(&bits(rows, |row| row != NULL).into()),
            false => self.nulls.append_n_non_nulls(rows.len()),
        }
        Ok(())
    }
}

/// Each column of the answer. Instants are shown in `zone`, if the question's were in one. Otherwise a fixed
/// offset is shown as UTC, because Polars takes only names.
pub fn gather(py: Python<'_>, answers: &mut Answers, zone: Option<Arc<str>>) -> Result<Vec<ArrowColumn>> {
    let time = |unit: Unit| {
        TIME_UNITS.iter().find(|(_, known)| *known == unit).map_or(TimeUnit::Millisecond, |(time, _)| *time)
    };
    let data_type = match answers.kind() {
        Kind::Boolean => DataType::Boolean,
        Kind::Integer => DataType::Int64,
        Kind::Wall(Unit::Day) => DataType::Date32,
        Kind::Wall(unit) => DataType::Timestamp(time(unit), None),
        Kind::Instant(unit, own) => {
            DataType::Timestamp(time(unit), zone.or(own.map(|own| own.iana_name().unwrap_or("UTC").into())))
        }
        Kind::Duration(unit) => DataType::Duration(time(unit)),
    };
    let rows = answers.rows();
    let values = || match data_type {
        DataType::Boolean => Values::Flags(BooleanBufferBuilder::new(rows)),
        DataType::Date32 => Values::Days(Vec::with_capacity(rows)),
        _ => Values::Numbers(Vec::with_capacity(rows)),
    };
    let mut sinks: Vec<_> = (0..answers.width())
        .map(|_| Building { values: values(), nulls: NullBufferBuilder::new(rows) })
        .collect();
    fill(py, answers, &mut sinks)?;
    let finish = |Building { values, mut nulls }| {
        let buffer = match values {
            Values::Flags(mut flags) => flags.finish().into_inner(),
            Values::Days(days) => Buffer::from_vec(days),
            Values::Numbers(numbers) => Buffer::from_vec(numbers),
        };
        let builder =
            ArrayData::builder(data_type.clone()).len(rows).add_buffer(buffer).nulls(nulls.finish());
        Ok(ArrowColumn(builder.build().map_err(failure)?))
    };
    sinks.into_iter().map(finish).collect()
}

/// A column that any Arrow library can take, with no copy.
#[pyclass(frozen, module = "kalends._native")]
pub struct ArrowColumn(ArrayData);

#[pymethods]
impl ArrowColumn {
    /// The protocol lets a column pass over the type that is asked for.
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<(Bound<'py, PyCapsule>, Bound<'py, PyCapsule>)> {
        let _ = requested_schema;
        let schema =
            FFI_ArrowSchema::try_from(Field::new("", self.0.data_type().clone(), true)).map_err(failure)?;
        Ok((
            PyCapsule::new_with_value(py, schema, c"arrow_schema")?,
            PyCapsule::new_with_value(py, FFI_ArrowArray::new(&self.0), c"arrow_array")?,
        ))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }
}
