# frozen_string_literal: true

require 'test_helper'

class RSpecTest < HarnessTest
  SHARED = "RSpec.shared_examples('it') { it('is shared') { print $ready } }"
  SPEC = <<~RUBY
    require './shared'
    RSpec.configure { _1.before(:suite) { $ready = [$0, RSpec.configuration.seed, RSpec.current_scope].join(' ') } }
    RSpec.describe 'A' do
      before(:all) { print '(' }
      after(:all) { print ')' }
      context 'inside' do
        before(:all) { print '[' }
        it('two') { print 2 }
      end
      it('one') { print 1 }
      it { expect(RSpec.describe('own') { context { it { raise } } }.run).to be false }
      it('waits')
      it('is left out', :slow) {}
      include_examples 'it'
    end
    RSpec.describe 'B' do
      it('fails ') { raise IOError, 'é' if HARNESS__.on(1) || ($runs = $runs.to_i + 1) == 1 }
      it('passes') {}
    end
  RUBY

  def specs(files, **options) = boot(files, framework: 'rspec', **options)

  def suite = specs({ '.rspec' => '--tag ~slow --fail-fast --dry-run', 'shared.rb' => SHARED,
                      'spec/a_spec.rb' => SPEC })

  def test_examples_are_listed_in_order_under_the_projects_options
    assert_equal ['A one at spec/a_spec.rb:10', 'A ./spec/a_spec.rb[1:3] at spec/a_spec.rb:11',
                  'A waits at spec/a_spec.rb:12', 'A is shared at spec/a_spec.rb:', 'A inside two at spec/a_spec.rb:8',
                  'B fails at spec/a_spec.rb:17', 'B passes at spec/a_spec.rb:18'], suite
    refute_match(/focus/, story(@boot_events))
  end

  def test_examples_run_as_asked_within_their_groups_hooks
    suite.then { project.output }
    assert_equal [%w[passed] * 3, '(rspec 1 before_suite_hook1)([2)'],
                 [endings('shared', 'one').concat(endings('two')), project.output]
    assert_equal %w[passed skipped passed], endings('[1:3]', 'waits', 'passes')
    assert_equal '()', project.output
  end

  def test_a_failure_is_told_with_the_projects_frames_and_stops_a_run_on_request
    suite.then { project.output }
    assert_equal %w[failed passed], endings('fails', 'passes')
    assert_match(%r{\AB fails +\(./spec/a_spec.rb:17\)\nIOError: é\nspec/a_spec.rb:17:.*\n(.mutate.*\n){9}\z},
                 project.output)
    assert_equal %w[failed], endings('fails', 'passes', 'one', flags: 'stop')
    refute_match(/\(\)/, project.output)
  end

  def test_groups_run_in_the_order_that_is_asked_for
    spec = 'RSpec.describe { %w[a b c].each { |name| context(name) { 2.times { |n| it(n.to_s) { print name, n } } } } }'
    specs({ 'spec/a_spec.rb' => spec })
    trial('c 1', 'a 0', 'c 0')
    assert_equal 'c1c0a0', project.output
  end

  def test_a_process_that_an_example_forks_does_not_run_the_suite
    specs({ 'spec/a_spec.rb' => "require 'rspec/autorun'; RSpec.describe { it('a') { Process.wait(fork {}) } }" })
    assert_equal [%w[passed], ''], [endings('a'), project.output]
  end

  def test_a_filter_that_leaves_nothing_may_give_way
    spec = "RSpec.configure { _1.run_all_when_everything_filtered = true }; RSpec.describe { it('a') {} }"
    assert_equal ['a at spec/a_spec.rb:1'], specs({ '.rspec' => '--tag none', 'spec/a_spec.rb' => spec })
  end

  def test_an_example_that_runs_again_starts_anew
    specs({ 'spec/a_spec.rb' => "RSpec.describe { after { p _1.exception, _1.execution_result.status }
      it('a') { raise 'once' if !HARNESS__.on(1) && ($runs = $runs.to_i + 1) == 1 } }" })
    trial('a', setting: 'trace')
    assert_equal ['nil'] * 4, project.output.lines(chomp: true).last(4)
  end

  def test_a_fast_boot_rehearses_loads_namesakes_last_and_notes_a_focus
    project.list('subjects', %w[a.txt])
    helper = "require 'rspec/autorun'; RSpec.configure { _1.filter_run_when_matching :focus }"
    namesake = 'RSpec.describe(1) { fit { p RSpec.configuration.files_to_run.size }; it {} }'
    tests = specs({ '.rspec' => '-r helper', 'spec/helper.rb' => helper, 'spec/a_spec.rb' => namesake,
                    'spec/b_spec.rb' => 'RSpec.describe(2) { fit {} }' }, pace: 'fast')
    assert_equal %w[2 1], tests.map(&:chr)
    assert_match(/focus, link 4, start 0, end 0 passed, done/, story(@boot_events))
    assert_equal "2\n", trial('a_spec.rb[1:1]') && project.output.lines.last
  end

  def test_suite_hooks_wait_for_an_example
    assert_empty specs({ 'spec/a_spec.rb' => 'RSpec.configure { _1.before(:suite) { raise } }' })
  end

  def refused(files)
    project.write(files)
    project.use('rspec')
    project.list('rspec.tests', files.keys.grep(/\.rb/))
    assert_nil project.boot('rspec', 'careful')
    assert_match(/why.*RSpec failed outside any example/m, project.output)
    project.events.reverse.find { |name, _| name != 'unit' }
  end

  def test_an_option_that_fails_ends_the_boot
    assert_equal ['link', 1], refused('.rspec' => '-r why')
  end

  def test_a_file_that_fails_ends_the_boot
    assert_equal ['link', 2], refused('a.rb' => "raise 'why'")
  end

  def test_a_suite_hook_that_fails_ends_the_boot
    assert_equal ['link', 3],
                 refused('a.rb' => "RSpec.configure { _1.before(:suite) { raise 'why' } }; describe { it }")
  end
end
