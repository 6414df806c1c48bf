//! Restore mutants, from the change to the ignore list.

use super::Line::{Caught, Missed};
use super::{gem, krate};
use crate::checkout::{Checkout, Report};

fn restores(report: &Report) -> Vec<String> {
    let restores = report.mutants().iter().filter(|it| it["operator"] == "restore");
    restores.map(|it| it["replacement"].as_str().unwrap().trim().to_owned()).collect()
}

#[test]
fn removed_check_needs_a_test_that_shows_it_was_meant() {
    let library = "pub fn withdraw(balance: i64, amount: i64) -> Option<i64> {
-    if amount > balance {
-        return None;
-    }
    Some(balance - amount)
}
pub fn deposit(balance: i64, amount: i64) -> Option<i64> {
-    if amount == 0 { return None; }
    Some(balance + amount)
}
#[test] fn pays() { assert_eq!(withdraw(10, 3), Some(7)); }
+#[test] fn takes_nothing() { assert_eq!(deposit(1, 0), Some(1)); }
";
    let checkout = krate("", library, &[]);
    let report = checkout.report(&[]);
    let lines =
        [("src/lib.rs", "balance - amount", Missed), ("src/lib.rs", "balance + amount", Caught)];
    report.assert_lines(&checkout, 1, &lines);
    assert!(
        report
            .mutants()
            .iter()
            .all(|it| it["start_byte"] == it["end_byte"] && it["evidence"]["engine"] == "fast")
    );

    let diff = checkout.scratch.path().join("change.diff");
    std::fs::write(&diff, checkout.git(&["diff", "-U0", "main"]) + "\n").unwrap();
    assert_eq!(
        restores(&checkout.report(&["list", "--diff", diff.to_str().unwrap()])),
        restores(&report)
    );
    checkout.git(&["add", "-A"]);
    assert_eq!(restores(&checkout.report(&["list", "--staged"])), restores(&report));

    let id = report.mutants()[0]["id"].as_str().unwrap();
    std::fs::remove_dir_all(&checkout.cache).unwrap();
    assert_eq!(checkout.mutate(&["ignore", id, "--reason", "Callers check the balance."]).code, 0);
    assert!(checkout.mutate(&["ignore", "--prune"]).stdout.starts_with("No entry"));
}

#[test]
fn ruby_statement_is_restored_behind_a_switch_or_at_a_methods_end() {
    let library = "module Shop
  def self.pay(user, paid)
-    raise ArgumentError unless user
    paid << user
-    paid.uniq!
  end
end
";
    let checkout = gem(library, "assert_equal [nil], Shop.pay(nil, [])", &[]);
    let (fast, plain) = (checkout.report(&[]), checkout.report(&["--engine=plain"]));
    assert_eq!(fast.outcomes(), plain.outcomes());
    assert_eq!(fast.with_status("killed").len(), 2);
}

fn listed(files: &[(&str, &str)]) -> Vec<String> {
    let checkout: Checkout = super::change(files);
    restores(&checkout.report(&["list"]))
}

#[test]
fn code_that_moved_or_whose_names_are_gone_is_not_restored() {
    let controller = "class Posts
-  before_action :require_login
-  before_action :track
+  include Auditing
+  after_action :audit
  def show
-    authorize @post
-    Audit.record(@post, current_user)
-    @post.rank_again
+    # authorize @post
    render
  end
-  def track = 1
end
";
    let post = "class Post\n  def title = 1\n-  def rank_again = 2\nend\n";
    let auditing = "+module Auditing\n+  def audit = Audit.record(@post, current_user)\n+end\n";
    let others = ("app/base.rb", "class Base\n  def require_login = 1\nend\n");
    let files = [
        ("app/posts.rb", controller),
        ("app/post.rb", post),
        ("app/auditing.rb", auditing),
        others,
    ];
    assert_eq!(listed(&files), ["before_action :require_login", "authorize @post"]);
}
