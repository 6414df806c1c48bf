# frozen_string_literal: true

require 'test_helper'

# Loading Active Record is slow, so each test asks several things of one process.
class ActiveRecordTest < HarnessTest
  def value(code)
    project.env['RUBYOPT'] = nil
    project.value("HARNESS__::Server = 1; require 'active_record'; Base = ActiveRecord::Base\n#{code}")
  end

  CONFIGS = <<~RUBY
    def listed(**settings) = ActiveRecord::DatabaseConfigurations.new('e' => settings).configurations[0].database
    def spot(**settings) = ActiveRecord::DatabaseConfigurations.new({}).resolve(settings).database
    sqlite, postgres = { adapter: 'sqlite3' }, { adapter: :postgis }
    copy = listed(**sqlite, database: 'db')
    [[listed(**sqlite, database: copy), listed(**sqlite, database: File.expand_path('db'))] == [copy] * 2, copy,
     listed(**sqlite, database: ':memory:'), listed(**sqlite, database: 'file:db'), spot(**sqlite, database: 'db'),
     listed(adapter: 'mysql2', database: 'my'), listed(**postgres, database: 'postgres'), listed(**postgres, pool: 1),
     listed(**postgres, database: 'a', database_tasks: false)]
  RUBY

  def test_settings_name_the_workers_copies
    names = value(CONFIGS).map { |name| name.to_s.sub(/(?<=_mutate_tag)\w+|.*copies.\w+/, '*') }
    assert_equal ['true', '*-db', ':memory:', 'file:db', 'db', 'my_mutate_tag*', 'postgres_mutate_tag*', '',
                  'a_mutate_tag*'], names
  end

  WRITES = <<~RUBY
    Base.configurations = { 'e' => { adapter: 'sqlite3', database: 'db' } }
    before = Databases.all_copied?
    Base.establish_connection(:e).connection.execute('CREATE TABLE t (a)')
    insert = -> { Base.connection.execute('INSERT INTO t VALUES (1)') }
    jobs = [-> {}, -> { Base.connection.execute('SELECT 1') }, -> { Base.connection.execute(' pragma cache_size = 9') },
            -> { Base.transaction { insert.call && raise(ActiveRecord::Rollback) } },
            -> { ActiveSupport::Notifications.instrument('sql.active_record', sql: 'COMMIT') },
            -> { Base.sqlite3_connection(database: ':memory:').execute('CREATE TABLE u (a)') },
            -> { Base.connection.execute("INSERT INTO t VALUES ('é')") }, -> { Base.transaction(&insert) }]
    states = jobs.each_with_index.map { |job, label| job.call.then { Databases.snapshot(label.to_s).values } }
    [before, Databases.all_copied?, Base.connected?, states.join]
  RUBY

  def test_a_copy_counts_as_changed_once_a_write_is_committed
    assert_equal [false, true, false, '00000067'], value(WRITES)
    assert_empty project.events
  end

  IN_MEMORY = <<~RUBY
    Base.establish_connection(adapter: 'sqlite3', database: ':memory:').connection.execute('CREATE TABLE t (a)')
    2.times { Databases.snapshot('one') }
    other = Class.new(Base) { def self.name = 'Other' }
    other.establish_connection(adapter: 'sqlite3', database: 'db').connection
    $stdout.flush
    Process.wait(fork { print Base.connection.tables, other.connected? || false })
    nil
  RUBY

  def test_a_database_in_memory_outlives_snapshots_and_forks
    value(IN_MEMORY)
    assert_equal '["t"]false', project.output
  end
end
