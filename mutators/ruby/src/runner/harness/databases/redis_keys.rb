# frozen_string_literal: true

module MUTATE__
  module Databases
    # Which keys of one Redis server are the tests' own, and a second connection to look at the others.
    class RedisKeys
      # What the tests have written, or have made, in all of this run's processes.
      WORDS = "#{FOLDER}/shared/redis-words".freeze
      # Of a longer word, the ends and the length are enough to know it by.
      LONGEST = 512

      class << self
        # A fork reads what others have added since.
        def words
          @words = nil unless @pid == (@pid = Process.pid)
          @words ||= (File.exist?(WORDS) ? File.readlines(WORDS, chomp: true) : []).to_h { |word| [word, true] }
        end

        # What this process has asked a server once, and need not ask again.
        def answers
          @answers = {} unless @asked_in == (@asked_in = Process.pid)
          @answers
        end

        def asking? = Thread.current[:mutate_redis]
      end

      def initialize(server, &connect)
        @server = server
        @connect = connect
      end

      def known?(database, word) = RedisKeys.words.key?(mark(database, word))

      def learn(database, word)
        mark = mark(database, word)
        RedisKeys.words[mark] ||= File.write(WORDS, "#{mark}\n", mode: 'a')
      end

      def exists?(database, word) = ask(database, 'exists', word).positive?

      def all(database) = ask(database, 'keys', '*')

      # The keys that a database held when this process first asked, and that are not the tests'.
      def foreign(database)
        once(:foreign, database) { all(database) }.tap { |keys| keys.reject! { |key| known?(database, key) } }
      end

      # Those that hold keys.
      def databases = ask(0, 'info', 'keyspace').scan(/^db(\d+):/).flatten.map(&:to_i)

      def database?(number)
        once(:database, number) do
          ask(number, 'ping')
        rescue StandardError
          false
        end
      end

      def ask(database, *command)
        Thread.current[:mutate_redis] = true
        @asker = @selected = nil unless @pid == (@pid = Process.pid)
        @asker ||= @connect.call
        @selected = @asker.call(['select', database.to_s]).then { database } unless @selected == database
        @asker.call(command)
      ensure
        Thread.current[:mutate_redis] = nil
      end

      private

      def once(*question)
        RedisKeys.answers.fetch([@server, *question]) { |key| RedisKeys.answers[key] = yield }
      end

      def mark(database, word)
        word = word.b
        word = "#{word[0, LONGEST / 2]}#{word.size}#{word[-LONGEST / 2..]}" if word.size > LONGEST
        Databases.digest("#{@server}/#{database}/".b + word)
      end
    end
  end
end
