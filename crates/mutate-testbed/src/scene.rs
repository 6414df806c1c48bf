//! A throwaway checkout, beside a cache folder and a folder of stand-ins for tools.

use std::fs;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_sandbox::{Cache, Checkout, Policy, Sandbox};
use tempfile::TempDir;

pub struct Scene {
    pub top: Utf8PathBuf,
    pub root: Utf8PathBuf,
    pub cache: Utf8PathBuf,
    pub tracked: Vec<Utf8PathBuf>,
    /// Its `PATH` starts with the stand-ins.
    pub policy: Policy,
    _scratch: TempDir,
}

impl Scene {
    pub fn new(tracked: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let top = Utf8PathBuf::try_from(scratch.path().canonicalize().unwrap()).unwrap();
        let root = top.join("the café/project");
        fs::create_dir_all(&root).unwrap();
        tracked.iter().for_each(|(path, text)| write(&root.join(path), text));
        let path = format!("{top}/tools:{}", std::env::var("PATH").unwrap());
        let policy = Policy {
            confine: false,
            writable: Vec::new(),
            env: [("PATH".to_owned(), path)].into(),
            setup: Vec::new(),
            teardown: Vec::new(),
            cache_limit: u64::MAX,
            build_time: Duration::from_secs(600),
            jobs: 1,
            deadline: None,
        };
        let tracked = tracked.iter().map(|(path, _)| path.into()).collect();
        Self { cache: top.join("cache"), top, root, tracked, policy, _scratch: scratch }
    }

    /// Sets a variable for every command in a worker dir.
    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.policy.env.insert(name.to_owned(), value.into());
    }

    pub fn checkout(&self) -> Checkout {
        Checkout::on_disk(self.root.clone(), self.tracked.clone())
    }

    pub fn open(&self) -> Sandbox {
        self.open_with(self.checkout(), &|| {})
    }

    pub fn open_with(&self, checkout: Checkout, on_wait: &dyn Fn()) -> Sandbox {
        let cache = Cache::under(&self.cache, &checkout.root);
        Sandbox::open(&cache, checkout, self.policy.clone(), on_wait).unwrap()
    }

    /// Makes `tools/NAME` run a shell script, which may use what `stand_in.sh` defines.
    pub fn tool(&self, name: &str, script: &str) -> Utf8PathBuf {
        let link = self.top.join("tools").join(name);
        write(format!("{link}.sh").as_ref(), script);
        if !link.exists() {
            let stand_in = concat!(env!("CARGO_MANIFEST_DIR"), "/src/stand_in.sh");
            std::os::unix::fs::symlink(stand_in, &link).unwrap();
        }
        link
    }

    /// What the tools have logged since the last call.
    pub fn log(&self) -> String {
        let path = self.top.join("log");
        let text = fs::read_to_string(&path).unwrap_or_default();
        write(&path, "");
        self.portable(text)
    }

    /// With `<checkout>`, `<kept>`, `<top>` or a copy's `<name>` for the path of each.
    pub fn portable(&self, text: impl ToString) -> String {
        let notes = Cache::under(&self.cache, &self.root).notes().unwrap();
        let kept = notes.parent().unwrap();
        let copies = format!("{}/copies/{}/", self.cache, kept.file_name().unwrap());
        let text = text.to_string();
        let mut parts = text.split(&copies);
        let start = parts.next().unwrap_or_default().to_owned();
        let text = parts.fold(start, |all, part| {
            all + "<" + &part.replacen(&format!("/tree{}", self.root), ">", 1)
        });
        let folders = [(&*self.root, "<checkout>"), (kept, "<kept>"), (&self.top, "<top>")];
        folders.iter().fold(text, |text, (folder, name)| text.replace(folder.as_str(), name))
    }
}

/// Makes the file's folder too.
pub fn write(path: &Utf8Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
