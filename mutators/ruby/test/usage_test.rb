# frozen_string_literal: true

require 'test_helper'

class UsageTest < HarnessTest
  LIBRARY = "def one = 1\ndef two = one + one\n"

  # For each test, the lines of the library's methods that it used, and whether it ran another process.
  def used(body, *names)
    boot({ 'lib/a.rb' => LIBRARY, 'test/a_test.rb' => "require 'a'\n#{minitest(body)}" })
    trial(*names, setting: 'trace', flags: 'usage')
    units = @events.filter_map { |name, value| value if name == 'unit' }
    @events.filter_map do |name, (_, numbers, opaque)|
      [units.values_at(*numbers).filter_map { |unit| place(unit) }, opaque] if name == 'used'
    end
  end

  def place(unit)
    path, line = unit['line'] || [unit['any_line'], :any]
    line if path&.end_with?('lib/a.rb')
  end

  def test_each_test_notes_the_methods_that_it_called
    assert_equal [[[2, 1], false], [[1], false], [[], true]],
                 used("def test_a = two\ndef test_b = one\ndef test_c = system('true')", 'a', 'b', 'c')
  end

  def test_a_hot_loop_counts_as_the_whole_file_and_the_next_test_is_seen_again
    assert_equal [[[1, :any], false], [[1], false]],
                 used("def test_a = 40_000.times { one }\ndef test_b = one", 'a', 'b')
  end
end
