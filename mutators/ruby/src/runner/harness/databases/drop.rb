# frozen_string_literal: true

# Drops the PostgreSQL databases that a worker made. Each argument is an order that it left.

ARGV.each do |order|
  load_path, parameters, tag = Marshal.load(File.binread(order)) # rubocop:disable Security/MarshalLoad
  File.delete(order)
  $LOAD_PATH.unshift(*load_path)
  require 'pg'
  PG.connect(parameters) do |server|
    force = ' WITH (FORCE)' if server.server_version >= 130_000
    server.exec_params('SELECT datname FROM pg_database WHERE strpos(datname, $1) > 0', [tag]).each do |row|
      server.exec("DROP DATABASE IF EXISTS #{server.quote_ident(row['datname'])}#{force}")
    end
  end
rescue StandardError => e
  warn e.message
end
