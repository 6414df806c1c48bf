# frozen_string_literal: true

module MUTATE__
  # What this worker uses outside its sandbox. A process ends before it touches something that
  # another worker has, or a database that may be the user's, and `mutate` decides how to go on.
  module Sharing
    # All of the project's workers see this folder.
    HOME = "#{FOLDER}/shared".freeze
    WORKER = ENV.fetch('MUTATE_WORKER', '0')

    @used = {}

    class << self
      # Before the first use of something that only one worker may have at a time.
      def use(thing)
        return if @used.key?(thing)

        stop(:collided, thing) unless File.exist?("#{HOME}/turns") || claim(thing)
        @used[thing] = note(:shared, thing)
      end

      # Whether `mutate` has seen that other workers use another database in place of this one.
      def own?(database)
        list = "#{HOME}/own-#{WORKER}"
        File.exist?(list) && File.binread(list).split("\0").include?(database.b)
      end

      # Before the use of a database that has no copy.
      def require_own(database, reason, fix)
        stop(:uncopied, [database, reason, fix]) unless own?(database)
      end

      # Takes a sentence on what a copy lacks, and how to complete it.
      def incomplete(message) = note(:incomplete, message)

      # Keeps every other process out, until the block ends.
      def locked(path)
        File.open(path, 'a') do |file|
          file.flock(File::LOCK_EX)
          yield
        end
      end

      private

      def claim(thing)
        link = "#{HOME}/claim-#{Databases.digest(thing)}"
        File.symlink(WORKER, link)
      rescue Errno::EEXIST
        File.readlink(link) == WORKER
      end

      def note(event, value) = File.write("#{HOME}/notes-#{WORKER}", Journal.line(event, value), mode: 'ab')

      # The project could rescue an exception, and go on.
      def stop(event, value)
        note(event, value)
        Process.exit!(1)
      end
    end
  end
end
