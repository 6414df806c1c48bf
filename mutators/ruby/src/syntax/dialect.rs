//! The kinds of file that hold Ruby, told from a path.

use camino::Utf8Path;

/// Ruby that is evaluated inside a method or a block, to make a page.
const VIEWS: &[&str] = &["jbuilder", "builder", "rabl", "ruby", "arb", "axlsx", "prawn"];
/// Files of `config/` that set up a server, a deployment or one environment.
const DEPLOYMENT: &[&str] =
    &["environments", "deploy", "boot", "puma", "unicorn", "pitchfork", "spring", "schedule", "ci"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Dialect {
    #[default]
    Plain,
    /// Jbuilder and its like.
    View,
    /// Bare settings, with logic among them: `config/` and `config.ru`.
    Settings,
    /// Settings that no test can load under other conditions.
    Deployment,
    /// Rake tasks, among settings.
    Tasks,
    Erb,
    Haml,
    Slim,
}

impl Dialect {
    pub(crate) fn of(path: &Utf8Path) -> Self {
        match path.extension() {
            Some("erb") => Self::Erb,
            Some("haml") => Self::Haml,
            Some("slim") => Self::Slim,
            Some("ru") => Self::Settings,
            Some("rake") => Self::Tasks,
            None if path.ends_with("Rakefile") => Self::Tasks,
            Some(other) if VIEWS.contains(&other) => Self::View,
            _ => match below_config(path) {
                Some(name) if DEPLOYMENT.contains(&name) => Self::Deployment,
                Some(_) => Self::Settings,
                None => Self::Plain,
            },
        }
    }

    pub(crate) fn is_template(self) -> bool {
        matches!(self, Self::Erb | Self::Haml | Self::Slim)
    }

    /// Whether it is compiled inside a method, where `yield` is allowed.
    pub(crate) fn is_view(self) -> bool {
        self.is_template() || self == Self::View
    }
}

/// The file's or folder's name after `config/`, unless that lies in source, or is a pack that has some.
pub(super) fn below_config(path: &Utf8Path) -> Option<&str> {
    let mut parts = path.iter().take_while(|part| !matches!(*part, "app" | "lib"));
    let folders = parts.by_ref().skip_while(|part| *part != "config").collect::<Vec<_>>();
    let last = folders.iter().rposition(|part| *part == "config")?;
    Utf8Path::new(*folders.get(last + 1)?).file_stem()
}
