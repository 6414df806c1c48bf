# frozen_string_literal: true

module MUTATE__
  # The project's hooks that run after its last test, and may fail the suite.
  module SuiteHooks
    CHECKS = /\b(?:expect|assert|refute|raise|fail|abort|exit|verify|check|should|must)/n
    TIDIES = /rm_|remove|delete|unlink|clean|clear|reset|drop|close|stop|quit|shutdown|kill|puts|print|report/in

    # One that only tidies up is left out: the next trial needs what it would take away.
    def self.checks?(block)
      path, = block.source_location
      return false unless path && MUTATE__.project_code?(path)

      first, _, last = RubyVM::InstructionSequence.of(block).to_a[4][:code_location]
      text = File.binread(path).lines[(first - 1)...last].join
      text.match?(CHECKS) || !text.match?(TIDIES)
    end

    # Says whether they pass.
    def self.run
      yield
    rescue SystemExit => e
      e.success?
    rescue Exception => e # rubocop:disable Lint/RescueException
      Child.complain(e.full_message(highlight: false))
      false
    end
  end
end
