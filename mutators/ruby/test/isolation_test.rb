# frozen_string_literal: true

require 'test_helper'

class IsolationTest < HarnessTest
  BOOTSNAP = <<~RUBY
    module Bootsnap
      def self.setup(**options) = options
      module CompileCache
        module ISeq
          def self.fetch(path, how) = how
        end
      end
    end
  RUBY

  def test_a_ruby_that_a_test_starts_is_isolated_but_not_in_charge
    refute project.value('Object.const_set(:Server, 1); Databases.in_charge?', parts: %w[preload/mutate_isolation])
  end

  def test_project_code_is_what_lies_in_the_copy_outside_its_gems
    paths = ["#{project.root}/é.rb", "#{project.root}/vendor/gems/a.rb", "#{project.root}/gems/a.rb",
             "#{project.root}2/a.rb"]
    assert_equal [true, false, true, false], project.value("#{paths}.map { HARNESS__.project_code?(_1) }")
  end

  def test_listed_paths_are_text_in_any_locale
    project.env['LC_ALL'] = 'C'
    project.list('subjects', %w[a.rb b.rb])
    assert_equal ["#{project.root}/a.rb", "#{project.root}/b.rb"], project.value('SUBJECTS')
  end

  def test_a_library_is_amended_once_as_its_first_body_opens
    assert_equal [['A::B', false]], project.value(<<~RUBY)
      seen = []
      Definitions.await('A::B') { |found| seen << [found.to_s, found.const_defined?(:C)] }
      module A; class B; C = 1; end; class B; end; end
      seen
    RUBY
  end

  def test_bootsnap_keeps_its_cache_in_the_workers_folder
    options = project.value("#{BOOTSNAP}Bootsnap.setup(cache_dir: 'theirs', other: 1)")
    assert_equal({ cache_dir: "#{project.root}/.mutate-ruby/cache", other: 1 }, options)
  end

  # As from Bootsnap 1.24.
  CHOOSES_A_COMPILER = <<~RUBY
    module Bootsnap::CompileCache::ISeq
      DEFAULT = :default
      class << self
        def coverage_on? = false
        def compiler_selector = nil
        def default_compiler = self
        def storage_to_output(binary, _) = RubyVM::InstructionSequence.load_from_binary(binary)
        def input_to_storage(_, path)
          RubyVM::InstructionSequence.compile_file(path, frozen_string_literal: true).to_binary
        end
      end
    end
  RUBY

  def test_a_subject_is_compiled_as_the_project_told_bootsnap_to
    project.list('subjects', %w[a.rb])
    project.write('a.rb' => "'text'.frozen?")
    assert project.value("#{BOOTSNAP}#{CHOOSES_A_COMPILER}
                          Bootsnap::CompileCache::ISeq.fetch(File.expand_path('a.rb'), :theirs).eval")
  end

  def test_bootsnap_never_compiles_a_subject
    project.list('subjects', %w[other.rb a.rb])
    project.write('a.rb' => '7')
    fetch = "#{BOOTSNAP}fetch = ->(name) { Bootsnap::CompileCache::ISeq.fetch(File.expand_path(name), :theirs) }"
    assert_equal [:theirs, nil],
                 project.value("#{fetch}; Object.const_set(:CompileCache, 1); %w[b.rb a.rb].map(&fetch)")
    served = "#{fetch}; CompileCache.install; CompileCache.serve { fetch.call('a.rb') }.eval"
    assert_equal 7, project.value(served, parts: %w[isolation compile_cache])
  end
end
