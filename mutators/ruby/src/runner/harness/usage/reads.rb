# frozen_string_literal: true

module MUTATE__
  module Usage
    # Sees which files and environment variables are read. The methods are replaced and put back,
    # since a stub on a prepended method would call itself.
    module Reads
      FILES = { IO.singleton_class => %i[read binread readlines foreach], File => %i[initialize] }.freeze
      VARIABLES = { ENV.singleton_class => %i[[] fetch key?] }.freeze
      RAILS_LOADERS = %r{/(?:active_record/fixture|i18n/backend|action_view/)}
      FRAMES = 25
      EXPAND = File.method(:expand_path)
      LOCATIONS = Kernel.method(:caller_locations)

      @replaced = []

      class << self
        def start
          FILES.each { |owner, names| names.each { |name| replace(owner, name, :file) } }
          VARIABLES.each { |owner, names| names.each { |name| replace(owner, name, :variable) } }
        end

        # What the project has replaced in its turn stays.
        def stop
          @replaced.each do |owner, name, original, ours|
            define(owner, name, original) if owner.instance_method(name).source_location == ours
          end
          @replaced.clear
        end

        # Ruby's own files count only when the project reads them as text.
        def file(argument)
          return unless argument.is_a?(String) || (defined?(::Pathname) && argument.is_a?(::Pathname))

          path = EXPAND.call(argument)
          return unless Usage.tracks?(path) && (!path.end_with?('.rb') || called_by_project?)

          Usage.from_now_on(called_by_rails? ? :read_by_framework : :read, path)
        rescue ArgumentError, EncodingError
          nil # The call itself says what is wrong with the path.
        end

        def called_by_rails? = LOCATIONS.call(3, FRAMES).any? { |frame| RAILS_LOADERS.match?(frame.path) }

        # Libraries read many variables as they load, which differ from one CI job to the next.
        def variable(name)
          Usage.from_now_on(:name, name) if name.is_a?(String) && (Usage.testing? || called_by_project?)
        end

        private

        def called_by_project? = Usage.tracks?(LOCATIONS.call(3, 1).first&.path.to_s)

        def replace(owner, name, watcher)
          original = owner.instance_method(name)
          hook = proc do |*arguments, &block|
            Reads.__send__(watcher, arguments.first)
            original.bind_call(self, *arguments, &block)
          end
          define(owner, name, hook.ruby2_keywords)
          @replaced << [owner, name, original, hook.source_location]
        end

        def define(owner, name, body)
          verbose = $VERBOSE
          $VERBOSE = nil
          owner.define_method(name, body)
        ensure
          $VERBOSE = verbose
        end
      end
    end
  end
end
