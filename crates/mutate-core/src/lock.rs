//! Locks a mutex.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A mutex is poisoned only after another thread has panicked, which ends the run anyway.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
