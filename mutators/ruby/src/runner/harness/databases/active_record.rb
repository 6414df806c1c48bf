# frozen_string_literal: true

require_relative 'active_record_names'

module MUTATE__
  module Databases
    # Points Active Record at the worker's copies, however the project configures it.
    module ActiveRecordHooks
      # Renames databases as their settings are read, so that no task can reach the project's own.
      module Configurations
        def initialize(...)
          super
          ActiveRecordNames.rename_all(configurations)
        end

        # A file that is named on the spot stays where the project can find it.
        def resolve(...) = super.tap { |config| ActiveRecordNames.rename(config, sqlite: false) }
      end

      # Makes a copy when it is first needed, and keeps a database that lives in memory.
      module Pool
        def new_connection(...)
          ActiveRecordHooks.open(self)
          super.tap { |connection| ActiveRecordHooks.require_known(connection, db_config) }
        end

        # A process that only forks looks idle to Rails, which would close its connections.
        def flush(...) = ActiveRecordHooks.in_memory?(db_config) ? nil : super
      end

      # Rails creates and drops a copy through a connection to `postgres`, which nothing else may inherit.
      module PostgresTasks
        def create(...) = Drivers.directly { super }

        def drop(...)
          Drivers.directly { super }
        ensure
          ::ActiveRecord::Base.connection_pool.disconnect!
        end
      end

      # A fork would start with an empty database in place of the one in memory.
      module PoolConfig
        def discard_pool! = ActiveRecordHooks.in_memory?(db_config) ? nil : super
      end

      # Loads the schema before Rails finds it missing, and starts another process to do that.
      module Application
        def initialize!(...) = super.tap { ActiveRecordHooks.load_schema }
      end

      Definitions.await('ActiveRecord::DatabaseConfigurations') { |found| found.prepend(Configurations) }
      Definitions.await('ActiveRecord::ConnectionAdapters::ConnectionPool') { |found| found.prepend(Pool) }
      Definitions.await('ActiveRecord::ConnectionAdapters::PoolConfig') { |found| found.prepend(PoolConfig) }
      Definitions.await('ActiveRecord::Tasks::PostgreSQLDatabaseTasks') { |found| found.prepend(PostgresTasks) }
      Definitions.await('Rails::Application') { |found| found.prepend(Application) }

      # The adapters whose drivers lead to copies, and one that has no database.
      KNOWN = /postg|mysql2|trilogy|sqlite3|nulldb/i

      @pools = {}.compare_by_identity

      class << self
        def in_memory?(config) = config.adapter == 'sqlite3' && !Sqlite.file?(config.database.to_s)

        def open(pool)
          @subscription ||= ::ActiveSupport::Notifications.subscribe('sql.active_record') do |*, payload|
            observe(payload[:connection], payload[:sql].b, payload[:exception]) if payload[:connection]
          end
          config = pool.db_config
          @pools[pool] = true unless in_memory?(config)
          Databases.open(config.database) do |refusal|
            ActiveRecordNames.borrowed?(config) ? ActiveRecordNames.only_read(config, refusal) : refusal.stop
          end
          is_safe = Databases.copy?(config.database) || ActiveRecordNames.refusal(config) || Drivers.direct?
          @uncopied = true unless is_safe
        end

        def require_known(connection, config)
          return if [config.adapter, *connection.class.ancestors.map(&:name).grep(/Adapter\z/)].any?(KNOWN)

          Others.require_own(config.adapter, config.configuration_hash)
        end

        def all_copied? = !@uncopied

        def disconnect
          @pools.each_key(&:disconnect!).clear
        end

        def load_schema
          return unless Databases.in_charge? && defined?(::ActiveRecord::Railtie) && maintained?

          base = ::ActiveRecord::Base
          configs = base.configurations.configs_for(env_name: ::Rails.env)
          configs = configs.select { |config| Databases.copy?(config.database) && !ActiveRecordNames.borrowed?(config) }
          return if configs.empty?

          original = base.connection_db_config
          reconstruct(configs)
          base.establish_connection(original)
        end

        private

        def maintained?
          owner = ::ActiveRecord.respond_to?(:maintain_test_schema) ? ::ActiveRecord : ::ActiveRecord::Base
          owner.maintain_test_schema != false
        end

        def observe(connection, sql, error)
          return unless connection.pool.respond_to?(:db_config)

          config = connection.pool.db_config
          ActiveRecordNames.refusal(config)&.stop if error&.last&.match?(/read.only transaction/i)
          Databases.changed(config.database) if commits?(connection, sql)
        end

        # MySQL commits whatever changes a table's shape.
        def commits?(connection, sql)
          return true if sql.match?(/\ACOMMIT/in)
          return !sql.match?(/\A\s*PRAGMA/in) && connection.write_query?(sql) unless connection.transaction_open?

          sql.match?(/\A\s*(?:ALTER|CREATE|DROP|RENAME|TRUNCATE)\b/in) &&
            ActiveRecordNames.kind(connection.pool.db_config) == Mysql
        end

        def reconstruct(configs)
          tasks = ::ActiveRecord::Tasks::DatabaseTasks
          behind = configs.reject { |config| tasks.schema_up_to_date?(config) }
          return if behind.empty?

          ::ActiveRecord::Migration.suppress_messages do
            behind.each { |config| tasks.reconstruct_from_schema(config) }
          end
          behind.each { |config| Databases.changed(config.database) }
          Databases.snapshot(BASE)
        end
      end
    end
  end
end
