# frozen_string_literal: true

require_relative '../suite_hooks'
require_relative 'listing'
require_relative 'testunit'

module MUTATE__
  module Frameworks
    # Files that `rake test` or `rails test` would require: Minitest 5 and 6, and test-unit.
    class Minitest
      include Listing

      SEED = Integer(ENV.fetch('SEED', nil), exception: false) || 1

      # Minitest's own run, at exit, would repeat the suite in every process that a test forks.
      module NoAutorun
        def autorun = nil
      end

      # Narrows a test class to the tests in hand, for one run of it.
      module Narrowed
        attr_writer :mutate_chosen

        def runnable_methods = @mutate_chosen || super
      end

      # Runs in turn what `parallelize_me!` would hand to threads.
      module Executor
        def self.<<((klass, name, reporter))
          reporter.prerecord(klass, name)
          reporter.record(klass.new(name).run)
        end
      end

      # Passes one class's results on to a trial.
      class Reporter
        def initialize(tests, trial)
          @all = tests
          @tests = tests.to_h { |test| [test.handle.last, test] }
          @trial = trial
        end

        def prerecord(_klass, name)
          throw :mutate_stop if @trial.stop?
          @trial.started(@test = @tests.fetch(name.to_s))
        end

        # Comes without `prerecord` for a failure in a class's own hooks, which is the next test's.
        # After the last, it is that of them all.
        def record(result)
          return (@trial.spoil(@all) if ending(result) == :failed) if @tests.empty?

          @trial.started(@test = @tests.values.first) unless @test
          return unless (test = @tests.delete(@test&.handle&.last))

          @test = nil
          @trial.finished(test, ending(result)) { result }
        end

        def synchronize = yield

        def passed? = true

        private

        def ending(result)
          return :skipped if result.skipped?

          result.passed? ? :passed : :failed
        end
      end

      attr_reader :files

      def initialize(files)
        @files = files
        @root = Dir.pwd.force_encoding('UTF-8')
        @homes = {}.compare_by_identity
        Definitions.await('Minitest') { |minitest| minitest.singleton_class.prepend(NoAutorun) }
      end

      def load_framework
        folders = ['lib', *@files.map { |file| file.delete_prefix("#{@root}/")[%r{\A[^/]+(?=/)}] }]
        folders = folders.compact.uniq.map { |folder| File.join(@root, folder) }
        return $LOAD_PATH.unshift(*folders) unless File.exist?('config/application.rb')

        $LOAD_PATH.push(*folders.drop(1))
        require File.expand_path('config/boot') if File.exist?('config/boot.rb')
      end

      def suite = 'minitest'

      # Some projects' test files count on a helper that their Rakefile or run script loads first.
      def configure
        scripts = Dir.glob('{Rakefile,test/run*.rb}').map { |script| File.binread(script) }.join
        names = scripts.scan(%r{(?:-r ?|require(?:_relative)?[ (]+["'](?:[\w./]*/)?)(\w*helper)\b}n).flatten
        names.flat_map { |name| Dir.glob("test/{,lib/}#{name}.rb") }.each do |path|
          $LOAD_PATH.push(File.expand_path(File.dirname(path)))
          require File.expand_path(path)
        end
      end

      def suite_hooks
        hooks = defined?(::Minitest::Runnable) ? ::Minitest.class_variable_get(:@@after_run) : []
        hooks.select { |hook| SuiteHooks.checks?(hook) }
      end

      def run_suite_hooks = suite_hooks.reverse_each(&:call)

      def load_files(files)
        files.each do |file|
          known = classes.size
          require file
          classes.drop(known).each { |klass| @homes[klass] = file }
        end
      end

      def take_over
        TestUnit.take_over
        take_over_minitest if defined?(::Minitest::Runnable)
        tests
      end

      def run(tests, trial)
        catch(:mutate_stop) do
          tests.chunk_while { |one, other| TestUnit.owns?(one) == TestUnit.owns?(other) }.each do |chunk|
            TestUnit.owns?(chunk.first) ? TestUnit.run(chunk, trial) : run_classes(chunk, trial)
          end
        end
      end

      private

      def classes = defined?(::Minitest::Runnable) ? ::Minitest::Runnable.runnables : []

      def take_over_minitest
        ::Minitest.seed = SEED if ::Minitest.respond_to?(:seed=)
        ::Minitest.parallel_executor = Executor
        classes.each { |klass| klass.singleton_class.prepend(Narrowed) }
        ::Minitest::Reporters.reporters = [] if defined?(::Minitest::Reporters.reporters)
      end

      def define_rehearsal
        return unless defined?(::Minitest::Test)

        klass = Class.new(::Minitest::Test) do
          extend Narrowed
          define_method(:test_rehearsal) { assert_raises(::Minitest::Assertion) { assert_equal('a', 'b') } }
        end
        [classes.delete(klass), 'test_rehearsal']
      end

      def collect
        files = @files.to_h { |file| [file, true] }
        found = classes.flat_map do |klass|
          srand(SEED)
          klass.runnable_methods.map { |name| describe(klass, name.to_s, files) }
        end
        found + TestUnit.collect
      end

      # A test from a shared module belongs to the file that includes it.
      def describe(klass, name, files)
        file, line = klass.instance_method(name).source_location if klass.method_defined?(name)
        place = files[file] ? [file, line] : [@homes[klass], nil]
        Test.new("#{klass.name || klass.superclass}##{name}", *place, [klass, name])
      end

      # Through the class, whose own hooks go around its tests.
      def run_classes(tests, trial)
        tests.chunk_while { |one, other| one.handle.first == other.handle.first }.each do |chunk|
          break if trial.stop?

          klass = chunk.first.handle.first
          klass.mutate_chosen = chunk.map { |test| test.handle.last }
          klass.public_send(klass.respond_to?(:run_suite) ? :run_suite : :run, Reporter.new(chunk, trial), {})
          klass.mutate_chosen = nil
        end
      end
    end
  end
end
