-- A wrk script that posts batches of 64 tiles: wrk ... URL -- BATCH_PATH FILE_OF_PATHS

local batches, turn = {}, 0

function init(args)
  local lines = {}
  for path in io.lines(args[2]) do
    lines[#lines + 1] = path:match("/v1/planets/[^/]+/(.*)")
    if #lines == 64 then
      batches[#batches + 1] = wrk.format("POST", args[1], nil, table.concat(lines, "\n"))
      lines = {}
    end
  end
end

function request()
  turn = turn % #batches + 1
  return batches[turn]
end
