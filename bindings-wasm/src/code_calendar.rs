//! A JavaScript function as a calendar.

use std::any::Any;
use std::error::Error;
use std::fmt;

use kalends::chrono::NaiveDate;
use kalends::{Calendar, CodeCalendar};
use wasm_bindgen::JsValue;

use crate::host;
use crate::output::from_error;

struct Function {
    function: JsValue,
    identity: usize,
}

impl CodeCalendar for Function {
    fn dates(&self, year: i32) -> Result<Vec<NaiveDate>, Box<dyn Error + Send + Sync>> {
        let mut dates = Vec::new();
        for date in host::call_calendar(&self.function, year).map_err(Thrown::new)?.iter() {
            let date = kalends::parse_date(&date.as_string().unwrap_or_default());
            dates.push(date.map_err(|error| Thrown::new(from_error(&error)))?);
        }
        Ok(dates)
    }

    fn identity(&self) -> usize {
        self.identity
    }
}

pub fn from_function(function: JsValue) -> Calendar {
    Calendar::from_code(Function { identity: host::identity_of(&function), function })
}

pub fn to_function(calendar: &Calendar) -> Option<JsValue> {
    let code: &dyn Any = calendar.code()?;
    Some(code.downcast_ref::<Function>()?.function.clone())
}

/// What a calendar function, a handler or a store threw, kept so that it can be given back.
pub struct Thrown {
    pub value: JsValue,
    message: String,
}

impl Thrown {
    pub fn new(value: JsValue) -> Self {
        Self { message: host::message_of(&value), value }
    }
}

impl fmt::Display for Thrown {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl fmt::Debug for Thrown {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Error for Thrown {}
