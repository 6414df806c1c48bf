//! What an edit to `.rspec` can do to the tests.

use mutate_core::Effect;

pub(super) fn effect([old, new]: [String; 2]) -> Option<Effect> {
    // Each of these changes what a test does, and not only whether it runs.
    let loading = |text: &str| {
        let options = format!(" {}", words(text));
        let is_loading =
            |it: &&str| ["r", "-require", "-dry-run"].iter().any(|name| it.starts_with(name));
        Vec::from_iter(options.split(" -").filter(is_loading).map(str::to_owned))
    };
    let effect = if loading(&old) == loading(&new) { Effect::Selects } else { Effect::Replaces };
    (words(&old) != words(&new)).then_some(effect)
}

fn words(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
