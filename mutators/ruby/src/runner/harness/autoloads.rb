# frozen_string_literal: true

module MUTATE__
  # The autoloaded constants that runs have needed, for the server to load once. No program can tell
  # when a gem's constant was loaded. It can with its own, so only the primed link loads those.
  module Autoloads
    # Sees each autoload declared.
    module Watch
      def autoload(name, path)
        Autoloads.declared << [self, name, path]
        super
      end
    end

    @declared = []

    class << self
      attr_reader :declared

      def watch = Module.prepend(Watch)

      # Notes those that the block loads.
      def note
        known = $LOADED_FEATURES.size
        yield
        own, foreign = $LOADED_FEATURES.drop(known).partition { |feature| MUTATE__.project_code?(feature) }
        { autoloaded: foreign, own_autoloaded: own }.each do |event, features|
          names = features.empty? ? [] : constants_in(features.map(&:b))
          Journal.note(event, names) unless names.empty?
        end
      end

      def load(names)
        names.each do |name|
          name.split('::').reduce(Object) { |owner, part| owner.const_get(part, false) }
        rescue NameError, LoadError
          next
        end
      end

      private

      def constants_in(features)
        by_stem = features.group_by { |feature| File.basename(feature, '.rb') }
        @declared.filter_map do |owner, name, path|
          path = path.to_s.b.delete_suffix('.rb')
          next unless by_stem[File.basename(path)]&.any? { |feature| feature.end_with?("#{path}.rb") }

          "#{Definitions::NAME.bind_call(owner)}::#{name}"
        end
      end
    end
  end
end
