# frozen_string_literal: true

require 'test_helper'

class PostgresTest < HarnessTest
  SETTINGS = "{ host: 'h', port: 1, username: 'u', dbname: 'no', pool: 5, template: 't', encoding: :e, ctype: 'c' }"
  SESSION = "connect host=h port=1 user=u dbname=postgres\nSET client_min_messages = error\n%sclose\n"

  def setup = project.write('../gems/pg.rb' => File.read("#{__dir__}/pg.rb"))

  def name_of(origin, settings = SETTINGS) = project.value("Databases::Postgres.new('#{origin}', #{settings}).name")

  # What the server is asked, with `copy` for the copy's name.
  def asked(call, settings: SETTINGS, **env)
    project.env.update(env.transform_keys { |key| "PG_#{key.upcase}" })
    project.value("require 'pg'; Databases::Postgres.new('shop', #{settings}).#{call}; nil")
    project.output.gsub(/shop_mutate_tag[a-z0-9]+/, 'copy')
  end

  def test_a_copys_name_is_short_and_tells_servers_and_long_names_apart
    assert_match(/\Aa(é){11}_mutate_tag\w{1,6}\z/, name_of("a#{'é' * 20}"))
    names = project.value("[['1', 'h', 2], ['2', 'h', 2], ['1', 'i', 2], ['1', 'h', 3], ['1', 'h2', nil]]
      .map { Databases::Postgres.new('a' * 30 + _1, { host: _2, port: _3 }).name }")
    assert_equal [names, ['a' * 24]], [names.uniq, names.map { |name| name[/a+/] }.uniq]
  end

  def test_the_servers_own_databases_and_copies_are_not_copied
    names = %w[shop postgres template0 template1 shop_mutate_tag1 shop_mutate_other]
    assert_equal %w[shop shop_mutate_other], project.value("#{names}.select { Databases::Postgres.copied?(_1) }")
  end

  def test_a_snapshot_is_a_database_made_from_the_copy
    sql = "DROP DATABASE IF EXISTS <copy_one> WITH (FORCE)\nCREATE DATABASE <copy_one> TEMPLATE <copy>\n"
    assert_equal SESSION % sql, asked("save('one')")
    assert_equal "connect dbname=postgres\n", asked("save('one')", settings: '{ host: nil }').lines.first
    refute_match(/FORCE/, asked("save('one')", version: '129999'))
  end

  def test_a_copy_is_made_from_a_snapshot_or_else_its_origin_or_else_nothing
    made = ->(has) { asked("restore('one')", has:)[/CREATE DATABASE <copy> (.*)/, 1] }
    assert_equal 'TEMPLATE <copy_one>', made.call("shop #{name_of('shop')}_one")
    assert_equal ['TEMPLATE <shop>', "TEMPLATE 't' ENCODING 'e' LC_CTYPE 'c'"], [made.call('shop'), made.call('')]
  end

  def test_an_origin_that_cannot_be_copied_gives_an_empty_database
    %w[ObjectInUse InsufficientPrivilege].each do |error|
      sql = asked("restore('one')", settings: "{ collation: 'C' }", has: 'shop', refuses: '<shop>', error:)
      assert_match(/CREATE DATABASE <copy> LC_COLLATE 'C'\nclose\n\z/, sql)
    end
    assert_empty project.events
  end

  def test_a_role_that_cannot_create_databases_is_noted_and_fails
    error = assert_raises(RuntimeError) { asked("restore('one')", refuses: 'CREATE', error: 'InsufficientPrivilege') }
    assert_match(/close\n.*refused|refused.*close\n/m, error.message)
    assert_equal 'uncopied shop', story
  end

  def test_a_server_that_cannot_be_reached_fails_in_its_own_words
    code = "require 'pg'; def PG.connect(_) = raise('away')
            Databases::Postgres.new('a', {}).save('') rescue $!.message"
    assert_equal 'away', project.value(code)
  end

  def dropped(env = {})
    asked("save('one')")
    orders = Dir["#{project.root}/.mutate-ruby/copies/*.drop"]
    assert_equal([0o600], orders.map { |order| File.stat(order).mode & 0o777 })
    project.env.update('RUBYLIB' => nil, 'PG_HAS' => 'shop a_mutate_tag1 b_mutate_other', **env)
    assert_predicate project.run('.mutate-ruby/databases/drop.rb', 'absent', *orders), :success?
    refute_path_exists orders.first
    project.output
  end

  def test_the_workers_databases_are_dropped_without_the_project
    sql = "connect host=h port=1 user=u dbname=postgres\nDROP DATABASE IF EXISTS <a_mutate_tag1> WITH (FORCE)\n"
    assert_match(/\ANo such file.*absent\n#{Regexp.escape(sql)}\z/, dropped)
  end

  def test_an_old_server_is_not_forced
    assert_match(/<a_mutate_tag1>\n\z/, dropped('PG_VERSION' => '129999'))
  end
end
