# frozen_string_literal: true

module MUTATE__
  module Databases
    # The worker's copy of one PostgreSQL database, on the same server.
    class Postgres
      # In the name of every database that this worker makes, and of no other.
      TAG = "_mutate_#{ENV.fetch('MUTATE_RUBY_TAG')}".freeze

      def self.copied?(name) = !name.include?(TAG) && !%w[postgres template0 template1].include?(name)

      attr_reader :name

      # A name has 63 bytes, and a snapshot's label needs room.
      def initialize(origin, settings)
        @origin = origin
        @settings = settings
        server = settings.values_at(:host, :port).join(':')
        @name = "#{origin.byteslice(0, 24).scrub('')}#{TAG}#{Databases.digest(server + origin)}"
      end

      def save(label) = connect { |server| create(server, "#{name}_#{label}", name) }

      def restore(label)
        connect do |server|
          template = ["#{name}_#{label}", @origin].find { |database| exists?(server, database) }
          create(server, name, template)
        rescue ::PG::ObjectInUse, ::PG::InsufficientPrivilege
          create_empty(server)
        end
      end

      private

      def parameters
        known = ::PG::Connection.conndefaults_hash.keys
        @settings.transform_keys(username: :user).slice(*known).compact.merge(dbname: 'postgres')
      end

      def connect
        server = ::PG.connect(parameters)
        server.exec('SET client_min_messages = error')
        leave_drop_order
        yield server
      ensure
        server&.close
      end

      # For drop.rb, which runs without the project.
      def leave_drop_order
        order = Marshal.dump([$LOAD_PATH.map(&:to_s), parameters.transform_values(&:to_s), TAG])
        File.binwrite("#{HOME}/#{name}.drop", order, perm: 0o600)
      end

      def exists?(server, database)
        server.exec_params('SELECT FROM pg_database WHERE datname = $1', [database]).ntuples.positive?
      end

      def create(server, database, template)
        force = ' WITH (FORCE)' if server.server_version >= 130_000
        server.exec("DROP DATABASE IF EXISTS #{server.quote_ident(database)}#{force}")
        origin = template ? "TEMPLATE #{server.quote_ident(template)}" : options(server)
        server.exec("CREATE DATABASE #{server.quote_ident(database)} #{origin}")
      end

      def options(server)
        wanted = { TEMPLATE: :template, ENCODING: :encoding, LC_COLLATE: :collation, LC_CTYPE: :ctype }
        wanted.filter_map do |option, key|
          "#{option} #{server.escape_literal(@settings[key].to_s)}" if @settings[key]
        end.join(' ')
      end

      # The project's own is in use or is another role's, so the schema has to be loaded.
      def create_empty(server)
        create(server, name, nil)
      rescue ::PG::InsufficientPrivilege
        Journal.note(:uncopied, @origin)
        raise
      end
    end
  end
end
