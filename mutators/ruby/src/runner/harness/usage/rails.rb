# frozen_string_literal: true

module MUTATE__
  module Usage
    # Sees what a test uses through Rails without calling a method of the project: a model or a
    # controller that only declares things, a table of fixtures, a translation.
    module Rails
      TABLE = /\b(?:FROM|JOIN) ["`]?(\w+)/i
      KEY_PARTS = 3

      # Sees each record made or loaded.
      module Records
        private

        def init_internals = super.tap { Rails.used(self.class) }
      end

      # Sees each query of a model.
      module Relations
        def initialize(model, ...) = super.tap { Rails.used(model) }
      end

      # Sees each action of a controller or a mailer.
      module Actions
        def process(...) = Rails.used(self.class).then { super }
      end

      # Sees each translation that is asked for.
      module Translations
        protected

        def lookup(locale, key, scope = nil, ...)
          Usage.note_name("text #{[*scope, key].join('.').split('.').first(KEY_PARTS).join('.')}")
          super
        end
      end

      @names = {}.compare_by_identity

      class << self
        def used(klass) = Usage.note_name(@names[klass] ||= Definitions::NAME.bind_call(klass).to_s[/\w*\z/])

        # Only in a traced process, which ends with its tests.
        def watch
          ::I18n.backend.singleton_class.prepend(Translations) if defined?(::I18n.backend)
          return unless defined?(::ActiveSupport.on_load) && defined?(::ActiveSupport::Notifications)

          ::ActiveSupport.on_load(:active_record) { Rails.watch_records(self) }
          %i[action_controller action_mailer].each { |name| ::ActiveSupport.on_load(name) { prepend(Actions) } }
        end

        def watch_records(base)
          base.prepend(Records)
          ::ActiveRecord::Relation.prepend(Relations)
          ::ActiveSupport::Notifications.subscribe('sql.active_record') do |*, payload|
            unless loads_fixtures?(payload)
              payload[:sql].to_s.b.scan(TABLE) do |(table)|
                Usage.note_name("table #{table}")
              end
            end
          end
        end

        private

        def loads_fixtures?(payload) = payload[:name].to_s.start_with?('Fixture')
      end
    end
  end
end
