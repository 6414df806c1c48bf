# frozen_string_literal: true

module MUTATE__
  # Tests that exist only with a mutant, since they are made from the mutated code. Each runs with
  # the nearest test that exists without it, which then answers for both.
  module NewTests
    class << self
      # By the selector of that test.
      def of(framework)
        known = File.binread("#{FOLDER}/#{framework.suite}.known").split("\n")
        found = known.map { |selector| framework.find(selector) }
        old = found.each_with_object({}.compare_by_identity) { |test, all| all[test] = true }
        framework.tests.reject { |test| old[test] }.group_by { |test| known[nearest(found, test)] }
      end

      private

      def nearest(found, added)
        found.rindex { |test| test && test.file == added.file && test.line == added.line } ||
          found.index { |test| test && test.file == added.file } || 0
      end
    end
  end
end
