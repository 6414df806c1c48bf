# frozen_string_literal: true

require 'test_helper'

class SqliteTest < HarnessTest
  DRIVER = <<~RUBY
    module SQLite3
      class Database
        attr_reader :given
        def initialize(*given, **keywords)
          @given = [*given, keywords, yield, ForkSafety.track(self)].compact
        end
        def readonly? = false
      end
      module ForkSafety
        def self.track(_) = :closed_after_a_fork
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

  def test_only_a_file_outside_the_sandbox_needs_a_copy
    File.symlink(project.top, "#{project.root}/link")
    inside = ['', ':memory:', 'file::memory:', '/a?mode=memory', 'db', 'file:db', "#{project.top}/tmp/db"]
    outside = ['/db', '../db', "#{project.root}2/db", '/é/:memory:', 'file:/db?cache=shared', 'link/db']
    assert_equal outside, project.value("#{inside + outside}.select { Databases::Sqlite.outside?(_1) }")
  end

  def test_the_driver_opens_a_copy_in_place_of_a_file_outside_and_takes_it_for_changed
    project.write('../db' => 'theirs')
    file, *rest = project.value("#{DRIVER}SQLite3::Database.new(File.expand_path('../db'), 1, a: 2) { 3 }.given")
    assert_match(%r{/.mutate-ruby/copies/\w+-db\z}, file)
    assert_equal ['theirs', '', 1, { a: 2 }, 3], [File.read(file), File.read("#{file}.state"), *rest.first(3)]
  end

  def test_a_database_in_memory_is_not_dropped_after_a_fork
    code = "#{DRIVER}%i[db :memory:].map { SQLite3::Database.new(_1) {}.given }"
    assert_equal [[:db, {}, :closed_after_a_fork], [:':memory:', {}]], project.value(code)
  end
end
