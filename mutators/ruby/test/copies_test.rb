# frozen_string_literal: true

require 'test_helper'

class CopiesTest < HarnessTest
  CALC = <<~RUBY
    module Outer; end
    class Outer::Calc
      def self.add(a) = a
      private
      def ready?; end
    end
  RUBY

  # Where the code of the subject is found to come from, after `code` has run.
  def copy(subject, code, text: '')
    project.write(subject => text)
    project.list('subjects', [subject])
    project.value("#{code}; Copies.note; nil", parts: %w[isolation copies])
    noted = project.events.to_h
    noted.empty? ? :none : [noted.fetch('copy')].to_h.fetch(subject)
  end

  def test_a_file_that_is_loaded_itself_must_come_from_a_cache
    assert_equal 'é.rb', copy('é.rb', "require './é'")
  end

  def test_a_namesake_on_the_load_path_or_in_another_tree_is_a_copy
    project.write('../gems/é.rb' => '', '../tree/app/b.rb' => '', '../tree/c.rb' => '')
    assert_equal '../gems/é.rb', copy('lib/é.rb', "require 'é'")
    assert_equal '../tree/app/b.rb', copy('app/b.rb', "require '../tree/app/b'")
    assert_equal :none, copy('c.rb', "require '../tree/c'")
  end

  def test_a_namesake_in_the_standard_library_is_not
    assert_equal :none, copy('lib/tsort.rb', "require 'tsort'")
    assert_equal :none, copy('lib/rbconfig.rb', "require 'rbconfig'")
  end

  def test_a_copy_is_found_by_the_methods_that_the_file_defines
    project.write('../other.rb' => CALC)
    loaded = "Class.new; class Other; def extra; end; end; load File.expand_path('../other.rb')"
    assert_equal '../other.rb', copy('a.rb', loaded, text: CALC)
    inherits = "#{loaded}; class Heir < Outer::Calc; end; class Other; def add; end; end"
    assert_equal :none, copy('a.rb', inherits, text: "class Heir\n  def ready?; end\n  def add; end\nend")
    assert_equal '../other.rb', copy('a.rb', loaded, text: "class Calc\n  def ready?; end\nend")
    assert_equal :none, copy('a.rb', loaded, text: "#{CALC}def extra; end")
    assert_equal :none, copy('a.rb', loaded, text: "#{CALC}def inspect; end")
    assert_equal :none, copy('a.rb', loaded, text: "#{CALC}def print; end")
  end

  def test_a_method_of_rubys_own_is_no_copy
    assert_equal :none, copy('a.rb', '', text: "class String\n  def upcase; end\nend")
  end
end
