# frozen_string_literal: true

module MUTATE__
  # Sees whether a traced test leaves state in the process, which a later test could check without
  # reaching any switch. It watches what the code on the way to a switch keeps in its modules, its
  # constants and globals. A memo is left out, since a test that finds it empty fills it.
  class State
    VARIABLE = /(?:@@?|\$)[a-z_]\w*/n
    ATTRIBUTES = /\b[cm]?attr_(?:accessor|writer)\b(.*)/n
    CONSTANT = /^\s*([A-Z]\w*) *= /n
    MEMO = /(#{VARIABLE}|\b[A-Z]\w*)[^\s=]* *\|\|=/n
    ID = BasicObject.instance_method(:__id__)
    VARIABLES = Kernel.instance_method(:instance_variables)
    VARIABLE_GET = Kernel.instance_method(:instance_variable_get)

    # How many of a collection's items are looked at, from its end.
    MOST_ITEMS = 50

    @modules = Hash.new { |all, path| all[path] = [] }
    @names = {}

    class << self
      # By the project's file that opens them.
      attr_reader :modules

      def watch
        TracePoint.new(:class) do |point|
          @modules[point.path] << point.self if MUTATE__.project_code?(point.path)
        end.enable
      end

      def names(path)
        @names[path] ||= File.binread(path).then do |text|
          attributes = text.scan(ATTRIBUTES).join.scan(/:(\w+)/n).flatten.flat_map { |name| ["@#{name}", "@@#{name}"] }
          (text.scan(VARIABLE) | attributes | text.scan(CONSTANT).flatten) - text.scan(MEMO).flatten
        end
      rescue SystemCallError
        []
      end
    end

    def initialize
      @before = {}
      @methods = {}
    end

    # As a switch is first reached. Reading the stack is slow, so one switch speaks for its method.
    def look(place)
      method = "#{place.base_label} #{place.path}"
      return if @methods.key?(method)

      @methods[method] = true
      paths = caller_locations.filter_map(&:path).uniq.select { |path| State.modules.key?(path) }
      paths.each { |path| @before[path] ||= of(path) }
    end

    def changed? = @before.any? { |path, before| of(path) != before }

    private

    def of(path)
      owners = State.modules[path].dup
      State.names(path).flat_map do |name|
        (name.start_with?('$') ? [Object] : owners).map { |owner| sketch(value(owner, name)) }
      end
    end

    def value(owner, name)
      return TOPLEVEL_BINDING.eval("#{name} if defined?(#{name})") if name.start_with?('$')
      return (owner.class_variable_get(name) if owner.class_variable_defined?(name)) if name.start_with?('@@')
      return VARIABLE_GET.bind_call(owner, name) if name.start_with?('@')

      owner.const_get(name, false) if owner.const_defined?(name, false) && !owner.autoload?(name)
    end

    # It calls none of the project's methods.
    def sketch(value, depth = 2)
      case value
      when String then String.new(value)
      when Module, Numeric, Symbol, nil then ID.bind_call(value)
      else [ID.bind_call(value), *(parts(value).map { |part| sketch(part, depth - 1) } if depth.positive?)]
      end
    end

    def parts(value)
      case value
      when Array then Array.new(value).then { |all| [all.size, *all.last(MOST_ITEMS)] }
      when Hash then parts(Hash.instance_method(:values).bind_call(value))
      else VARIABLES.bind_call(value).map { |name| VARIABLE_GET.bind_call(value, name) }
      end
    end
  end
end
