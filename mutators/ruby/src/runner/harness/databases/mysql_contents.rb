# frozen_string_literal: true

module MUTATE__
  module Databases
    # Copies the tables, rows, views, routines and triggers of one MySQL database into another.
    module MysqlContents
      # While the binary log is on, only an administrator may create triggers and functions.
      UNTRUSTED = [1418, 1419].freeze
      ACCOUNT = /(?:`(?:[^`]|``)*`|"[^"]*"|'[^']*'|[^\s@]+)/
      # Only an administrator may name another account than its own.
      DEFINER = /\sDEFINER\s*=\s*#{ACCOUNT}(?:@#{ACCOUNT})?/i

      # A table, view, routine or trigger. Without `sql`, the role may not read its definition.
      Thing = Struct.new(:kind, :name, :sql, :mode)

      private

      def about(table, columns, condition)
        rows("SELECT #{columns} FROM information_schema.#{table} WHERE #{condition}")
      end

      def copy(from, to)
        rows("SET foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO'")
        rows("DROP DATABASE IF EXISTS #{quoted(to)}")
        rows("CREATE DATABASE #{quoted(to)} #{charset(from)}")
        return unless from

        tables, others = things(from, to).partition { |thing| thing.kind == 'TABLE' }
        rows("USE #{quoted(to)}")
        tables.each { |table| rows(table.sql).then { fill(from, table.name) } }
        create_all(others)
      end

      def charset(like)
        known = about('schemata', 'default_collation_name', "schema_name = #{text(like.to_s)}").flatten.first
        collation = known || @settings[:collation]
        collation ? "COLLATE #{text(collation)}" : "CHARACTER SET #{text(@settings[:encoding] || 'utf8mb4')}"
      end

      # What the database `from` holds, with the statements that make it in `to`.
      def things(from, to)
        @reading = true
        rows("USE #{quoted(from)}")
        found = listing(text(from)).map { |kind, thing| describe(kind, thing) }
        @reading = false
        names = found.map(&:name)
        found.each { |thing| thing.sql &&= Statements.requalify(thing.sql, from, quoted(to), names) }
      end

      def listing(database)
        about('tables', "IF(table_type = 'VIEW', 'VIEW', 'TABLE'), table_name",
              "table_schema = #{database} ORDER BY table_type <> 'SEQUENCE'") +
          about('routines', 'routine_type, routine_name', "routine_schema = #{database}") +
          about('triggers', "'TRIGGER', trigger_name", "trigger_schema = #{database} ORDER BY action_order")
      end

      def describe(kind, thing)
        row = rows("SHOW CREATE #{kind} #{quoted(thing)}").first
        sql, mode = %w[TABLE VIEW].include?(kind) ? [row[1], ''] : row.values_at(2, 1)
        Thing.new(kind, thing, kind == 'TABLE' ? sql : sql&.sub(DEFINER, ''), mode)
      end

      def fill(from, table)
        condition = "table_schema = #{text(from)} AND table_name = #{text(table)} AND extra NOT LIKE '% GENERATED%'"
        columns = about('columns', 'column_name', "#{condition} ORDER BY ordinal_position")
        columns = columns.map { |(column)| quoted(column) }.join(', ')
        rows("INSERT INTO #{quoted(table)} (#{columns}) SELECT #{columns} FROM #{quoted(from, table)}")
      end

      # A view may need another, so those that fail are tried again while any succeeds.
      def create_all(things)
        failures = things.to_h { |thing| [thing, create(thing)] }.compact
        return create_all(failures.keys) if failures.size.between?(1, things.size - 1)

        failures.each do |thing, why|
          Sharing.incomplete("the copy of #{description} lacks the #{thing.kind.downcase} `#{thing.name}`: #{why}")
        end
      end

      # Says why not, if it cannot.
      def create(thing)
        return "the account #{account} may not read its definition. #{grant_to_read_routines}" unless thing.sql

        rows("SET sql_mode = #{text(thing.mode)}")
        rows(thing.sql).then { nil }
      rescue StandardError => e
        raise if Mysql::DENIED.include?(Mysql.code_of(e))
        return "#{e.message}." unless UNTRUSTED.include?(Mysql.code_of(e))

        'only an administrator may create it while the binary log is on. ' \
          'Have one run: SET GLOBAL log_bin_trust_function_creators = 1;'
      end

      def grant_to_read_routines
        is_mariadb = rows('SELECT VERSION()').flatten.first.include?('MariaDB')
        "Have an administrator run: GRANT #{is_mariadb ? 'SELECT ON mysql.proc' : 'SHOW_ROUTINE ON *.*'} TO #{account};"
      end
    end
  end
end
