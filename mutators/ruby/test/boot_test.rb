# frozen_string_literal: true

require 'test_helper'

class BootTest < HarnessTest
  SAYS = "require 'test_helper'\nprint File.basename(__FILE__), ' '"

  def ordered(pace)
    project.list('subjects', %w[lib/a.rb lib/b.rake lib/d.rb]).then do
      project.write('lib/a.rb' => '', 'lib/d.rb' => '')
    end
    project.list('scripts', %w[lib/a.rb lib/d.rb])
    boot({ 'test/a_test.rb' => SAYS, 'test/test_b.rb' => SAYS, 'test/c_test.rb' => SAYS.lines.last,
           'test/test_helper.rb' => "print 'helper '; HARNESS__.turn('trace'); HARNESS__.on(7)" }, pace:)
    project.output
  end

  def test_a_fast_boot_stays_behind_at_each_step_and_loads_namesakes_last
    assert_equal 'helper c_test.rb a_test.rb test_b.rb ', ordered('fast')
    assert_equal 'link 0, link 1, hit 7, link 2, link 3, link 4, gone 0, done, link 5', story(@boot_events)
  end

  def test_a_careful_boot_keeps_the_order_and_does_not_warm_up
    assert_equal 'helper a_test.rb test_b.rb c_test.rb ', ordered('careful')
    assert_equal 'link 0, link 1, hit 7, link 2, link 3, link 4, link 5', story(@boot_events)
    refute_empty Dir.glob('.mutate-ruby/cache/*/{a.rb,c_test.rb}-*', base: project.root).drop(1)
  end

  def test_a_plain_boot_takes_no_short_cut
    assert_equal 'helper a_test.rb test_b.rb c_test.rb ', ordered('plain')
    assert_equal 'link 0, hit 7, link 5', story(@boot_events)
    refute_path_exists "#{project.root}/.mutate-ruby/cache"
  end

  def test_a_helper_is_what_a_test_file_requires_first
    texts = ["# é\n\n  require 'test_helper'\n", 'require("helper")', "A = 1\nrequire 'helper'", "require 'a'", '']
    project.write(texts.each_with_index.to_h { |text, index| [index.to_s, text] })
    helpers = project.value('(0..4).map { Boot.helper_of(_1.to_s) }', parts: %w[isolation boot])
    assert_equal ['test_helper', 'helper', nil, nil, nil], helpers
  end

  def test_a_subject_that_does_not_parse_is_rejected_and_warnings_are_the_projects_own
    project.list('scripts', %w[a.rb warns.rb b.rb])
    boot({ 'a.rb' => '(', 'notes.txt' => '(', 'warns.rb' => 'p({ a: 1, a: 2 })', 'b.rb' => 'end',
           'test/a_test.rb' => 'p $VERBOSE' })
    assert_match(/\Arejected a.rb a.rb:1: syntax error.*, rejected b.rb b.rb:1: syntax error/m, story(@boot_events))
    assert_equal "false\n", project.output
  end

  def test_the_bundle_comes_first_if_there_is_one
    project.env['BUNDLE_GEMFILE'] = 'Gemfile'
    boot({ '../gems/bundler/setup.rb' => "print 'bundle '", 'test/a_test.rb' => "print 'test'" })
    assert_equal 'bundle test', project.output
  end

  def test_a_boot_that_fails_says_why_and_hangs_up
    project.write('a_test.rb' => "raise 'why'")
    project.list('minitest.tests', %w[a_test.rb])
    assert_nil project.boot('minitest', 'fast')
    assert_match(/why \(RuntimeError\)/, project.output)
  end

  def test_tests_get_no_arguments_and_no_way_to_the_server
    sockets = '`for fd in /dev/fd/*; do [ -S $fd ] && echo $fd; done`'
    boot({ 'test/a_test.rb' => "p ARGV, $stdin.read, $stdout.sync, #{sockets}" })
    assert_equal %([]\n""\ntrue\n""\n), project.output
  end

  def test_a_fast_boot_rehearses_and_has_minitest_word_failures_itself
    body = "def test_a = p(Minitest::Assertions.diff, GC.count > $collected)\n$collected = GC.count; GC.disable"
    tests = boot({ 'test/a_test.rb' => minitest(body) }, pace: 'fast')
    assert_equal ['A#test_a at test/a_test.rb:3'], tests
    assert_match(/link 4, start 0, end 0 passed, done, link 5\z/, story(@boot_events))
    trial('a')
    assert_equal "nil\ntrue\n", project.output
  end
end
