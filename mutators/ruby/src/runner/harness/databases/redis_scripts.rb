# frozen_string_literal: true

module MUTATE__
  module Databases
    # A Lua script chooses its keys inside the server. So each script is sent with redis_guard.lua
    # before it, which does there what RedisGuard does for a plain command.
    class RedisScripts
      # On one line, so that the script's errors keep their line numbers.
      GUARD = File.readlines("#{__dir__}/redis_guard.lua").map(&:strip).grep_v(/\A--/).join(' ').freeze
      SHEBANG = /\A#!.*\n/n
      # The digest of no script. A client that is told so sends the source.
      UNKNOWN = '0' * 40
      # The set in which the guard leaves the words that a script wrote with.
      REPORT = "mutate:written:#{ENV.fetch('MUTATE_RUBY_TAG')}".freeze

      def initialize(keys)
        @keys = keys
        @reporting = []
      end

      # None if the command is not about scripts.
      def guarded(verb, words, database)
        first, *rest = words
        case verb
        when 'eval' then first&.b&.include?(GUARD) ? [verb, *words] : evaluation(keep(first), rest, database)
        when 'evalsha' then by_digest(first.to_s, rest, database)
        when 'fcall' then by_name(first.to_s, rest, database)
        when 'script' then [verb, *about_scripts(*words)]
        when 'eval_ro', 'evalsha_ro', 'fcall_ro' then [verb, *words]
        end
      end

      # After a reply: the keys that scripts have written are the tests' own.
      def learn
        @reporting.each do |database|
          entries = @keys.ask(database, 'smembers', REPORT)
          @keys.ask(database, 'del', REPORT) unless entries.empty?
          entries.each { |entry| entry.b.split('/', 2).then { |number, word| @keys.learn(number.to_i, word) } }
        end
      rescue StandardError
        # The server is away, which the project's own command has found out too.
        nil
      end

      private

      def path(digest) = "#{Sharing::HOME}/lua-#{Databases.digest(digest.downcase)}"

      def keep(source)
        File.binwrite(path(@keys.ask(0, 'script', 'load', source.to_s)), source)
        source
      rescue StandardError
        # It does not compile, which the server will tell the project.
        source.to_s
      end

      def about_scripts(*words)
        action, *rest = words
        keep(rest.first) if action&.casecmp?('load')
        return words unless action&.casecmp?('exists')

        [action, *rest.map { |digest| File.exist?(path(digest)) ? digest : UNKNOWN }]
      end

      # The server does not give out a script's source. Without it, a script runs only where it can harm no key.
      def by_digest(digest, rest, database)
        is_cached = @keys.ask(0, 'script', 'exists', digest).first == 1
        return evaluation(File.binread(path(digest)), rest, database) if is_cached && File.exist?(path(digest))

        is_safe = !is_cached || @keys.databases.all? { |number| @keys.foreign(number).empty? }
        ['evalsha', is_safe ? digest : UNKNOWN, *rest]
      end

      # The function's library runs as a script, which then calls it.
      def by_name(name, rest, database)
        libraries = @keys.ask(0, 'function', 'list', 'withcode').map { |library| fields(library) }
        library = libraries.find { |it| it['functions'].any? { |function| fields(function)['name'] == name } }
        return ['fcall', name, *rest] unless library

        code = library['library_code'].b.sub(SHEBANG, "\n")
        evaluation("do #{code}\nend return redis.functions['#{name}'](KEYS, ARGV)", rest, database)
      end

      def fields(reply) = reply.is_a?(Hash) ? reply : reply.each_slice(2).to_h

      def evaluation(source, rest, database)
        @reporting |= [database]
        can_select = [source, *rest].any? { |word| word.b.match?(/select/in) }
        others = can_select ? @keys.databases : []
        foreign = RedisGuard.guarding? ? foreign([database] | others) : ''
        settings = [database.to_s, REPORT, RedisGuard::STAND_IN, " #{RedisGuard::READS.join(' ')} ", foreign]
        ['eval', "#{source.b[SHEBANG]}#{GUARD} #{source.b.sub(SHEBANG, '')}", *rest, *settings]
      end

      # What a script must leave alone: the keys that are not the tests', and the flushes that they never do.
      def foreign(databases)
        entries = databases.flat_map do |number|
          flushes = ["\0flushdb", "\0flushall", "\0swapdb"].reject { |action| @keys.known?(number, action) }
          (@keys.foreign(number) + flushes).map { |word| "#{number}/#{word.b}" }
        end
        "\n#{entries.join("\n")}\n"
      end
    end
  end
end
