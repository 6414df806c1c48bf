# frozen_string_literal: true

module MUTATE__
  module Databases
    # The worker's copy of one MySQL or MariaDB database, on the same server.
    class Mysql
      OWN = %w[mysql information_schema performance_schema sys].freeze
      # Access is denied.
      REFUSALS = [1044, 1142, 1227].freeze

      def self.copied?(name) = !name.include?(TAG) && !OWN.include?(name)

      attr_reader :name

      def initialize(origin, settings)
        @origin = origin
        @settings = settings.except(:database)
        @name = Databases.copy_name(origin, settings.values_at(:host, :port, :socket))
      end

      def save(label) = connect { copy(name, "#{name}_#{label}") }

      def restore(label)
        connect do
          names = rows('SHOW DATABASES').flatten
          copy(["#{name}_#{label}", @origin].find { |database| names.include?(database) }, name)
        end
      end

      private

      def connect
        trilogy = @settings[:adapter] == 'trilogy'
        settings = @settings.reject { |key, value| value.nil? || key == :flags }
        Databases.leave_drop_order(name, trilogy ? 'trilogy' : 'mysql2', settings)
        @server = trilogy ? ::Trilogy.new(settings) : ::Mysql2::Client.new(settings.merge(as: :array))
        rows("SET foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO'")
        yield
      ensure
        @server&.close
      end

      def rows(sql)
        @server.query(sql).then { |result| result.respond_to?(:rows) ? result.rows : result.to_a }
      rescue StandardError => e
        code = e.respond_to?(:error_number) ? e.error_number : (e.error_code if e.respond_to?(:error_code))
        Journal.note(:uncopied, @origin) if REFUSALS.include?(code)
        raise
      end

      def quoted(*names) = names.map { |part| "`#{part.gsub('`', '``')}`" }.join('.')

      def about(table, columns, condition)
        rows("SELECT #{columns} FROM information_schema.#{table} WHERE #{condition}")
      end

      def text(value) = "'#{@server.escape(value)}'"

      def copy(from, to)
        rows("DROP DATABASE IF EXISTS #{quoted(to)}")
        rows("CREATE DATABASE #{quoted(to)} #{charset(from)}")
        return unless from

        definitions = definitions(from)
        rows("USE #{quoted(to)}")
        definitions.delete('TABLE')&.each { |table, sql| rows(sql).then { fill(from, table) } }
        create_all(definitions.values.flat_map(&:values).map { |sql| sql.gsub("#{quoted(from)}.", '') })
      end

      def charset(like)
        known = about('schemata', 'default_collation_name', "schema_name = #{text(like.to_s)}").flatten.first
        collation = known || @settings[:collation]
        collation ? "COLLATE #{text(collation)}" : "CHARACTER SET #{text(@settings[:encoding] || 'utf8mb4')}"
      end

      # By kind and name, the statement that makes each thing in a database.
      def definitions(database)
        rows("USE #{quoted(database)}")
        things = about('tables', "IF(table_type = 'VIEW', 'VIEW', 'TABLE'), table_name",
                       "table_schema = #{text(database)}") +
                 about('routines', 'routine_type, routine_name', "routine_schema = #{text(database)}") +
                 about('triggers', "'TRIGGER', trigger_name", "trigger_schema = #{text(database)}")
        things.group_by(&:first).transform_values do |same|
          same.to_h { |kind, thing| [thing, definition(kind, thing)] }
        end
      end

      def definition(kind, thing)
        sql = rows("SHOW CREATE #{kind} #{quoted(thing)}").first[%w[TABLE VIEW].include?(kind) ? 1 : 2]
        sql.sub(/ DEFINER=\S+/, '')
      end

      def fill(from, table)
        condition = "table_schema = #{text(from)} AND table_name = #{text(table)} AND extra NOT LIKE '% GENERATED%'"
        columns = about('columns', 'column_name', condition).map { |(column)| quoted(column) }.join(', ')
        rows("INSERT INTO #{quoted(table)} (#{columns}) SELECT #{columns} FROM #{quoted(from, table)}")
      end

      # A view may need another, so those that fail are tried again while any succeeds.
      def create_all(statements)
        left = statements.reject do |sql|
          @server.query(sql) || true
        rescue StandardError
          false
        end
        return if left.empty?

        left.size < statements.size ? create_all(left) : rows(left.first)
      end
    end
  end
end
