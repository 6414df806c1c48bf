# frozen_string_literal: true

require 'test_helper'

class AutoloadsTest < HarnessTest
  GEM = <<~RUBY
    module Lib
      def self.name = 'lies'
      autoload :Used, 'lib/used'
      autoload :Suffixed, Struct.new(:to_path) { alias to_s to_path }.new('lib/é.rb')
      autoload :Namesake, 'other/used'
      autoload :Unused, 'lib/unused'
      autoload :Broken, 'lib/absent'
      autoload :Own, './own.rb'
    end
  RUBY

  def value(code)
    project.write('../gems/lib.rb' => GEM, 'own.rb' => 'Lib::Own = 1', '../gems/lib/used.rb' => 'Lib::Used = 1',
                  '../gems/lib/é.rb' => 'Lib::Suffixed = 1', '../gems/lib/unused.rb' => 'Lib::Unused = 1',
                  '../gems/plain.rb' => '', '../gems/top.rb' => 'Top = 1')
    project.value("Autoloads.watch; require 'lib'; #{code}", parts: %w[isolation autoloads])
  end

  def test_the_constants_that_a_run_loads_are_noted_with_the_projects_own_apart
    value("Lib::Unused; Object.autoload(:Mine, File.expand_path('own.rb'))
           Autoloads.note { [Lib::Used, Lib::Suffixed, Lib::Own] }; Autoloads.note { require 'plain' }
           Autoloads.note {}")
    assert_equal [['autoloaded', %w[Lib::Used Lib::Suffixed]], ['own_autoloaded', %w[Object::Mine]]], project.events
  end

  def test_constants_are_loaded_by_name_and_those_that_fail_are_passed_over
    assert_equal [nil, 'lib/unused', 'top'], value(<<~RUBY)
      Object.autoload(:Top, 'top')
      Autoloads.load(%w[Lib::Broken Absent::Too Lib::Top Lib::Used])
      [Lib.autoload?(:Used), Lib.autoload?(:Unused), Object.autoload?(:Top)]
    RUBY
  end
end
