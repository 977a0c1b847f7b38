//! The colours of factions. Friends get cool colours, foes get warm ones, and neutrals are nearly
//! grey. They also differ in lightness, so that no two look alike with any kind of colour blindness.

use egui::Color32;
use phalanx_sim::{FactionKey, FactionView, Stance, World};

use super::FAINT;

/// The colours of friendly factions. The first is the viewer's own.
const FRIENDS: [[u8; 3]; 5] =
    [[80, 185, 255], [202, 255, 255], [120, 79, 255], [60, 122, 166], [136, 87, 213]];
const FOES: [[u8; 3]; 5] =
    [[255, 105, 50], [255, 235, 101], [223, 33, 55], [247, 192, 120], [255, 161, 0]];
const NEUTRALS: [[u8; 3]; 3] = [[170, 189, 176], [165, 157, 122], [122, 139, 130]];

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

    /// What linear sRGB looks like with normal sight, protanopia, deuteranopia and tritanopia. The
    /// last three are the model of Machado, Oliveira and Fernandes (2009), at full severity.
    const SIGHTS: [[[f32; 3]; 3]; 4] = [
        [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ];
    /// From linear sRGB to CIE XYZ, scaled so that white gives 1.
    const TO_XYZ: [[f32; 3]; 3] =
        [[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]];

    /// The distance between two colours in CIELAB, for the kind of sight that makes it least.
    fn least_distance(a: [u8; 3], b: [u8; 3]) -> f32 {
        let times = |matrix: [[f32; 3]; 3], [r, g, b]: [f32; 3]| {
            matrix.map(|row| (row[0] * r + row[1] * g + row[2] * b).clamp(0.0, 1.0))
        };
        let distances = SIGHTS.map(|sight| {
            let [a, b] = [a, b].map(|colour| {
                let light = colour.map(egui::ecolor::linear_f32_from_gamma_u8);
                let [x, y, z] = times(TO_XYZ, times(sight, light)).map(f32::cbrt);
                [116.0 * y, 500.0 * (x - y), 200.0 * (y - z)]
            });
            a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
        });
        distances.into_iter().fold(f32::MAX, f32::min)
    }

    #[test]
    fn no_two_factions_look_alike_with_any_kind_of_colour_blindness() {
        let groups = [&FRIENDS[..], &FOES, &NEUTRALS].into_iter().enumerate();
        let all =
            Vec::from_iter(groups.flat_map(|(group, it)| it.iter().map(move |&it| (group, it))));
        for (place, &(group, colour)) in all.iter().enumerate() {
            for &(other_group, other) in &all[place + 1..] {
                let least = match (group, other_group) {
                    (0, 1) => 30.0,
                    _ if colour == FRIENDS[0] => 23.0,
                    (2, 2) => 13.0,
                    _ => 16.0,
                };
                let distance = least_distance(colour, other);
                assert!(distance > least, "{colour:?} and {other:?} are {distance} apart");
            }
        }
        // The measure rejects the usual mistakes: green beside red, and violet beside blue.
        assert!(least_distance([220, 40, 40], [60, 150, 40]) < 16.0);
        assert!(least_distance(FRIENDS[0], [160, 135, 255]) < 16.0);
    }
}
