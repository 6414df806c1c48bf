# frozen_string_literal: true

module MUTATE__
  module Databases
    # Sequel, and the clients of databases that cannot be copied.
    module Others
      # Sequel's adapters whose drivers lead to copies, and one that has no database.
      KNOWN = %i[postgres mysql2 trilogy sqlite mock].freeze

      # For `Sequel::Database`.
      module Sequel
        def new_connection(...)
          Others.require_own(adapter_scheme, opts) unless KNOWN.include?(adapter_scheme)
          super
        end
      end

      # For `Mongo::Collection`. The driver makes some for itself, in the server's own databases.
      module Mongo
        def initialize(database, *)
          Others.require_own('MongoDB', database: database.name) unless %w[admin config local].include?(database.name)
          super
        end
        ruby2_keywords :initialize
      end

      # For `TinyTds::Client`.
      module TinyTds
        def initialize(options = {})
          Others.require_own('SQL Server', options)
          super
        end
      end

      # For `OCI8`. A user's tables are a database of their own.
      module Oracle
        def initialize(*arguments)
          Others.require_own('Oracle', database: arguments.first.to_s[%r{[^/@]*}], host: arguments[2])
          super
        end
      end

      { 'Sequel::Database' => Sequel, 'Mongo::Collection' => Mongo, 'TinyTds::Client' => TinyTds,
        'OCI8' => Oracle }.each { |name, hook| Definitions.await(name) { |found| found.prepend(hook) } }

      class << self
        def require_own(product, settings)
          address = settings.values_at(:host, :dataserver, :port).compact.join(':')
          name = settings.values_at(:database, :username, :user).compact.first
          Sharing.require_own("the #{product} database `#{name}`#{" at #{address}" unless address.empty?}",
                              'only SQLite, PostgreSQL, MySQL and MariaDB can be copied', '')
        end

        # Sequel connects again when it needs to. A database in memory would be lost.
        def disconnect
          return unless defined?(::Sequel::DATABASES)

          ::Sequel::DATABASES.each do |database|
            scheme = database.adapter_scheme
            is_in_memory = scheme == :sqlite && !Sqlite.file?(database.opts[:database].to_s)
            database.disconnect if KNOWN.include?(scheme) && scheme != :mock && !is_in_memory
          end
        end
      end
    end
  end
end
