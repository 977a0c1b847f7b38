//! A player's press of a button.

use phalanx_engine::{CommandCtx, Refusal, State};

use super::{Button, Content, TargetKind, Widget};
use crate::faction::AnyFaction;
use crate::limits::check_point;
use crate::world::missing;
use crate::{FactionKey, Place, PlanetKey, ShipKey, SpaceWar, Standing, World};

/// A press of a panel's button, as [`Command::Choose`](crate::Command::Choose) carries it.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// The faction that shows the panel.
    pub owner: FactionKey,
    /// The panel's [`id`](Widget::id).
    pub panel: String,
    /// The button as the player saw it. If the panel no longer has the same one, the choice is
    /// refused, so that nobody pays a price that they did not see.
    pub button: Button,
    /// What the player picked, if the button asks for a target.
    pub target: Option<Target>,
}

/// What a player has picked for a targeted [`Button`].
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A planet.
    Planet(PlanetKey),
    /// A point.
    Point(Place),
    /// A ship, and the planet that it is at.
    Ship(PlanetKey, ShipKey),
}

impl Choice {
    /// A press of one of the buttons of `widget`.
    pub fn new(widget: &Widget, button: &Button, target: Option<Target>) -> Self {
        Self { owner: widget.owner, panel: widget.id.clone(), button: button.clone(), target }
    }

    /// The choice that is made when nobody answers a dialog: its first enabled button that is free
    /// and needs no target.
    pub fn default_for(widget: &Widget) -> Option<Self> {
        let Content::Panel(panel) = &widget.content else { return None };
        let is_plain = |it: &&Button| !it.is_disabled && it.cost.is_empty() && it.target.is_none();
        let button = panel.buttons().find(is_plain).filter(|_| panel.is_dialog)?;
        Some(Self::new(widget, button, None))
    }
}

impl World {
    /// Returns the reason that the player of `faction` cannot press this button now, if any.
    pub fn check_button(&self, faction: FactionKey, button: &Button) -> Result<(), Refusal> {
        let player = self.faction_view(faction)?;
        if player.standing() == Standing::Defeated {
            return Err(Refusal::not_permitted(format!("{} is defeated", player.name())));
        } else if button.is_disabled {
            return Err(Refusal::unavailable("that choice is not available now"));
        }
        self.require_resources(faction, &button.cost, 1)
    }

    fn check_target(&self, faction: FactionKey, choice: &Choice) -> Result<(), Refusal> {
        match (choice.button.target, choice.target) {
            (None, None) => Ok(()),
            (Some(TargetKind::Planet), Some(Target::Planet(planet))) => {
                self.planet_state(planet).map(drop)
            }
            (Some(TargetKind::Point), Some(Target::Point(Place { planet, at }))) => {
                self.planet_state(planet).and(check_point(at))
            }
            (Some(TargetKind::Ship), Some(Target::Ship(planet, ship))) => {
                let planet = self.planet(planet);
                let seen =
                    planet.filter(|it| it.is_visible_to(faction) || it.has_ships_of(faction));
                let found = seen.and_then(|it| it.ship(ship));
                found
                    .filter(|it| !it.is_hidden_from(faction))
                    .map(drop)
                    .ok_or_else(|| missing(ship))
            }
            _ => Err(Refusal::invalid("the target is not of the kind that the button asks for")),
        }
    }

    /// The index of the widget that offers this choice to `faction`, and whether it is a dialog.
    pub(crate) fn offer(
        &self,
        faction: FactionKey,
        choice: &Choice,
    ) -> Result<(usize, bool), Refusal> {
        let offer = self.widgets.iter().enumerate().find_map(|(place, widget)| {
            let Content::Panel(panel) = &widget.content else { return None };
            let is_shown =
                widget.is(choice.owner, &choice.panel, widget.audience.and(Some(faction)));
            (is_shown && panel.buttons().any(|it| *it == choice.button))
                .then_some((place, panel.is_dialog))
        });
        offer.ok_or_else(|| Refusal::unavailable("that choice is no longer on offer"))
    }
}

/// Takes the button's price, closes a dialog, and runs the owner's code. If that fails, all three
/// are undone.
pub(crate) fn execute(
    game: &SpaceWar,
    code: &dyn AnyFaction,
    cx: &mut CommandCtx,
    world: &mut World,
    faction: FactionKey,
    choice: &Choice,
) -> Result<(), Refusal> {
    let (place, is_dialog) = world.offer(faction, choice)?;
    world.check_button(faction, &choice.button)?;
    world.check_target(faction, choice)?;
    let before = world.clone();
    world.pay(faction, &choice.button.cost, 1);
    if is_dialog {
        world.widgets.remove(place);
    }
    code.choose(game, cx, world, faction, choice).inspect_err(|_| *world = before)
}
