//! The colours of factions. Friends get cool colours and foes get warm ones, which people with any
//! common kind of colour blindness can tell apart. Neutrals are nearly grey.

use egui::Color32;
use phalanx_sim::{FactionKey, FactionView, Stance, World};

use super::FAINT;

/// The colours of friendly factions. The first is the viewer's own.
const FRIENDS: [[u8; 3]; 5] =
    [[80, 185, 255], [160, 135, 255], [215, 232, 255], [110, 235, 240], [40, 125, 235]];
const FOES: [[u8; 3]; 5] =
    [[255, 105, 50], [250, 215, 60], [235, 55, 55], [245, 160, 30], [195, 140, 25]];
const NEUTRALS: [[u8; 3]; 3] = [[165, 200, 160], [200, 190, 175], [125, 155, 135]];

/// Each faction's colour, from the viewer's point of view.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Palette(Vec<(FactionKey, Color32)>);

/// The faction whose side is shown as friendly: the viewer's, or the first for a spectator who
/// watches every side.
pub(crate) fn own_side(world: &World, viewer: Option<FactionKey>) -> Option<FactionKey> {
    let first = || world.seats().chain(world.factions()).find(|it| !it.is_hidden());
    viewer.or_else(|| first().map(|it| it.key()))
}

impl Palette {
    pub(crate) fn new(world: &World, viewer: Option<FactionKey>) -> Self {
        let own = own_side(world, viewer).and_then(|own| world.faction(own));
        let stance = |it: FactionView<'_>| own.and_then(|own| world.stance(own.key(), it.key()));
        let is_teammate = |it: FactionView<'_>| own.is_some_and(|own| own.side() == it.side());
        // Each faction's number ignores stances, so that one change of stance recolours one side.
        let team = world.factions().filter(|&it| is_teammate(it)).count();
        let (mut teammates, mut others) = (0, 0);
        let mut colour = |faction: FactionView<'_>| match stance(faction) {
            _ if own.is_some_and(|own| own.key() == faction.key()) => Self::friend(0),
            Some(Stance::Allied) if is_teammate(faction) => {
                teammates += 1;
                Self::friend(teammates)
            }
            stance => {
                // A game script may have ships, but it does not change the colours of the others.
                let number = others;
                others += usize::from(!faction.is_hidden());
                match stance {
                    Some(Stance::Allied) => Self::friend(team + number),
                    Some(Stance::Neutral) => Self::neutral(number),
                    _ => Self::foe(number),
                }
            }
        };
        Self(world.factions().map(|faction| (faction.key(), colour(faction))).collect())
    }

    /// The colour of a friendly faction. Number 0 is the viewer, whose colour no ally shares.
    pub(crate) fn friend(number: usize) -> Color32 {
        let [r, g, b] =
            FRIENDS[number.checked_sub(1).map_or(0, |ally| 1 + ally % (FRIENDS.len() - 1))];
        Color32::from_rgb(r, g, b)
    }

    pub(crate) fn foe(number: usize) -> Color32 {
        let [r, g, b] = FOES[number % FOES.len()];
        Color32::from_rgb(r, g, b)
    }

    pub(crate) fn neutral(number: usize) -> Color32 {
        let [r, g, b] = NEUTRALS[number % NEUTRALS.len()];
        Color32::from_rgb(r, g, b)
    }

    /// The colours, in the order of the world's factions.
    pub(crate) fn in_order(&self) -> Vec<[u8; 3]> {
        self.0.iter().map(|(_, it)| [it.r(), it.g(), it.b()]).collect()
    }

    /// The colour of a faction, or grey if there is no such faction.
    #[inline]
    pub(crate) fn of(&self, faction: impl Into<Option<FactionKey>>) -> Color32 {
        let place =
            faction.into().and_then(|key| self.0.binary_search_by_key(&key, |it| it.0).ok());
        place.map_or(FAINT, |place| self.0[place].1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The difference in hue between two colours for somebody who has only two kinds of cone. It is
    /// measured as the difference in the second cone's share of the total response.
    fn apart(a: [u8; 3], b: [u8; 3], cones: [[f32; 3]; 2]) -> f32 {
        let share = |[r, g, b]: [u8; 3]| {
            let light = egui::Rgba::from(Color32::from_rgb(r, g, b));
            let [first, second] =
                cones.map(|[r, g, b]| r * light.r() + g * light.g() + b * light.b());
            second / (first + second)
        };
        (share(a) - share(b)).abs()
    }

    #[test]
    fn every_friend_differs_from_every_foe_to_each_kind_of_dichromat() {
        // Each cone's response to linear sRGB, scaled so that white gives 1.
        let (long, medium, short) =
            ([0.314, 0.640, 0.046], [0.155, 0.758, 0.087], [0.018, 0.109, 0.873]);
        for (cones, least) in
            [([medium, short], 0.25), ([long, short], 0.25), ([long, medium], 0.03)]
        {
            for (friend, foe) in FRIENDS.iter().flat_map(|it| FOES.iter().map(move |foe| (it, foe)))
            {
                assert!(apart(*friend, *foe, cones) > least, "{friend:?} and {foe:?}");
            }
        }
        // Check that the measure rejects red against green, which is the usual mistake.
        assert!(apart([220, 40, 40], [40, 180, 40], [long, short]) < 0.25);
    }
}
