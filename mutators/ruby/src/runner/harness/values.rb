# frozen_string_literal: true

require_relative 'journal'

module MUTATE__
  # Prints the values around a mutant, for `mutate explain`. No run that decides a verdict calls it.
  module Values
    MOST_CHARACTERS = 2000
    # For each test.
    MOST_VALUES = 3000
    MOST_SECONDS = 3
    CLOCK = Process.method(:clock_gettime)

    class << self
      def start_test
        @count = @seconds = 0
        @calls = []
      end

      # Notes a value, and gives it back. The number is the probe's.
      def show(_number, moment, name, value)
        note(moment, name) { value.inspect }
        value
      end

      # As the watched method starts. `names` are its parameters, and the instance variables in it.
      def enter(_number, scope, names)
        return unless watching?

        watch_returns(scope.eval('__method__'), scope.source_location.first)
        names = ['self', *names] if small?(scope.receiver)
        @calls << [scope, names]
        note(:call, scope.eval('__method__')) { '' }
        names.each { |name| note(:argument, name) { scope.eval(name).inspect } }
      end

      private

      def watching? = PROBE[0] && !@printing && @count <= MOST_VALUES

      def watch_returns(method, path)
        @returns ||= TracePoint.new(:return) do |point| # rubocop:disable Naming/MemoizedInstanceVariableName
          leave(point.return_value) if point.method_id == method && point.path == path && watching?
        end.tap(&:enable)
      end

      def leave(result)
        scope, names = @calls.pop
        note(:result, 'result') { result.inspect }
        names&.each { |name| note(:afterwards, name) { scope.eval(name).inspect } }
      end

      # A view or a controller would print the whole application.
      def small?(object)
        !object.is_a?(Module) && object.instance_variables.size <= (object.respond_to?(:new_record?) ? 99 : 8)
      rescue StandardError
        false
      end

      def note(moment, name, &block)
        return unless watching?

        if (@count += 1) > MOST_VALUES || @seconds > MOST_SECONDS
          @count = MOST_VALUES + 1
          return Journal.note(:value, { moment: :more, name: '', text: nil })
        end
        Journal.note(:value, { moment:, name:, text: text(&block) })
      end

      # An address differs from run to run. `inspect` may call the very method that is watched.
      def text
        @printing = CLOCK.call(Process::CLOCK_MONOTONIC)
        yield[0, MOST_CHARACTERS].scrub.gsub(/:0x\h{8,}/, '')
      rescue StandardError, SystemStackError, SyntaxError
        nil
      ensure
        @seconds += CLOCK.call(Process::CLOCK_MONOTONIC) - @printing
        @printing = nil
      end
    end

    start_test
  end
end
