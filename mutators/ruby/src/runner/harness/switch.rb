# frozen_string_literal: true

require_relative 'journal'

# The switch that woven code asks. A woven file loads this itself, so a Ruby process that a test
# starts has it too, whatever its environment.
module MUTATE__
  class << self
    # While tracing, how often each switch has been reached.
    attr_reader :hits

    def on(number)
      if number == @mutant
        @fired ||= fire
      elsif @hits
        count(number)
      else
        false
      end
    end

    # Goes around a mutated `<` or `>`, to see whether its two sides are ever equal.
    def boundary(left, right)
      equal = equal_plain_values(left, right)
      Journal.note(:equal, equal) unless @seen.key?(equal)
      @seen[equal] = true
      yield left, right
    end

    # Takes a mutant's number, `trace`, or anything else for neither.
    def turn(setting)
      mutant = Integer(setting, exception: false)
      @fired = false unless mutant == @mutant
      @mutant = mutant
      @seen = {}
      @hits = setting == 'trace' ? {} : nil
    end

    private

    # Nil for other values, whose `==` is the project's and may do anything.
    def equal_plain_values(left, right)
      case [left, right]
      in [Integer | Float, Integer | Float] then left == right
      in [String, String] then String.new(left) == String.new(right)
      else nil
      end
    end

    def fire
      @fired = true
      Journal.note(:hit, @mutant)
      true
    end

    def count(number)
      seen = @hits[number]
      @hits[number] = seen ? seen + 1 : 1
      Journal.note(:hit, number) unless seen
      false
    end
  end

  # `mutate` keeps the present setting here, for the processes that tests start.
  turn(File.read("#{FOLDER}/setting"))
end
