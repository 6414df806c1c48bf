# frozen_string_literal: true

require_relative 'databases/active_record'
require_relative 'databases/mysql'
require_relative 'databases/postgres'
require_relative 'databases/redis'
require_relative 'databases/sqlite'

module MUTATE__
  # The worker's copies of the project's databases, and snapshots of them.
  #
  # Memory goes back to its state at boot with every fork, and the databases must go with it. So a
  # file beside each copy names the snapshot that it equals, and whoever commits a change blanks it.
  module Databases
    # Holds this suite's SQLite copies, and its notes on all copies.
    HOME = ENV.fetch('MUTATE_RUBY_DATABASES')
    # The state of a copy that nothing has been done to, but for loading the schema.
    BASE = 'base'
    # In the name of every database that this worker makes on a server, and of no other.
    TAG = "_mutate_#{ENV.fetch('MUTATE_RUBY_TAG')}".freeze

    @copies = {}
    @opened = {}

    class << self
      # Whether this process is the harness, and not one that a test started.
      def in_charge? = MUTATE__.const_defined?(:Server, false)

      def register(copy) = (@copies[copy.name] ||= copy).name

      # Whether a rewind takes in all that the tests write.
      def all_copied? = @opened.any? && ActiveRecordHooks.all_copied?

      def copy?(name) = @copies.key?(name)

      # Before a connection is made. What a boot opens for the first time starts from its base.
      def open(name)
        copy = @copies[name]
        return if copy.nil? || @opened.key?(name)

        restore(copy, BASE) if in_charge? || state(copy).nil?
        @opened[name] = copy
      end

      def changed(name)
        copy = @opened[name]
        mark(copy, '') if copy
      end

      # Closes every connection, and gives the state of each database, for `rewind`.
      def snapshot(label)
        ActiveRecordHooks.disconnect
        @opened.each_value.to_h do |copy|
          save(copy, label) if state(copy) == ''
          [copy, state(copy)]
        end
      end

      def rewind(snapshot) = snapshot.each { |copy, label| restore(copy, label) }

      def digest(text) = text.each_byte.reduce(0) { |sum, byte| ((sum * 131) + byte) % (36**6) }.to_s(36)

      # A name has 63 bytes, and a snapshot's label needs room.
      def copy_name(origin, server) = "#{origin.byteslice(0, 24).scrub('')}#{TAG}#{digest(server.join(':') + origin)}"

      # For drop.rb, which runs without the project.
      def leave_drop_order(name, driver, parameters)
        plain = parameters.select { |_, value| [String, Integer, Symbol, TrueClass].any? { |kind| value.is_a?(kind) } }
        order = Marshal.dump([$LOAD_PATH.map(&:to_s), driver, plain.transform_keys(&:to_sym), TAG])
        File.binwrite("#{HOME}/#{name}.drop", order, perm: 0o600)
      end

      private

      def save(copy, label)
        copy.save(label)
        mark(copy, label)
      end

      def restore(copy, label)
        return if state(copy) == label

        mark(copy, '')
        copy.restore(label)
        mark(copy, label)
      end

      def state_file(copy) = "#{HOME}/#{File.basename(copy.name)}.state"

      def state(copy) = (File.read(state_file(copy)) if File.exist?(state_file(copy)))

      def mark(copy, label) = File.write(state_file(copy), label)
    end
  end
end
