return {
  system = { pathFinderSystem = 0, pathFinderRawDistMult = 100000 },
  movement = { allowUnitCollisionOverlap = true, allowPushingEnemyUnits = true,
               allowGroundUnitGravity = false, allowAircraftToHitGround = false },
  sensors = { los = { losMipLevel = 6, airMipLevel = 6, radarMipLevel = 6 } },
  experience = { experienceMult = 0 },
  flankingBonus = { defaultMode = 0 },
}
