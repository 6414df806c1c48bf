# frozen_string_literal: true

module MUTATE__
  module Databases
    # The worker's copy of one SQLite file.
    class Sqlite
      # Sends a library that opens a file outside the sandbox to a copy of it.
      module Driver
        def initialize(file, *options, **keywords, &)
          name = file.respond_to?(:to_path) ? file.to_path : file.to_s.encode('UTF-8')
          @mutate_in_memory = !Sqlite.file?(name)
          super(Sqlite.outside?(name) ? Sqlite.redirect(name) : file, *options, **keywords, &)
          Drivers.track(self) unless @mutate_in_memory || readonly?
        end
      end

      # From version 2.1 the driver closes its connections after a fork, and a database in memory
      # would go with them. Each fork has that memory to itself, so there is nothing to protect.
      module ForkSafety
        def track(database) = database.instance_variable_get(:@mutate_in_memory) ? nil : super
      end

      Definitions.await('SQLite3::Database') { |database| database.prepend(Driver) }
      Definitions.await('SQLite3::ForkSafety') { |found| found.singleton_class.prepend(ForkSafety) }

      SANDBOX = [File.dirname(FOLDER), TEMPORARY].freeze
      URI = %r{\Afile:(?://[^/]*)?(?<path>[^?#]*)(?<options>.*)}m

      class << self
        def file?(name) = !name.empty? && !name.match?(/\A(file:)?:memory:|\Afile:(\?|\z)|mode=memory|vfs=memdb/)

        def outside?(name)
          file?(name) && SANDBOX.none? { |folder| path_of(name).b.start_with?("#{path_of(folder).b}/") }
        end

        # A path or a URI like `name`, that leads to a copy.
        def redirect(name)
          copy = Databases.open_unwatched(new(path_of(name)))
          uri = URI.match(name)
          uri ? "file:#{copy.gsub(/[%?#]/) { |sign| format('%%%02X', sign.ord) }}#{uri[:options]}" : copy
        end

        # Where it really leads, since a link in the sandbox may point out of it.
        def path_of(name)
          path = name[URI, :path]&.b&.gsub(/%\h\h/n) { |code| code[1..].hex.chr }&.force_encoding('UTF-8') || name
          File.realdirpath(path)
        rescue SystemCallError
          File.absolute_path(path)
        end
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
