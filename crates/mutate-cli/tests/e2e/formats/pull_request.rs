//! A forge's repository with an open pull request, and the YAML that CI reads.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::checkout::{Checkout, Run};

pub(super) const MERGE_REF: &str = "refs/pull/1/merge";

const TEST: &str = "\
require 'minitest/autorun'
require_relative '../lib/price'

class PriceTest < Minitest::Test
  def test_bulk
    assert bulk?(20)
    refute bulk?(2)
  end
end
";

/// The branch `change` adds `lib/price.rb`, with its boundary untested. `main` has moved on since.
pub(super) fn forge() -> Checkout {
    let forge = Checkout::new(&[("lib/old.rb", "def old(a)\n  a + 1\nend\n")]);
    forge.branch().write("lib/price.rb", "def bulk?(count)\n  count >= 10\nend\n");
    forge.write("test/price_test.rb", TEST).commit().git(&["checkout", "-q", "main"]);
    forge.write("lib/later.rb", "def later(a)\n  a - 1\nend\n").commit();
    forge.git(&["checkout", "-q", "--detach"]);
    forge.git(&["merge", "-q", "--no-ff", "--no-edit", "change"]);
    forge.git(&["update-ref", MERGE_REF, "HEAD"]);
    forge
}

/// Checks one commit out as CI does: detached, and with no branch. A depth of 0 is all history.
pub(super) fn fetch(forge: &Checkout, into: &Checkout, commit: &str, depth: u64) {
    into.git(&["init", "-q"]);
    into.git(&["remote", "add", "origin", &format!("file://{}", forge.root.display())]);
    match depth {
        0 => into.git(&["fetch", "-q", "origin", commit]),
        _ => into.git(&["fetch", "-q", &format!("--depth={depth}"), "origin", commit]),
    };
    into.git(&["checkout", "-q", "--detach", commit]);
}

pub(super) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A YAML file of this repository, as Ruby reads it.
pub(super) fn yaml(path: &str) -> Value {
    let mut ruby = Command::new("ruby");
    ruby.args(["-ryaml", "-rjson", "-e", "puts YAML.load_file(ARGV[0]).to_json"]);
    let run = Run::of(ruby.arg(repository().join(path)));
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{path}: {}", run.stderr))
}
