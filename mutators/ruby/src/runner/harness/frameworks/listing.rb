# frozen_string_literal: true

module MUTATE__
  module Frameworks
    # A test as `mutate` sees it. Its `handle` is what its framework needs to run it.
    Test = Struct.new(:name, :file, :line, :handle, :selector)

    # Gives a framework's tests selectors that hold from one boot to the next.
    #
    # A selector has two keys: the test's name, and its place. A test that is named after a value
    # changes its name with that value, and keeps its place.
    module Listing
      def tests
        @tests ||= collect.tap { |tests| index(tests) }
      end

      def find(selector) = @by_key.values_at(*selector.split).compact.first

      # The selector of a test of the harness's own, which passes.
      def rehearsal
        handle = define_rehearsal unless tests.empty?
        @by_key['rehearsal'] = handle && Test.new('rehearsal', nil, nil, handle)
        'rehearsal'
      end

      private

      def index(tests)
        @by_key = {}
        ordinals = Hash.new(0)
        tests.each do |test|
          file = test.file&.b&.delete_prefix(ROOT)
          keys = ["#{file}##{test.name.b}", "#{file}:#{test.line}"].map { |text| text.tr('^!-~', '+') }
          keys.map! { |key| "#{key}@#{ordinals[key] += 1}" }
          keys.each { |key| @by_key[key] = test }
          test.selector = keys.join(' ')
        end
      end
    end
  end
end
