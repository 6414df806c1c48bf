# frozen_string_literal: true

require_relative 'mysql_contents'
require_relative 'server_copy'

module MUTATE__
  module Databases
    # The worker's copy of one MySQL or MariaDB database, on the same server.
    class Mysql < ServerCopy
      include MysqlContents

      PRODUCT = 'MySQL'
      # The server's views of itself.
      VIEWS = %w[information_schema performance_schema sys].freeze
      DENIED = [1044, 1142, 1143, 1227, 1370].freeze
      READ_ONLY = 1290

      def self.quoted(*names) = names.map { |part| "`#{part.gsub('`', '``')}`" }.join('.')

      def self.code_of(error)
        error.respond_to?(:error_number) ? error.error_number : (error.error_code if error.respond_to?(:error_code))
      end

      def save(label) = connect { copy(name, "#{name}_#{label}") if databases.include?(name) }

      def restore(label)
        connect do
          from = ["#{name}_#{label}", origin].find { |database| databases.include?(database) }
          from || @create ? copy(from, name) : rows("DROP DATABASE IF EXISTS #{quoted(name)}")
        end
      end

      def origin_exists? = connect { databases.include?(origin) }

      # For a role that could not open the copy that another role made.
      def refusal = connect { denial }

      private

      def address
        socket = @settings[:socket] || @settings[:sock]
        host = @settings[:host] || @settings[:hostname]
        socket ? File.absolute_path(socket) : host_and_port(host, @settings[:port] || 3306)
      end

      def connect
        Drivers.directly do
          @server = session
          yield
        rescue StandardError => e
          raise((@server && refusal_for(Mysql.code_of(e))) || e)
        ensure
          @server&.close
          @server = nil
        end
      end

      def session
        settings = @settings.except(:database, :dbname, :db, :flags).compact
        trilogy = settings[:adapter].to_s.include?('trilogy')
        settings = for_trilogy(settings) if trilogy
        server = trilogy ? ::Trilogy.new(settings) : ::Mysql2::Client.new(settings.merge(as: :array))
        server.tap { leave_drop_order(trilogy ? 'trilogy' : 'mysql2', settings) }
      end

      # As Rails passes them on: a socket wins over a host, and `ssl_mode` is a number.
      def for_trilogy(settings)
        settings = settings.except(:host) if settings[:socket]
        mode = "SSL_#{settings[:ssl_mode].to_s.upcase.delete_prefix('SSL_MODE_')}"
        known = [mode, "#{mode}_NOVERIFY"].find { |constant| ::Trilogy.const_defined?(constant) }
        known ? settings.merge(ssl_mode: ::Trilogy.const_get(known)) : settings
      end

      def refusal_for(code)
        return denial if DENIED.include?(code)
        return unless code == READ_ONLY

        Refusal.new(self, 'the server is read-only', 'Point the tests at a server that takes writes.')
      end

      def denial
        pattern = "#{"#{prefix}_mutate_".gsub(/[\\_%]/) { |sign| "\\#{sign}" }}%"
        grant = @reading ? "SELECT, SHOW VIEW, TRIGGER ON #{quoted(origin)}" : "ALL PRIVILEGES ON #{quoted(pattern)}"
        Refusal.new(self, "the account #{account} may not #{@reading ? 'read all of it' : 'create and use one'}",
                    "Have an administrator run: GRANT #{grant}.* TO #{account};")
      end

      def account
        user, _, host = rows('SELECT CURRENT_USER()').flatten.first.rpartition('@')
        "#{text(user)}@#{text(host)}"
      end

      def rows(sql) = @server.query(sql).then { |result| result.respond_to?(:rows) ? result.rows : result.to_a }

      def quoted(...) = Mysql.quoted(...)

      def text(value) = "'#{@server.escape(value)}'"

      def databases = rows('SHOW DATABASES').flatten
    end
  end
end
