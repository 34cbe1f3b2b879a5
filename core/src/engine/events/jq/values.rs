//! Between our values and jaq's.

use jaq_json::{Num, Val};
use jaq_std::ValT;

use crate::Value;
use crate::engine::events::json::whole;

pub fn to_val(value: &Value) -> Val {
    match value {
        Value::Bool(flag) => Val::Bool(*flag),
        Value::Integer(number) => Val::Num(Num::from_integral(*number)),
        Value::Float(number) => Val::Num(whole(*number).map_or(Num::Float(*number), Num::from_integral)),
        Value::Text(text) => text.clone().into(),
        Value::List(items) => items.iter().map(to_val).collect(),
        Value::Map(entries) => {
            Val::obj(entries.iter().map(|(key, item)| (key.clone().into(), to_val(item))).collect())
        }
        _ => Val::Null,
    }
}

pub fn to_value(value: &Val) -> Value {
    let text = |value: &Val| {
        value.as_bytes().map_or_else(|| value.to_string(), |bytes| String::from_utf8_lossy(bytes).into())
    };
    match value {
        Val::Null => Value::Null,
        Val::Bool(flag) => Value::Bool(*flag),
        // Through text, because jaq's integers are as wide as the machine's.
        Val::Num(number) => (number.to_string().parse())
            .map_or_else(|_| Value::Float(value.as_f64().unwrap_or_default()), Value::Integer),
        Val::TStr(_) | Val::BStr(_) => Value::Text(text(value)),
        Val::Arr(items) => Value::List(items.iter().map(to_value).collect()),
        Val::Obj(entries) => {
            Value::Map(entries.iter().map(|(key, item)| (text(key), to_value(item))).collect())
        }
    }
}

/// An object's member, or null.
pub fn member(value: &Val, key: &str) -> Val {
    let Val::Obj(entries) = value else { return Val::Null };
    entries.get(&Val::from(key.to_owned())).cloned().unwrap_or_default()
}
