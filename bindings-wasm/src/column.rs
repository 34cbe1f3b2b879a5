//! Whole columns, as `Float64Array`s. They cross a batch at a time, because wasm memory never shrinks.

use kalends::column::{
    Answers, Argument, CalendarMethod, Convention, HoursMethod, Kind, NULL, Question, Role, ScheduleMethod,
    Unit, Wishes, micros,
};
use kalends::{Error, ErrorCode, Value, Zone, parse_date};
use wasm_bindgen::prelude::*;

use crate::builtins::Array;
use crate::handle::Handle;
use crate::host;
use crate::hours::from_micros;
use crate::input::{to_amount, to_time, to_value};
use crate::output::Answer;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Float64Array;

    #[wasm_bindgen(constructor)]
    fn new(length: usize) -> Float64Array;

    #[wasm_bindgen(method, getter)]
    fn length(this: &Float64Array) -> usize;

    #[wasm_bindgen(method)]
    fn set(this: &Float64Array, rows: &[f64], start: usize);
}

/// `columns.ts` has put each of `given` in this realm's `Float64Array`, or in the form that a scalar crosses in.
/// The answer is a list of columns.
#[wasm_bindgen(js_name = answerColumns)]
pub fn answer(handle: &Handle, method: &str, given: &Array) -> Answer<Array> {
    let value = handle.value();
    let question = question(&value, method, given)?;
    let arguments = question.parameters().iter().zip(given.iter());
    let arguments = arguments.map(|((_, role), value)| argument(*role, value)).collect::<Answer<_>>()?;
    let mut answers =
        Answers::new(question, arguments, Wishes { is_aware: Some(true), date_unit: Unit::Milli })?;
    let columns: Vec<_> = (0..answers.width()).map(|_| Float64Array::new(answers.rows())).collect();
    let (kind, mut done, mut floats) = (answers.kind(), 0, Vec::new());
    while let Some(batch) = answers.next_batch()? {
        for (column, rows) in columns.iter().zip(batch) {
            floats.clear();
            floats.extend(rows.iter().map(|row| to_float(*row, kind)));
            column.set(&floats, done);
        }
        done += floats.len();
    }
    Ok(columns.into_iter().collect())
}

fn question<'a>(value: &'a Value, method: &str, given: &Array) -> Answer<Question<'a>> {
    use {CalendarMethod as C, HoursMethod as H, Question as Q, ScheduleMethod as S};
    Ok(match (value, method) {
        (Value::Calendar(calendar), "contains") => Q::Calendar(calendar, C::Contains),
        (Value::Calendar(calendar), "count") => Q::Calendar(calendar, C::Count),
        (Value::Calendar(calendar), "distance") => Q::Calendar(calendar, C::Distance),
        (Value::Calendar(calendar), "add") => Q::Calendar(calendar, C::Add),
        (Value::Calendar(calendar), "roll") => {
            Q::Calendar(calendar, C::Roll(Convention::from_value(&to_value(&given.get(1))?)?))
        }
        (Value::Schedule(schedule), "next") => Q::Schedule(schedule, S::Next),
        (Value::Schedule(schedule), "prev") => Q::Schedule(schedule, S::Prev),
        (Value::Schedule(schedule), "matches") => Q::Schedule(schedule, S::Matches),
        (Value::Schedule(schedule), "count") => Q::Schedule(schedule, S::Count),
        (Value::Schedule(schedule), "window") => Q::Schedule(schedule, S::Window),
        (Value::Hours(hours), "contains") => Q::Hours(hours, H::Contains),
        (Value::Hours(hours), "nextOpen") => Q::Hours(hours, H::NextOpen),
        (Value::Hours(hours), "nextClose") => Q::Hours(hours, H::NextClose),
        (Value::Hours(hours), "add") => Q::Hours(hours, H::Add),
        (Value::Hours(hours), "elapsed") => Q::Hours(hours, H::Elapsed),
        _ => unreachable!("columns.ts has the same methods"),
    })
}

fn argument(role: Role, value: JsValue) -> Answer<Argument<'static>> {
    Ok(match (role, value.dyn_ref::<Float64Array>()) {
        (_, Some(column)) => lent(role, column.clone()),
        (Role::Date, None) => Argument::Date(parse_date(&value.as_string().unwrap_or_default())?),
        (Role::Time, None) => Argument::Time(to_time(&value)?),
        (Role::Integer, None) => Argument::Integer(value.as_f64().unwrap_or_default() as i64),
        (Role::Duration, None) => Argument::Duration(to_amount(&value)?),
    })
}

fn lent(role: Role, column: Float64Array) -> Argument<'static> {
    let kind = match role {
        Role::Date | Role::Time => Kind::Instant(Unit::Micro, Some(Zone::UTC)),
        Role::Integer => Kind::Integer,
        Role::Duration => Kind::Duration(Unit::Micro),
    };
    let (rows, mut done, mut floats) = (column.length(), 0, Vec::new());
    let read = move |out: &mut [i64]| {
        floats.resize(out.len(), 0.0);
        host::read_rows(&column, done, &mut floats);
        done += out.len();
        for (index, (out, float)) in out.iter_mut().zip(&floats).enumerate() {
            *out = match role {
                Role::Integer if float.trunc() == *float => (*float as i64).max(-i64::MAX),
                Role::Integer if !float.is_nan() => {
                    return Err((index, Error::new(ErrorCode::Invalid, "it is not a whole number")));
                }
                _ => micros(*float),
            };
        }
        Ok(())
    };
    Argument::Column { kind, rows, read: Box::new(read) }
}

/// A time is cut to its millisecond, as a `Date` is.
fn to_float(row: i64, kind: Kind) -> f64 {
    match kind {
        _ if row == NULL => f64::NAN,
        Kind::Instant(Unit::Micro, _) => row.div_euclid(1_000) as f64,
        Kind::Instant(Unit::Nano, _) => row.div_euclid(1_000_000) as f64,
        Kind::Duration(Unit::Micro) => from_micros(row),
        Kind::Duration(Unit::Nano) => from_micros(row / 1_000),
        _ => row as f64,
    }
}
