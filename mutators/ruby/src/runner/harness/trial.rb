# frozen_string_literal: true

require_relative 'copies'
require_relative 'new_tests'
require_relative 'state'
require_relative 'usage'

module MUTATE__
  # Runs some tests in this process, and notes how each ends. The framework calls back.
  class Trial
    CLOCK = Process.method(:clock_gettime)
    # The seconds that one process spends on tests that run again and reach nothing new.
    AGAIN_TIME = 0.5

    # `flags` may hold `stop`, to stop at a failure; `copies`, to say what was loaded; `new_tests`, to
    # run the tests that a mutant adds; `hooks`, to end as the whole suite does; and `usage`, to say
    # what each test uses.
    def initialize(framework, setting, flags, *selectors)
      @framework = framework
      @setting = setting
      @flags = flags.split(',')
      @selectors = selectors
      @hits = {}
    end

    def run
      @pid = Child::PID.call
      MUTATE__.turn(@setting)
      Autoloads.note { run_tests }
      Copies.note if @flags.include?('copies')
      find_persistent unless @hits.empty?
    end

    def started(test)
      watch_state if MUTATE__.hits
      MUTATE__.fire_anew
      Values.start_test
      Usage.before_test
      Journal.note(:start, @indexes[test]) unless @again
      @start = CLOCK.call(Process::CLOCK_MONOTONIC)
    end

    # Takes `passed`, `failed` or `skipped`, and a block that describes a failure.
    def finished(test, ending)
      Child::EXIT.call(0) unless ours?
      time = CLOCK.call(Process::CLOCK_MONOTONIC) - @start
      return compare(test, time) if @again

      Journal.note(:end, [@indexes[test], ending, time])
      Usage.after_test(@indexes[test])
      keep_hits(test, time)
      return unless ending == :failed

      @failed = true
      Child.complain(yield)
    end

    # A hook around these tests has failed.
    def spoil(tests)
      return if @again

      Journal.note(:spoiled, tests.map { |test| @indexes[test] })
      @failed = true
    end

    def stop? = @failed && !@again && @flags.include?('stop')

    private

    def run_tests
      Usage.start_tests if @flags.include?('usage')
      @framework.run(find_tests, self)
      Usage.stop if @flags.include?('usage') && !@hits.empty?
      end_suite if @flags.include?('hooks') && !@failed
      Journal.note(:done)
    end

    def ours? = @pid == Child::PID.call

    # A mutant can change which tests there are. One that is gone has not failed.
    def find_tests
      @indexes = {}.compare_by_identity
      new_tests = @flags.include?('new_tests') ? NewTests.of(@framework) : {}
      @selectors.each_with_index do |selector, index|
        tests = [@framework.find(selector), *new_tests[selector]].compact.reject { |test| @indexes.key?(test) }
        tests.empty? ? Journal.note(:gone, index) : tests.each { |test| @indexes[test] = index }
      end
      @indexes.keys
    end

    def end_suite
      Journal.note(:suite_failed) unless SuiteHooks.run { @framework.run_suite_hooks }
    end

    def watch_state
      MUTATE__.clear_hits
      @state = (State.new unless @again)
      MUTATE__.observer = @state&.method(:look)
    end

    def keep_hits(test, time)
      hits = MUTATE__.hits
      return if hits.nil? || hits.empty?

      Journal.note(:persistent, hits.keys) if @state.changed?
      @hits[@indexes[test]] = [test, hits.dup, time] if hits.any? { |_, count| count <= MOST_HITS }
      MUTATE__.clear_hits
    end

    # A switch that a test reaches more or less often on a second run feeds some cache, which other
    # tests may read without reaching it. A test that was first to reach a switch goes twice more,
    # in case another has emptied the cache since. The others go again while that is cheap.
    def find_persistent
      @again = true
      seen = @hits.each_value.first[1].dup
      @time_left = AGAIN_TIME
      @hits.each_value.chunk_while { |_, (_, hits)| known?(hits, seen) }.each do |first, *others|
        @framework.run([first.first], self)
        @framework.run([first, *others.select { |entry| affordable?(*entry) }].map(&:first), self)
      end
    end

    def affordable?(test, _hits, time)
      return true if (@time_left -= time).positive?

      Journal.note(:again, [@indexes[test], [], 0])
      false
    end

    def known?(hits, seen)
      before = seen.size
      seen.update(hits).size == before
    end

    def compare(test, time)
      index = @indexes[test]
      _, first, first_time = @hits[index]
      second = MUTATE__.hits
      steady = first.select { |number, count| count == second[number] && count <= MOST_HITS }
      persistent = (first.keys | second.keys) - steady.keys
      Journal.note(:again, [index, persistent, first_time - time])
    end
  end
end
