//! Which tests may run at the same time.

/// What a test needs of the others that run meanwhile, in any project.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Concurrency {
    #[default]
    Free,
    /// At most this many tests of the named group run at once.
    Group(String, usize),
    Alone,
}

impl Concurrency {
    /// Whether it may start beside these.
    pub fn fits<'a>(&self, mut running: impl Iterator<Item = &'a Self> + Clone) -> bool {
        running.clone().all(|it| *it != Self::Alone)
            && match self {
                Self::Free => true,
                Self::Group(_, most) => running.filter(|it| *it == self).count() < (*most).max(1),
                Self::Alone => running.next().is_none(),
            }
    }

    /// What a run needs that holds a test of each.
    pub fn with(self, other: &Self) -> Self {
        match (self, other) {
            (Self::Free, other) => other.clone(),
            (own, other) if *other == Self::Free || own == *other => own,
            _ => Self::Alone,
        }
    }
}
