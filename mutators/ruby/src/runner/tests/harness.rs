use std::process::Command;

use expect_test::expect;
use mutate_testbed::{Scene, table};

use crate::runner::harness::{install, with_short_cuts, with_switch};

#[test]
fn every_file_of_the_harness_is_installed_and_hidden_from_git() {
    let scene = Scene::new(&[]);
    install(&scene.root).unwrap();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/src/runner/harness");
    let differences = Command::new("diff").args(["-r", source, scene.root.as_str()]).output();
    let differences = String::from_utf8(differences.unwrap().stdout).unwrap();
    assert_eq!(scene.portable(differences), "Only in <checkout>: .gitignore\n");
    assert_eq!(std::fs::read(scene.root.join(".gitignore")).unwrap(), b"*\n");
}

#[test]
fn the_switch_is_loaded_after_the_code_and_before_the_data() {
    let expected = expect![[r#"
        a
            a⏎BEGIN { defined?(::MUTATE__.on) || ::Kernel.require("\x2f\xc3\xa9/switch.rb".dup.force_encoding('UTF-8')) }⏎
        a␍⏎__END__␍⏎data⏎__END__
            a␍⏎⏎BEGIN { defined?(::MUTATE__.on) || ::Kernel.require("\x2f\xc3\xa9/switch.rb".dup.force_encoding('UTF-8')) }⏎__END__␍⏎data⏎__END__
        a = "__END__"⏎ __END__⏎b⏎
            a = "__END__"⏎ __END__⏎b⏎⏎BEGIN { defined?(::MUTATE__.on) || ::Kernel.require("\x2f\xc3\xa9/switch.rb".dup.force_encoding('UTF-8')) }⏎
    "#]];
    table(expected, |ruby| {
        vec![String::from_utf8(with_switch(ruby.as_bytes(), "/é".into())).unwrap()]
    });
}

#[test]
fn a_switch_looks_at_the_tables_before_it_calls() {
    let woven = with_short_cuts(b"(::MUTATE__.on(12) ? a : b) + ::MUTATE__.on(n)");
    let expected = "((::MUTATE__::OFF[12] ? false : ::MUTATE__::ON[12] || ::MUTATE__.on(12)) ? a : b) + ::MUTATE__.on(n)";
    assert_eq!(String::from_utf8(woven).unwrap(), expected);
}
