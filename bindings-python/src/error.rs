//! The one place where the core's errors become Python exceptions.

use std::error::Error as _;

use kalends::{Error, ErrorCode, Value};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyType};

/// What a call can fail with. `?` takes both kinds, and a method may return it to Python.
pub enum Failure {
    Core(Error),
    Python(PyErr),
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    /// Changes a core error, such as to say where in a document it is.
    pub fn map_core(self, change: impl FnOnce(Error) -> Error) -> Self {
        match self {
            Self::Core(error) => Self::Core(change(error)),
            python => python,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Core(error)
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Core(error) => Python::attach(|py| exception(py, &error).unwrap_or_else(|other| other)),
            Failure::Python(error) => error,
        }
    }
}

fn class(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    CLASS.import(py, "kalends._errors", "KalendsError")
}

/// The `KalendsError` for a core error.
pub fn exception(py: Python<'_>, error: &Error) -> PyResult<PyErr> {
    let cause = error.source().and_then(|source| source.downcast_ref::<PyErr>());
    // KeyboardInterrupt and SystemExit are not failures of the calendar that they interrupted.
    if let Some(interrupt) = cause.filter(|cause| !cause.is_instance_of::<PyException>(py)) {
        return Ok(interrupt.clone_ref(py));
    }
    let fields = PyDict::new(py);
    fields.set_item("code", error.code().as_str())?;
    fields.set_item("span", error.span_chars().map(|span| (span.start, span.end)))?;
    fields.set_item("text", error.text())?;
    fields.set_item("path", error.path())?;
    fields.set_item("hint", error.hint())?;
    let params = PyDict::new(py);
    for (name, value) in error.params() {
        match value {
            Value::Integer(number) => params.set_item(name, number)?,
            Value::Text(text) => params.set_item(name, text)?,
            _ => {}
        }
    }
    fields.set_item("params", params)?;
    fields.set_item("_wording", error.wording())?;
    let raised = PyErr::from_value(class(py)?.call((error.message(),), Some(&fields))?);
    if let Some(cause) = cause {
        raised.set_cause(py, Some(cause.clone_ref(py)));
    }
    Ok(raised)
}

/// Takes back a `KalendsError` with which the package's Python code refused a value, so that it gets a path.
pub fn refusal(py: Python<'_>, raised: PyErr) -> PyResult<Error> {
    if !raised.is_instance(py, class(py)?) {
        return Err(raised);
    }
    let field = |name| raised.value(py).getattr(name)?.extract::<String>();
    let code = match field("code")?.as_str() {
        "unknown_zone" => ErrorCode::UnknownZone,
        "syntax" => ErrorCode::Syntax,
        "unsupported" => ErrorCode::Unsupported,
        _ => ErrorCode::Invalid,
    };
    Ok(Error::new(code, field("message")?).with_hint(field("hint")?))
}

/// The error for an argument of the wrong type.
pub fn expected(wanted: &str, found: &Bound<'_, PyAny>) -> Error {
    let class = found.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    Error::new(ErrorCode::Invalid, format!("expected {wanted}, not {class}"))
}
