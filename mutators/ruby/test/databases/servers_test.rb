# frozen_string_literal: true

require 'test_helper'

# What needs no server. The command's own tests start real ones.
class ServersTest < HarnessTest
  def test_a_copys_name_is_short_and_tells_servers_and_long_names_apart
    assert_match(/\Aa(é){11}_mutate_tag\w{1,6}\z/, project.value("Databases::Postgres.new('a#{'é' * 20}', {}).name"))
    names = project.value("[['1', 'h', 2], ['2', 'h', 2], ['1', 'i', 2], ['1', 'h', 3], ['1', 'h2', nil]]
      .map { Databases::Postgres.new('a' * 30 + _1, { host: _2, port: _3 }).name }")
    assert_equal [names, ['a' * 24]], [names.uniq, names.map { |name| name[/a+/] }.uniq]
  end

  TRILOGY = <<~RUBY
    class Trilogy
      SSL_PREFERRED_NOVERIFY, SSL_REQUIRED_NOVERIFY, SSL_VERIFY_IDENTITY = 4, 3, 1
      def initialize(settings) = throw(:settings, settings)
    end
  RUBY

  def test_trilogy_gets_its_ssl_mode_as_the_number_that_rails_would_give_it
    code = "#{TRILOGY}['required', 'SSL_MODE_VERIFY_IDENTITY', :preferred, 3].map do |ssl_mode|
      catch(:settings) { Databases::Mysql.new('shop', { adapter: 'trilogy', ssl_mode: }).save('one') }[:ssl_mode]
    end"
    assert_equal [3, 1, 4, 3], project.value(code)
  end

  def test_a_statement_that_names_a_database_is_sent_to_its_copy
    statements = ["DELETE FROM shop.a WHERE b = 'shop.c'", 'UPDATE `shop`.`a` SET shop = 1', 'SELECT 1 FROM a.shop.b']
    code = "#{statements}.map { Databases::Statements.requalify(_1, 'shop', 'copy') }"
    assert_equal ["DELETE FROM copy.a WHERE b = 'shop.c'", 'UPDATE copy.`a` SET shop = 1', statements.last],
                 project.value(code)
  end

  def test_a_client_of_a_database_that_cannot_be_copied_never_connects
    code = "module TinyTds; class Client; def initialize(_) = File.write('connected', ''); end; end
            TinyTds::Client.new(database: 'shop', host: 'h') rescue nil"
    assert_raises(RuntimeError) { project.value(code) }
    refute_path_exists "#{project.root}/connected"
    assert_includes File.read("#{project.root}/.mutate-ruby/shared/notes-0"), 'the SQL Server database `shop` at h'
  end
end
