# frozen_string_literal: true

module MUTATE__
  module Databases
    # A server will not let the project's role make a copy.
    class Refusal < StandardError
      attr_reader :copy

      # `fix` is a sentence that names the grant.
      def initialize(copy, reason, fix)
        super("#{copy.description} has no copy, since #{reason}. #{fix}")
        @copy = copy
        @words = [reason, fix]
      end

      def stop = Sharing.require_own(copy.description, *@words)
    end

    # What the copies on PostgreSQL and on MySQL have in common.
    class ServerCopy
      LOCAL = ['', 'localhost', '127.0.0.1', '::1'].freeze

      attr_reader :name, :origin, :description

      # Where the origin is missing, so is the copy, unless `create` asks for an empty one.
      def initialize(origin, settings, create: false)
        @origin = origin
        @settings = settings
        @create = create
        @description = "the #{self.class::PRODUCT} database `#{origin}` at #{address}"
        @name = "#{prefix}#{TAG}#{Databases.digest(description)}"
      end

      private

      # A name has 63 bytes, and a snapshot's label needs room.
      def prefix = origin.byteslice(0, 24).scrub('')

      # The same for the usual ways to name one server, so that all of its clients meet in one copy.
      def host_and_port(host, port) = "#{LOCAL.include?(host.to_s) ? 'localhost' : host}:#{port}"

      # For drop.rb, which runs without the project.
      def leave_drop_order(driver, parameters)
        plain = parameters.select { |_, value| [String, Integer, Symbol, TrueClass].any? { |kind| value.is_a?(kind) } }
        order = Marshal.dump([$LOAD_PATH.map(&:to_s), driver, plain.transform_keys(&:to_sym), TAG])
        File.binwrite("#{HOME}/#{Databases.digest(name)}.drop", order, perm: 0o600)
      end
    end
  end
end
