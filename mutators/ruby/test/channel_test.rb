# frozen_string_literal: true

require 'test_helper'

class ChannelTest < HarnessTest
  def value(code) = project.value(code, parts: %w[channel])

  def test_a_child_answers_in_bytes_until_it_ends
    assert_equal ["é\xff!".b, nil, nil], value(<<~'RUBY')
      $/ = 'other'
      child = Child.new { |channel| channel.say("#{channel.receive}!") }
      [child.channel.ask("é\xff"), child.channel.receive, Process.wait && child.channel.ask('more')]
    RUBY
  end

  def test_a_child_learns_that_its_parent_has_hung_up
    value('Child.new { |channel| Child.complain(channel.receive.inspect) }.channel.close; Process.wait')
    assert_equal "nil\n", project.output
  end

  def test_a_stopped_child_leaves_no_process_and_no_pipe
    assert_equal [[], 0], value(<<~RUBY)
      GC.disable
      pipes = -> { ObjectSpace.each_object(IO).count { !_1.closed? } }
      before = pipes.call
      Child.new { sleep }.stop
      [Process.waitall, pipes.call - before]
    RUBY
  end

  def test_a_fork_tells_its_error_and_runs_no_exit_hook
    assert_equal [0, 0], value(<<~RUBY)
      parent = Process.pid
      at_exit { print 'hook' unless Process.pid == parent }
      $stderr = File.new(File::NULL, 'w')
      [Child.fork { raise NoMemoryError, 'why' }, Child.fork {}].map { Process.wait2(_1).last.exitstatus }
    RUBY
    assert_match(/\A[^\e]*: why \(NoMemoryError\)\n(\tfrom [^\e\n]*\n)*\n\z/, project.output)
  end

  def test_a_process_that_a_test_forks_exits_as_it_means_to
    value('Process.wait(Child.fork { Child.complain(Process.wait2(fork || exit(7)).last.exitstatus) })')
    assert_equal "7\n", project.output
  end
end
