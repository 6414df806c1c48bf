# frozen_string_literal: true

module MUTATE__
  # What a boot has left running. A fork would lack its threads, its other processes would go on
  # with unmutated code, a second boot could not open its ports, and a database cannot be rewound
  # under an open connection. So where there is any, each trial boots for itself.
  module Live
    # The system picks ports from here up, so those differ from one worker to the next.
    EPHEMERAL = RUBY_PLATFORM.include?('darwin') ? 49_152 : 32_768

    class << self
      def any? = threads? || processes? || ports.any? || Databases.held?

      def fixed_port = ports.grep(1...EPHEMERAL).first

      # Ends this process, and those that its boot started.
      def stop = Process.kill(:KILL, -Child::PID.call)

      private

      # Those of gems expect to be forked.
      def threads?
        Thread.list.any? { |thread| MUTATE__.project_code?(thread.inspect.b.partition(' ').last) }
      end

      # This process leads a group, and steps out of it to see whether anyone is left.
      def processes?
        Process.setpgid(0, Process.getpgid(Process.ppid))
        Process.kill(0, -Child::PID.call).positive?
      rescue SystemCallError
        false
      ensure
        Process.setpgid(0, 0)
      end

      # A socket that is no TCP server's counts as port 0.
      def ports
        return [] unless defined?(::Socket)

        Dir.children('/dev/fd').filter_map { |descriptor| port_of(Integer(descriptor)) }
      end

      def port_of(descriptor)
        return unless File.socket?("/dev/fd/#{descriptor}")

        socket = ::Socket.for_fd(descriptor).tap { |borrowed| borrowed.autoclose = false }
        address = socket.local_address
        return unless address.socktype == ::Socket::SOCK_STREAM && !peer?(socket)

        address.ip? ? address.ip_port.nonzero? : (0 unless address.unix_path.empty?)
      rescue SystemCallError, SocketError, ArgumentError
        nil
      end

      # macOS does not say whether a socket listens. One that is bound and has no peer does, or is about to.
      def peer?(socket)
        socket.getpeername
      rescue Errno::ENOTCONN
        false
      end
    end
  end
end
