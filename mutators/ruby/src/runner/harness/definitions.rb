# frozen_string_literal: true

module MUTATE__
  # Lets the harness amend a library at the moment that the project loads it, and no sooner.
  module Definitions
    NAME = Module.instance_method(:name)

    @awaited = {}

    # Yields the class or module of this name as its first body opens.
    def self.await(name, &block)
      @awaited[name] = block
    end

    TracePoint.new(:class) { |point| @awaited.delete(NAME.bind_call(point.self))&.call(point.self) }.enable
  end
end
