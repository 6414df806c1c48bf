# frozen_string_literal: true

require 'rbconfig'

module MUTATE__
  # Looks for the code of an edited file in a process that did not notice the edit.
  module Copies
    class << self
      def note
        SUBJECTS.each do |path|
          copy = loaded_copy(path) || defining_copy(path)
          Journal.note(:copy, [path, copy]) if copy
        end
      end

      private

      # The file itself, from a cache, or its namesake in another tree or on the load path.
      def loaded_copy(path)
        relative = path.b.delete_prefix("#{Dir.pwd.b}/")
        folders = $LOAD_PATH.map(&:to_s) - RbConfig::CONFIG.values_at('rubylibdir', 'rubyarchdir')
        namesakes = folders.map { |folder| "#{folder.b}/#{relative.delete_prefix('lib/')}" } << path.b
        $LOADED_FEATURES.map(&:b).find do |feature|
          namesakes.include?(feature) || (relative.include?('/') && feature.end_with?("/#{relative}"))
        end
      end

      # Where the file's methods come from, if the modules that it names have every one of them.
      def defining_copy(path)
        text = File.binread(path)
        modules = modules_named(text.scan(/\b(?:class|module) +(?:\w*::)*([A-Z]\w*)/).flatten)
        places = text.scan(/^\s*def\s+(?:self\.)?(\w+[?!]?)[\s(;]/).flatten.map do |name|
          modules.filter_map { |owner| place_of(owner, name) }.first
        end
        places.first if places.all?
      end

      def modules_named(names)
        named = ObjectSpace.each_object(Module).select do |candidate|
          names.include?(Definitions::NAME.bind_call(candidate)&.split('::')&.last)
        end
        named + named.map(&:singleton_class)
      end

      def place_of(owner, name)
        return unless owner.method_defined?(name, false) || owner.private_method_defined?(name, false)

        owner.instance_method(name).source_location&.first
      end
    end
  end
end
