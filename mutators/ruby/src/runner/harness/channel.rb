# frozen_string_literal: true

module MUTATE__
  # Lines to and from another process.
  class Channel
    def initialize(input, output)
      @input = input
      @output = output
    end

    # Nil once the other end is gone.
    def receive = @input.gets("\n", chomp: true)

    def say(line) = @output.write("#{line}\n")

    def ask(line)
      say(line)
      receive
    rescue Errno::EPIPE
      nil
    end

    def close = [@input, @output].each(&:close)
  end

  # A forked process. It ends without running the project's `at_exit` hooks, which hold coverage
  # minimums and the like.
  class Child
    FORK = Process.method(:fork)
    EXIT = Process.method(:exit!)
    PID = Process.method(:pid)

    attr_reader :channel

    def self.fork
      FORK.call do
        pid = PID.call
        yield
      rescue Exception => e # rubocop:disable Lint/RescueException
        Child.complain(account_of(e)) if pid == PID.call
        raise
      ensure
        # A process that a test forked, and that comes back this way, exits as it meant to.
        EXIT.call(0) if pid == PID.call
      end
    end

    # Without the harness's own frames.
    def self.account_of(error)
      error.full_message(highlight: false).b.lines.reject { |line| line.start_with?("\tfrom #{__dir__}/".b) }.join
    end

    # A test may have replaced `$stderr`.
    def self.complain(text) = STDERR.write("#{text}\n") # rubocop:disable Style/GlobalStdStream

    def initialize
      requests, replies = Array.new(2) { IO.pipe.each(&:binmode) }
      @channel = Channel.new(replies.first, requests.last)
      theirs = Channel.new(requests.first, replies.last)
      @pid = Child.fork do
        Process.setpgid(0, 0)
        @channel.close
        yield theirs
      end
      theirs.close
    end

    # It leads a process group, which goes with it.
    def stop
      Process.kill(:KILL, @pid, -@pid)
    rescue Errno::EINTR
      retry
    rescue Errno::ESRCH, Errno::EPERM
      nil
    ensure
      Process.wait(@pid)
      @channel.close
    end
  end
end
