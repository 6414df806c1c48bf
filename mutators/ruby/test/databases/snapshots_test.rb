# frozen_string_literal: true

require 'test_helper'

class SnapshotsTest < HarnessTest
  # Databases that only tell what is done to them.
  COPY = <<~RUBY
    $told = []
    Copy = Struct.new(:name) { %i[save restore].each { |verb| define_method(verb) { $told << [verb, name, _1] * ' ' } } }
    %w[dir/a b unopened].each { Databases.register(Copy.new(_1)) }
  RUBY

  def told(code, in_charge: true)
    project.value("#{'HARNESS__::Server = 1' if in_charge}\n#{COPY}#{code}; $told")
  end

  def test_a_copy_starts_from_its_base_when_a_boot_first_opens_it
    assert_equal ['restore dir/a base'],
                 told('%w[dir/a unknown dir/a].each { Databases.open(_1); Databases.changed(_1) }')
    assert_equal ['restore dir/a base'], told("Databases.open('dir/a')")
    assert_empty told("Databases.open('dir/a')")
  end

  def test_a_process_that_a_test_starts_makes_a_copy_but_never_resets_one
    assert_equal ['restore b base'], told("Databases.open('b'); Databases.changed('b')", in_charge: false)
    assert_empty told("Databases.open('b')", in_charge: false)
  end

  def test_only_what_has_changed_is_saved_and_rewound
    assert_equal ['save b one', 'restore dir/a base', 'restore b one'], told(<<~RUBY)
      %w[dir/a b].each { Databases.open(_1) }
      $told.clear
      Databases.changed('b')
      snapshot = Databases.snapshot('one')
      Databases.rewind(snapshot)
      %w[dir/a b].each { Databases.changed(_1); Databases.rewind(snapshot) }
    RUBY
  end

  def test_a_restore_that_is_cut_short_is_done_again
    assert_equal ['restore b base'] * 2, told(<<~RUBY)
      Databases.open('b')
      snapshot = Databases.snapshot('one')
      Databases.rewind(Struct.new(:name) { def restore(_) = raise }.new('b') => 'other') rescue Databases.rewind(snapshot)
    RUBY
  end

  def test_a_name_keeps_the_copy_that_was_first_registered
    code = "#{COPY}[Databases.register(Struct.new(:name).new('b')), Databases.open('b').class.name,
             %w[b c].map { Databases.copy?(_1) }]"
    assert_equal ['b', 'Copy', [true, false]], project.value(code)
  end

  def test_a_digest_is_short_and_the_same_in_every_process
    assert_equal %w[0 2p 9vp], project.value("['', 'a', 'ab'].map { Databases.digest(_1) }")
    assert_match(/\A\w{6}\z/, project.value("Databases.digest('a long name of a database')"))
  end
end
