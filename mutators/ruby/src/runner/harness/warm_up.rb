# frozen_string_literal: true

require_relative 'fixtures'

module MUTATE__
  # Does once, before any fork, what the first test of every run would do again.
  module WarmUp
    class << self
      # The last step of a boot. A mutant that this reaches goes down a branch, which leaves it all
      # to the first test.
      def run(framework)
        warm_rails if rails?
        # Minitest would start up to three programs to word a failure. It can show both values itself.
        ::Minitest::Assertions.diff = nil if defined?(::Minitest::Assertions)
        # Ruby fills its call caches as code first runs, and a fork pays for each page that it writes.
        Trial.new(framework, 'trace', '-', framework.rehearsal).run
        # A collection that falls due in a fork writes to every page.
        GC.start
      end

      # For the primed link: loads these constants, and the fixtures of these tests. It runs no test,
      # so it leaves nothing behind that a mutant could have changed without being reached here.
      def prime(constants, tests)
        Autoloads.load(constants)
        if rails?
          tests.map(&:handle).grep(Array).map(&:first).uniq.each { |test_class| Fixtures.load(test_class) }
          define_attributes
        end
        GC.start
      end

      private

      def rails? = defined?(::Rails.application) && ::Rails.application&.initialized?

      def warm_rails
        # This reads the translations. Other kinds of backend may ask a database or a service.
        ::I18n.backend.available_locales if ::I18n.backend.is_a?(::I18n::Backend::Simple)
        ::Rails.application.try(:reload_routes_unless_loaded)
        Fixtures.load(::ActiveSupport::TestCase) unless ::ActiveSupport.autoload?(:TestCase)
      end

      # Not for the models of another database, to which no test may ever connect.
      def define_attributes
        return unless defined?(::ActiveRecord) && Databases.all_copied?

        base = ::ActiveRecord::Base
        models = base.descendants.reject(&:abstract_class?)
        models.select! { |model| model.connection_specification_name == base.connection_specification_name }
        models.select(&:table_exists?).each(&:define_attribute_methods)
      end
    end
  end
end
