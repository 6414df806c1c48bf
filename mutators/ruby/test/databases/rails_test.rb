# frozen_string_literal: true

require 'test_helper'

# Booting Rails is slow, so each test asks several things of one process.
class RailsTest < HarnessTest
  APPLICATION = <<~RUBY
    HARNESS__::Server = 1
    require 'rails'
    require 'active_record/railtie'
    class Shop < Rails::Application
      config.eager_load = false
      config.root = Dir.pwd
      config.logger = Logger.new(nil)
      def reload_routes_unless_loaded = $routes = :loaded
    end
    warm_up = -> { WarmUp.run(Struct.new(:rehearsal) { def find(_) = nil; def run(*) = nil }.new('none')) }
    warm_up.call
    early = $routes
    Dir.chdir('db') { Shop.initialize! }
    class Item < ActiveRecord::Base; end
  RUBY

  FILES = {
    'config/database.yml' => "test:\n  primary: { adapter: sqlite3, database: db/main }\n  " \
                             "log: { adapter: sqlite3, database: db/log, migrations_paths: db/log_migrate }\n  " \
                             "own: { adapter: sqlite3, database: ':memory:' }\n" \
                             "other: { adapter: sqlite3, database: db/other }\n",
    'db/schema.rb' => "ActiveRecord::Schema.define(version: 0) { create_table('items') { _1.string 'name' } }",
    'db/log_schema.rb' => "ActiveRecord::Schema.define(version: 0) { create_table('lines') }",
    'fixtures/items.yml' => "mug:\n  name: <%= $name or raise %>"
  }.freeze

  def value(code)
    project.env['RUBYOPT'] = nil
    project.write(FILES)
    project.value(APPLICATION + code, parts: %w[switch isolation channel trial boot])
  end

  SCHEMA = <<~RUBY
    copies = Databases.snapshot('one')
    own = Databases::Sqlite.new(File.expand_path('db/main')).name
    ActiveRecord::Tasks::DatabaseTasks.define_singleton_method(:reconstruct_from_schema) { |*| raise }
    connected = Item.connection.pool.db_config.database == own
    Databases.changed(own)
    Databases::ActiveRecordHooks.load_schema
    ActiveRecord::Tasks::DatabaseTasks.define_singleton_method(:schema_up_to_date?) { |*| raise }
    HARNESS__.send(:remove_const, :Server)
    Databases::ActiveRecordHooks.load_schema
    [connected, copies.values, copies.keys.map { File.exist?(_1.name + '.base') }, Item.count,
     Databases.snapshot('two').values, Dir['db/{main,log}']]
  RUBY

  def test_a_missing_schema_is_loaded_quietly_into_each_copy_and_becomes_its_base
    assert_equal [true, %w[base base], [true, true], 0, %w[two base], []], value(SCHEMA)
    assert_empty project.output
  end

  WARM_UP = <<~RUBY
    loaded = -> { warm_up.call.then { Item.count } }
    I18n.backend = Class.new { def available_locales = raise }.new
    counts = [loaded.call]
    I18n.backend = Class.new(I18n::Backend::Simple).new
    waiting = ActiveSupport.autoload?(:TestCase)
    base = ActiveSupport::TestCase
    counts << loaded.call
    base.include(ActiveRecord::TestFixtures).fixture_path = 'fixtures'
    counts << loaded.call
    base.fixtures(:all)
    counts << loaded.call
    $name = 'Mug'
    base.use_transactional_tests = false
    counts << loaded.call
    base.use_transactional_tests = true
    counts << loaded.call
    open = Item.connection.transaction_open?
    Databases.snapshot('one')
    pool = Struct.new(:db_config).new(Item.connection_db_config)
    by_pool = Class.new { prepend Fixtures::ByDatabase; def cache_for_connection_pool(key) = key }.new
    [by_pool.cache_for_connection_pool(pool) == pool.db_config.database,
     early, $routes, I18n.backend.initialized?, !waiting, counts, open, Item.method_defined?(:name_was),
     ActiveRecord::FixtureSet.fixture_is_cached?(Item.connection, 'items').nil?]
  RUBY

  def test_the_warm_up_loads_translations_routes_and_those_fixtures_that_every_test_would
    assert_equal [true, nil, :loaded, true, false, [0, 0, 0, 0, 0, 1], false, true, false], value(WARM_UP)
  end
end
