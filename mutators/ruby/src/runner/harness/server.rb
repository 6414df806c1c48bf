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
  # The primed link comes after the last, and starts with the first request for it. It also loads
  # what tests would load as they run.
  #
  # A request is tab-separated: a verb, the depth of the link that it is for, the switch's
  # setting, and the verb's own fields. The verbs are `ready`, `run`, `preload`, `prime` and
  # `foreign`. The line `stop` ends the chain.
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
    def serve_branch(label)
      @once = settle(label)
      serve('booted')
    end

    private

    def booted? = @depth >= Boot::STEPS.size

    # Takes things as they are now for the state that each run starts from. True if anything is live.
    def settle(label)
      @snapshot = Databases.snapshot(label)
      Live.any?.tap { @scratch = Scratch.new }
    end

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
      return (@next ||= primed_link).channel.ask(line) if depth.to_i > @depth

      case verb
      when 'preload' then preload(rest)
      when 'prime' then prime(rest.first.split, rest.drop(1))
      when 'foreign' then Usage::Libraries.have?(rest.first).to_s
      when 'run' then booted? ? run(setting, rest) : @branch.channel.ask(line)
      else booted? ? rewind : ready_branch(line, setting)
      end
    end

    def ready_branch(line, setting) = (@branch.channel.ask(line) if @setting == setting) || branch(setting)

    def primed_link
      rewind
      link = Child.new do |channel|
        @channel.close
        Server.new(@boot, channel, @depth + 1).serve_branch('primed')
      end
      link.tap { link.channel.receive }
    end

    def prime(constants, selectors)
      rewind
      @scratch.rewind
      MUTATE__.turn('trace')
      tests = selectors.filter_map { |selector| @boot.framework.find(selector) }
      CompileCache.serve { WarmUp.prime(constants, tests) }
      settle('primed') ? Live.stop : 'primed'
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
        Server.new(@boot, channel, Boot::STEPS.size).serve_branch("branch#{@depth}")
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
