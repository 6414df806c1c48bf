# frozen_string_literal: true

module MUTATE__
  module Databases
    # Sends a statement that names a database to the worker's copy of it, as connections are sent.
    module Statements
      NAME = /`[^`]+`|"[^"]+"|[\w$]+/
      WHOLE = /(?:CREATE|DROP|ALTER|GRANT\b[\w\s,]*\bON)\s+DATABASE|USE/i
      OPTION = /(?:CHARACTER|CHARSET|COLLATE|DEFAULT)\b/i
      # A statement about a database as a whole.
      ABOUT = /\A\s*#{WHOLE}(?>\s+IF(?:\s+NOT)?\s+EXISTS)?+\s+(?!#{OPTION})\K#{NAME}/i
      # In MySQL, a connection can reach the tables of any database.
      QUALIFIER = /\b(?:CALL|EXISTS|FROM|INTO|JOIN|TABLE|TRUNCATE|UPDATE)\s+(#{NAME})\./i
      STRING = /'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"/m

      @databases = {}

      class << self
        # The block gives the connection's settings.
        def redirect(sql, kind, &settings)
          return sql if Drivers.direct? || !sql.is_a?(String)

          bytes = sql.b
          if bytes.match?(ABOUT)
            bytes.sub(ABOUT) { |name| kind.quoted(Drivers.route(kind, bare(name, kind), settings.call)).b }
                 .force_encoding(sql.encoding)
          else
            kind == Mysql ? redirect_tables(sql, settings.call) : sql
          end
        end

        # Puts `replacement` for `database` where it stands before a table's name, or before one of `names`.
        def requalify(sql, database, replacement, names = nil)
          after = names ? "`?(?:#{names.map { |name| Regexp.escape(name) }.join('|')})\\b" : ''
          source = "(#{STRING})|(?<![\\w$.`])(`?)#{Regexp.escape(database)}\\2(?=\\.#{after})"
          pattern = Regexp.new(source.b, Regexp::NOENCODING)
          sql.b.gsub(pattern) { Regexp.last_match(1) || replacement.b }.force_encoding(sql.encoding)
        end

        private

        def bare(name, kind)
          text = name.dup.force_encoding('UTF-8')
          return text[1..-2] if text.start_with?('`', '"')

          kind == Postgres ? text.downcase : text
        end

        # Until a database has a copy, reading the origin gives the same rows.
        def redirect_tables(sql, settings)
          names = sql.b.gsub(STRING, '').scan(QUALIFIER).flatten.uniq.map { |name| bare(name, Mysql) } - ['mysql']
          names.filter_map { |name| Drivers.copy_of(Mysql, name, settings) }.reduce(sql) do |text, copy|
            next text unless Databases.opened?(copy.name) || (!sql.b.match?(/\A\s*(?:SELECT|SHOW)\b/i) && exists?(copy))

            requalify(text, copy.origin, Mysql.quoted(Databases.open_unwatched(copy)))
          end
        end

        def exists?(copy) = @databases.fetch(copy.name) { @databases[copy.name] = copy.origin_exists? }
      end
    end
  end
end
