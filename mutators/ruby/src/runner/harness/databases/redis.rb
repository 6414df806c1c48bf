# frozen_string_literal: true

module MUTATE__
  module Databases
    # Workers get no Redis of their own, so they take turns. And since a mutant may lose a prefix, a
    # pattern or a database's number, it is kept from the keys that the tests never name without it:
    # its commands get a stand-in for such a key.
    class RedisGuard
      # What the tests have named, or have made, in all of this run's processes.
      WORDS = "#{FOLDER}/redis-words".freeze
      EDITED = File.exist?("#{FOLDER}/edited") && !File.empty?("#{FOLDER}/edited")
      LONGEST_KEY = 512
      KEYLESS = %w[auth client cluster config exec hello info keys multi ping scan script select time].freeze

      # For redis-client, and so for redis 5 and Sidekiq 7.
      module Middleware
        def call(command, config) = guarding([command], config) { super }

        def call_pipelined(commands, config) = guarding(commands, config) { super }

        private

        def guarding(commands, config)
          @mutate_guard ||= RedisGuard.new(config.path || "#{config.host}:#{config.port}", config.db) do
            config.new_client.method(:call_v)
          end
          commands.each { |command| @mutate_guard.see(command) { |safe| command.replace(safe) } }
          yield
        end
      end

      # For redis 4.
      module Client
        def write(command)
          @mutate_guard ||= RedisGuard.new(location, db) { self.class.new(options).method(:call) }
          @mutate_guard.see(command) { |safe| command = safe }
          super(command)
        end
      end

      Definitions.await('RedisClient::Middlewares') { |found| found.prepend(Middleware) }
      Definitions.await('Redis::Client') do |found|
        found.prepend(Client) unless defined?(::RedisClient) && found < ::RedisClient
      end

      class << self
        # A fork reads what others have added since.
        def words
          @words = nil unless @pid == (@pid = Process.pid)
          @words ||= (File.exist?(WORDS) ? File.readlines(WORDS, chomp: true) : []).to_h { |word| [word, true] }
        end

        def learn(word)
          words[word] ||= File.write(WORDS, "#{word}\n", mode: 'a')
        end

        # A control is guarded as a mutant is, so that the guard can never make a kill.
        def guarding? = EDITED || (MUTATE__.respond_to?(:mutant) && MUTATE__.mutant)
      end

      # The block makes another connection to the same server, as something to call with a command.
      def initialize(server, database, &connect)
        @server = server
        @database = database
        @connect = connect
      end

      # Yields the command to send in its place, if there is one.
      def see(command)
        return if Thread.current[:mutate_redis]

        @told ||= Journal.note(:shared, 'Redis')
        verb, *words = command.flatten.map(&:to_s)
        @database = words.first if verb.casecmp?('select')
        safe = KEYLESS.include?(verb.downcase) ? [verb, *words] : made_safe(verb, words)
        yield safe unless safe == [verb, *words]
      end

      private

      def made_safe(verb, words)
        return flushing(verb, words) if verb.match?(/\Aflush(db|all)\z/i)

        [verb, *words.map { |word| own?(word) ? word : "mutate:#{word}" }]
      end

      # Where the tests themselves never flush, a mutant's flush takes only their keys.
      def flushing(verb, words)
        flush = mark("\0#{verb.downcase}")
        RedisGuard.learn(flush) unless RedisGuard.guarding?
        return [verb, *words] if RedisGuard.words.key?(flush)

        ask('keys', '*').each { |key| ask('del', key) if RedisGuard.words.key?(mark(key)) }
        ['select', @database.to_s]
      end

      def own?(word)
        return true if word.bytesize > LONGEST_KEY || RedisGuard.words.key?(mark = mark(word))
        return false if RedisGuard.guarding? && ask('exists', word).positive?

        RedisGuard.learn(mark)
      end

      def mark(word) = Databases.digest("#{@server}/#{@database}/".b + word.b)

      def ask(*command)
        Thread.current[:mutate_redis] = true
        @asker = nil unless @pid == Process.pid
        @pid = Process.pid
        @asker ||= @connect.call
        @asker.call(['select', @database.to_s]) unless @selected == (@selected = [@pid, @database])
        @asker.call(command)
      ensure
        Thread.current[:mutate_redis] = nil
      end
    end
  end
end
