//! What a project's workers use outside their sandboxes: Redis, ports, and databases with no copy.
//!
//! The harness ends its process before it touches something that is not known to be its worker's,
//! and leaves a note in a folder that all workers see. This is where the run goes on from there.

use std::collections::BTreeSet;
use std::fs;
use std::sync::{Mutex, PoisonError, RwLock};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Notice, Worker};
use mutate_harness::journal;
use mutate_sandbox::Sandbox;
use serde::Deserialize;

use super::{harness, lock};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Note {
    /// The worker uses this, and so far no other has.
    Shared(String),
    /// A sentence on what the copy of a database lacks.
    Incomplete(String),
    /// The process ended, since another worker has used this.
    Collided(String),
    /// The process ended at a database that has no copy: which, why, and the grant that would help.
    Uncopied(String, String, String),
}

pub(super) struct Sharing<'a> {
    sandbox: &'a Sandbox,
    pub(super) folder: Utf8PathBuf,
    /// Every boot and run holds this: for reading, or for writing once workers take turns.
    turn: RwLock<()>,
    found: Mutex<Found>,
}

#[derive(Default)]
struct Found {
    /// The first thing that any worker used.
    used: Option<String>,
    /// The thing for which workers take turns.
    contested: Option<String>,
    incomplete: BTreeSet<String>,
}

impl<'a> Sharing<'a> {
    /// For the project in `dir`. Nothing is left of what an earlier run noted.
    pub(super) fn new(sandbox: &'a Sandbox, dir: &Utf8Path) -> Result<Self, Blocked> {
        let project = blake3::hash(dir.as_str().as_bytes()).to_hex();
        let folder = sandbox.store("ruby")?.join(format!("shared-{}", &project[..8]));
        harness::empty(&folder)?;
        Ok(Self { sandbox, folder, turn: RwLock::default(), found: Mutex::default() })
    }

    /// Has `worker` boot or run through `attempt`, again if the harness stopped it and it may go on.
    pub(super) fn guard<T>(
        &self,
        worker: Worker,
        attempt: &dyn Fn(Worker) -> Result<T, Blocked>,
    ) -> Result<T, Blocked> {
        loop {
            match self.in_turn(worker, attempt)? {
                Ok(result) => return Ok(result),
                Err(uncopied) => self.require_own(worker, &uncopied, attempt)?,
            }
        }
    }

    /// Has workers take turns if one has used anything, and says whether that is new. A worker that
    /// finds a port taken fails before it can name it.
    pub(super) fn suspect_collision(&self) -> bool {
        let found = &mut *lock(&self.found);
        let is_new = found.contested.is_none() && found.used.is_some();
        found.contested = found.contested.take().or(found.used.clone());
        is_new
    }

    /// Why workers cannot be live side by side.
    pub(super) fn shared_state(&self) -> Option<String> {
        let thing = lock(&self.found).contested.clone()?;
        Some(format!(
            "workers would share {thing}. To use more, have `setup` under `[sandbox]` in mutate.toml make one for each MUTATE_WORKER, and have the tests use it."
        ))
    }

    pub(super) fn notices(&self) -> Vec<Notice> {
        let found = lock(&self.found);
        found.incomplete.iter().map(|lack| Notice::new("incomplete_copy", lack)).collect()
    }

    fn in_turn<T>(
        &self,
        worker: Worker,
        attempt: &dyn Fn(Worker) -> Result<T, Blocked>,
    ) -> Result<Result<T, Uncopied>, Blocked> {
        loop {
            let beside = self.turn.read().unwrap_or_else(PoisonError::into_inner);
            let takes_turns = lock(&self.found).contested.is_some();
            let result = if takes_turns {
                drop(beside);
                let _alone = self.turn.write().unwrap_or_else(PoisonError::into_inner);
                mutate_harness::write(&self.folder.join("turns"), "")?;
                attempt(worker)?
            } else {
                attempt(worker)?
            };
            match self.take_notes(worker)? {
                Some(Note::Collided(_)) if !takes_turns => {}
                Some(Note::Uncopied(database, reason, grant)) => {
                    return Ok(Err(Uncopied { database, reason, grant }));
                }
                _ => return Ok(Ok(result)),
            }
        }
    }

    /// Gives the first note that ended a process.
    fn take_notes(&self, worker: Worker) -> Result<Option<Note>, Blocked> {
        let path = self.folder.join(format!("notes-{}", worker.number));
        let notes: Vec<Note> = if path.exists() { journal::drain(&path)? } else { Vec::new() };
        // Only a `setup` can have made one for each worker.
        let may_differ = !self.sandbox.policy().setup.is_empty();
        let mut found = lock(&self.found);
        for note in &notes {
            match note {
                Note::Shared(thing) if may_differ => _ = found.used.get_or_insert(thing.clone()),
                Note::Shared(thing) | Note::Collided(thing) => {
                    found.contested.get_or_insert(thing.clone());
                }
                Note::Incomplete(lack) => _ = found.incomplete.insert(lack.clone()),
                Note::Uncopied(..) => {}
            }
        }
        Ok(notes.into_iter().find(|note| matches!(note, Note::Collided(_) | Note::Uncopied(..))))
    }

    /// A database with no copy is the worker's own if `setup` made it, and the sign of that is that
    /// the same attempt under another worker's number asks for another database.
    fn require_own<T>(
        &self,
        worker: Worker,
        asked: &Uncopied,
        attempt: &dyn Fn(Worker) -> Result<T, Blocked>,
    ) -> Result<(), Blocked> {
        let policy = self.sandbox.policy();
        if policy.setup.is_empty() || self.own(worker).contains(&asked.database) {
            return Err(asked.refusal());
        }
        // Past the numbers of the workers that the engine starts.
        let far = policy.jobs * 4;
        let other = Worker { index: worker.index + far, number: worker.number + far, epoch: 0 };
        match self.in_turn(other, attempt)? {
            Err(theirs) if theirs.database != asked.database => {
                self.grant(other, &theirs.database)?;
                self.grant(worker, &asked.database)
            }
            _ => Err(asked.refusal()),
        }
    }

    fn own_list(&self, worker: Worker) -> Utf8PathBuf {
        self.folder.join(format!("own-{}", worker.number))
    }

    fn own(&self, worker: Worker) -> Vec<String> {
        let list = fs::read_to_string(self.own_list(worker)).unwrap_or_default();
        list.split_terminator('\0').map(str::to_owned).collect()
    }

    fn grant(&self, worker: Worker, database: &str) -> Result<(), Blocked> {
        let list: String = self.own(worker).iter().map(|known| format!("{known}\0")).collect();
        mutate_harness::write(&self.own_list(worker), format!("{list}{database}\0"))
    }
}

impl Drop for Sharing<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

struct Uncopied {
    database: String,
    reason: String,
    /// A sentence, or nothing where no grant would help.
    grant: String,
}

impl Uncopied {
    fn refusal(&self) -> Blocked {
        let Self { database, reason, grant } = self;
        let start = if grant.is_empty() { "Have".to_owned() } else { format!("{grant} Or have") };
        Blocked::Environment {
            problem: format!(
                "the tests use {database}, of which no copy can be made: {reason}. A mutant could destroy its data, so none was run on it"
            ),
            fix: format!(
                "{start} `setup` under `[sandbox]` in mutate.toml make a database for each MUTATE_WORKER, and have the tests use it."
            ),
        }
    }
}
