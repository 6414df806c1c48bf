//! Ruby outside `.rb` files, and under names that seem to excuse it.

use super::Line::{Bare, Caught, Missed};
use super::gem;

#[test]
fn name_of_a_folder_or_a_method_hides_no_logic() {
    let library = "require 'shop/vendor/payout'
require 'shop/card'
class Desk < Card
  def review(name, strikes)
+    warn(name) if strikes >= 3
  end

  def settle(card, total, discount)
+    logger.info(card.capture(total - discount))
+    logger.info(card.describe(total + discount))
  end
end
";
    let card = "class Card\n  def warn(name) = @warned << name\n  def capture(n)\n    @spent = n\n  end\n  def describe(n) = n.to_s # Not @n = n, nor n.save!\nend\n";
    let payout = "# Payouts.\n+def payout(sales) = sales > 100 ? sales : 0\n";
    let script =
        "+#!/usr/bin/env ruby\n+puts(\n+  Integer(ARGV[0]) >= 10 ?\n+  'bulk' : 'single')\n";
    let others =
        [("lib/shop/card.rb", card), ("lib/shop/vendor/payout.rb", payout), ("exe/shop", script)];
    let checkout = gem(
        library,
        "assert_equal %W[bulk\\n single\\n], [`ruby exe/shop 50`, `ruby exe/shop 1`]",
        &others,
    );
    checkout.report(&[]).assert_lines(
        &checkout,
        1,
        &[
            ("lib/shop.rb", "strikes >= 3", Missed),
            ("lib/shop.rb", "total - discount", Missed),
            ("lib/shop.rb", "total + discount", Bare),
            ("lib/shop/vendor/payout.rb", "sales > 100", Missed),
            ("exe/shop", ">= 10", Missed),
            ("exe/shop", "'bulk'", Caught),
        ],
    );
}

#[test]
fn haml_and_slim_take_switches() {
    let library = "require 'haml'\nrequire 'slim'
def page(kind, total) = Tilt.new(File.join(__dir__, \"page.#{kind}\")).render(nil, total: total).gsub(/\\s/, '').tr(\"'\", '\"')
";
    let haml = "%ul\n+  - [1, 2].each do |n|\n+    %li{id: total - n}= total * n\n+- if total + 5 > 0\n+  %p #{total / 2}\n";
    let slim = "ul\n+  - [1, 2].each do |n|\n+    li id=(total - n) = total * n\n+- if total + 5 > 0\n+  p #{total / 2}\n";
    let test = "%w[haml slim].each { assert_includes page(_1, 8), '<liid=\"7\">8</li><liid=\"6\">16</li></ul><p>4</p>' }";
    let others = [
        ("lib/page.haml", haml),
        ("lib/page.slim", slim),
        ("mutate.toml", "operators = ['arithmetic']\n"),
    ];
    let checkout = gem(library, test, &others);
    let report = checkout.report(&[]);
    for path in ["lib/page.haml", "lib/page.slim"] {
        report.assert_lines(
            &checkout,
            1,
            &[
                (path, "total * n", Caught),
                (path, "total + 5", Missed),
                (path, "total / 2", Caught),
            ],
        );
    }
    assert_eq!(report.mutants().iter().filter(|it| it["evidence"]["fired"] == true).count(), 8);
}

#[test]
fn view_or_task_that_an_adapter_breaks_is_unviable() {
    let adapter = "import json, sys
def mutant(f):
    at = f['text'].index('1 + 2')
    return {'start': at, 'end': at + 1, 'replacement': '(', 'operator': 'constant'}
files = [{'path': f['path'], 'mutants': [mutant(f)] if '1 + 2' in f['text'] else []} for f in json.load(sys.stdin)['files']]
json.dump({'version': 1, 'files': files}, sys.stdout)
";
    let config = "[adapters.blunt]\nfiles = ['lib/*.erb', 'lib/*.rake']\ncommand = ['python3', 'blunt.py']\nrunner = 'ruby'\n";
    let others = [
        ("blunt.py", adapter),
        ("mutate.toml", config),
        ("lib/a.erb", "+<%= 1 + 2 %>\n"),
        ("lib/a.rake", "+1 + 2\n"),
    ];
    let checkout = gem(
        "require 'erb'\n",
        "load 'lib/a.rake'\nERB.new(File.read('lib/a.erb')).result",
        &others,
    );
    assert_eq!(checkout.report(&[]).with_status("unviable").len(), 2);
}
