# frozen_string_literal: true

module MUTATE__
  module Databases
    # The worker's copy of one PostgreSQL database, on the same server.
    class Postgres
      def self.copied?(name) = !name.include?(TAG) && !%w[postgres template0 template1].include?(name)

      attr_reader :name

      def initialize(origin, settings)
        @origin = origin
        @settings = settings
        @name = Databases.copy_name(origin, settings.values_at(:host, :port))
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
        Databases.leave_drop_order(name, 'pg', parameters.transform_values(&:to_s))
        yield server
      ensure
        server&.close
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
