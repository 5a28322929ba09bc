-- Exercises the compiler, tables, strings, patterns, closures, coroutines, errors and the collector.
local sum = 0
local function mix(value)
  for _, byte in ipairs({ tostring(value):byte(1, -1) }) do sum = (sum * 31 + byte) % 1000000007 end
end

local seed = 7
local function random(limit)
  seed = (seed * 1103515245 + 12345) % 2147483648
  return seed // 64 % limit + 1
end

local words = {}
for i = 1, 120000 do words[i] = string.format("%x-%s", random(1 << 20), ("ab"):rep(random(4))) end
table.sort(words)
local text = table.concat(words, " ")
mix(#text:gsub("(%x+)%-(a[ab]*)", "%2=%1"))
local seen = {}
for word in text:gmatch("%x%x%x") do seen[word] = (seen[word] or 0) + 1 end
mix(seen["abc"] or 0)

local function tree(depth)
  return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) }
end
local function size(node)
  return 1 + (node[1] and size(node[1]) + size(node[2]) or 0)
end
for _ = 1, 20 do mix(size(tree(14))) end

local squares = coroutine.wrap(function()
  for i = 1, math.maxinteger do coroutine.yield(i * i % 1009 / 7) end
end)
for _ = 1, 50000 do mix(squares()) end

for i = 1, 3000 do
  local chunk = load("local n = ... ; local t = 0; for k = 1, n do t = t + k % " .. i .. " end; return t")
  mix(load(string.dump(chunk))(200))
  mix(select(2, pcall(error, i)))
  mix(string.unpack("<i4", string.pack("<i4", i)) + utf8.len(utf8.char(i, 40000)))
end
print(sum)
