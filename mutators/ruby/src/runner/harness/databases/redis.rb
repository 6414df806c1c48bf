# frozen_string_literal: true

require_relative 'redis_keys'
require_relative 'redis_scripts'

module MUTATE__
  module Databases
    # Workers get no Redis of their own, so they take turns. And since a mutant may lose a prefix, a
    # pattern or a database's number, it is kept from the keys that the tests never write without it:
    # its commands get a stand-in for such a key.
    class RedisGuard
      EDITED = File.exist?("#{FOLDER}/edited") && !File.empty?("#{FOLDER}/edited")
      STAND_IN = 'mutate:'
      # These neither read nor write a database.
      NEUTRAL = %w[auth client cluster command config discard exec hello info multi ping role sentinel time].freeze
      READS = %w[bitcount dbsize dump exists expiretime get getbit getrange hexists hget hgetall hkeys hlen hmget hscan
                 hvals keys lindex llen lrange memory mget object pttl scan scard sismember smembers sscan strlen ttl
                 type watch xlen xrange zcard zcount zrange zrangebyscore zrank zrevrange zscan zscore].freeze
      # These concern every database of a server.
      SERVER_WIDE = %w[flushall psubscribe publish subscribe swapdb].freeze

      # For redis-client, and so for redis 5 and Sidekiq 7.
      module Middleware
        def call(command, config) = guarding([command], config) { super }

        def call_pipelined(commands, config) = guarding(commands, config) { super }

        private

        # The client sends the arrays that it passed in, so they are changed in place.
        def guarding(commands, config)
          @mutate_guard ||= RedisGuard.new(config.path, "#{config.host}:#{config.port}", config.db) do
            config.new_client.method(:call_v)
          end
          @mutate_guard.around(commands) do |safe|
            commands.zip(safe) { |command, other| command.replace(other) unless command.equal?(other) }
            yield
          end
        end
      end

      # For redis 4.
      module Client
        def process(commands, &block)
          @mutate_guard ||= RedisGuard.new(path, location, db) { self.class.new(options).method(:call) }
          @mutate_guard.around(commands) { |safe| super(safe, &block) }
        end
      end

      Definitions.await('RedisClient::Middlewares') { |found| found.prepend(Middleware) }
      Definitions.await('Redis::Client') do |found|
        found.prepend(Client) unless defined?(::RedisClient) && found < ::RedisClient
      end

      @stood_in = {}

      class << self
        # The keys for which this process has written to a stand-in.
        attr_reader :stood_in

        # A control is guarded as a mutant is, so that the guard can never make a kill.
        def guarding? = EDITED || (MUTATE__.respond_to?(:any_on?) && MUTATE__.any_on?)
      end

      # The block makes another connection to the same server, as something to call with a command.
      def initialize(socket, address, database, &)
        @server = socket ? File.absolute_path(socket) : address
        @keys = RedisKeys.new(@server, &)
        @scripts = RedisScripts.new(@keys)
        @database = database.to_i
      end

      # Yields the commands to send in place of these.
      def around(commands)
        return yield commands if RedisKeys.asking?

        begin
          yield commands.map { |command| safe(command) }
        ensure
          @scripts.learn
        end
      end

      private

      def safe(command)
        verb, *words = given = command.flatten.map(&:to_s)
        return command if NEUTRAL.include?(verb = verb.downcase)
        return command.tap { select(words.first) } if verb == 'select'

        Sharing.use("the Redis database #{@database} at #{@server}")
        Sharing.use("the Redis server at #{@server}") if SERVER_WIDE.include?(verb)
        safe = @scripts.guarded(verb, words, @database) || guarded(verb, words)
        safe.drop(1) == given.drop(1) && safe.first == verb ? command : safe
      end

      # The connection stays where it is if the server refuses the number.
      def select(word)
        @database = word.to_i if word&.match?(/\A\d+\z/) && @keys.database?(word.to_i)
      end

      def guarded(verb, words)
        case verb
        when 'flushdb', 'flushall' then usual?(verb) ? [verb, *words] : flush_own_keys
        when 'swapdb', 'function' then harmless?(verb, words) ? [verb, *words] : no_effect
        when 'copy' then [verb, *copying(*words)]
        when *READS then [verb, *words.map { |word| RedisGuard.stood_in.fetch([@server, @database, word], word) }]
        else [verb, *words.map { |word| writable(word) }]
        end
      end

      def harmless?(verb, words)
        (verb == 'function' && !words.first&.match?(/\A(delete|flush|restore)\z/i)) || usual?([verb, *words].join(' '))
      end

      # Whether the tests do this without a mutant.
      def usual?(action)
        @keys.learn(@database, "\0#{action}") unless RedisGuard.guarding?
        @keys.known?(@database, "\0#{action}")
      end

      def no_effect = ['select', @database.to_s]

      def flush_own_keys
        @keys.all(@database).each { |key| @keys.ask(@database, 'del', key) if @keys.known?(@database, key) }
        no_effect
      end

      # The target may be in another database.
      def copying(source = '', target = '', *options)
        other = options.each_cons(2).find { |option, _| option.casecmp?('db') }&.last
        [writable(source), writable(target, other ? other.to_i : @database), *options]
      end

      def writable(word, database = @database)
        return word if @keys.known?(database, word)
        return word.tap { @keys.learn(database, word) } unless RedisGuard.guarding? && @keys.exists?(database, word)

        RedisGuard.stood_in[[@server, database, word]] ||= "#{STAND_IN}#{word}"
      end
    end
  end
end
