# frozen_string_literal: true

require 'test_helper'

class TrialTest < HarnessTest
  def tests(body) = boot({ 'test/a_test.rb' => minitest("def on(*all) = all.each { HARNESS__.on(_1) }\n#{body}") })

  def test_each_test_is_timed_and_only_a_failure_is_described
    tests("def test_slow = sleep(0.05)\ndef test_skips = skip('quiet')\ndef test_fails = flunk('loud')")
    assert_equal 'start 0, end 0 skipped, start 1, end 1 failed, start 2, end 2 passed, done',
                 trial('skips', 'fails', 'slow')
    assert_includes 0.05..Project::PATIENCE, @events[-2].last.last
    assert_match(/\AFailure:.*loud\n\n\z/m, project.output)
    assert_equal %w[skipped failed], endings('skips', 'fails', 'slow', flags: 'stop,-')
  end

  def test_a_test_that_is_unknown_or_named_twice_is_gone
    tests('def test_a; end')
    assert_equal 'gone 0, gone 2, start 1, end 1 passed, done', trial('unknown', 'a', 'a')
  end

  def test_a_process_that_a_test_forks_reports_nothing
    tests('def test_a = (pid = fork) && assert_equal(0, Process.wait2(pid).last.exitstatus)')
    assert_equal 'start 0, end 0 passed, done', trial('a')
  end

  def test_copies_are_looked_for_on_request
    project.list('subjects', %w[test/a_test.rb])
    tests('def test_a; end')
    assert_match(/done\z/, trial('a', flags: 'stop,-'))
    assert_match(/done, copy test.a_test.rb test.a_test.rb\z/, trial('a', flags: '-,copies'))
  end

  def test_the_setting_takes_effect_in_the_run
    tests('def test_a = refute(HARNESS__.on(3))')
    assert_equal 'start 0, hit 3, end 0 failed, done', trial('a', setting: 3)
  end

  def test_each_traced_test_notes_its_own_reach
    tests("def self.run(*) = HARNESS__.on(1).then { super }.tap { HARNESS__.on(2) }\n" \
          "def test_a = on(1, 2, 2)\ndef test_b = on(2)")
    assert_equal 'hit 1, start 0, hit 1, hit 2, end 0 passed, start 1, hit 2, end 1 passed, hit 2',
                 trial('a', 'b', setting: 'trace').partition(', done').first
  end

  def again = story(@events.drop_while { |name, _| name != 'done' }.reject { |name, _| name == 'hit' })

  def test_a_switch_lasts_if_a_second_run_reaches_it_more_or_less_often
    tests("def test_a = on(1, 5) && ($warm ? on(3) : ($warm = on(2, 1, 4)) && flunk)\ndef test_b; end")
    trial('b', 'a', setting: 'trace', flags: 'stop')
    assert_equal 'done, again 1 1 2 4 3, again 1 1 2 4 3', again
  end

  def test_a_test_that_is_first_to_reach_a_switch_runs_twice_more_and_another_once
    tests("def test_a = on(1) && ($slept ||= sleep(0.2))\ndef test_b = on(2)\ndef test_c = on(2)")
    trial('a', 'b', 'c', setting: 'trace')
    assert_equal 'done, again 0, again 0, again 1, again 1, again 2', again
    assert_operator @events.assoc('again').last.last, :>, 0
  end
end
