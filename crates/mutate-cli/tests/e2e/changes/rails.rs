//! A Rails application's views, tasks, initializers and routes.

use super::Line::{Bare, Caught, Missed};
use super::change_in;
use crate::checkout::Checkout;

#[test]
fn views_tasks_and_config_are_judged_without_a_boot_for_each_mutant() {
    let (view, task) = ("app/views/receipts/show.html.erb", "lib/tasks/purge.rake");
    let (initializer, routes) = ("config/initializers/throttle.rb", "config/routes.rb");
    let test = "require 'test_helper'
class ReceiptsTest < ActionDispatch::IntegrationTest
  test('shows') { get '/receipts/500'; assert_includes response.body, '<p>500</p>' }
  test('throttles') { assert_equal [false, true], [1, 900].map { Throttle.blocked?(_1) } }
end
";
    let checkout = change_in(
        Checkout::example("rails-shop"),
        &[
            (
                "app/controllers/receipts_controller.rb",
                "class ReceiptsController < ActionController::Base\n  def show = @total = params[:id].to_i\nend\n",
            ),
            (
                view,
                "<h1>Receipt</h1>\r\n+<p><%= @total %></p>\r\n+<% if @total > 100 -%>\r\n+  <a class=\"é\">Refund</a>\r\n+<% end %>\r\n",
            ),
            (
                task,
                "+desc 'Purges'\n+task purge: :environment do\n+  Order.find_each { |order| order.destroy if order.total < 1 }\n+end\n",
            ),
            (
                initializer,
                "+Rails.application.config.time_zone = 'UTC'\n+module Throttle\n+  def self.blocked?(hits) = hits > 100\n+end\n",
            ),
            (
                routes,
                "Rails.application.routes.draw do\n+  get '/about', to: 'receipts#show'\n+  get '/receipts/:id', to: 'receipts#show', constraints: { id: /\\d+/ }\nend\n",
            ),
            ("test/receipts_test.rb", test),
        ],
    );
    let report = checkout.report(&["--tests", "test/receipts_test.rb"]);
    report.assert_lines(
        &checkout,
        1,
        &[
            (view, "<%= @total", Caught),
            (view, "@total > 100", Missed),
            (task, "desc", Bare),
            (task, "order.total < 1", Missed),
            (initializer, "time_zone", Bare),
            (initializer, "hits > 100", Missed),
            (routes, "/about", Bare),
            (routes, "constraints", Missed),
        ],
    );
    assert!(
        report.on(&checkout, view, "@total > 100").iter().all(|it| it["evidence"]["fired"] == true)
    );
}
