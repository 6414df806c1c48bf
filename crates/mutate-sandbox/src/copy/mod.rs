//! Warm copies of the checkout.
//!
//! A [`survey`] of the checkout gives a [`plan`] of what a copy should hold, and [`sync`] makes
//! the copy so. A copy mirrors the checkout's whole absolute path, and plans name paths as they
//! are outside it.

mod clock;
mod git;
mod manifest;
mod parallel;
mod plan;
mod snapshot;
mod state;
mod survey;
mod sync;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use camino::Utf8PathBuf;
use mutate_core::Blocked;

use self::plan::Plan;
use crate::{Cache, Checkout, locked};

pub(crate) use self::git::git_folders;
pub(crate) use self::state::State;

/// A sandbox's copies. Their state lasts for the run, however often each is opened.
pub(crate) struct TreeCopies {
    checkout: Utf8PathBuf,
    /// One for each set of `own` paths.
    plans: Mutex<HashMap<Vec<Utf8PathBuf>, Arc<Plan>>>,
    states: Mutex<HashMap<String, Arc<Mutex<State>>>>,
}

impl TreeCopies {
    pub(crate) fn new(checkout: Utf8PathBuf) -> Self {
        Self { checkout, plans: Mutex::default(), states: Mutex::default() }
    }

    /// Gives the copy's root too.
    pub(crate) fn open(
        &self,
        checkout: &Checkout,
        cache: &Cache,
        name: &str,
        own: &[Utf8PathBuf],
    ) -> Result<(Utf8PathBuf, Arc<Mutex<State>>), Blocked> {
        let survey = || Arc::new(survey::survey(&self.checkout, checkout, own, cache));
        let plan = locked(&self.plans).entry(own.to_vec()).or_insert_with(survey).clone();
        let original = Arc::clone(&checkout.original);
        let new = || Arc::new(Mutex::new(State::new(cache, name, &self.checkout, original)));
        let state = locked(&self.states).entry(name.to_owned()).or_insert_with(new).clone();
        let root = locked(&state).adopt(plan)?;
        Ok((root, state))
    }

    pub(crate) fn close(&self) {
        locked(&self.states).values().for_each(|state| locked(state).close());
    }
}
