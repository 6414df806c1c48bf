# frozen_string_literal: true

require_relative 'journal'
require_relative 'definitions'
require_relative 'databases'

module MUTATE__
  # Keeps Bootsnap in the worker's own cache, even where the project names another.
  module OwnBootsnapCache
    def setup(**options) = super(**options, cache_dir: "#{FOLDER}/cache")
  end

  Definitions.await('Bootsnap') { |bootsnap| bootsnap.singleton_class.prepend(OwnBootsnapCache) }
end
