# frozen_string_literal: true

require_relative 'channel'
require_relative 'scratch'
require_relative 'trial'

module MUTATE__
  # One link in a chain of processes, each a step further into the boot than its parent.
  #
  # The last link has everything loaded, and forks for each run. A mutant that the boot reaches
  # gets a branch: a fork of the last link that had not reached it, which boots on with it on.
  #
  # A request is tab-separated: a verb, the depth of the link that it is for, the switch's
  # setting, and the verb's own fields. The verbs are `ready`, `run`, `preload` and `foreign`.
  # The line `stop` ends the chain.
  class Server
    def initialize(boot, channel, depth = 0)
      @boot = boot
      @channel = channel
      @depth = depth
    end

    def start
      @snapshot = Databases.snapshot("link#{@depth}")
      return list if booted?

      Journal.note(:link, @depth)
      @next = Child.new { |channel| advance(channel) }
      greeting = @next.channel.receive
      serve(greeting) if greeting
    end

    protected

    # With anything live, it runs one trial itself.
    def serve_branch(link)
      @snapshot = Databases.snapshot("branch#{link}")
      @once = Live.any?
      @scratch = Scratch.new
      serve('booted')
    end

    private

    def booted? = @depth == Boot::STEPS.size

    def list
      @boot.list
      return withdraw if Live.any?

      Journal.note(:link, @depth)
      @scratch = Scratch.new
      serve('booted')
    end

    def withdraw
      Journal.note(:live)
      @channel.say('booted')
      Live.stop
    end

    def advance(channel)
      @channel.close
      depth = @depth
      depth = @boot.step(depth) until depth == Boot::STEPS.size || (depth > @depth && @boot.pause?)
      Server.new(@boot, channel, depth).start
    end

    def serve(greeting)
      @channel.say(greeting)
      while (line = @channel.receive) && line != 'stop'
        @channel.say(answer(line) || 'died')
      end
    end

    def answer(line)
      verb, depth, setting, *rest = line.split("\t")
      return @next.channel.ask(line) if depth.to_i > @depth
      return preload(rest) if verb == 'preload'
      return Usage::Libraries.have?(rest.first).to_s if verb == 'foreign'
      return verb == 'run' ? run(setting, rest) : rewind if booted?
      return @branch.channel.ask(line) if verb == 'run'

      (@branch.channel.ask(line) if @setting == setting) || branch(setting)
    end

    def preload(constants)
      CompileCache.serve { Autoloads.load(constants) }
      'loaded'
    end

    def rewind
      Databases.rewind(@snapshot)
      'kept'
    end

    def branch(setting)
      @branch&.stop
      @setting = setting
      Databases.rewind(@snapshot)
      @branch = Child.new do |channel|
        @channel.close
        MUTATE__.turn(setting)
        @boot.finish(@depth)
        Server.new(@boot, channel, Boot::STEPS.size).serve_branch(@depth)
      end
      @branch.channel.receive
    end

    def run(setting, request)
      trial = Trial.new(@boot.framework, setting, *request)
      @scratch.rewind
      trial.run.then { Live.stop } if @once
      Process.wait2(Child.fork { trial.run }).last.to_s
    end
  end
end
