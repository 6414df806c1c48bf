//! `mutate init`: a first `mutate.toml`, whose settings are the defaults or are commented out.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Role};
use mutate_scope::Selection;

use crate::change::Change;
use crate::languages::Language;
use crate::{change, config, ignores};

const ADAPTER: &str = r#"
# No Rust or Ruby was found here. Another language needs an adapter:
# [adapters.python]
# files = ["**/*.py"]
# command = ["python3", "tools/adapter.py"]
# test-command = ["python3", "-m", "unittest"]
"#;

/// The config that holds in the working folder, whether or not it can be read.
pub fn existing_config(here: &Utf8Path) -> Result<Option<Utf8PathBuf>, Blocked> {
    let (checkout, dir) = change::locate(here)?;
    let mut candidates = dir.ancestors().map(|folder| folder.join(config::FILE));
    Ok(candidates.find(|path| checkout.root().join(path).symlink_metadata().is_ok()))
}

/// For a folder with no [`existing_config`]. Gives the path that it wrote.
pub fn init(here: &Utf8Path) -> Result<Utf8PathBuf, Blocked> {
    let change = Change::open(here, &Selection::All, false)?;
    let path = folder(&change)?.join(config::FILE);
    let text = text(&change, path.parent().unwrap_or(&path));
    mutate_sandbox::write_atomically(&change.root().join(&path), text.as_bytes())?;
    Ok(path)
}

/// Beside the ignore list, which would otherwise stop counting; or else the top of the project
/// that holds the working folder.
fn folder(change: &Change) -> Result<Utf8PathBuf, Blocked> {
    let list = ignores::place(change)?;
    let holds = |folder: &Utf8Path, name| change.root().join(folder).join(name).is_file();
    let manifests = || change.languages.all().filter_map(|it| it.tester(&change.config).manifest);
    let is_project = |folder: &&Utf8Path| manifests().any(|name| holds(folder, name));
    let beside_list = list.parent().filter(|folder| holds(folder, config::IGNORE_FILE));
    let project = || change.dir.ancestors().filter(is_project).last();
    Ok(beside_list.or_else(project).map(Utf8Path::to_owned).unwrap_or_default())
}

fn text(change: &Change, folder: &Utf8Path) -> String {
    let (mut languages, mut globs) = (BTreeSet::new(), BTreeSet::new());
    for file in change.tree().files() {
        if let Ok(below) = file.strip_prefix(folder)
            && let Some((language, Role::Source)) = change.languages.claim(change.tree(), file)
        {
            languages.insert(language.name());
            let top = below.parent().and_then(|parent| parent.iter().next());
            globs.extend(top.map(|top| format!("{}/**", globset::escape(top))));
        }
    }
    let first = globs.first().map_or("src", |glob| glob.trim_end_matches("/**"));
    let exclude = toml::Value::from(vec![format!("{first}/generated/**")]);
    let include = if globs.is_empty() { vec!["**".to_owned()] } else { Vec::from_iter(globs) };
    let include = toml::Value::from(include);
    let mut text = format!(
        r#"# Settings for `mutate`. All are optional, and paths start at this folder.
# A change cannot loosen its own gate: commit a looser setting by itself, and it holds from then on.

threshold = 90                      # the percentage of a change's mutants that tests must notice
# new-ignores = "review"            # block a change that passes only by its own new ignores
# include = {include}
# exclude = {exclude}

[sandbox]
# writable = ["~/.cache/fixtures"]  # where else tests may write, outside their copy of the checkout
"#
    );
    let found = change.languages.built_in().filter(|it| languages.contains(it.name()));
    text.extend(found.map(Language::first_settings));
    text.extend(languages.is_empty().then_some(ADAPTER));
    text
}
