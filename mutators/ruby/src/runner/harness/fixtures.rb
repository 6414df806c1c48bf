# frozen_string_literal: true

module MUTATE__
  # Loads a test class's Active Record fixtures before any fork, so that no run has to.
  module Fixtures
    # Rails remembers loaded fixtures by connection or by pool, and a fork has new ones. The
    # database is rewound for each run, so what it holds can be remembered by its name.
    module ByDatabase
      def cache_for_connection(connection) = super(connection.pool.db_config.database)

      def cache_for_connection_pool(pool) = super(pool.db_config.database)
    end

    class << self
      def load(test_class)
        return unless Databases.all_copied? && test_class.try(:use_transactional_tests)
        return if test_class.fixture_table_names.empty?

        ::ActiveRecord::FixtureSet.singleton_class.prepend(ByDatabase)
        test = test_class.new('warm_up')
        test.__send__(:setup_fixtures)
        test.__send__(:teardown_fixtures)
        ::ActiveRecord::FixtureSet.all_loaded_fixtures.each_value { |set| set.model_class&.define_attribute_methods }
      rescue StandardError
        # These fixtures need something that the tests' own hooks provide.
        ::ActiveRecord::FixtureSet.reset_cache
      end
    end
  end
end
