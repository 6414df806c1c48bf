# frozen_string_literal: true

module MUTATE__
  module Databases
    # The worker's copy of one SQLite file.
    class Sqlite
      # Sends a library that opens a file outside the sandbox to a copy of it.
      module Driver
        def initialize(file, *options, **keywords, &)
          @mutate_in_memory = !Sqlite.file?(file.to_s)
          if Sqlite.outside?(file.to_s)
            file = Databases.register(Sqlite.new(file.to_s))
            Databases.open(file)
            Databases.changed(file)
          end
          super(file, *options, **keywords, &)
        end

        private

        # The driver drops its connections after a fork, and a database in memory would go too.
        def discard = @mutate_in_memory ? nil : super
      end

      Definitions.await('SQLite3::Database') { |database| database.prepend(Driver) }

      SANDBOX = [File.dirname(FOLDER), ENV.fetch('TMPDIR', FOLDER)].map(&:b).freeze

      def self.file?(name) = !name.empty? && !name.match?(/\A(file:)?:memory:|mode=memory/)

      def self.outside?(name)
        file?(name) && !name.start_with?('file:') &&
          SANDBOX.none? { |folder| File.expand_path(name).b.start_with?("#{folder}/") }
      end

      attr_reader :name

      def initialize(path)
        @origin = path
        @name = "#{HOME}/#{Databases.digest(path)}-#{File.basename(path)}"
      end

      def save(label) = copy(name, "#{name}.#{label}")

      def restore(label) = copy(File.exist?("#{name}.#{label}") ? "#{name}.#{label}" : @origin, name)

      private

      def copy(from, to)
        ['', '-wal', '-shm', '-journal'].each do |suffix|
          File.delete(to + suffix) if File.exist?(to + suffix)
          IO.copy_stream(from + suffix, to + suffix) if suffix != '-shm' && File.exist?(from + suffix)
        end
      end
    end
  end
end
