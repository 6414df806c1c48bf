# frozen_string_literal: true

module MUTATE__
  # Sees which of the project's methods each traced test calls, so that a later run can tell which
  # tests an edit concerns. Gems are not watched, and run at their usual speed.
  module Usage
    TIMES = Process.method(:times)

    # One loaded file. Its hook allocates nothing, since a test may be counting.
    class Script
      # After this many calls in one test, the test is taken to use all of the file.
      MOST_CALLS = 3000

      def initialize(compiled, touched)
        @compiled = compiled
        @names = {}.compare_by_identity
        @calls = 0
        @hook = TracePoint.new(:call, :b_call) do |point|
          touched[self] = @names[point.method_id] = true
          rest if (@calls += 1) > MOST_CALLS
        end
      end

      def path = @compiled.path

      def watch
        @hook.enable(target: @compiled) unless @hook.enabled?
      rescue ArgumentError
        nil # It has no method and no block.
      end

      def rest = @hook.disable

      # The names of the methods that were called since the last time.
      def take
        names = @calls > MOST_CALLS ? ['*all'] : @names.keys
        watch if @calls > MOST_CALLS
        @names.clear
        @calls = 0
        names
      end
    end

    @scripts = []
    @touched = {}.compare_by_identity

    class << self
      def install
        TracePoint.new(:script_compiled) do |point|
          add(point.instruction_sequence) unless point.eval_script
        end.enable
      end

      def start
        @numbers = {}
        @count = -1
        @ambient = []
        @scripts.each(&:watch)
      end

      def stop
        @numbers = nil
        @scripts.each(&:rest)
      end

      # What is called between tests, as by a group's hooks, counts for all that follow.
      def before_test
        return unless @numbers

        @ambient |= take
        @children = children
      end

      # What another process uses cannot be seen.
      def after_test(index)
        Journal.note(:used, [index, take | @ambient, children != @children]) if @numbers
      end

      private

      def add(compiled)
        return unless MUTATE__.project_code?(compiled.path) && !compiled.path.b.start_with?(FOLDER.b)

        @scripts << Script.new(compiled, @touched)
        @scripts.last.watch if @numbers
      end

      def children = TIMES.call.then { |times| times.cutime + times.cstime }

      def take
        scripts = @touched.keys
        @touched.clear
        scripts.flat_map { |script| script.take.map { |name| number(script, name) } }
      end

      def number(script, name)
        (@numbers[script] ||= {})[name] ||= (@count += 1).tap { Journal.note(:unit, [script.path, name.to_s]) }
      end
    end
  end
end
