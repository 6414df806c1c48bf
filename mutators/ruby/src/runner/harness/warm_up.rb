# frozen_string_literal: true

module MUTATE__
  # Does once, before any fork, what the first test of every run would do again.
  # A mutant that this reaches boots on a branch, like any other that the boot reaches.
  module WarmUp
    def self.run(_framework)
      GC.start
    end
  end
end
