# frozen_string_literal: true

require 'test_helper'

class SqliteTest < HarnessTest
  DRIVER = <<~RUBY
    module SQLite3
      class Database
        attr_reader :given
        def initialize(*given, **keywords) = @given = [*given, keywords, yield]
        private def discard = :dropped
      end
    end
  RUBY

  def test_a_copy_goes_with_its_journals_and_back_to_a_snapshot_or_its_origin
    project.write('../db' => 'a', '../db-wal' => 'b', '../db-shm' => 'c')
    assert_equal [%w[a b], %w[x y], %w[a b]], project.value(<<~RUBY)
      copy = Databases::Sqlite.new(File.expand_path('../db'))
      held = ->(label) { copy.restore(label) && Dir[copy.name + '{,-*}'].map { File.read(_1) } }
      base = held.call('base')
      File.delete(copy.name + '-wal')
      { '' => 'x', '-journal' => 'y', '-shm' => 'z' }.each { File.write(copy.name + _1, _2) }
      copy.save('one')
      [base, held.call('one'), held.call('base')]
    RUBY
  end

  def test_only_a_plain_file_outside_the_sandbox_needs_a_copy
    inside = ['', ':memory:', 'file::memory:', '/a?mode=memory', 'db', "#{project.top}/tmp/db", 'file:/db']
    outside = ['/db', '../db', "#{project.root}2/db", '/é/:memory:']
    code = "Dir.chdir('/') { Databases::Sqlite.outside?('file:db') or Databases::Sqlite.outside?('') } ||
            #{inside + outside}.select { Databases::Sqlite.outside?(_1) }"
    assert_equal outside, project.value(code)
  end

  def test_the_driver_opens_a_copy_in_place_of_a_file_outside_and_takes_it_for_changed
    project.write('../db' => 'theirs')
    file, *rest = project.value("#{DRIVER}SQLite3::Database.new(File.expand_path('../db'), 1, a: 2) { 3 }.given")
    assert_match(%r{/.mutate-ruby/copies/\w+-db\z}, file)
    assert_equal ['theirs', '', 1, { a: 2 }, 3], [File.read(file), File.read("#{file}.state"), *rest]
  end

  def test_a_database_in_memory_is_not_dropped_after_a_fork
    code = "#{DRIVER}%i[db :memory:].map { SQLite3::Database.new(_1) {} }.map { [_1.given.first, _1.send(:discard)] }"
    assert_equal [%i[db dropped], [:':memory:', nil]], project.value(code)
  end
end
