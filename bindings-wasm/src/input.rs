//! JavaScript values to core values. They have been through `npm/src/capture.ts` or `time.ts`, so they
//! are plain, bounded, and run no user code when read.

use kalends::chrono::TimeDelta;
use kalends::{Builder, Hours, Limits, Time, Value, column};
use wasm_bindgen::prelude::*;

use crate::builtins::Array;
use crate::handle::Handle;
use crate::output::Answer;
use crate::{host, reach};

/// `Number.MAX_SAFE_INTEGER`. Beyond it a number is a float, and only a bigint is an integer.
pub const MAX_SAFE: u64 = (1 << 53) - 1;

/// `Kind` in `capture.ts`.
mod kind {
    pub const LIST: u8 = 0;
    pub const MAP: u8 = 1;
    pub const INSTANT: u8 = 2;
    pub const HELD: u8 = 3;
    pub const CODE: u8 = 4;
    #[cfg(feature = "engine")]
    pub const BIGINT: u8 = 5;
}

#[wasm_bindgen]
extern "C" {
    /// Any captured value that is not a primitive.
    type Tagged;

    #[wasm_bindgen(method, getter)]
    fn kind(this: &Tagged) -> u8;

    #[wasm_bindgen(method, getter)]
    fn value(this: &Tagged) -> JsValue;
}

pub fn to_value(captured: &JsValue) -> Answer<Value> {
    if let Some(text) = captured.as_string() {
        Ok(Value::Text(text))
    } else if captured.is_object() {
        from_tagged(captured.unchecked_ref())
    } else if let Some(number) = captured.as_f64() {
        let whole = number as i64;
        // The bits tell -0 from 0.
        Ok(if (whole as f64).to_bits() == number.to_bits() && number.abs() <= MAX_SAFE as f64 {
            Value::Integer(whole)
        } else {
            Value::Float(number)
        })
    } else {
        Ok(captured.as_bool().map_or(Value::Null, Value::Bool))
    }
}

fn from_tagged(tagged: &Tagged) -> Answer<Value> {
    let value = tagged.value();
    Ok(match tagged.kind() {
        kind::LIST => {
            let items: &Array = value.unchecked_ref();
            let mut list = Vec::with_capacity(items.length() as usize);
            for item in items.iter() {
                list.push(to_value(&item)?);
            }
            Value::List(list)
        }
        kind::MAP => {
            let items: &Array = value.unchecked_ref();
            let mut entries = Vec::with_capacity(items.length() as usize / 2);
            for at in 0..items.length() / 2 {
                entries.push((
                    items.get(2 * at).as_string().unwrap_or_default(),
                    to_value(&items.get(2 * at + 1))?,
                ));
            }
            Value::Map(entries)
        }
        kind::INSTANT => Value::Time(to_time(&value)?),
        kind::HELD => value.unchecked_ref::<Handle>().value(),
        kind::CODE => reach::to_calendar(value)?,
        #[cfg(feature = "engine")]
        kind::BIGINT => Value::Integer(i64::try_from(value).expect("capture.ts checks the range")),
        _ => unreachable!("capture.ts makes no other kind"),
    })
}

/// Reads epoch milliseconds or ISO text.
pub fn to_time(time: &JsValue) -> Answer<Time> {
    Ok(match time.as_f64() {
        Some(millis) => Time::from_fractional_millis(millis)?,
        None => time.as_string().unwrap_or_default().parse()?,
    })
}

/// Reads an amount of open time: milliseconds, or a captured duration.
pub fn to_amount(amount: &JsValue) -> Answer<TimeDelta> {
    Ok(match amount.as_f64().filter(|millis| !millis.is_nan()) {
        Some(millis) => TimeDelta::microseconds(column::micros(millis)),
        None => Hours::amount(&to_value(amount)?)?,
    })
}

/// Reads the captured `limits` option, if there is one.
pub fn to_limits(limits: &JsValue) -> Answer<Option<Limits>> {
    Ok(if limits.is_null() { None } else { Some(Limits::from_value(&to_value(limits)?)?) })
}

/// Gives a builder the captured options of a constructor.
pub fn with_options<T>(builder: Builder<T>, keys: &JsValue, limits: &JsValue) -> Answer<Builder<T>> {
    let mut builder = builder.local_zone(host::local_zone);
    if let Value::Map(keys) = to_value(keys)? {
        builder = keys.into_iter().fold(builder, |builder, (key, value)| builder.key(key, value));
    }
    Ok(to_limits(limits)?.into_iter().fold(builder, Builder::limits))
}

/// Lets the capture of a host value stop as soon as it is past a limit.
#[wasm_bindgen(js_name = checkBounds)]
pub fn check_bounds(limits: &JsValue, depth: usize, size: f64) -> Answer<()> {
    let limits = to_limits(limits)?.unwrap_or_default();
    limits.check_value_depth(depth)?;
    Ok(limits.check_document_size(size as usize)?)
}
