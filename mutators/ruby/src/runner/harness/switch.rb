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

    # Takes a mutant's number, `trace`, or anything else for neither.
    def turn(setting)
      mutant = Integer(setting, exception: false)
      @fired = false unless mutant == @mutant
      @mutant = mutant
      @hits = setting == 'trace' ? {} : nil
    end

    private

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
