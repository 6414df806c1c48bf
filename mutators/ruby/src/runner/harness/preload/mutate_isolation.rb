# frozen_string_literal: true

# `RUBYOPT` names this file, so that a Ruby process that a test starts is isolated like the test.
require_relative '../isolation'
