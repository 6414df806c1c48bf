# frozen_string_literal: true

# Stands in for the `pg` gem. It prints what it is asked, and answers from `PG_*` variables.
module PG
  ObjectInUse = Class.new(StandardError)
  InsufficientPrivilege = Class.new(StandardError)

  # Its server has the databases in `PG_HAS`, and raises `PG_ERROR` at what matches `PG_REFUSES`.
  class Connection
    def self.conndefaults_hash = { host: nil, port: nil, user: nil, dbname: nil }

    def server_version = Integer(ENV.fetch('PG_VERSION', 130_000))

    def quote_ident(name) = "<#{name}>"

    def escape_literal(text) = "'#{text}'"

    def close = puts('close')

    def exec(sql)
      puts sql
      raise PG.const_get(ENV.fetch('PG_ERROR')), 'refused' if sql.match?(ENV.fetch('PG_REFUSES', 'nothing'))
    end

    def exec_params(sql, (name))
      known = ENV.fetch('PG_HAS', '').split
      case sql
      when 'SELECT FROM pg_database WHERE datname = $1' then Struct.new(:ntuples).new(known.count(name))
      when /\ASELECT datname .* strpos/ then known.grep(/#{name}/).map { |found| { 'datname' => found } }
      end
    end
  end

  def self.connect(parameters)
    puts "connect #{parameters.map { |pair| pair.join('=') }.join(' ')}"
    block_given? ? yield(Connection.new) : Connection.new
  end
end
