//! The core's commands, with files that Python reads.

use std::cell::OnceCell;
use std::ffi::OsString;

use kalends::cli::{Files, Host};
use pyo3::call::PyCallArgs;
use pyo3::conversion::FromPyObjectOwned;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::error::Result;
use crate::time::time_or_now;
use crate::zone::local_zone;

/// Standard output, standard error and the exit code.
#[pyfunction]
pub fn run_command(words: Vec<OsString>, files: &Bound<'_, PyAny>) -> Result<(String, String, u8)> {
    let now = time_or_now(files.py(), None)?;
    let files = PythonFiles { module: files, interruption: OnceCell::new() };
    let output = kalends::cli::run(&texts(words), Host { now, local_zone, files: &files });
    match files.interruption.into_inner() {
        Some(error) => Err(error.into()),
        None => Ok((output.stdout, output.stderr, output.status)),
    }
}

/// Bytes that are not UTF-8 are replaced, as Node replaces them.
fn texts(names: Vec<OsString>) -> Vec<String> {
    names.iter().map(|name| name.to_string_lossy().into_owned()).collect()
}

struct PythonFiles<'a, 'py> {
    module: &'a Bound<'py, PyAny>,
    /// Such as Ctrl-C. Every later call then fails at once, so that the command ends.
    interruption: OnceCell<PyErr>,
}

impl<'py> PythonFiles<'_, 'py> {
    fn call<T: FromPyObjectOwned<'py>>(
        &self,
        name: &str,
        arguments: impl PyCallArgs<'py>,
    ) -> std::result::Result<T, String> {
        if self.interruption.get().is_some() {
            return Err(String::new());
        }
        let py = self.module.py();
        let answer =
            self.module.call_method1(name, arguments).and_then(|answer| answer.extract().map_err(Into::into));
        answer.map_err(|error| {
            if error.is_instance_of::<PyOSError>(py) {
                return self
                    .module
                    .call_method1("errno_name", (error,))
                    .map(|name| name.to_string())
                    .unwrap_or_default();
            }
            self.interruption.get_or_init(|| error);
            String::new()
        })
    }
}

impl Files for PythonFiles<'_, '_> {
    fn read(&self, path: &str, most: usize) -> std::result::Result<Vec<u8>, String> {
        self.call::<PyBackedBytes>("read", (path, most)).map(|bytes| bytes.to_vec())
    }

    fn list(&self, path: &str) -> std::result::Result<Vec<String>, String> {
        self.call("names", (path,)).map(texts)
    }

    fn absolute(&self, path: &str) -> String {
        self.call::<OsString>("absolute", (path,))
            .map_or(path.into(), |path| path.to_string_lossy().into_owned())
    }
}
