//! Linux: which of many folders have been written to, without looking in each.

use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;

use camino::{Utf8Path, Utf8PathBuf};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::Touched;

/// Writes through a memory map are seen only when the file is closed.
const WRITES: WatchFlags = WatchFlags::ATTRIB
    .union(WatchFlags::CLOSE_WRITE)
    .union(WatchFlags::CREATE)
    .union(WatchFlags::DELETE)
    .union(WatchFlags::MODIFY)
    .union(WatchFlags::MOVE)
    .union(WatchFlags::DONT_FOLLOW)
    .union(WatchFlags::ONLYDIR);

pub(crate) struct Watcher {
    queue: OwnedFd,
    names: HashMap<i32, Utf8PathBuf>,
}

impl Watcher {
    pub(crate) fn new() -> Option<Self> {
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        Some(Self { queue, names: HashMap::new() })
    }

    /// Reports writes in `folder` under `name`. None past the user's quota of watches.
    pub(crate) fn watch(&mut self, folder: &Utf8Path, name: Utf8PathBuf) -> Option<()> {
        let id = inotify::add_watch(&self.queue, folder.as_std_path(), WRITES).ok()?;
        self.names.insert(id, name);
        Some(())
    }

    /// Since the last call. None if events were lost.
    pub(crate) fn touched(&mut self) -> Option<Touched> {
        let mut buffer = vec![MaybeUninit::uninit(); 64 << 10];
        let (mut events, mut touched) =
            (inotify::Reader::new(&self.queue, &mut buffer), Touched::default());
        loop {
            let event = match events.next() {
                Ok(event) => event,
                Err(error) => return (error == Errno::AGAIN).then_some(touched),
            };
            // An overflow of the queue has an id that is no folder's.
            let folder = self.names.get(&event.wd())?;
            touched.add(folder);
            if event.events().contains(ReadFlags::ISDIR)
                && let Some(name) = event.file_name()
            {
                touched.trees.insert(folder.join(&*name.to_string_lossy()));
            }
        }
    }
}
