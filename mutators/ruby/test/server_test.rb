# frozen_string_literal: true

require 'test_helper'

class ServerTest < HarnessTest
  # Switch 1 changes a constant, and switch 2 fails the boot.
  HELPER = "LIMIT = HARNESS__.on(1) ? 6 : 5; raise 'no' if HARNESS__.on(2); print 'helper '\n"

  # A database whose snapshots are only told of. It is written to before the first link but one.
  DATABASE = <<~RUBY
    copy = Struct.new(:name) { %i[save restore].each { |verb| define_method(verb) { print verb, ' ', _1, ', ' } } }
    HARNESS__::Databases.open(HARNESS__::Databases.register(copy.new('db')))
    def write = HARNESS__::Databases.changed('db')
    write
  RUBY

  def serve(body, helper: HELPER, rest: '')
    boot({ 'test/a_test.rb' => "require 'test_helper'\n#{minitest(body)}#{rest}", 'test/test_helper.rb' => helper })
    project.output
  end

  def test_each_run_is_a_fork_of_the_booted_process_until_it_is_stopped
    serve('def test_a = assert_equal(1, $runs = $runs.to_i + 1)')
    assert_equal [%w[passed]] * 2, Array.new(2) { endings('a') }
    assert_match(/\Apid \d+ exit 0\z/, @reply)
    assert_equal ['kept', nil], [project.ask('ready', LAST_LINK, 'off'), project.ask('stop')]
    assert_empty project.output
  end

  def test_a_branch_boots_on_with_the_switch_on_and_is_kept_for_the_same_setting
    serve('def test_a = assert_equal(5, LIMIT)')
    assert_equal %w[booted kept], Array.new(2) { project.ask('ready', 1, 1) }
    assert_equal ['hit 1', 'helper '], [story, project.output]
    assert_equal [%w[failed], %w[passed]], [endings('a', setting: 1, link: 1), endings('a', setting: 1)]
    assert_equal 'booted', project.ask('ready', 1, 9)
    assert_equal %w[passed], endings('a', setting: 9, link: 1)
  end

  def test_a_link_has_one_branch_at_a_time
    serve('def test_a = print(Process.ppid)')
    project.ask('ready', 2, 8)
    trial('a', setting: 8, link: 2)
    first = Integer(project.output)
    project.ask('ready', 2, 9)
    assert_raises(Errno::ESRCH) { Process.getpgid(first) }
  end

  def test_a_branch_that_fails_to_boot_is_tried_anew_and_leaves_the_chain_whole
    serve('def test_a; end')
    assert_equal %w[died died], Array.new(2) { project.ask('ready', 1, 2) }
    assert_equal ['hit 2, hit 2', %w[passed]], [story, endings('a')]
  end

  def test_databases_go_back_to_their_state_at_the_link
    assert_equal 'restore base, save link2, save link3, ', serve('def test_a = write', helper: DATABASE, rest: 'write')
    project.ask('ready', LAST_LINK, 'off')
    trial('a')
    project.ask('ready', LAST_LINK, 'off')
    assert_equal 'restore link3, ', project.output
    project.ask('ready', 2, 9)
    trial('a', setting: 9, link: 2)
    project.ask('ready', 2, 9)
    assert_equal 'restore link2, save branch2, restore branch2, ', project.output
  end

  def test_constants_that_a_run_loads_can_be_preloaded
    project.write('../gems/lazy.rb' => "Lazy = print('loading')")
    serve('def test_a = Lazy', helper: "Object.autoload(:Lazy, 'lazy')")
    assert_equal 'start 0, end 0 passed, done, autoloaded Object::Lazy', trial('a')
    assert_equal 'loaded', project.ask('preload', LAST_LINK, '-', 'Object::Lazy')
    assert_equal ['start 0, end 0 passed, done', 'loading' * 2], [trial('a'), project.output]
    refute_empty Dir.glob('.mutate-ruby/cache/*/lazy.rb-*', base: project.root)
  end

  def test_the_primed_link_loads_the_projects_constants_and_the_last_link_does_not
    project.write('lazy.rb' => "HARNESS__.on(3); Lazy = print('loading')")
    serve('def test_a = Lazy', helper: "Object.autoload(:Lazy, File.expand_path('lazy.rb'))")
    assert_equal 'primed', project.ask('prime', LAST_LINK + 1, '-', 'Object::Lazy', selector('a'))
    assert_equal ['hit 3', 'loading'], [story, project.output]
    assert_equal [%w[passed], ''], [endings('a', link: LAST_LINK + 1), project.output]
    assert_equal [%w[passed], 'loading'], [endings('a'), project.output]
  end

  def test_a_priming_that_starts_a_thread_ends_its_link_alone
    project.write('lazy.rb' => 'Lazy = Thread.new { sleep }')
    serve('def test_a = Lazy', helper: "Object.autoload(:Lazy, File.expand_path('lazy.rb'))")
    assert_equal 'died', project.ask('prime', LAST_LINK + 1, '-', 'Object::Lazy')
    assert_equal %w[passed], endings('a')
  end

  def test_with_threads_of_the_project_each_run_boots_its_own
    serve('def test_a = assert(THREAD.alive?)', helper: 'THREAD = Thread.new { sleep }')
    assert_equal 'link 0, link 1, live', story(@boot_events)
    2.times do
      assert_equal 'booted', project.ask('ready', 1, 'off')
      assert_equal [%w[passed], 'died'], [endings('a', link: 1), @reply]
    end
  end

  def test_a_thread_that_a_test_file_starts_is_seen_at_the_end_of_the_boot
    serve('Thread.new { sleep }', helper: '')
    assert_equal 'link 0, link 1, link 2, live', story(@boot_events)
  end

  def test_a_gems_threads_are_expected_to_be_forked
    project.write('../gems/pool.rb' => 'Thread.new { sleep }')
    serve('', helper: "require 'pool'")
    assert_match(/link 5\z/, story(@boot_events))
  end
end
