# frozen_string_literal: true

require 'test_helper'

class TestUnitTest < HarnessTest
  SUITE = <<~RUBY
    require 'test/unit'
    class U < Test::Unit::TestCase
      def self.startup = print('(')
      def self.shutdown = print(')')
      sub_test_case('inner') { data(one: 1) && test('sum') { |number| print number } }
      def test_passes = print(Test::Unit::AutoRunner.need_auto_run?)
      def test_fails = flunk('loud')
      def test_raises = raise('boom')
      def test_omitted = omit
      def test_pending = pend
      def test_notes = @once ||= HARNESS__.on(1).to_s
    end
    class V < Test::Unit::TestCase
      def self.shutdown = raise('late')
      def test_other; end
    end
  RUBY

  def setup = @tests = boot({ 'test/u_test.rb' => SUITE }, gem: 'test-unit', pace: 'fast')

  def test_tests_are_listed_with_their_data_and_run_within_their_classes_hooks
    assert_empty ['U#test_passes at test/u_test.rb:6', 'U::inner#test: sum[one] at test/u_test.rb:5'] - @tests
    assert_equal [%w[passed passed], '(false(1))'], [endings('passes', '[one]'), project.output]
  end

  def test_each_kind_of_fault_gives_its_ending_to_its_own_test_alone
    assert_equal %w[passed skipped failed failed skipped passed],
                 endings('other', 'omitted', 'fails', 'raises', 'pending', 'passes')
    assert_match(/loud.*boom/m, project.output)
    assert_equal %w[failed], endings('fails', 'passes', flags: 'stop')
  end

  def test_a_test_that_runs_again_starts_anew
    assert_match(/done, (hit 1, again 0,? ?){2}\z/, trial('notes', setting: 'trace'))
  end
end

class MixedFrameworksTest < HarnessTest
  def test_minitest_and_test_unit_share_a_run
    project.use('test-unit')
    boot({ 'test/u_test.rb' => TestUnitTest::SUITE, 'test/a_test.rb' => minitest('def test_a = skip') })
    assert_equal %w[passed skipped passed], endings('passes', 'test_a', '[one]')
  end
end
