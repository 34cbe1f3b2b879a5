//! jq has one kind of number, where jaq tells integers from floats. These give jq's answers.

use jaq_core::ops::Math;
use jaq_json::Val;
use jaq_std::ValT;

use super::natives::{Answer, Call, STEP, as_str, fail, finite, text_length};
use super::to_val;
use crate::Value;

/// Arithmetic whose whole results are integers, so that `4 / 2` prints as `2`.
pub fn calculate<'a>(operator: Math, left: Val, right: Val) -> Answer<'a> {
    let repeats_text = operator == Math::Mul && (left.as_bytes().is_some() || right.as_bytes().is_some());
    let result = if repeats_text || operator == Math::Rem {
        operator.run(truncated(left), truncated(right))?
    } else {
        operator.run(left, right)?
    };
    Ok(float(&result).map_or(result, |number| to_val(&Value::Float(number))))
}

/// A number without its fraction; any other value as it is.
pub fn truncated(value: Val) -> Val {
    float(&value).map_or(value, integer)
}

/// A slice takes in every item that its bounds touch.
pub fn slice_start(bound: Val) -> Val {
    float(&bound).map_or(bound, |start| integer(start.floor()))
}

pub fn slice_end(bound: Val) -> Val {
    match float(&bound) {
        // Rounding up would give 0, which is the start of the list.
        Some(end) if -1.0 < end && end < 0.0 => Val::Null,
        Some(end) => integer(end.ceil()),
        None => bound,
    }
}

/// `tonumber`, which takes more than JSON does: `007`, `+5` and `.5`.
pub fn parse((context, input): Call<'_>) -> Answer<'_> {
    context.data().spend(STEP + text_length(&input))?;
    if matches!(input, Val::Num(_)) {
        return Ok(input);
    }
    let text = as_str(&input)?.trim_ascii();
    let number = text.parse().map(Value::Integer).or_else(|_| text.parse().map(Value::Float));
    finite(to_val(&number.map_err(|_| fail("cannot parse as number"))?))
}

fn float(value: &Val) -> Option<f64> {
    value.as_f64().filter(|_| !value.is_int())
}

fn integer(number: f64) -> Val {
    to_val(&Value::Integer(number as i64))
}
