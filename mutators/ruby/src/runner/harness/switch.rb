# frozen_string_literal: true

require_relative 'journal'
require_relative 'values'

# The switch that woven code asks. A woven file loads this itself, so a Ruby process that a test
# starts has it too, whatever its environment.
module MUTATE__
  # True for each switch that is known to be off, or on. Woven code looks here first, which costs a
  # hot loop far less than a call.
  OFF = [] # rubocop:disable Style/MutableConstant
  ON = [] # rubocop:disable Style/MutableConstant
  # In a probe, its first item holds the answers that were noted.
  PROBE = [] # rubocop:disable Style/MutableConstant

  # Tracing counts a switch this often in one test, and then takes it to last.
  MOST_HITS = 20_000

  class << self
    # While tracing, how often each switch has been reached.
    attr_reader :hits
    # While tracing, it is told the place where a test first reaches a switch.
    attr_writer :observer

    def on(number)
      if @firing.key?(number)
        ON[number] = (@fired[number] ||= fire(number))
      elsif @hits
        count(number)
      else
        !(OFF[number] = true)
      end
    end

    def any_on? = !@firing.empty?

    def clear_hits
      OFF.clear
      @hits.clear
    end

    # Goes around a mutated `<` or `>`. In a probe, it sees whether the two sides are ever equal.
    def boundary(left, right)
      watch(left, right) if PROBE[0]
      yield left, right
    end

    # With several switches on, each test shows which of them it reaches.
    def fire_anew
      [ON, @fired].each(&:clear) if @firing.size > 1
    end

    # Takes mutants' numbers, perhaps after `probe`; or `trace`; or anything else for none of them.
    def turn(setting)
      numbers = setting.delete_prefix('probe').split(',').filter_map { |word| Integer(word, exception: false) }
      @fired = {} unless numbers == @firing&.keys
      [OFF, ON].each(&:clear)
      @firing = numbers.to_h { |number| [number, Journal.line(:hit, number)] }
      PROBE[0] = setting.start_with?('probe') ? {} : nil
      @hits = setting == 'trace' ? {} : nil
    end

    private

    def watch(left, right)
      equal = equal_plain_values(left, right)
      Journal.note(:equal, equal) unless PROBE[0].key?(equal)
      PROBE[0][equal] = true
    end

    # Nil for other values, whose `==` is the project's and may do anything.
    def equal_plain_values(left, right)
      case [left, right]
      in [Integer | Float, Integer | Float] then left == right
      in [String, String] then String.new(left) == String.new(right)
      else nil
      end
    end

    # It allocates nothing, since a test may be counting.
    def fire(number)
      Journal::APPEND.call(@firing[number])
      true
    end

    def count(number)
      seen = @hits[number]
      @hits[number] = seen ? seen + 1 : 1
      OFF[number] = true if seen == MOST_HITS
      return false if seen

      Journal.note(:hit, number)
      @observer&.call(caller_locations(2, 1).first)
      false
    end
  end

  # `mutate` keeps the present setting here, for the processes that tests start.
  turn(File.read("#{FOLDER}/setting"))
end
