# frozen_string_literal: true

# A worker's server: loads the project's tests once, and forks for each run.
# It loads no gem, not even a default one, since the project's Bundler has yet to choose versions.

require_relative 'switch'
require_relative 'isolation'
require_relative 'boot'
require_relative 'server'

socket = IO.for_fd($stdin.dup.tap { |copy| copy.autoclose = false }.fileno, 'r+b')
socket.close_on_exec = true
socket.sync = $stdout.sync = $stderr.sync = true
$stdin.reopen(File::NULL)

boot = MUTATE__::Boot.new(*ARGV.shift(2))
boot.check_syntax
MUTATE__::Server.new(boot, MUTATE__::Channel.new(socket, socket)).start
