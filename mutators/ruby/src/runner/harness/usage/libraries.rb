# frozen_string_literal: true

module MUTATE__
  module Usage
    # Says whether Ruby or a gem has a name too. A library calls such a method, and uses such a
    # class, where no hook of the project's files sees it.
    module Libraries
      DEFINED = %i[method_defined? private_method_defined?].map { |name| Module.instance_method(name) }.freeze
      METHOD = Module.instance_method(:instance_method)

      class << self
        def have?(name) = name.match?(/\A(?:::)?[A-Z]/) ? class?(name) : method?(name)

        private

        # Nothing is loaded for the answer. A class that is yet to be loaded is the project's.
        def class?(name)
          *outer, last = name.delete_prefix('::').split('::')
          owner = outer.reduce(Object) { |found, part| found.const_get(part, false) if loaded?(found, part) }
          loaded?(owner, last) && outside?(owner.const_source_location(last, false))
        end

        def loaded?(owner, name) = owner.is_a?(Module) && owner.const_defined?(name, false) && !owner.autoload?(name)

        def method?(name)
          ObjectSpace.each_object(Module).any? do |owner|
            DEFINED.any? { |test| test.bind_call(owner, name, false) } &&
              outside?(METHOD.bind_call(owner, name).source_location)
          end
        end

        # Zeitwerk makes a module for each of the project's folders, and marks a file's class before it is loaded.
        def outside?(location)
          path = location&.first.to_s
          !MUTATE__.project_code?(path) && !path.include?('/zeitwerk/')
        end
      end
    end
  end
end
