//! A pool of worker dirs, each with the file through which its switches are set and read.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::sync::Mutex;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Limits, Number, Value};
use mutate_sandbox::{Command, Finished, Sandbox, WorkerDir};

use super::{cannot, lock};

// The layout of `Channel` in `runtime.rs`.
const AGREED: usize = 4;
const DIFFERED: usize = 5;
const INCOMPARABLE: usize = 6;
const PROBING: usize = 7;
const MARKS: usize = 8;
const SIZE: u64 = MARKS as u64 + (1 << 20);
const REACHED: u8 = 1;
const REACHED_AT_START: u8 = 2;
const ALSO_ON: u8 = 4;

pub(super) struct WorkerDirs<'a> {
    sandbox: &'a Sandbox,
    /// The runtime has this path compiled in.
    pub(super) folder: Utf8PathBuf,
    idle: Mutex<HashMap<usize, Vec<Connected<'a>>>>,
}

/// A worker dir and its channel.
pub(super) struct Connected<'a> {
    worker_dir: WorkerDir<'a>,
    path: Utf8PathBuf,
    channel: File,
}

/// What the switches recorded.
#[derive(Default)]
pub(super) struct Record {
    pub(super) reached: BTreeSet<Number>,
    /// Reached before `main`.
    pub(super) persistent: BTreeSet<Number>,
    pub(super) differed: Option<bool>,
    pub(super) values: Vec<Value>,
}

impl<'a> WorkerDirs<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, name: &str) -> Result<Self, Blocked> {
        let folder = sandbox.store(name)?.join("channels");
        super::build_dir::empty(&folder)?;
        Ok(Self { sandbox, folder, idle: Mutex::default() })
    }

    /// Lends out a worker dir of this worker.
    pub(super) fn with<T>(
        &self,
        worker: usize,
        job: impl FnOnce(&mut Connected<'a>) -> Result<T, Blocked>,
    ) -> Result<T, Blocked> {
        let idle = lock(&self.idle).entry(worker).or_default().pop();
        let mut connected = idle.map_or_else(|| self.wire(worker), Ok)?;
        let result = job(&mut connected)?;
        lock(&self.idle).entry(worker).or_default().push(connected);
        Ok(result)
    }

    fn wire(&self, worker: usize) -> Result<Connected<'a>, Blocked> {
        let worker_dir = self.sandbox.worker_dir(worker)?;
        let path = self.folder.join(format!("{:010}", worker_dir.session()));
        let file = File::options().read(true).write(true).create(true).truncate(true).open(&path);
        let sized = file.and_then(|file| file.set_len(SIZE).map(|()| file));
        let channel = sized.map_err(cannot("create", &path))?;
        Ok(Connected { worker_dir, path, channel })
    }
}

impl Connected<'_> {
    pub(super) fn run(&mut self, command: &Command, limits: Limits) -> Result<Finished, Blocked> {
        self.worker_dir.run(command, limits)
    }

    /// Runs a command, and gives its standard output apart, as `read` takes it from a file.
    pub(super) fn capture<T>(
        &mut self,
        mut command: Command,
        limits: Limits,
        read: impl FnOnce(&Utf8Path) -> std::io::Result<T>,
    ) -> Result<(Finished, T), Blocked> {
        let path = self.path.with_extension("out");
        File::create(&path).map_err(cannot("create", &path))?;
        command.stdout = Some(path.clone());
        let finished = self.run(&command, limits);
        let output = read(&path).map_err(cannot("read", &path));
        // Cargo's output holds the environment, which may hold secrets.
        fs::remove_file(&path).map_err(cannot("remove", &path))?;
        Ok((finished?, output?))
    }

    /// Does `job` with `mutants` on, among `count` switches. They are all off at any other time,
    /// since the same worker dir also compiles, and a macro may hold switches.
    pub(super) fn switched<T>(
        &mut self,
        mutants: &[Number],
        probe: bool,
        count: usize,
        job: impl FnOnce(&mut Self) -> Result<T, Blocked>,
    ) -> Result<(T, Record), Blocked> {
        let mut bytes = vec![0; MARKS + count];
        let selected = mutants.first().map_or(0, |number| number.wrapping_add(1));
        mutants.iter().skip(1).for_each(|number| bytes[MARKS + *number as usize] = ALSO_ON);
        bytes[..AGREED].copy_from_slice(&selected.to_ne_bytes());
        bytes[PROBING] = probe.into();
        self.channel.write_all_at(&bytes, 0).map_err(cannot("write", &self.path))?;
        let shown = self.path.with_file_name("values");
        if probe {
            File::create(&shown).map_err(cannot("create", &shown))?;
        }
        let result = job(self);
        let values = if probe { take_values(&shown) } else { Vec::new() };
        let result = result?;
        self.channel.read_exact_at(&mut bytes, 0).map_err(cannot("read", &self.path))?;
        let set = if mutants.len() > 1 { bytes.len() } else { AGREED };
        self.channel.write_all_at(&vec![0; set], 0).map_err(cannot("write", &self.path))?;

        let marked = |mark: u8| {
            let flags = (0..).zip(&bytes[MARKS..]);
            flags.filter(|(_, flag)| **flag & !ALSO_ON == mark).map(|(number, _)| number).collect()
        };
        let differed = match (bytes[DIFFERED], bytes[AGREED], bytes[INCOMPARABLE]) {
            (1, _, _) => Some(true),
            (_, 1, 0) => Some(false),
            _ => None,
        };
        Ok((
            result,
            Record {
                reached: marked(REACHED),
                persistent: marked(REACHED_AT_START),
                differed,
                values,
            },
        ))
    }

    /// Points a command's switches at this channel.
    pub(super) fn connect(&self, command: Command) -> Command {
        command.env("MUTATE_CHANNEL", self.path.as_str())
    }
}

/// Removes the file, since values may be secrets.
fn take_values(path: &Utf8Path) -> Vec<Value> {
    let bytes = fs::read(path).unwrap_or_default();
    fs::remove_file(path).ok();
    let value = |line: &str| {
        let mut fields = line.splitn(3, '\t').map(str::to_owned);
        let moment = serde_json::from_value(fields.next()?.into()).ok()?;
        Some(Value { moment, name: fields.next()?, text: fields.next() })
    };
    String::from_utf8_lossy(&bytes).lines().filter_map(value).collect()
}
