//! A part of the core that any thread may call, but not from within one of its own calls.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use kalends::{Error, ErrorCode};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use crate::error::Result;

pub struct Guarded<Inner> {
    inner: Mutex<Inner>,
    /// The thread that holds `inner`.
    user: Mutex<Option<ThreadId>>,
}

impl<Inner> Guarded<Inner> {
    pub fn new(inner: Inner) -> Self {
        Self { inner: Mutex::new(inner), user: Mutex::new(None) }
    }

    fn user(&self) -> MutexGuard<'_, Option<ThreadId>> {
        self.user.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls keep the GIL: most take a microsecond, and winning it back from a busy thread takes thousands.
    pub fn with<T>(&self, py: Python<'_>, call: impl FnOnce(&mut Inner) -> kalends::Result<T>) -> Result<T> {
        let current = Some(thread::current().id());
        let invalid = |message| Error::new(ErrorCode::Invalid, message);
        if *self.user() == current {
            return Err(invalid("the engine was called from within one of its own calls").into());
        }
        let mut inner = self.inner.lock_py_attached(py).map_err(|_| invalid("an earlier call panicked"))?;
        *self.user() = current;
        let result = call(&mut inner);
        *self.user() = None;
        Ok(result?)
    }
}
