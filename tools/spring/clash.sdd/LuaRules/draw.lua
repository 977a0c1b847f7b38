-- Unsynced half: prints one mark per game-second, which spring.py stamps with the process's CPU clock.
local p = VFS.Include("params.lua")
function RecvFromSynced(t, a, b, shots, hits, dead)
  Spring.Echo(string.format("MARK %d %d %d %d %d %d %.3f", t, a, b, shots, hits, dead,
    (Spring.GetProfilerTimeRecord("Sim"))))
  if t == p.seconds then Spring.SendCommands("quitforce") end
end
Script.UpdateCallIn("RecvFromSynced")

-- The headless build still walks its drawing code against stub OpenGL: give it nothing to draw.
function UnitCreated(id)
  Spring.SetUnitNoDraw(id, true)
  Spring.SetUnitNoMinimap(id, true)
end
Script.UpdateCallIn("UnitCreated")
Spring.SetDrawGround(false)
Spring.SetDrawSky(false)
Spring.SetDrawWater(false)
Spring.SendCommands("minimap minimize 1", "hideinterface 1")
Spring.SetCameraState({ name = "ta", mode = 1, px = 0, py = 50, pz = 0, height = 100 }, 0)
