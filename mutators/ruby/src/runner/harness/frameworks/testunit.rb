# frozen_string_literal: true

module MUTATE__
  module Frameworks
    # The test-unit tests among those loaded. A handle is the test's suites, outermost first, and
    # then the test.
    class TestUnit
      class << self
        def loaded? = defined?(::Test::Unit::AutoRunner)

        def owns?(test) = !test.handle.first.is_a?(Class)

        def take_over
          return unless loaded?

          require 'test/unit/collector/descendant'
          require 'test/unit/ui/testrunnermediator'
          ::Test::Unit::AutoRunner.need_auto_run = false
        end

        def collect = loaded? ? leaves(::Test::Unit::Collector::Descendant.new.collect, []) : []

        def run(tests, trial) = new(trial).run(tests)

        private

        def leaves(suite, path)
          suite.tests.flat_map do |test|
            next leaves(test, [*path, test]) if test.is_a?(::Test::Unit::TestSuite)

            file, line = test.method(test.method_name).source_location
            name = "#{test.class.name}##{test.name.delete_suffix("(#{test.class.name})")}"
            [Test.new(name, file, line, [*path, test])]
          end
        end
      end

      def initialize(trial)
        @trial = trial
        @tests = {}.compare_by_identity
        @faults = []
      end

      def run(tests)
        root = fill(::Test::Unit::TestSuite.new, tests, 0)
        mediator = ::Test::Unit::UI::TestRunnerMediator.new(root)
        mediator.add_listener(::Test::Unit::TestResult::FAULT) { |fault| @faults << fault }
        mediator.add_listener(::Test::Unit::TestSuite::FINISHED_OBJECT) { |suite| shut_down(suite) }
        mediator.add_listener(::Test::Unit::TestCase::STARTED_OBJECT) { |test| started(test) }
        mediator.add_listener(::Test::Unit::TestCase::FINISHED_OBJECT) { |test| finished(test) }
        mediator.run
      end

      private

      # Suites of our own, so that each class's `startup` and `shutdown` go around its tests.
      def fill(suite, tests, depth)
        tests.chunk_while { |one, other| one.handle[depth].equal?(other.handle[depth]) }.each do |chunk|
          node = chunk.first.handle[depth]
          next suite << node.dup.tap { |copy| @tests[copy] = chunk.first } if node.is_a?(::Test::Unit::TestCase)

          suite << fill(::Test::Unit::TestSuite.new(node.name, node.test_case), chunk, depth + 1)
        end
        suite
      end

      def started(test)
        throw :mutate_stop if @trial.stop?
        @trial.started(@tests.fetch(test))
      end

      def finished(test)
        @trial.finished(@tests.fetch(test), ending) { @faults.map(&:long_display).join("\n") }
        @faults.clear
      end

      def shut_down(suite)
        @trial.spoil(@tests.select { |copy, _| suite.test_case === copy }.values) if ending == :failed # rubocop:disable Style/CaseEquality
        @faults.clear
      end

      def ending
        labels = @faults.map(&:label)
        return :failed if labels.intersect?(%w[Failure Error])

        labels.intersect?(%w[Omission Pending]) ? :skipped : :passed
      end
    end
  end
end
