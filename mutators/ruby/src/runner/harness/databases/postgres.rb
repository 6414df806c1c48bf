# frozen_string_literal: true

require_relative 'server_copy'

module MUTATE__
  module Databases
    # The worker's copy of one PostgreSQL database, on the same server.
    class Postgres < ServerCopy
      PRODUCT = 'PostgreSQL'
      # Marks our own sessions, which end in a moment.
      APPLICATION = 'mutate'
      IN_USE = 'SELECT FROM pg_stat_activity WHERE datname = $1 AND usesysid IS NOT NULL AND application_name <> $2'
      LOCALE = 'SELECT pg_encoding_to_char(encoding), datcollate, datctype FROM pg_database WHERE datname = $1'

      def self.quoted(name) = "\"#{name.gsub('"', '""')}\""

      def save(label) = connect { create("#{name}_#{label}", TEMPLATE: name) if exists?(name) }

      def restore(label)
        # Two sessions in `postgres` would each wait for the other to leave, if both were to copy it.
        return if connect { exists?("#{name}_#{label}") && create(name, TEMPLATE: "#{name}_#{label}") }

        Sharing.locked("#{Sharing::HOME}/postgres.lock") { connect { copy_origin } }
      end

      private

      def address
        host = @settings[:host] || @settings[:hostaddr] || ENV.fetch('PGHOST', nil)
        host_and_port(host, @settings[:port] || ENV.fetch('PGPORT', 5432))
      end

      def parameters(dbname)
        known = ::PG::Connection.conndefaults_hash.keys
        given = @settings.transform_keys(username: :user).slice(*known).compact
        given.merge(dbname:, application_name: APPLICATION).transform_values(&:to_s)
      end

      def connect
        Drivers.directly do
          @server = session(['postgres', 'template1', origin])
          @server.exec('SET client_min_messages = error')
          yield
        rescue ::PG::InsufficientPrivilege, ::PG::ReadOnlySqlTransaction => e
          raise refusal(e)
        ensure
          @server&.close
          @server = nil
        end
      end

      # In the first of these databases that lets the role in.
      def session(databases)
        ::PG.connect(parameters(databases.first)).tap { leave_drop_order('pg', parameters(databases.first)) }
      rescue ::PG::ConnectionBad
        databases.size > 1 ? session(databases.drop(1)) : raise
      end

      def refusal(error)
        if error.is_a?(::PG::ReadOnlySqlTransaction)
          return Refusal.new(self, 'the server is read-only', 'Point the tests at a server that takes writes.')
        end

        role = Postgres.quoted(@server.exec('SELECT current_user').getvalue(0, 0))
        Refusal.new(self, "the role #{role} may not create databases",
                    "Have a superuser run `ALTER ROLE #{role} CREATEDB;`.")
      end

      def exists?(database) = found?('SELECT FROM pg_database WHERE datname = $1', database)

      def found?(sql, *values) = @server.exec_params(sql, values).ntuples.positive?

      def drop(database)
        force = ' WITH (FORCE)' if @server.server_version >= 130_000
        @server.exec("DROP DATABASE IF EXISTS #{Postgres.quoted(database)}#{force}")
      end

      def create(database, **options)
        drop(database)
        words = options.compact.map { |option, value| " #{option} #{@server.escape_literal(value.to_s)}" }
        @server.exec("CREATE DATABASE #{Postgres.quoted(database)}#{words.join}")
      end

      def create_empty
        options = { TEMPLATE: :template, ENCODING: :encoding, LC_COLLATE: :collation, LC_CTYPE: :ctype }
        create(name, **options.transform_values { |key| @settings[key] })
      end

      def copy_origin
        return @create ? create_empty : drop(name) unless exists?(origin)
        return if clone_origin

        copy_through_dump
        create("#{name}_#{BASE}", TEMPLATE: name)
      end

      # A database can be a template only for its owner, and only while nobody else is connected to it.
      def clone_origin
        !found?(IN_USE, origin, APPLICATION) && create(name, TEMPLATE: origin)
      rescue ::PG::ObjectInUse, ::PG::InsufficientPrivilege
        false
      end

      def copy_through_dump
        encoding, collation, ctype = @server.exec_params(LOCALE, [origin]).values.first
        create(name, TEMPLATE: 'template0', ENCODING: encoding, LC_COLLATE: collation, LC_CTYPE: ctype)
        dump = "#{HOME}/#{Databases.digest(name)}.dump"
        problem = run('pg_dump', origin, '--format=custom', '--compress=0', '--no-subscriptions', "--file=#{dump}")
        problem ? create_empty : (problem = run('pg_restore', name, '--no-owner', '--no-comments', dump))
        note_incomplete(problem) if problem
      ensure
        File.delete(dump) if dump && File.exist?(dump)
      end

      def note_incomplete(problem)
        Sharing.incomplete("#{description} is in use or belongs to another role, so it was copied with pg_dump, " \
                           "and the copy is not complete: #{problem}. Close its other sessions and make the tests' " \
                           'role its owner, or install a pg_dump that is as new as the server.')
      end

      # Gives the first line of the tool's complaint, if it fails. The password stays off its command line.
      def run(tool, database, *arguments)
        given = parameters(database)
        words = given.except(:password).map { |key, value| "#{key}='#{value.gsub(/['\\]/) { |sign| "\\#{sign}" }}'" }
        command = [tool, '--no-password', "--dbname=#{words.join(' ')}", *arguments]
        output = IO.popen({ 'PGPASSWORD' => given[:password] }.compact, command, err: %i[child out], &:read)
        output.scrub.lines.first.to_s.strip unless Process.last_status.success?
      rescue SystemCallError => e
        e.message
      end
    end
  end
end
