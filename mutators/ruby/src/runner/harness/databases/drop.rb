# frozen_string_literal: true

# Drops the databases that a worker made on a server. Each argument is an order that it left.

def drop_from_postgres(parameters, tag)
  PG.connect(parameters) do |server|
    force = ' WITH (FORCE)' if server.server_version >= 130_000
    server.exec_params('SELECT datname FROM pg_database WHERE strpos(datname, $1) > 0', [tag]).each do |row|
      server.exec("DROP DATABASE IF EXISTS #{server.quote_ident(row['datname'])}#{force}")
    end
  end
end

def drop_from_mysql(server, tag)
  server.query('SHOW DATABASES').to_a.flatten.select { |name| name.include?(tag) }.each do |name|
    server.query("DROP DATABASE IF EXISTS `#{name.gsub('`', '``')}`")
  end
end

ARGV.each do |order|
  load_path, driver, parameters, tag = Marshal.load(File.binread(order)) # rubocop:disable Security/MarshalLoad
  File.delete(order)
  $LOAD_PATH.unshift(*load_path)
  require driver
  case driver
  when 'pg' then drop_from_postgres(parameters, tag)
  when 'trilogy' then drop_from_mysql(Trilogy.new(parameters), tag)
  else drop_from_mysql(Mysql2::Client.new(parameters.merge(as: :array)), tag)
  end
rescue StandardError => e
  warn e.message
end
