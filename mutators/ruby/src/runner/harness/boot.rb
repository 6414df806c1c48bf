# frozen_string_literal: true

require_relative 'frameworks/minitest'
require_relative 'frameworks/rspec'
require_relative 'warm_up'

module MUTATE__
  # Loads the project and its tests as its own test command would, one step at a time.
  class Boot
    attr_reader :framework

    # Paths that `mutate` left in the worker's folder.
    def self.paths(name)
      File.binread("#{FOLDER}/#{name}").split("\0").each { |path| path.force_encoding('UTF-8') }
    end

    # A program without switches is the measure of the woven one, so it takes no short cut.
    def initialize(framework, woven:)
      @woven = woven
      @root = Dir.pwd
      @subjects = Boot.paths('subjects')
      files = Boot.paths("#{framework}.tests")
      @framework = framework == 'rspec' ? Frameworks::RSpec.new(files) : Frameworks::Minitest.new(files)
      @steps = [method(:gems), @framework.method(:load_helper), @framework.method(:load_tests)]
      @steps << method(:warm_up) if woven
      check_syntax
    end

    def steps = @steps.size

    # Takes the step that follows `depth`, and gives the new depth.
    def step(depth)
      @steps[depth].call
      depth + 1
    rescue Exception => e # rubocop:disable Lint/RescueException
      $stderr.write(e.full_message(highlight: false))
      raise
    end

    # Whether a process should stay behind here, for mutants to branch from.
    def pause? = @woven && !threads?

    # Whether the project's own code has started threads. Those of gems expect to be forked.
    def threads?
      Thread.list.any? { |thread| thread.inspect.match?(%r{ #{Regexp.escape(@root)}/(?!vendor/)}) }
    end

    def list
      @framework.tests.each do |test|
        Journal.note(:test, [test.selector, test.name, test.file, test.line])
      end
    end

    private

    def check_syntax
      verbose = $VERBOSE
      $VERBOSE = nil
      @subjects.grep(/\.rb\z/).each do |path|
        RubyVM::InstructionSequence.compile_file(path)
      rescue SyntaxError => e
        Journal.note(:rejected, [path, e.message])
      end
    ensure
      $VERBOSE = verbose
    end

    def gems
      require 'bundler/setup' if ENV['BUNDLE_GEMFILE']
      @framework.load_framework
    end

    def warm_up
      WarmUp.run(@framework)
    end
  end
end
