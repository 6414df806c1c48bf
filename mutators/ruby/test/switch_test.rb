# frozen_string_literal: true

require 'test_helper'

class SwitchTest < HarnessTest
  def value(code) = project.value(code, parts: %w[switch])

  def test_an_event_is_a_line_of_json_whatever_its_text
    project.write('.mutate-ruby/journal' => "{\"earlier\":null}\n")
    value(%(Journal.note(:a); Journal.note(:b, [1, 0.5, true, nil, [:c], "é\\"\\\\\\n\\x1f", "\\xff".b]); nil))
    assert_equal [['earlier', nil], ['a', nil], ['b', [1, 0.5, true, nil, ['c'], "é\"\\\n\x1f", '�']]], project.events
  end

  def test_text_that_is_not_valid_is_noted_beside_text_that_is
    value('Journal.note(:a, ["é", "\xff\n"])')
    assert_equal "a é �\n", story
  end

  def test_only_the_mutants_switch_is_on_and_it_fires_once
    project.write('.mutate-ruby/setting' => '2')
    assert_equal([false, true, true, nil], value('[1, 2, 2].map { HARNESS__.on(_1) } << HARNESS__.hits'))
    assert_equal 'hit 2', story
  end

  def test_a_switch_fires_again_only_after_another_was_on
    value('%w[1 1 1 off 1].map { HARNESS__.turn(_1); Journal.note(HARNESS__.on(1).to_s) }')
    assert_equal 'hit 1, true, true, true, false, hit 1, true', story
  end

  def test_tracing_counts_every_switch_and_turns_none_on
    code = "HARNESS__.turn('trace'); [[3, 4, 3, 3].map { HARNESS__.on(_1) }, HARNESS__.hits]"
    assert_equal [[false] * 4, { 3 => 3, 4 => 1 }], value(code)
    assert_equal 'hit 3, hit 4', story
  end

  def test_a_boundary_notes_once_whether_plain_values_were_equal
    assert_equal [[1, 2], [3, 3.0]], value(<<~RUBY)
      own = Class.new(String) { def ==(_) = raise }
      [[[1, 2], [2, 1], [3, 3.0], [3, 3]], [[own.new('a'), 'a'], %w[a b], [:a, :a]]].map do |pairs|
        HARNESS__.turn('probe1')
        pairs.map { |pair| HARNESS__.boundary(*pair) { |*sides| sides } }
      end.first.values_at(0, 2)
    RUBY
    assert_equal 'equal false, equal true, equal true, equal false, equal', story
  end
end
