# frozen_string_literal: true

require_relative 'autoloads'
require_relative 'compile_cache'
require_relative 'frameworks/minitest'
require_relative 'frameworks/rspec'
require_relative 'live'
require_relative 'state'
require_relative 'usage'
require_relative 'warm_up'

module MUTATE__
  # Loads the project and its tests as its own test command would, one step at a time.
  class Boot
    STEPS = %i[load_gems load_helper load_bystanders load_namesakes warm_up].freeze

    attr_reader :framework

    # Where a test file's first act is to require a helper, that helper.
    def self.helper_of(file)
      File.binread(file)[/^\s*[^#\s].*/n]&.slice(/\A\s*require[ (]+["'](\w*helper)["']/n, 1)
    end

    # `pace` is `plain` for no short cuts, `careful` for those that no project can notice, or `fast`.
    def initialize(framework, pace)
      @pace = pace
      files = MUTATE__.paths("#{framework}.tests")
      @framework = framework == 'rspec' ? Frameworks::RSpec.new(files) : Frameworks::Minitest.new(files)
      return if plain?

      CompileCache.install
      Autoloads.watch
      State.watch
      Usage.install
    end

    # Takes the step that follows `depth`, and gives the new depth.
    def step(depth)
      CompileCache.serve { __send__(STEPS[depth]) }
      depth + 1
    end

    # Takes every step after `depth` that the tests need.
    def finish(depth)
      Usage.stop
      (depth...STEPS.index(:warm_up)).each { |next_depth| step(next_depth) }
    end

    # Whether a process should stay behind here, for mutants to branch from.
    def pause? = !(plain? || Live.any?)

    def list
      @framework.tests.each do |test|
        Journal.note(:test, [test.selector, test.name, test.file, test.line])
      end
      Journal.note(:suite_hooks) if @framework.suite_hooks.any?
      Live.fixed_port&.then { |port| Sharing.use("the port #{port} that the tests open as they load") }
    end

    def check_syntax
      verbose = $VERBOSE
      $VERBOSE = nil
      MUTATE__.paths('scripts').each do |path|
        CompileCache.serve { CompileCache.fetch(path) } || CompileCache.compile(path)
      rescue SyntaxError => e
        Journal.note(:rejected, [path, e.message])
      end
    ensure
      $VERBOSE = verbose
    end

    private

    def plain? = @pace == 'plain'

    def load_gems
      load_bundle(ENV['BUNDLE_GEMFILE']) if ENV['BUNDLE_GEMFILE']
      @framework.load_framework
    end

    # Any other Bundler than the lock file's would start the program anew, in the middle of the boot.
    def load_bundle(gemfile)
      lock = gemfile.end_with?('gems.rb') ? gemfile.sub(/rb\z/, 'locked') : "#{gemfile}.lock"
      version = File.binread(lock)[/^BUNDLED WITH\s+(\S+)/n, 1] if File.file?(lock)
      gem('bundler', version) if version && Gem::Specification.find_all_by_name('bundler', version).any?
      require 'bundler/setup'
    end

    def load_helper
      @framework.configure
      helper = @framework.files.first&.then { |file| Boot.helper_of(file) }
      require helper if helper
    end

    def load_bystanders = @framework.load_files(@framework.files - namesakes)

    def load_namesakes
      @framework.load_files(namesakes)
      @framework.take_over
    end

    # The tests that are named after a mutated file are the likeliest to run it as they load.
    # They go last, so that a branch has little else left to load.
    def namesakes
      stems = @pace == 'fast' ? SUBJECTS.map { |path| File.basename(path, '.*') } : []
      @framework.files.select { |file| stems.include?(File.basename(file, '.rb').sub(/\Atest_|_test\z|_spec\z/, '')) }
    end

    def warm_up
      WarmUp.run(@framework) if @pace == 'fast'
      Usage.finish_boot
    end
  end
end
