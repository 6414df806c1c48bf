-- Goes before a script, and gives it a `redis` that leaves the user's keys alone. Its settings are the
-- script's last five arguments. The lines are joined before they are sent, so a comment needs a line of its own.
local redis = (function(real)
  -- Each line of `foreign` is a database's number, a slash, and a key or a flush.
  local foreign = table.remove(ARGV)
  local reads = table.remove(ARGV)
  local stand_in = table.remove(ARGV)
  local report = table.remove(ARGV)
  local home = table.remove(ARGV)
  local database, stood_in = home, {}

  local function is_foreign(word)
    return string.find(foreign, '\n' .. database .. '/' .. word .. '\n', 1, true)
  end

  local function note(word)
    if database ~= home then real.pcall('select', home) end
    real.pcall('sadd', report, database .. '/' .. word)
    real.pcall('expire', report, 600)
    if database ~= home then real.pcall('select', database) end
  end

  local function keys(pattern)
    local found = {}
    for _, key in ipairs(real.call('keys', pattern)) do
      if key ~= report then table.insert(found, key) end
    end
    return found
  end

  local function flush(send, verb, ...)
    if not is_foreign('\0' .. verb) then
      local reply = send(verb, ...)
      note('\0' .. verb)
      return reply
    end
    for _, key in ipairs(verb == 'swapdb' and {} or keys('*')) do
      if not is_foreign(key) then real.call('del', key) end
    end
    return real.status_reply('OK')
  end

  local function guarded(send)
    return function(verb, ...)
      local words, name = { ... }, string.lower(tostring(verb))
      if name == 'flushdb' or name == 'flushall' or name == 'swapdb' then return flush(send, name, ...) end
      if name == 'keys' and #words == 1 then return keys(words[1]) end
      if name == 'dbsize' then return #keys('*') end
      if name == 'select' then
        local reply = send(verb, ...)
        if not reply.err then database = tostring(tonumber(words[1])) end
        return reply
      end
      local is_read = string.find(reads, ' ' .. name .. ' ', 1, true)
      for index, word in ipairs(words) do
        if type(word) == 'string' or type(word) == 'number' then
          if not is_read and is_foreign(word) then stood_in[database .. '/' .. word] = true end
          if stood_in[database .. '/' .. word] then
            words[index] = stand_in .. word
          elseif not is_read and word ~= report then
            note(word)
          end
        end
      end
      return send(verb, unpack(words))
    end
  end

  local functions = {}
  local function register(name, callback)
    if type(name) == 'table' then name, callback = name.function_name, name.callback end
    functions[name] = callback
  end

  local own = { call = guarded(real.call), pcall = guarded(real.pcall), functions = functions, register_function = register }
  return setmetatable(own, { __index = real })
end)(redis);
-- Valkey's name for it.
local server = redis;
