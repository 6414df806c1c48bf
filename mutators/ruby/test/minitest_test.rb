# frozen_string_literal: true

require 'test_helper'

class MinitestTest < HarnessTest
  def test_a_test_belongs_to_its_own_file_or_to_the_one_that_brought_it_in
    shared = "require './shared'\n#{minitest('include Shared', name: 'B')}Class.new(B)"
    tests = boot({ 'shared.rb' => 'module Shared; def test_b; end; end', 'test/b_test.rb' => shared,
                   'test/c_test.rb' => minitest("def self.runnable_methods = %i[test_c ghost]\ndef test_c; end") })
    assert_equal ['B#test_b at test/b_test.rb:', 'B#test_b at test/b_test.rb:', 'A#test_c at test/c_test.rb:4',
                  'A#ghost at test/c_test.rb:'], tests
    assert_equal %w[passed], endings('c')
  end

  def test_a_selector_holds_a_tests_name_and_its_place
    boot({ 'test/é_test.rb' => minitest("i_suck_and_my_tests_are_order_dependent!
      ['a b', 'c'].each { |name| define_method(\"test_\#{name}\") { assert_equal 'c', name } }") })
    assert_equal ['test/++_test.rb#A#test_a+b@1 test/++_test.rb:4@1', 'test/++_test.rb#A#test_c@1 test/++_test.rb:4@2'],
                 @selectors.values
    assert_equal %w[passed], endings('renamed test/++_test.rb:4@2')
    assert_equal %w[passed], endings('test/++_test.rb#A#test_c@1 test/++_test.rb:4@1')
  end

  def order(seed)
    @project&.close
    @project = nil
    project.env['SEED'] = seed
    body = "def self.runnable_methods = methods_matching(/^test_/).sort.shuffle
            9.times { define_method(\"test_\#{_1}\") { print Minitest.seed } }"
    boot({ 'test/a_test.rb' => minitest(body) })
  end

  def test_the_order_is_that_of_one_seed
    assert_equal order('1'), order(nil)
    refute_equal order('none'), order('7')
    trial('0')
    assert_equal '7', project.output
  end

  def test_lib_and_the_tests_folders_are_on_the_load_path
    boot({ 'test/deep/a_test.rb' => 'puts $:.first(3)', 'test/b_test.rb' => '', 'c_test.rb' => '' })
    assert_equal "lib\ntest\n../gems\n", project.output
  end

  def test_a_rails_application_boots_first_and_sets_its_own_load_path
    boot({ 'config/application.rb' => '', 'config/boot.rb' => 'puts $:.grep(/caf/), $:.last', 'test/a_test.rb' => '' })
    assert_equal "test\ntest\n", project.output
  end

  def test_a_rails_application_needs_no_boot_file
    assert_empty boot({ 'config/application.rb' => '', 'test/a_test.rb' => '' })
  end

  def test_hooks_of_a_class_go_once_around_each_stretch_of_its_tests
    hooked = "def self.run(*) = print('(').then { super }.tap { print ')' }\ndef test_a = print(1)\ndef test_b = flunk"
    boot({ 'test/a_test.rb' => minitest(hooked) + minitest('def test_c = print(A.runnable_methods.size)', name: 'B') })
    assert_equal %w[passed passed failed], endings('a', 'c', 'b')
    assert_match(/\A\(1\)2\(Failure.*\)\z/m, project.output)
    assert_equal [%w[passed failed], %w[(1 )]], [endings('a', 'b', flags: 'stop'), project.output.scan(/\(1?|\)/)]
    trial('b', 'c', flags: 'stop')
    refute_match(/2\z/, project.output)
  end

  def test_a_class_that_runs_its_suite_as_minitest_six_does_is_not_started_after_a_stop
    six = "def self.run_suite(...) = print('suite') || run(...)\ndef test_b; end"
    boot({ 'test/a_test.rb' => minitest('def test_a = flunk') + minitest(six, name: 'B') })
    assert_equal [%w[passed], 'suite'], [endings('b'), project.output]
    assert_equal %w[failed], endings('a', 'b', flags: 'stop')
    refute_match(/suite/, project.output)
  end

  def test_a_test_that_the_helper_defines_has_no_file
    tests = boot({ 'test/a_test.rb' => "require 'test_helper'", 'test/test_helper.rb' => minitest('def test_a; end') })
    assert_equal [['A#test_a at :'], %w[passed]], [tests, endings('a')]
  end

  def test_a_helper_that_the_rakefile_loads_comes_first
    tests = boot({ 'Rakefile' => "t.ruby_opts << '-rhelper'", 'test/lib/helper.rb' => "require 'minitest/autorun'",
                   'test/a_test.rb' => "class A < Minitest::Test\ndef test_a; end\nend" })
    assert_equal ['A#test_a at test/a_test.rb:2'], tests
  end

  def test_a_failure_in_a_classs_own_hooks_is_the_next_tests
    hook = "def self.run(reporter, *) = 3.times { reporter.record(Minitest::Result.from(new('x').run)) }"
    boot({ 'test/a_test.rb' => minitest("#{hook}\ndef test_a; end\ndef test_b; end") })
    assert_equal 'start 0, end 0 failed, start 1, end 1 failed, spoiled 0 1, done', trial('b', 'a')
  end

  def test_parallel_tests_run_in_turn
    boot({ 'test/a_test.rb' => minitest("parallelize_me!\ndef test_a; end\ndef test_b = flunk") })
    assert_equal 'start 0, end 0 failed, start 1, end 1 passed, done', trial('b', 'a')
    assert_equal %w[failed], endings('b', 'a', flags: 'stop')
  end

  def test_the_projects_reporters_and_minitests_own_run_are_off
    reporters = "module Minitest::Reporters; singleton_class.attr_accessor(:reporters); self.reporters = [1]; end\n"
    body = "def self.run(reporter, *) = reporter.synchronize { p(reporter.passed?) } && super
            def test_a = Process.wait(fork { p Minitest::Reporters.reporters })"
    boot({ 'test/a_test.rb' => "def at_exit = print('hook')\n#{minitest(body)}#{reporters}" })
    assert_equal [%w[passed], "true\n[]\n"], [endings('a'), project.output]
  end
end
