# frozen_string_literal: true

module MUTATE__
  module Databases
    # Points Active Record at the worker's copies, however the project configures it.
    module ActiveRecordHooks
      # Renames databases as their settings are read, so that no task can reach the project's own.
      module Configurations
        def initialize(...)
          super
          configurations.each { |config| ActiveRecordHooks.rename(config, sqlite: true) }
        end

        # A file that is named on the spot stays where the project can find it.
        def resolve(...) = super.tap { |config| ActiveRecordHooks.rename(config, sqlite: false) }
      end

      # Makes a copy when it is first needed, and keeps a database that lives in memory.
      module Pool
        def new_connection(...)
          ActiveRecordHooks.open(self)
          super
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
      Definitions.await('Rails::Application') { |found| found.prepend(Application) }

      @pools = {}.compare_by_identity

      class << self
        def rename(config, sqlite:)
          copy = kind(config) ? server_copy(config) : (sqlite_copy(config) if sqlite)
          config._database = Databases.register(copy) if copy
        end

        def in_memory?(config) = config.adapter == 'sqlite3' && !Sqlite.file?(config.database.to_s)

        def open(pool)
          @subscription ||= ::ActiveSupport::Notifications.subscribe('sql.active_record') do |*, payload|
            observe(payload[:connection], payload[:sql].b) if payload[:connection]
          end
          config = pool.db_config
          @pools[pool] = true unless in_memory?(config)
          Journal.note(:shared, config.adapter) unless config.adapter == 'sqlite3' || kind(config)
          @uncopied ||= !Databases.copy?(config.database) && config.database != 'postgres'
          Databases.open(config.database)
        end

        def all_copied? = !@uncopied

        def disconnect
          @pools.each_key(&:disconnect!).clear
        end

        def load_schema
          return unless Databases.in_charge? && defined?(::ActiveRecord::Railtie) && maintained?

          base = ::ActiveRecord::Base
          configs = base.configurations.configs_for(env_name: ::Rails.env)
          configs = configs.select { |config| Databases.copy?(config.database) }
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

        # The class that copies a database on its server. With no tag, none does.
        def kind(config)
          return if ENV['MUTATE_RUBY_TAG'] == ''

          { /postg/ => Postgres, /mysql2|trilogy/ => Mysql }.find { |pattern, _| pattern.match?(config.adapter) }&.last
        end

        def server_copy(config)
          kind = kind(config)
          settings = config.configuration_hash
          name = config.database || (ENV['PGDATABASE'] || settings[:username] if kind == Postgres)
          kind.new(name, settings) if name && kind.copied?(name)
        end

        def sqlite_copy(config)
          name = config.database.to_s
          return unless config.adapter == 'sqlite3' && Sqlite.file?(name) && !name.start_with?('file:', HOME)

          Sqlite.new(File.expand_path(name, (::Rails.root if defined?(::Rails.root))))
        end

        def observe(connection, sql)
          pool = connection.pool
          Databases.changed(pool.db_config.database) if pool.respond_to?(:db_config) && commits?(connection, sql)
        end

        # MySQL commits whatever changes a table's shape.
        def commits?(connection, sql)
          return true if sql.match?(/\ACOMMIT/in)
          return !sql.match?(/\A\s*PRAGMA/in) && connection.write_query?(sql) unless connection.transaction_open?

          sql.match?(/\A\s*(?:ALTER|CREATE|DROP|RENAME|TRUNCATE)\b/in) && kind(connection.pool.db_config) == Mysql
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
