# frozen_string_literal: true

module MUTATE__
  module Frameworks
    # A test as `mutate` sees it. Its `handle` is what its framework needs to run it.
    Test = Struct.new(:name, :file, :line, :handle, :selector)

    # Gives a framework's tests selectors that hold from one boot to the next.
    module Listing
      def tests
        @tests ||= collect.tap { |tests| @by_selector = name_selectors(tests) }
      end

      # A test that is named after a value changes its name with that value, and keeps its place.
      def find(selector)
        @by_selector.fetch(selector) do
          place = selector[/ \S+\z/]
          tests.find { |test| test.selector.end_with?(place) }
        end
      end

      private

      def name_selectors(tests)
        ordinals = Hash.new(0)
        tests.to_h do |test|
          place = "#{test.file&.delete_prefix(@root)}:#{test.line}"
          parts = [test.name, "#{place}:#{ordinals[place] += 1}"]
          test.selector = parts.map { |part| part.b.gsub(/[^!-~]/n) { |byte| "%#{byte.ord}" } }.join(' ')
          [test.selector, test]
        end
      end
    end
  end
end
