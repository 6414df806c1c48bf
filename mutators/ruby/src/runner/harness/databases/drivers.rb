# frozen_string_literal: true

require_relative 'statements'

module MUTATE__
  module Databases
    # Sends every connection of `pg`, `mysql2` and `trilogy` to a copy, whichever library asks for it
    # and whenever it does.
    module Drivers
      # Every way to connect passes its arguments through `parse_connect_args`.
      module PostgresClass
        def parse_connect_args(...) = Drivers.redirect_postgres(super)

        def connect_start(...) = Drivers.adopt_postgres(super)

        def sync_connect(...) = Drivers.adopt_postgres(super)
      end

      # The drivers make aliases of their methods, so these go on each connection and not on its class.
      module PostgresConnection
        %i[exec query async_exec async_query sync_exec exec_params async_exec_params].each do |method|
          define_method(method) do |sql, *rest, &block|
            super(Statements.redirect(sql, Postgres) { conninfo_hash.compact }, *rest, &block)
          end
        end
      end

      # For both of MySQL's drivers.
      module MysqlConnection
        %i[query query_with_flags prepare].each do |method|
          define_method(method) { |sql, *rest| super(Statements.redirect(sql, Mysql) { @mutate_settings }, *rest) }
        end

        %i[select_db change_db].each do |method|
          define_method(method) { |name| super(Drivers.route(Mysql, name, @mutate_settings)) }
        end
      end

      # Likewise.
      module MysqlClass
        def initialize(options = {})
          if Drivers.direct? || !options.is_a?(Hash)
            super
          else
            adapter = defined?(::Trilogy) && is_a?(::Trilogy) ? 'trilogy' : 'mysql2'
            @mutate_settings = options.transform_keys(&:to_sym).merge(adapter:)
            Drivers.connect_mysql(self, @mutate_settings) { |changes| super(options.merge(changes)) }
            Drivers.track(extend(MysqlConnection))
          end
        end
      end

      Definitions.await('PG::Connection') { |found| found.singleton_class.prepend(PostgresClass) }
      Definitions.await('Mysql2::Client') { |found| found.prepend(MysqlClass) }
      Definitions.await('Trilogy') { |found| found.prepend(MysqlClass) }

      READ_ONLY = '-c default_transaction_read_only=on'

      @connections = ObjectSpace::WeakMap.new
      @only_read = {}

      class << self
        # The connections that the block makes are the harness's own, and go where they are told.
        def directly
          before = direct?
          Thread.current.thread_variable_set(:mutate_direct, true)
          yield
        ensure
          Thread.current.thread_variable_set(:mutate_direct, before)
        end

        def direct? = Thread.current.thread_variable_get(:mutate_direct)

        # From now on, connections go to the origin of this copy, and may not write.
        def only_read(copy) = @only_read[copy.name] = true

        def track(connection) = @connections[connection] = connection

        # A connection that the project has let go of stays open until it is collected.
        def connected? = any_open? && GC.start.then { any_open? }

        # None for a database that needs no copy.
        def copy_of(kind, origin, settings, create: false)
          return if direct? || origin.include?(TAG) || (kind == Mysql && Mysql::VIEWS.include?(origin.downcase))

          copy = kind.new(origin, settings, create:)
          copy unless Sharing.own?(copy.description)
        end

        # The name to use in place of `origin`. For one that may only be read, that is what the block gives.
        def route(kind, origin, settings)
          Databases.open(origin) unless direct?
          copy = copy_of(kind, origin, settings)
          return origin unless copy

          block_given? && @only_read.key?(copy.name) ? yield : Databases.open_unwatched(copy)
        end

        def redirect_postgres(conninfo)
          return conninfo if direct? || conninfo.match?(/\bdbname='[^']*#{TAG}/o)

          settings = ::PG::Connection.conninfo_parse(conninfo).to_h { |it| [it[:keyword].to_sym, it[:val]] }.compact
          origin = postgres_database(settings)
          settings[:dbname] = route(Postgres, origin, settings) do
            settings[:options] = [settings.fetch(:options) { ENV.fetch('PGOPTIONS', nil) }, READ_ONLY].join(' ')
            origin
          end
          ::PG::Connection.connect_hash_to_string(settings)
        end

        def adopt_postgres(connection) = direct? ? connection : track(connection.extend(PostgresConnection))

        # Yields the settings to change, and the block connects.
        def connect_mysql(client, settings)
          origin = settings.values_at(:database, :dbname, :db).compact.first.to_s
          return yield({}) if origin.empty?

          name = route(Mysql, origin, settings) { nil }
          yield(name ? { database: name } : { reconnect: false })
          client.query('SET SESSION TRANSACTION READ ONLY') unless name
        rescue StandardError => e
          raise unless Mysql.code_of(e) == 1044 && name&.include?(TAG)

          Mysql.new(Databases.origin_of(name), settings).refusal.stop
        end

        private

        def any_open?
          @connections.values.any? { |it| !(it.respond_to?(:finished?) ? it.finished? : it.closed?) }
        end

        # As libpq chooses it. Only a connection can tell what a service file names.
        def postgres_database(settings)
          return settings[:dbname] unless settings[:dbname].to_s.empty?
          return directly { ::PG::Connection.new(settings).then { |it| it.db.tap { it.close } } } if settings[:service]

          defaults = ::PG::Connection.conndefaults_hash
          [settings.fetch(:dbname, defaults[:dbname]), settings[:user], defaults[:user]].find { |it| it.to_s != '' }
        end
      end
    end
  end
end
