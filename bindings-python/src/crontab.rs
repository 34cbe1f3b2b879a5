//! A crontab line by line, for `kalends check`.

use kalends::import::{CrontabLine, read_crontab};
use kalends::{Limits, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::code_calendar::Owners;
use crate::error::{Result, exception};
use crate::write;

/// Each line's number, schedule or error, and caveat; None if the text is not a crontab.
#[pyfunction]
pub fn crontab_lines<'py>(py: Python<'py>, text: &str) -> Result<Option<Vec<Bound<'py, PyAny>>>> {
    let row = |line: CrontabLine| {
        let schedule = match line.schedule {
            Ok(document) => write::value(py, &document.unwrap_or(Value::Null), &Owners::default())?,
            Err(error) => exception(py, &error)?.into_bound_py_any(py)?,
        };
        let caveat = line.caveat.map(|caveat| exception(py, &caveat)).transpose()?;
        Ok((line.number, schedule, caveat).into_bound_py_any(py)?)
    };
    read_crontab(text, &Limits::default())?.map(|lines| lines.into_iter().map(row).collect()).transpose()
}
