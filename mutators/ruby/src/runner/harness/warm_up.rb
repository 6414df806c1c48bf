# frozen_string_literal: true

module MUTATE__
  # Does once, before any fork, what the first test of every run would do again.
  # A mutant that this reaches goes down a branch, which leaves it all to the first test.
  module WarmUp
    # Rails remembers loaded fixtures by connection or by pool, and a fork has new ones. The
    # database is rewound for each run, so what it holds can be remembered by its name.
    module FixturesByDatabase
      def cache_for_connection(connection) = super(connection.pool.db_config.database)

      def cache_for_connection_pool(pool) = super(pool.db_config.database)
    end

    class << self
      def run(framework)
        warm_rails
        # Minitest would start up to three programs to word a failure. It can show both values itself.
        ::Minitest::Assertions.diff = nil if defined?(::Minitest::Assertions)
        # Ruby fills its call caches as code first runs, and a fork pays for each page that it writes.
        Trial.new(framework, 'trace', '-', framework.rehearsal).run
        # A collection that falls due in a fork writes to every page.
        GC.start
      end

      private

      def warm_rails
        return unless defined?(::Rails.application) && ::Rails.application&.initialized?

        # This reads the translations. Other kinds of backend may ask a database or a service.
        ::I18n.backend.available_locales if ::I18n.backend.is_a?(::I18n::Backend::Simple)
        ::Rails.application.try(:reload_routes_unless_loaded)
        load_fixtures if fixtures?
      end

      def fixtures?
        return false if ::ActiveSupport.autoload?(:TestCase) || !Databases.all_copied?

        base = ::ActiveSupport::TestCase
        base.try(:use_transactional_tests) && base.fixture_table_names.any?
      end

      def load_fixtures
        ::ActiveRecord::FixtureSet.singleton_class.prepend(FixturesByDatabase)
        test = ::ActiveSupport::TestCase.new('warm_up')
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
