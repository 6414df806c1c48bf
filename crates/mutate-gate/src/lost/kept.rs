//! What one comparison leaves for the next. None of it can make a loss, which is always confirmed
//! afresh.

use std::collections::BTreeSet;

use mutate_core::{MutantId, Notice};
use serde::{Deserialize, Serialize};

/// What is known of the change's tree as it is.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Kept {
    /// The candidates that its tests kill.
    pub(super) kills: BTreeSet<MutantId>,
    /// The notices of a comparison that was finished and found nothing.
    pub(super) all_clear: Option<Vec<Notice>>,
}
