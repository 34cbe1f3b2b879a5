//! The natives under jq's functions of numbers and encoded text. jaq offers its own only together with
//! a clock and a second regex engine.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};

use super::natives::{Answer, Call, NODE, as_number, as_str, fail, finite, operands, text_length};
use super::to_val;
use crate::Value;

/// libm gives the same bits on every platform.
pub fn map_number((_, input): Call<'_>, function: fn(f64) -> f64) -> Answer<'_> {
    finite(to_val(&Value::Float(function(as_number(&input)?))))
}

pub fn power(call: Call<'_>) -> Answer<'_> {
    let (_, base, exponent) = operands(call);
    finite(to_val(&Value::Float(libm::pow(as_number(&base)?, as_number(&exponent)?))))
}

/// jaq's own reader has no limit on depth or digits.
pub fn from_json((context, input): Call<'_>) -> Answer<'_> {
    context.data().spend(NODE * text_length(&input))?;
    let value = to_val(&serde_json::from_str::<Value>(as_str(&input)?).map_err(fail)?);
    context.data().weigh(&value)?;
    Ok(value)
}

pub fn to_base64((context, input): Call<'_>) -> Answer<'_> {
    context.data().spend(2 * text_length(&input))?;
    Ok(STANDARD.encode(as_str(&input)?).into())
}

pub fn from_base64((context, input): Call<'_>) -> Answer<'_> {
    context.data().spend(3 * text_length(&input))?;
    let bytes = STANDARD_NO_PAD.decode(as_str(&input)?.trim_end_matches('=')).map_err(fail)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned().into())
}
