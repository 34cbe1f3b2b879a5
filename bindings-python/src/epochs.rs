//! Epoch milliseconds lent to Python without a copy.

use std::ffi::c_int;
use std::sync::atomic::AtomicI64;

use pyo3::prelude::*;
use pyo3::types::PyMemoryView;
use pyo3::{ffi, intern};

/// Owns the memory behind a `memoryview`. The cells are atomic because Python may write to them.
#[pyclass(frozen, module = "kalends._native")]
struct Epochs(Vec<AtomicI64>);

#[pymethods]
impl Epochs {
    unsafe fn __getbuffer__(slf: Bound<'_, Self>, view: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        let cells = slf.get().0.as_slice();
        let (start, bytes) = (cells.as_ptr().cast_mut().cast(), size_of_val(cells) as ffi::Py_ssize_t);
        // SAFETY: the view holds a reference to `slf`, whose cells never move and which Rust never reads.
        match unsafe { ffi::PyBuffer_FillInfo(view, slf.as_ptr(), start, bytes, 0, flags) } {
            0 => Ok(()),
            _ => Err(PyErr::fetch(slf.py())),
        }
    }
}

/// An int64 `memoryview` that takes over the vector.
pub fn view(py: Python<'_>, epochs: Vec<i64>) -> PyResult<Bound<'_, PyAny>> {
    let owner = Bound::new(py, Epochs(epochs.into_iter().map(AtomicI64::new).collect()))?;
    PyMemoryView::from(&owner)?.call_method1(intern!(py, "cast"), (intern!(py, "q"),))
}
