# frozen_string_literal: true

# `RUBYOPT` names this file, so that a Ruby process that a test starts is isolated like the test.
# A view cannot load the switch itself.
require_relative '../isolation'
require_relative '../switch'
