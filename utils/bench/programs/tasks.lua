-- Everyday work for Lua: objects, tables, strings, closures, coroutines and compiling.
local seed, rounds = tonumber(arg[1]), tonumber(arg[2])
math.randomseed(seed)
local random, checksum = math.random, 0
local words = {"amber", "bridge", "cat", "delivery", "engine", "fig", "granite", "harbour"}

local function add(value) checksum = (checksum * 31 + math.floor(value)) % 1000000007 end

local Order = {}
Order.__index = Order
function Order.new(id)
  return setmetatable({id = id, item = words[random(#words)] .. random(50),
                       price = random(1000) / 7, count = random(5)}, Order)
end
function Order:total() return self.price * self.count end

local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(random(0, depth - 1))} end
local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end

local function each(list)
  return coroutine.wrap(function() for _, value in ipairs(list) do coroutine.yield(value) end end)
end

for _ = 1, rounds do
  local orders, totals, lines = {}, {}, {}
  for id = 1, 1000 do orders[id] = Order.new(id) end
  table.sort(orders, function(a, b) return a.price < b.price or a.price == b.price and a.id < b.id end)
  for order in each(orders) do
    totals[order.item] = (totals[order.item] or 0) + order:total()
    table.insert(lines, string.format("%d:%s=%d", order.id, order.item:upper(), order.count))
  end
  local kinds = 0
  for _ in pairs(totals) do kinds = kinds + 1 end
  local text = table.concat(lines, "\n")
  for id, item, count in text:gmatch("(%d+):(%u+)%d*=(%d+)") do add(id * count + #item) end
  add(kinds + #text:gsub("%s+", " "))
  for _ = 1, 20 do
    add(size(tree(14)))
    add(load(("local n = 0 for i = 1, %d do if i %% 3 == 0 then n = n + i * 2 else n = n ~ i end end"
              .. " return n"):format(random(2000)))())
  end
end
print(checksum)
