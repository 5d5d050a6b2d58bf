-- A wrk script that asks for tiles.
--
--   wrk -t1 -c64 -d10s -s tests/bench/tiles.lua http://127.0.0.1:8080 -- [TEMPLATE [LEVEL [COUNT [SEED]]]]
--
-- TEMPLATE is a path from a manifest's `urls`. With a COUNT, the same COUNT tiles repeat in turn,
-- which measures the caches. With 0, the default, each is drawn afresh, which measures generation.
-- A TEMPLATE of the form @FILE repeats the paths listed in that file instead.
-- PAUSE_MS in the environment makes each connection wait that long between requests.

local template, level
local repeating, turn = {}, 0

local function draw()
  local last = 2 ^ level - 1
  local address =
    { face = math.random(0, 5), level = level, x = math.random(0, last), y = math.random(0, last) }
  return wrk.format(nil, (template:gsub("{(%a+)}", address)))
end

local threads = 0

function setup(thread)
  thread:set("thread_number", threads)
  threads = threads + 1
end

function init(args)
  template = args[1] or "/v1/planets/terra/height/{face}/{level}/{x}/{y}.ptile"
  level = tonumber(args[2] or 16)
  local count = tonumber(args[3] or 0)
  math.randomseed(tonumber(args[4]) or (count > 0 and 1 or os.time() * 64 + thread_number))
  if template:sub(1, 1) == "@" then
    for path in io.lines(template:sub(2)) do
      repeating[#repeating + 1] = wrk.format(nil, path)
    end
  end
  for _ = 1, count do
    repeating[#repeating + 1] = draw()
  end
end

function request()
  if #repeating == 0 then
    return draw()
  end
  turn = turn % #repeating + 1
  return repeating[turn]
end

if os.getenv("PAUSE_MS") then
  function delay()
    return tonumber(os.getenv("PAUSE_MS"))
  end
end
