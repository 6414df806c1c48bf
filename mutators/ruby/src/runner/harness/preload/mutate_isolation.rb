# frozen_string_literal: true

# `RUBYOPT` names this file, so that a Ruby process that a test starts is isolated like the test.
# A view cannot load the switch itself.
# A `test-command` may start a Ruby that is too old to parse the harness.
if (RUBY_VERSION.split('.').map(&:to_i) <=> [3, 1]) >= 0
  require_relative '../isolation'
  require_relative '../switch'
end
