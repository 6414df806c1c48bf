//! Where Ruby projects keep the test of a source file.

use camino::{Utf8Path, Utf8PathBuf};

/// `app/models/order.rb` is tested in `test/models/order_test.rb`, or its RSpec counterpart.
pub(super) fn of(files: &[Utf8PathBuf], source: &Utf8Path) -> Utf8PathBuf {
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
        let place = |source: &str| super::of(&files, source.into());
        assert_eq!(place("app/models/order.rb"), "test/models/order_test.rb");
        assert_eq!(place("api/lib/tax/rate.rb"), "api/spec/tax/rate_spec.rb");
        assert_eq!(place("tool.rb"), "test/tool_test.rb");
    }
}
