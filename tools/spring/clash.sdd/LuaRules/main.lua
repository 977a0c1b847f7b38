-- Synced half. Bare call-ins, no gadget handler: Lua does nothing per unit per frame.
local p = VFS.Include("params.lua")
local FIRST = 2 -- units are made on frame 1; timing starts on this frame, with the orders
local goals, shots, hits, dead = {}, 0, 0, 0

local function spawn()
  math.randomseed(1) -- seeds the engine's synced generator
  local cx, cz = Game.mapSizeX / 2, Game.mapSizeZ / 2
  for team = 0, 1 do
    Spring.SetGlobalLos(team, true)
    local side = 2 * team - 1
    for i = 0, p.n / 2 - 1 do
      local rank, file = math.floor(i / p.files), i % p.files
      local x = cx + side * (p.gap / 2 + rank * p.spacing)
      local z = cz + (file - (p.files - 1) / 2) * p.spacing
      local y = Spring.GetGroundHeight(x, z)
      local id = Spring.CreateUnit("soldier", x, y, z, team == 0 and "east" or "west", team)
      -- Straight ahead, to where the enemy's rear rank starts.
      if id then goals[#goals + 1] = { id, cx - side * (p.gap / 2 + (p.ranks - 1) * p.spacing), y, z } end
    end
  end
  for id, def in pairs(WeaponDefs) do
    if def.name == "gun" then Script.SetWatchProjectile(id, true) end
  end
end

local function order()
  for _, g in ipairs(goals) do
    if p.order == "raw" then
      Spring.SetUnitMoveGoal(g[1], g[2], g[3], g[4], 16, nil, true) -- no path finder, no command queue
    else
      Spring.GiveOrderToUnit(g[1], p.order == "fight" and CMD.FIGHT or CMD.MOVE, { g[2], g[3], g[4] }, 0)
    end
  end
  goals = nil
end

function ProjectileCreated() shots = shots + 1 end
function UnitDamaged() hits = hits + 1 end
function UnitDestroyed() dead = dead + 1 end

function GameFrame(f)
  if f == 1 then spawn() end
  if f >= FIRST and (f - FIRST) % 30 == 0 and f - FIRST <= p.seconds * 30 then
    local t = (f - FIRST) / 30
    SendToUnsynced(t, Spring.GetTeamUnitCount(0), Spring.GetTeamUnitCount(1), shots, hits, dead)
  end
  if f == FIRST then order() end
end

for _, name in ipairs { "GameFrame", "ProjectileCreated", "UnitDamaged", "UnitDestroyed" } do
  Script.UpdateCallIn(name)
end
