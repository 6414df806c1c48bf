# frozen_string_literal: true

require_relative 'databases/active_record'
require_relative 'databases/drivers'
require_relative 'databases/mysql'
require_relative 'databases/others'
require_relative 'databases/postgres'
require_relative 'databases/redis'
require_relative 'databases/sqlite'
require_relative 'sharing'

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

      def opened?(name) = @opened.key?(name)

      def origin_of(name) = @copies[name]&.origin || name

      # Before a connection is made. What a boot opens for the first time starts from its base.
      # Where the server refuses a copy, the block may find another way. Without one, the process ends.
      def open(name)
        copy = @copies[name]
        return if copy.nil? || opened?(name)

        Sharing.locked("#{state_file(copy)}.lock") { restore(copy, BASE) if in_charge? || state(copy).nil? }
        @opened[name] = copy
      rescue Refusal => e
        block_given? ? yield(e) : e.stop
      end

      # The name of a copy, ready for a connection whose writes nothing watches.
      def open_unwatched(copy)
        name = register(copy)
        self.open(name)
        changed(name)
        name
      end

      # Whether a connection is open that cannot be closed and opened again. No fork can use it.
      def held?
        ActiveRecordHooks.disconnect
        Others.disconnect
        Drivers.connected?
      end

      def changed(name)
        copy = @opened[name]
        mark(copy, '') if copy
      end

      # Closes every connection, and gives the state of each database, for `rewind`. While one is
      # held, each trial boots for itself and nothing is rewound.
      def snapshot(label)
        return {} if held?

        @opened.each_value.to_h do |copy|
          save(copy, label) if state(copy) == ''
          [copy, state(copy)]
        end
      end

      def rewind(snapshot) = snapshot.each { |copy, label| restore(copy, label) }

      def digest(text) = text.each_byte.reduce(0) { |sum, byte| ((sum * 131) + byte) % (36**6) }.to_s(36)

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
