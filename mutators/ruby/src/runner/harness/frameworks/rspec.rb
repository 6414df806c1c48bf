# frozen_string_literal: true

require_relative '../suite_hooks'
require_relative 'listing'

module MUTATE__
  module Frameworks
    # What `rspec` would run, with the project's own `.rspec`, filters and hooks.
    class RSpec
      include Listing

      SEED = 1

      # Some examples, and the groups around them, in the order in which they are wanted.
      class Selection
        class << self
          attr_writer :current

          # Nil for a group that an example defines and runs for itself.
          def for(group) = (@current if @current&.include?(group.parent_groups.last))
        end

        attr_reader :examples

        def initialize(examples)
          @examples = examples
          @ranks = {}.compare_by_identity
          examples.each_with_index do |example, rank|
            [example, *example.example_group.parent_groups].each { |item| @ranks[item] ||= rank }
          end
        end

        def include?(item) = @ranks.key?(item)

        def order(items) = items.select { |item| include?(item) }.sort_by { |item| @ranks[item] }
      end

      # Narrows example groups to the current selection.
      module Narrowed
        def filtered_examples = Selection.for(self)&.order(examples) || super

        def descendant_filtered_examples
          Selection.for(self)&.examples&.select { |example| example.example_group <= self } || super
        end

        def ordering_strategy = Selection.for(self) || super
      end

      # `paths` are the files to run. With none, RSpec finds its own.
      def initialize(paths)
        @paths = paths
        @root = Dir.pwd
      end

      def load_framework
        $PROGRAM_NAME = 'rspec'
        require 'rspec/core'
        ::RSpec::Core::Runner.disable_autorun!
        # Setting the seed outright would turn random order on.
        configuration.ordering_manager.instance_variable_set(:@seed, SEED)
        @runner = ::RSpec::Core::Runner.new(::RSpec::Core::ConfigurationOptions.new(@paths))
      end

      def configure
        @runner.configure($stderr, $stdout)
        check
      end

      def files = @files ||= configuration.files_to_run.map { |file| File.expand_path(file) }

      def load_files(some)
        configuration.files_to_run = some
        configuration.load_spec_files
        configuration.files_to_run = files
        check
      end

      def take_over
        ::RSpec.world.announce_filters
        return if tests.empty?

        Journal.note(:focus) if ::RSpec.world.inclusion_filter.rules.key?(:focus)
        configuration.force(fail_fast: false, dry_run: false)
        ::RSpec::Core::ExampleGroup.singleton_class.prepend(Narrowed)
        @reporter = ::RSpec::Core::Reporter.new(configuration)
        @reporter.register_listener(self, :example_started, :example_passed, :example_pending, :example_failed)
        run_hooks(:before, configuration.instance_variable_get(:@before_suite_hooks))
      end

      def suite = 'rspec'

      def suite_hooks
        configuration.instance_variable_get(:@after_suite_hooks).select { |hook| SuiteHooks.checks?(hook.block) }
      end

      def run_suite_hooks = run_hooks(:after, suite_hooks).then { true }

      def run(tests, trial)
        @trial = trial
        @running = tests.to_h { |test| [test.handle.id, test] }
        tests.map(&:handle).chunk_while { |one, other| top(one) == top(other) }.each do |examples|
          break if trial.stop?

          Selection.current = Selection.new(examples.each { |example| reset(example) })
          top(examples.first).run(@reporter)
          trial.spoil(examples.map { |example| @running.fetch(example.id) }) if take_hook_failure
        end
      end

      def example_started(notification)
        @trial.started(@running.fetch(notification.example.id))
      end

      def example_passed(notification) = finished(notification, :passed)

      def example_pending(notification) = finished(notification, :skipped)

      def example_failed(notification) = finished(notification, :failed)

      private

      def configuration = ::RSpec.configuration

      def top(example) = example.example_group.parent_groups.last

      # RSpec prints an error outside an example, and carries on.
      def check
        world = ::RSpec.world
        raise 'RSpec failed outside any example' if world.wants_to_quit || world.non_example_failure
      end

      def take_hook_failure
        ::RSpec.world.non_example_failure.tap { ::RSpec.world.non_example_failure = false }
      end

      def run_hooks(position, hooks)
        ::RSpec.current_scope = :"#{position}_suite_hook" if ::RSpec.respond_to?(:current_scope=)
        configuration.__send__(:run_suite_hooks, "a `#{position}(:suite)` hook", hooks)
        check
      end

      def define_rehearsal
        group = ::RSpec.describe('rehearsal') do
          it('passes') { expect { expect('a').to eq 'b' }.to raise_error(/expected/) }
        end
        ::RSpec.world.example_groups.delete(group).examples.first
      end

      def collect = ::RSpec.world.ordered_example_groups.flat_map { |group| examples_of(group) }

      def examples_of(group)
        order = group.ordering_strategy
        own = order.order(group.filtered_examples).map { |example| describe(example) }
        own + order.order(group.children).flat_map { |child| examples_of(child) }
      end

      # A shared example belongs to the file that includes it.
      def describe(example)
        metadata = example.metadata
        file = File.expand_path(metadata[:rerun_file_path], @root)
        line = metadata[:line_number] if metadata[:absolute_file_path] == file
        name = example.full_description.strip
        name = "#{name} #{example.id}" if metadata[:description].empty?
        Test.new(name, file, line, example)
      end

      # An example remembers how it last ended.
      def reset(example)
        return unless example.execution_result.status

        example.instance_variable_set(:@exception, nil)
        example.metadata[:execution_result] = ::RSpec::Core::Example::ExecutionResult.new
      end

      def finished(notification, ending)
        example = notification.example
        @trial.finished(@running.fetch(example.id), ending) { failure(example) }
        ::RSpec.world.wants_to_quit = @trial.stop?
      end

      def failure(example)
        error = example.execution_result.exception
        frames = (error.backtrace || []).select { |frame| MUTATE__.project_code?(frame) }.first(10)
        ["#{example.full_description} (#{example.location})", "#{error.class}: #{error.message}", *frames]
          .map(&:b).join("\n")
      end
    end
  end
end
