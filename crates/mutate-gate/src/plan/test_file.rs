//! Where a test belongs for a source file that no test reaches.

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Role;

use crate::change::Change;

pub(crate) fn test_file(change: &Change, source: &Utf8Path) -> Option<Utf8PathBuf> {
    namesake(change, source).or_else(|| match source.extension()? {
        "rs" => Some(source.to_owned()),
        "rb" => Some(ruby_convention(change.tree().files(), source)),
        _ => None,
    })
}

/// The test file named after it whose folders are most like its own.
pub(crate) fn namesake(change: &Change, source: &Utf8Path) -> Option<Utf8PathBuf> {
    let stem = source.file_stem()?;
    let names = [stem, &format!("{stem}_test"), &format!("{stem}_spec"), &format!("test_{stem}")];
    let named = change.tree().files().iter().filter(|file| {
        file.extension() == source.extension()
            && file.file_stem().is_some_and(|stem| names.contains(&stem))
            && change.role(file) == Role::Test
    });
    let shared = |file: &Utf8Path| file.iter().filter(|a| source.iter().any(|b| *a == b)).count();
    named.max_by_key(|file| shared(file)).cloned()
}

/// `app/models/order.rb` is tested in `test/models/order_test.rb`, or its RSpec counterpart.
fn ruby_convention(files: &[Utf8PathBuf], source: &Utf8Path) -> Utf8PathBuf {
    let top = source.ancestors().filter(|dir| dir.ends_with("app") || dir.ends_with("lib")).last();
    let project = top.and_then(Utf8Path::parent).unwrap_or("".into());
    let below = top.and_then(|top| source.strip_prefix(top).ok()).unwrap_or(source);
    let specs = project.join("spec");
    let kind = if files.iter().any(|file| file.starts_with(&specs)) { "spec" } else { "test" };
    project.join(kind).join(format!("{}_{kind}.rb", below.with_extension("")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn new_ruby_test_goes_where_the_project_keeps_its_tests() {
        let files = ["api/spec/spec_helper.rb".into(), "test/test_helper.rb".into()];
        let place = |source: &str| super::ruby_convention(&files, source.into());
        assert_eq!(place("app/models/order.rb"), "test/models/order_test.rb");
        assert_eq!(place("api/lib/tax/rate.rb"), "api/spec/tax/rate_spec.rb");
        assert_eq!(place("tool.rb"), "test/tool_test.rb");
    }
}
