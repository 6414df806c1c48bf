# frozen_string_literal: true

module MUTATE__
  module Usage
    # One loaded file or template. Its hook allocates nothing, since a test may be counting.
    class Script
      # After this many calls in one test, the test is taken to use all of the file.
      MOST_CALLS = 30_000

      # `touched` collects the scripts that have something to tell.
      def initialize(compiled, path, touched)
        @compiled = compiled
        @path = path
        @lines = [{}, {}]
        @numbers = {}
        @calls = 0
        @hook = TracePoint.new(:call, :b_call) do |point|
          touched[self] = @lines[BODIES[0].zero? ? 0 : 1][point.lineno] = true
          rest if (@calls += 1) > MOST_CALLS
        end
      end

      # False if it has no method and no block.
      def watch
        @hook.enable(target: @compiled) unless @hook.enabled?
        true
      rescue ArgumentError
        false
      end

      def rest = @hook.disable

      def forget_numbers = @numbers.clear

      # The numbers of what ran since the last time: outside the bodies of classes, and inside.
      def take
        own, loading = @lines.map { |lines| lines.keys.tap { lines.clear }.map { |line| number(line) } }
        own << Usage.number(:any_line, @path) if @calls > MOST_CALLS && watch
        @calls = 0
        [own, loading]
      end

      private

      def number(line) = @numbers[line] ||= Usage.number(:line, [@path, line])
    end
  end
end
