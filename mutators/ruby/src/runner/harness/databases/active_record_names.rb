# frozen_string_literal: true

module MUTATE__
  module Databases
    # Puts the names of the worker's copies into Active Record's settings.
    module ActiveRecordNames
      @origins = {}
      @refusals = {}.compare_by_identity

      class << self
        # Settings that Rails may write with come first, so that their role makes the copy. A replica
        # gets the copy of the database that it follows.
        def rename_all(configs)
          borrowed, managed = configs.partition { |config| borrowed?(config) }
          (managed + borrowed).each do |config|
            writer = managed.find { |other| follows?(config, other) }
            writer ? config._database = writer.database : rename(config, sqlite: true)
          end
        end

        def rename(config, sqlite:)
          copy = kind(config) ? server_copy(config) : (sqlite_copy(config) if sqlite)
          return unless copy

          @origins[copy.name] = config.database
          config._database = Databases.register(copy)
        end

        # Whether the database is another's to create and to migrate.
        def borrowed?(config)
          settings = config.configuration_hash
          settings[:replica] || [false, 'false'].include?(settings[:database_tasks])
        end

        # A database that the tests only read needs no copy, as long as the server refuses every write.
        def only_read(config, refusal)
          @refusals[config] = refusal
          config._database = refusal.copy.origin
          Drivers.only_read(refusal.copy)
        end

        # Why a database that is only read has no copy.
        def refusal(config) = @refusals[config]

        # The class that copies a database on its server.
        def kind(config)
          { /postg/ => Postgres, /mysql2|trilogy/ => Mysql }.find { |pattern, _| pattern.match?(config.adapter) }&.last
        end

        private

        def follows?(config, writer)
          config.configuration_hash[:replica] && config.env_name == writer.env_name &&
            config.adapter == writer.adapter && config.database && config.database == @origins[writer.database]
        end

        # Where the settings name no database, the driver finds out which is meant.
        def server_copy(config)
          return if config.database.nil? || refusal(config)

          Drivers.copy_of(kind(config), config.database.to_s, config.configuration_hash, create: true)
        end

        def sqlite_copy(config)
          name = config.database.to_s
          return unless config.adapter == 'sqlite3' && Sqlite.file?(name) && !name.start_with?('file:', HOME)

          Sqlite.new(File.expand_path(name, (::Rails.root if defined?(::Rails.root))))
        end
      end
    end
  end
end
